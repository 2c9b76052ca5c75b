"""Counterexamples and witnesses with sums, against a brute force that follows the definitions."""

import json
import operator
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import ceil, floor, inf, isnan, prod

import numpy as np
import pytest

import rateproof
from numerics.arithmetic.balls import precision
from numerics.refutation import find_witness, refute
from numerics.refutation.replay import replay
from numerics.refutation.replay.aggregates import peeled, written_out
from numerics.refutation.replay.past import Past
from numerics.refutation.replay.ranges import Range, Unsure
from numerics.refutation.replay.valuation import Real, Valuation
from numerics.refutation.search.extents import Totals
from numerics.refutation.search.floats import Sheet, staged_program
from proofs.certificate.counterexample import Choice, Counterexample, Extent, Stretch, Tail, Zero
from proofs.checker import Rejected
from proofs.formula import tree
from proofs.formula.tree import Rel, Sym, T, Term, at, lift
from proofs.language import parse_formula as formula
from proofs.prover import certify
from tests.numerics.conjectures import conjecture

OPERATIONS = {
    "+": lambda *args: sum(args),
    "*": lambda *args: prod(args),
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda x: Fraction(floor(x)),
    "ceil": lambda x: Fraction(ceil(x)),
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
TOTALS = {"sum": sum, "prod": prod, "min_over": min, "max_over": max}


def brute(node, values, t):
    """The value, or None where there is none. `values` has names, and (name, index) for terms."""

    def value(x, bound):
        match x:
            case tree.Num(number):
                return number
            case tree.Sym(name):
                return values[name]
            case tree.Index():
                return Fraction(t)
            case tree.BoundVariable(name):
                return Fraction(bound[name])
            case tree.Term(name, offset, fixed):
                return term(name, offset + (0 if fixed else t))
            case tree.TermAt(name, index):
                return term(name, value(index, bound))
            case tree.Over(name, body, k, low, high):
                indices = range(int(value(low, bound)), int(value(high, bound)) + 1)
                return Fraction(TOTALS[name]([value(body, bound | {k.name: i}) for i in indices]))
            case tree.If(condition, then, otherwise):
                return value(then if value(condition, bound) else otherwise, bound)
            case tree.Rel(op, left, right):
                return OPERATIONS[op](value(left, bound), value(right, bound))
        return OPERATIONS[x.name](*(value(arg, bound) for arg in x.args))

    def term(name, index):
        if index < 0:
            raise ValueError
        return values[name, index]

    try:
        return value(node, {})
    except (ValueError, ZeroDivisionError):
        return None


def random_formula(rng, depth=2, scope=()):
    """Sums that nest, shadow, may be empty, and may look before the start."""

    def index():
        v = rng.choice(["t", *scope, *scope])
        near = [v, v, v, f"{v} - 1", f"{v} + 1", f"floor({v}/2)", f"ceil({v}/3)", f"n*floor({v}/n)"]
        return rng.choice([*near, f"max(0, {v} - n)", f"min({v}, 4)", f"t - {v}", "n", "0", "2"])

    def part():
        return random_formula(rng, depth - 1, scope)

    kind = rng.random()
    if depth <= 0:
        return rng.choice([f"x[{index()}]", f"y[{index()}]", f"x[{index()}]", f"({index()})", "2"])
    if kind < 0.65:
        k, name = rng.choice("kj"), rng.choice(["sum", *TOTALS])
        body, low = random_formula(rng, depth - 1, (*scope, k)), rng.choice(["0", "1", index()])
        return f"{name}({body}, {k}, {low}, {rng.choice(['t', 't - 1', index()])})"
    if kind < 0.75:
        return f"({part()} if {index()} >= 2 else {part()})"
    return f"({part()} {rng.choice('+-*/')} {part()})"


def random_values(rng, numbers=(-2, -1, 0, 1, 1, 2, 3, 4)):
    terms = {(name, i): Fraction(rng.choice(numbers), 2) for name in "xy" for i in range(24)}
    return terms | {"n": Fraction(rng.randint(1, 3))}


def valuation(values, known=lambda place: True):
    terms = {key: Real.of(x) for key, x in values.items() if key != "n" and known(key)}
    return Valuation(parameters={"n": Real.of(values["n"])}, terms=terms)


@pytest.mark.parametrize("seed", range(2))
def test_sums_come_to_what_their_definitions_say(seed):
    rng = random.Random(seed)
    for _ in range(60):
        node, values = formula(random_formula(rng)), random_values(rng)
        point, times = valuation(values), [*range(7), 3, 1]
        columns = {x: np.array([[float(values[x, i])] for i in range(24)]) for x in "xy"}

        def leaf(x, values=values, columns=columns):
            if isinstance(x, Term):
                return columns[x.name][x.offset if x.fixed else slice(x.offset, x.offset + 7)]
            return np.arange(7.0)[:, None] if x == T else np.array([float(values["n"])])

        program = staged_program()
        with np.errstate(all="ignore"):
            floats = Sheet(program, Totals(program, columns, 0, (-20, 20)).reader(leaf))(node)
        for t in times:
            wanted, rough = brute(node, values, t), np.broadcast_to(floats, (7, 1))[t, 0]
            with precision(128):
                found = point.value(node, t)
                assert (found and found.rational) == wanted
                assert point.truth(Rel("<=", node, node), t) is (wanted is not None)
            assert isnan(rough) if wanted is None else rough == pytest.approx(float(wanted))
            assert brute(written_out(at(node, t), 0), values, 0) == wanted
            assert brute(peeled(node, {"x": 0, "y": 1}, min(t, 2)), values, t) in (wanted, None)


@pytest.mark.parametrize("seed", range(2))
def test_the_range_of_a_sum_holds_for_every_continuation(seed):
    rng, shown, leads = random.Random(seed), 0, {"x": 0, "y": 1}
    for _ in range(200):
        node, values, first = formula(random_formula(rng)), random_values(rng), rng.randint(0, 4)
        ends = rng.choice([(0, 0), (0, 1), (1, 3), (-2, 2), (2, 4), (-4, -1)])
        later = Range(*(Fraction(end, 2) for end in ends))
        box = {Term("x"): later, Term("y", 1): later}
        known = {T: Range(Fraction(first), inf), Sym("n"): Range(values["n"], values["n"])}
        point = valuation(values, lambda place, first=first: place[1] < first + leads[place[0]])
        if tree.terms(node):
            continue
        try:
            with precision(128):
                span = Past(point, 0, first, leads, box, known).enclose(node)
        except Unsure:
            continue
        shown += 1
        for _ in range(3):
            sequel = random_values(rng, ends) | {"n": values["n"]}
            sequel |= {place: values[place] for place in point.terms}
            for t in range(first, 11):
                # Only the terms chosen before t may be read.
                past = {k: x for k, x in sequel.items() if k == "n" or k[1] < t + leads[k[0]]}
                value = brute(node, past, t)
                assert value is not None
                assert span.covers(Range(value, value))
    assert shown >= 10


def is_counterexample(found, beyond=12):
    """Follow the choices some way into the tail, and read everything by its definition."""
    claim, values = found.conjecture, {}
    stages = [s.choices for s in found.stretches for _ in range(s.length)]
    stages += [found.tail.choices] * beyond
    for t, choices in [(0, found.head), *enumerate(stages, found.first)]:
        for choice in choices:
            x = choice.leaf
            key = x.name if isinstance(x, Sym) else (x.name, x.offset + (0 if x.fixed else t))
            values[key] = brute(choice.value, values, t)
    rules = (*claim.recurrence.step, *claim.recurrence.always)
    return (
        all(brute(r, values, 0) for r in (*claim.assume, *claim.recurrence.initial))
        and all(brute(r, values, t) for r in rules for t in range(len(stages) - 4))
        and all(brute(r, values, found.index) for r in claim.when)
        and not brute(found.relation, values, found.index)
    )


DESCENT = {"first": "d[0] == 1", "step": "d[t+1] <= d[t] - h[t]", "always": "d[t] >= 0; h[t] >= 0"}
HORIZON = {"assume": "T >= 1", "integers": ["T"]}
PAIRS = {
    "best iterate": ("min_over(h[k], k, 0, T) <= 1/(T + {})", 1, 2, DESCENT | HORIZON),
    "last iterate": ("h[T] <= {}", 1, "3/T", DESCENT | HORIZON),
    "late spike": ("sum(k*h[k], k, 0, t) <= {}", "t", "min(t, 90)", DESCENT),
    "second half": ("sum(h[k], k, ceil(T/2), T) <= {}", 1, "50/T", DESCENT | HORIZON),
    "no sequence": ("sum(1/k, k, 1, t) <= {}", "t", 6, {}),
    "product": ("prod(1 + h[k], k, 0, t) <= {}", 3, "5/2", DESCENT),
    "convolution": (
        "sum(sum(h[j]/2^(k - j), j, 0, k), k, 0, t) <= {}",
        2,
        "1999/1000",
        DESCENT,
    ),
    "budget": ("sum(a[k], k, 0, t) <= {}", "t + 1", 3, {"always": "sum(a[k]^2, k, 0, t) <= 1"}),
    "summable steps": ("a[t] <= {}", 1, "1/2", {"always": "a[t] > 0; sum(a[k], k, 0, t) <= 1"}),
    "bounded mean": (
        "a[t] <= {}",
        "t + 1",
        9,
        {"always": "a[t] >= 1/2; sum(a[k], k, 0, t)/(t + 1) <= 1"},
    ),
    "whole past": (
        "y[t] <= {}",
        "2^t",
        "t^3 + 1",
        {"always": "0 <= y[t] <= 1 + sum(y[k], k, 0, t - 1)"},
    ),
    "mean of the past": (
        "y[t] <= {}",
        1,
        "1/(t + 1)",
        {
            "first": "y[0] == 1",
            "step": "y[t+1] == sum(y[k], k, 0, t)/(t + 1)",
        },
    ),
    "window": (
        "y[t] <= 2^(-floor(t/{}))",
        "(n + 1)",
        "n",
        {
            "first": "y[0] == 1",
            "step": "y[t+1] <= max_over(y[k], k, max(0, t - n), t)/2",
            "always": "y[t] >= 0",
            "assume": "n >= 1",
            "integers": ["n"],
        },
    ),
    "snapshot": (
        "y[t] <= {}",
        1,
        "2^(-t)",
        {
            "first": "y[0] == 1",
            "step": "y[t+1] == y[t]/4 + y[m*floor(t/m)]/4",
            "assume": "m >= 1",
            "integers": ["m"],
        },
    ),
    "look ahead": (
        "e[0] <= {}*e[2*E]",
        4,
        3,
        {"always": "0 < e[t] <= 2*e[t + E]", "assume": "E >= 2", "integers": ["E"]},
    ),
    "weights that add up to one": (
        "sum(w[k]^2, k, 0, T) <= {}",
        1,
        "1/2",
        {"first": "sum(w[k], k, 0, T) == 1", "always": "w[t] >= 0"} | HORIZON,
    ),
    "condition on a sum": (
        "h[t] <= {}",
        "1/2",
        "1/3",
        {"when": "sum(h[k], k, 0, t - 1) >= 1/2"} | DESCENT,
    ),
    "empty minimum": ("min_over(h[k], k, {}, t) >= 0", 0, 1, DESCENT),
    "before the start": ("h[{}] >= 0", "T - 1", "T - 2", DESCENT | HORIZON),
    "undefined summand": ("sum(1/(k - {})^2, k, 0, t) > 0", "1/2", 7, {}),
}


def posed(name, *, true):
    statement, right, wrong, hypotheses = PAIRS[name]
    return conjecture(statement.format(right if true else wrong), **hypotheses)


@cache
def refuted(name):
    return refute(posed(name, true=False), certify=certify)


@pytest.mark.parametrize("name", PAIRS)
def test_a_false_claim_has_a_real_counterexample_that_survives_its_file(name):
    found = refuted(name)
    assert is_counterexample(found)
    data = json.loads(json.dumps(found.to_json()))
    assert data["version"] == 2
    assert rateproof.verify(data).kind == "refutation"
    assert not rateproof.verify(data | {"version": 1}).accepted
    with pytest.raises(Rejected):
        replay(posed(name, true=True), found)


@pytest.mark.parametrize("name", PAIRS)
def test_a_true_claim_has_a_witness(name):
    assert find_witness(posed(name, true=True), certify=certify)


def changed(found, rng):
    def some(choices):
        place = rng.randrange(len(choices))
        old = choices[place]
        value = rng.choice([old.value + 1, old.value - 1, old.value * 2, old.value / 2, lift(0)])
        return (*choices[:place], Choice(old.leaf, value), *choices[place + 1 :])

    kind, stretches = rng.randrange(5), list(found.stretches)
    if kind == 0 and found.head:
        return replace(found, head=some(found.head))
    if kind == 1 and found.tail.choices:
        return replace(found, tail=replace(found.tail, choices=some(found.tail.choices)))
    if kind in (2, 3) and found.tail.choices:
        old = stretches[place := rng.randrange(len(stretches))]
        shorter = replace(old, length=old.length - 1)
        stretches[place] = shorter if kind == 2 else replace(old, choices=some(old.choices))
        return replace(found, stretches=tuple(s for s in stretches if s.length))
    return replace(found, index=found.index + rng.choice([-1, 1]))


@pytest.mark.parametrize("name", PAIRS)
def test_a_changed_counterexample_is_accepted_only_if_it_still_is_one(name):
    rng, rejected = random.Random(name), 0
    for _ in range(20):
        other = changed(refuted(name), rng)
        try:
            replay(other.conjecture, other)
        except Rejected:
            rejected += 1
        else:
            assert is_counterexample(other)
    assert rejected


def by_hand(always, rule, box, statement="0 < 0", index=0):
    """A free sequence a, which follows one rule."""
    choices = (Choice(Term("a"), formula(rule) if isinstance(rule, str) else rule),)
    sides = {Term("a"): Extent(*map(Fraction, box))} if box else {}
    claim, stretches = conjecture(statement, always=always), (Stretch(3, choices),)
    return Counterexample(claim, (), 0, stretches, Tail(choices, sides), index, 0, "terms", 128)


@pytest.mark.parametrize(
    ("found", "reason"),
    [
        (by_hand("sum(a[k], k, 0, t) <= 1000", "1", (1, 1)), "meet the hypotheses"),
        (by_hand("sum(a[k], k, 0, t - 1) <= 1000", "1", (0, 0)), "stay in the box"),
        (by_hand("sum(a[k], k, 0, t) <= 1000", "0", None), "no side"),
        (by_hand("min_over(a[k], k, t, 1000) <= a[t]", "0", (0, 0)), "not shown to hold"),
        (by_hand("a[t] == min_over(1, k, t, 1000)", "min_over(1, k, t, 1000)", None), "meet the"),
        (by_hand("a[t] == a[max(0, min(t, 9 - t))]*0", "a[t - 1]", (0, 0)), "not shown to exist"),
        (by_hand("a[t] <= a[min(0, 50 - t)]", "0", (0, 0)), "meet the hypotheses"),
        (by_hand("a[t] <= a[floor(t/2) + 1/2]", "0", (0, 0)), "must be an integer"),
        (by_hand("a[t] >= 0", "0", None, "sum(a[k], k, 0, t) > 0", 3), "not shown to fail"),
        (by_hand("a[t] >= 0", "0", None, "sum(1, k, 0, t) < 0", 10**12), "operations"),
        (
            by_hand(
                "a[t] <= 1",
                Zero(formula("floor(a[max(0, t)]) - 1/2"), (lift(0), lift(1))),
                (0, 1),
            ),
            "not shown to exist",
        ),
    ],
)
def test_what_only_looks_like_a_counterexample(found, reason):
    with pytest.raises(Rejected, match=reason):
        replay(found.conjecture, found)


def test_a_running_sum_costs_one_summand_a_step():
    total, point = formula("sum(k, k, 0, t)"), Valuation(work=500)
    with precision(64):
        assert [point.value(total, t).rational for t in range(500)][-1] == 499 * 500 / 2


@pytest.mark.parametrize(
    "claim",
    [
        conjecture("x[t] > 0", step="x[t+1]^2 - x[t]*x[t+2] == 4", always="x[t]^2 > 0"),
        conjecture("a[t] <= 1", always="a[t] > 0; sum(a[k]^2, k, 0, t) <= 1"),
        conjecture("x[0] > 0", first="x[80] == 1", step="x[t+1] == sqrt(2)*x[t] + 1"),
        conjecture(
            "t > 0",
            "A[t] == 12 + abs(S[t])",
            first="S[0] == 0; A[0] == 0",
            step="S[t+1] == S[t] + a[t]; A[t+1] == A[t] + abs(a[t])",
            always="abs(a[t]) < 1",
        ),
    ],
)
def test_witnesses_that_follow_a_formula_run_backwards_or_turn_round(claim):
    assert find_witness(claim, certify=certify)


def test_a_formula_for_the_tail_counts_only_if_the_state_follows_it():
    claim = conjecture("0 < 0", step="x[t+1]^2 - x[t]*x[t+2] == 1", always="x[t]^2 > 0")
    found = refute(claim, certify=certify)
    assert is_counterexample(found)
    head = tuple(Choice(c.leaf, lift(x)) for c, x in zip(found.head, (2, 5), strict=True))
    with pytest.raises(Rejected, match="is not shown to hold at t"):
        replay(claim, replace(found, head=head))
    with pytest.raises(Rejected, match="proves something else"):
        replay(claim, replace(found, tail=replace(found.tail, invariant=())))
    assert rateproof.verify(found.to_json()).accepted
