"""The sign of a polynomial in constants, from decimals with as many digits as it needs."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from proofs.certificate.proof import Fact, ProductOf, Scaled, SumOf
from proofs.formula.ratio import CONSTANT, Poly, Ring, fraction
from proofs.formula.tree import ONE, PI, ZERO, Expr, Op, Rel, call, lift
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import pi, root, series
from proofs.prover.algebra.functions.decimals import (
    MOST_PLACES,
    MP,
    Real,
    beside,
    between,
    real,
    usual_bounds,
    value_in,
    value_of,
)
from proofs.prover.facts.known import Known, Sign, algebra, lemma
from proofs.prover.facts.store import UnmetCondition

Row = tuple[Fraction, list[int]]
"""A coefficient, and the variables that it multiplies, with repeats."""


def margin(ring: Ring, poly: Poly) -> Real | None:
    """The value of a polynomial in constants, as a share of the size of its terms."""
    if any(ring.ranks[x][0] != CONSTANT for x in ring.variables(poly)):
        return None
    values = {x: value_of(ring.meanings[x]) for x in ring.variables(poly)}
    if not all(values.values()):
        return None
    terms = [real(c) * MP.fprod(values[x] for x in factors) for c, factors in _rows(ring, poly)]
    return MP.fsum(terms) / MP.fsum(terms, absolute=True)


def positive(context: Context, poly: Poly) -> Known | None:
    """Show that a polynomial in constants is positive, from the shortest decimals that do so.

    With 0 ≤ u ≤ w for each u = constant − low, a negative term in the u is least at the w.
    """
    ring = context.ring
    if poly.is_constant():
        return context.prove(poly, 0, strict=True)
    if not (share := margin(ring, poly)) or share < 0:
        return None
    # With fewer digits than this, rounding would hide the margin.
    for places in range(max(int(-MP.log10(share)) - 3, 0), MOST_PLACES + 1):
        ends = {x: beside(value_of(ring.meanings[x]), places) for x in ring.variables(poly)}
        moved = list(ring.generators)
        for x, (low, _) in ends.items():
            moved[x] += ring.constant(low)
        rows = _rows(ring, poly.compose(*moved))
        least = sum(
            c * math.prod(ends[x][1] - ends[x][0] for x in factors)
            for c, factors in rows
            if c < 0 or not factors
        )
        if least >= 0:
            try:
                total = Known.number(ring, least) + _above_least(context, rows, ends)
            except UnmetCondition:
                return None
            if total.strict:
                return total.gives(ring, poly)
    return None


def _rows(ring: Ring, poly: Poly) -> list[Row]:
    used, exponents, coefficients = ring.table(poly, str(poly))
    return [
        (fraction(c), [x for x, times in zip(used, row, strict=True) for _ in range(times)])
        for c, row in zip(coefficients, exponents, strict=True)
    ]


def _above_least(
    context: Context, rows: list[Row], ends: dict[int, tuple[Fraction, Fraction]]
) -> Known:
    """How far each term lies above its least value. w·w' − u·u' is (w − u)·w' + u·(w' − u')."""
    ring, total = context.ring, Known.number(context.ring, 0)
    distances: dict[tuple[int, Fraction], Known] = {}

    def distance(x: int, side: int) -> Known:
        end = ends[x][side]
        if (x, end) not in distances:
            fact = enclosing(context, ring.meanings[x], end)
            gap = ring.generators[x] - ring.constant(end)
            sign: Sign = "<" if fact.claim.op == "<" else "<="
            distances[x, end] = Known(-gap if side else gap, sign, fact)
        return distances[x, end]

    for c, factors in rows:
        product = Known.number(ring, abs(c))
        for done, x in enumerate(factors, 1):
            if c < 0:
                widths = math.prod(ends[y][1] - ends[y][0] for y in factors[done:])
                total += product * Known.number(ring, widths) * distance(x, 1)
            if c > 0 or done < len(factors):
                product *= distance(x, 0)
        if c > 0 and factors:
            total += product
    return total


def add_usual_bounds(context: Context, atom: Op) -> None:
    for pair in usual_bounds(context, atom):
        for end in pair:
            context.learn(enclosing(context, atom, end))


