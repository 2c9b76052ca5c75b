"""Running sequences against the sums themselves, added up term by term."""

import math
import operator
from fractions import Fraction
from functools import reduce

import pytest

from proofs.formula.tree import (
    BoundVariable,
    If,
    Index,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    call,
    lift,
    term_at,
    walk,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.running_sums import lowered

k, j = BoundVariable("k"), BoundVariable("j")
beta, N, m = Sym("beta"), Sym("N"), Sym("m")
PARAMETERS = {"beta": Fraction(2, 3), "N": 5, "m": 3}
OPERATIONS = {
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "min": min,
    "max": max,
}
UNARY = {"neg": operator.neg, "ceil": math.ceil, "floor": math.floor}
TOTALS = {"sum": sum, "prod": math.prod, "min_over": min, "max_over": max}


def a(index):
    return term_at("a", lift(index))


def total(body, low, high, name="sum", variable=k):
    return Over(name, body, variable, lift(low), lift(high))


def value(expr, t, term, bound=None):
    def of(part):
        return value(part, t, term, bound)

    match expr:
        case Num(number):
            return number
        case Sym(name):
            return Fraction(PARAMETERS[name])
        case Index():
            return Fraction(t)
        case BoundVariable():
            return Fraction(bound[expr])
        case Term(name, offset, fixed):
            return term(name, offset if fixed else t + offset)
        case TermAt(name, index):
            return term(name, int(of(index)))
        case If(Rel("<=", left, right), then, otherwise):
            return of(then if of(left) <= of(right) else otherwise)
        case Op(name, (operand,)):
            return Fraction(UNARY[name](of(operand)))
        case Op(name, args):
            return reduce(OPERATIONS[name], map(of, args))
    indices = range(int(of(expr.low)), int(of(expr.high)) + 1)
    return TOTALS[expr.name](
        value(expr.body, t, term, {**(bound or {}), expr.variable: n}) for n in indices
    )


SUMS = [
    total(a(k), 1, T),
    total(a(k), 1, T) - total(a(j), 1, T - 1, variable=j),
    total(k * a(k - 1), 2, T + 1),
    total(1 / (k + 1), 0, T),
    total(a(k), 4, T),
    total(a(k), m + 1, T),
    total(a(k), 1, 4),
    total(1 + a(k), 1, T - 1, "prod"),
    total(a(k), 1, T, "min_over"),
    total(a(k), 1, T - 1, "max_over"),
    total(a(k), m, T, "min_over"),
    total(a(k) / total(a(j), 1, k, variable=j), 1, T),
    total(beta ** (T - k) * a(k), 1, T),
    total(a(k) / (1 + total(beta ** (k - j) * a(j), 1, k, variable=j)), 1, T),
    total(a(k) * total(1 - a(j), k + 1, T, "prod", j), 1, T),
    total(a(k) * total(1 + a(j), k + 1, T - 1, "prod", j), 1, T - 1),
    total((a(k) - a(T)) ** 2 / T, 1, T),
    total((T - k) * beta ** (2 * (T - k)) * a(k), 1, T),
    total(a(k), T, T + 2),
    total(a(k), call("max", 1, T - m), T),
    total(a(k), 1, N) / N + a(N),
    total(1 / (k + 1), call("ceil", N / 2), N),
    total(beta ** (N - k) * a(k) / N, 1, N - 1),
    total(a(k), 1, N - 1, "min_over"),
]


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize("formula", SUMS)
def test_running_sequences_have_the_values_of_the_sums(formula, start):
    claim = Conjecture("c", (Rel("<=", formula, lift(0)),), recurrence=Recurrence(start))
    result = lowered(claim)
    running = {sequence.name: sequence for sequence in result.sequences}

    def term(name, index):
        assert index >= start
        if name == "a":
            return Fraction(1 + index * 7 % 5, index + 2)
        if index == start:
            return value(running[name].first.right, None, term)
        return value(running[name].step.right, index - 1, term)

    new = result.conjecture
    assert not any(isinstance(n, Over) for n in walk(*new.statement, *new.recurrence.relations))
    for t in [int(value(result.horizon, None, term))] if result.horizon else range(3, 7):
        expected = value(formula, t, term)
        assert value(new.statement[0].left, t, term) == expected
        assert value(result.restored(new.statement[0].left), t, term) == expected


def test_one_sequence_serves_all_upper_limits():
    difference = total(a(k), 1, T) - total(a(j), 1, T - 1, variable=j)
    assert len(lowered(Conjecture("c", (Rel("==", difference, a(T)),))).sequences) == 1


def test_a_conjecture_without_sums_is_left_alone():
    assert lowered(Conjecture("c", (Rel("<=", a(T), beta),))) is None
