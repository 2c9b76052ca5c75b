"""Rational bounds for constants such as sqrt(2), log(π) and exp(2)."""

from __future__ import annotations

import math
from fractions import Fraction

from proofs.certificate.proof import Fact, ProductOf, Scaled, SumOf
from proofs.formula.tree import ONE, ZERO, Expr, Index, Op, Rel, Sym, Term, call, lift, walk
from proofs.prover.algebra.context import Context
from proofs.prover.facts.known import Sign, algebra, lemma

# The search tries the latest bound first: the short pair keeps most proofs readable.
DIGITS = (5, 2)
DIGITS_IF_IRRATIONAL = (5, 3, 2)  # Five are often beyond the bounds on logarithms.


def nearby_rationals(context: Context, atom: Op) -> list[tuple[Fraction, Fraction]]:
    """Decimals that seem to lie below and above the atom, if it is a constant."""
    values = context.cloud.values(atom)
    if not (len(values) and all(_is_number(context, arg) for arg in atom.args)):
        return []
    if not 0 < abs(value := float(values[0])) < math.inf:
        return []
    rational = all(context.ratio(arg).constant is not None for arg in atom.args)
    lead = math.floor(math.log10(abs(value)))
    units = [Fraction(10) ** (lead - n) for n in (DIGITS if rational else DIGITS_IF_IRRATIONAL)]
    quarter, exact = Fraction(1, 4), Fraction(value)
    return [
        (math.floor(exact / u - quarter) * u, math.ceil(exact / u + quarter) * u) for u in units
    ]


def _is_number(context: Context, expr: Expr) -> bool:
    has_letters = any(isinstance(node, Sym | Index | Term) for node in walk(expr))
    return not has_letters or context.ratio(expr).constant is not None


def rational_beside(context: Context, x: Expr, *, below: bool) -> tuple[Fraction, Fact] | None:
    """A rational r at or very near a constant x, with the fact r ≤ x, or else x ≤ r."""
    if (r := context.ratio(x).constant) is None:
        value = float(context.cloud.values(x)[0])
        r = Fraction(f"{value + (-1 if below else 1) * abs(value) * 2e-7:.7e}")
    fact = context.glance(Rel("<=", lift(r), x) if below else Rel("<=", x, lift(r)))
    return (r, fact) if fact else None


def bound_logarithm(x: Fraction, bound: Fraction) -> Fact | None:
    """`bound <= log(x)` or `log(x) <= bound`, from log(x) ≈ n·log(y) with y close to 1."""
    is_lower = bound < math.log(x)
    for n in (1, 8, 64, 256):
        scale = 10**4 * n * n
        y = Fraction((math.floor if is_lower else math.ceil)(float(x) ** (1 / n) * scale), scale)
        if y > 0 and (y**n <= x if is_lower else x <= y**n):
            estimate, near_one = _near_one(y, is_lower)
            slack = n * estimate - bound if is_lower else bound - n * estimate
            if slack >= 0:
                return _scaled_up(x, bound, y, n, near_one, slack, is_lower)
    return None


def _numeric(op: Sign, a: Expr, b: Expr, gap: Fraction) -> Fact:
    return algebra(Rel(op, a, b), gap)


def _near_one(y: Fraction, is_lower: bool) -> tuple[Fraction, Fact]:
    """A bound for log(y) whose error is cubic in y − 1."""
    a, b = sorted([Fraction(1), y])
    low, high = lift(a), lift(b)
    premises = _numeric("<", ZERO, low, a), _numeric("<=", low, high, b - a)
    if is_lower == (y >= 1):
        width = 2 * (b - a) / (b + a)
        claim = Rel("<=", call("log", low) + 2 * (high - low) / (high + low), call("log", high))
        fact = lemma("log_midpoint", claim, *premises)
    else:
        width = (b / a - a / b) / 2
        claim = Rel("<=", call("log", high), call("log", low) + (high / low - low / high) / 2)
        fact = lemma("log_trapezoid", claim, *premises)
    estimate = width if y >= 1 else -width
    at_one = lemma(
        "log_one", Rel("==", call("log", ONE), ZERO), _numeric("==", ONE, ONE, Fraction(0))
    )
    sides = (lift(estimate), call("log", y)) if is_lower else (call("log", y), lift(estimate))
    term = SumOf((fact, Scaled(lift(-1 if is_lower else 1), at_one)))
    return estimate, algebra(
        Rel("<=", *sides), term, domain=(_numeric("<", ZERO, high + low, a + b),)
    )


def _scaled_up(
    x: Fraction,
    bound: Fraction,
    y: Fraction,
    n: int,
    near_one: Fact,
    slack: Fraction,
    is_lower: bool,
) -> Fact:
    positive = _numeric("<", ZERO, lift(y), y)
    power = lift(y) ** n
    expanded = lemma("log_power", Rel("==", call("log", power), n * call("log", y)), positive)
    smaller, larger = (power, lift(x)) if is_lower else (lift(x), power)
    premises = [
        lemma("pow_positive", Rel("<", ZERO, power), positive)
        if is_lower
        else _numeric("<", ZERO, smaller, x),
        _numeric("<=", smaller, larger, abs(y**n - x)),
    ]
    monotone = lemma(
        "log_monotone", Rel("<=", call("log", smaller), call("log", larger)), *premises
    )
    unfolded = Scaled(lift(-1 if is_lower else 1), expanded)
    term = SumOf((monotone, ProductOf((Fraction(n), near_one)), unfolded, slack))
    sides = (lift(bound), call("log", x)) if is_lower else (call("log", x), lift(bound))
    return algebra(Rel("<=", *sides), term)