def enclosing(context: Context, atom: Expr, end: Fraction) -> Fact:
    """`end <= atom` or `atom <= end`, for a decimal near the constant. Raises `UnmetCondition`."""
    assert isinstance(atom, Op)
    below = real(end) < value_in(context, atom)
    ordered = partial(_ordered, below)
    if atom == PI:
        return pi.bound_by(end, below=below)
    if n := root.order(context, atom):
        return _root(context, atom, n, ordered(lift(end), atom))
    if atom.name == "^":
        return _power(context, atom, end, below)
    (x,) = atom.args
    if atom.name == "log":
        near, order = _rational_beside(context, x, MP.exp(real(end)), ordered)
        fact = series.bound_logarithm(near, end)
        sign = series.positive_number(near) if below else context.require(Rel("<", ZERO, x))
        monotone = series.logarithms(order, sign)
        return (
            fact if x == lift(near) else algebra(ordered(lift(end), atom), SumOf((fact, monotone)))
        )
    if end <= 0:
        sign = lemma("exp_positive", Rel("<", ZERO, atom))
        return algebra(Rel("<=", lift(end), atom), SumOf((sign, -end)))
    near, order = _rational_beside(context, x, MP.log(real(end)), ordered)
    fact = series.bound_exponential(near, end)
    if x == lift(near):
        return fact
    return algebra(ordered(lift(end), atom), SumOf((fact, _exponentials(order))))


def _ordered(below: bool, bound: Expr, value: Expr) -> Rel:
    return Rel("<=", bound, value) if below else Rel("<=", value, bound)


def _shown(context: Context, relation: Rel) -> Fact:
    """A relation between constants. It is not reduced, so it rests only on those inside it."""
    domain: list[Fact] = []
    top, bottom = context.cleared(relation, domain)
    proof = context.prove(top, 0) if margin(context.ring, top) is None else positive(context, top)
    if proof is None:
        raise UnmetCondition(relation)
    return algebra(relation, proof.term, bottom.term, tuple(domain))


def _rational_beside(
    context: Context, x: Expr, limit: Real, ordered: Callable[[Expr, Expr], Rel]
) -> tuple[Fraction, Fact]:
    """A rational between x and the limit, or x itself, and how it compares with x."""
    if (near := context.ratio(x).constant) is not None:
        return near, context.require(ordered(lift(near), x))
    near = between(limit, value_of(x))
    return near, _shown(context, ordered(lift(near), x))


def _exponentials(order: Fact) -> Fact:
    """exp(a) ≤ exp(b), from a ≤ b and the tangent at a."""
    a, b = order.claim.left, order.claim.right
    low, high = call("exp", a), call("exp", b)
    tangent = lemma("exp_tangent", Rel("<=", low * (1 + (b - a)), high))
    rise = ProductOf((lemma("exp_positive", Rel("<", ZERO, low)), order))
    return algebra(Rel("<=", low, high), SumOf((tangent, rise)), domain=order.domain)


def _root(context: Context, atom: Op, n: int, claim: Rel) -> Fact:
    sign, equation = root.definition(context, atom, n)
    if claim.right == atom and claim.left == ZERO:
        return sign
    sides = [atom.args[0] if side == atom else side**n for side in (claim.left, claim.right)]
    # The equation is r^n == x for a square root, and x == r^n for the others.
    forward = (equation.claim.left == atom**n) == (claim.left == atom)
    term = SumOf((_shown(context, Rel("<=", *sides)), Scaled(ONE if forward else -ONE, equation)))
    powers = algebra(Rel("<=", claim.left**n, claim.right**n), term)
    larger = sign if claim.right == atom else context.require(Rel("<=", ZERO, claim.right))
    return lemma("root_le", claim, larger, powers)


def _power(context: Context, atom: Op, end: Fraction, below: bool) -> Fact:
    """Compare log(end) with e·log(a)."""
    a, e = atom.args
    base = context.require(Rel("<", ZERO, a))
    sign = lemma("pow_positive", Rel("<", ZERO, atom), base)
    if end <= 0:
        return algebra(Rel("<=", lift(end), atom), SumOf((sign, -end)))
    inner, own, other = context.branch(), call("log", a), call("log", end)
    inner.domains.update({own: (base,), other: ()})
    order = _shown(inner, _ordered(below, other, e * own))
    expanded = lemma("log_power", Rel("==", call("log", atom), e * own), base)
    term = SumOf((order, Scaled(-ONE if below else ONE, expanded)))
    logarithms = algebra(_ordered(below, other, call("log", atom)), term, domain=order.domain)
    signs = (series.positive_number(end), sign)[:: 1 if below else -1]
    return lemma("log_cancel_le", _ordered(below, lift(end), atom), *signs, logarithms)
