"""`sqrt(x)` and `x^(1/n)`: the non-negative solution of r^n = x."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from flint import fmpz

from proofs.certificate.proof import Fact
from proofs.formula.ratio import Poly, Ratio
from proofs.formula.tree import ZERO, Expr, Op, Rel, depends_on_index, lift, terms
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions.decimals import usual_bounds
from proofs.prover.facts.known import Known, lemma


def order(context: Context, atom: Op) -> int | None:
    """The n of an n-th root."""
    if atom.name != "^":
        return 2 if atom.name == "sqrt" else None
    exponent = context.ratio(atom.args[1]).constant
    return exponent.denominator if exponent and exponent.numerator == 1 else None


def rewrite(context: Context, atom: Op) -> bool:
    n = order(context, atom) or 1
    values = _closed_forms(context, context.ratio(atom.args[0]), n)
    return any(_equate(context, atom, v, n) for value in values for v in (value, -value))


def _closed_forms(context: Context, radicand: Ratio, n: int) -> Iterator[Expr]:
    """Formulas in earlier roots whose n-th power is the radicand."""
    ring = context.ring
    if (whole := _exact_ratio(context, radicand, n)) is not None:
        yield ring.quotient(whole)
    for other in [other for other in context.atoms if order(context, other) == n]:
        under = context.ratio(other.args[0])
        if not under.top.is_zero() and (factor := _exact_ratio(context, radicand / under, n)):
            yield ring.quotient(factor) * other
        x = ring.variable(other)
        if n == 2 and radicand.top.degrees()[x] == 1 and radicand.bottom.degrees()[x] == 0:
            # a + b·r is (p + q·r)² when p² = (a ± sqrt(a² − b²r²))/2 and q = b/(2p).
            a, b = (Ratio.of(c, radicand.bottom) for c in ring.coefficients(radicand.top, x))
            half = Ratio(ring.one / 2, ring.one)
            norm = _exact_ratio(context, a * a - b * b * under, 2)
            for square in [(a + norm) * half, (a - norm) * half] if norm else []:
                if (p := _exact_ratio(context, square, 2)) and not p.top.is_zero():
                    yield ring.quotient(p) + ring.quotient(half * b / p) * other


def _exact_ratio(context: Context, value: Ratio, n: int) -> Ratio | None:
    top, bottom = (_exact_root(context, part, n) for part in (value.top, value.bottom))
    return None if top is None or bottom is None else Ratio.of(top, bottom)


def _exact_root(context: Context, poly: Poly, n: int) -> Poly | None:
    if poly.is_zero():
        return poly
    content, factors = context.ring.factor(poly)
    parts = [int(fmpz(abs(part)).root(n)) for part in (content.numerator, content.denominator)]
    result = context.ring.constant(Fraction(*parts))
    for factor, times in factors:
        result *= factor ** (times // n)
    return result if result**n == poly else None


def _equate(context: Context, atom: Op, value: Expr, n: int) -> bool:
    if not (sign := context.glance(Rel("<=", ZERO, value))):
        return False
    own_sign, equation = definition(context, atom, n)
    inner = context.branch()
    inner.learn(equation, solve_for=atom)
    below, above = (inner.require(Rel("<=", a**n, b**n)) for a, b in ((atom, value), (value, atom)))
    halves = [
        lemma("root_le", Rel("<=", atom, value), sign, below),
        lemma("root_le", Rel("<=", value, atom), own_sign, above),
    ]
    context.learn(lemma("antisymmetry", Rel("==", atom, value), *halves), solve_for=atom)
    return True


def definition(context: Context, atom: Op, n: int) -> tuple[Fact, Fact]:
    """0 ≤ r and r^n = x."""
    x, signed = atom.args[0], Rel("<=", ZERO, atom)
    inside = context.require(Rel("<=", ZERO, x))
    if atom.name == "sqrt":
        return lemma("sqrt_sign", signed, inside), lemma(
            "sqrt_square", Rel("==", atom**2, x), inside
        )
    exponent = context.require(Rel("<=", ZERO, atom.args[1]))
    whole = context.require(Rel("==", lift(1), n * atom.args[1]))
    return (
        lemma("pow_sign", signed, inside, exponent),
        lemma("pow_multiple", Rel("==", x**1, atom**n), inside, exponent, whole),
    )


def define(context: Context, atom: Op) -> None:
    n = order(context, atom) or 1
    sign, equation = definition(context, atom, n)
    context.learn(sign)
    # The equation may replace a parameter, after which signs are harder to see.
    context.add_signs()
    context.learn(equation, solve_for=atom)
    _root_of_a_bound(context, n, Rel("<", ZERO, atom))


def bound(context: Context, atom: Op) -> None:
    n = order(context, atom) or 1
    _root_of_a_bound(context, n, Rel("<", ZERO, atom))
    for low, high in usual_bounds(context, atom):
        _root_of_a_bound(context, n, Rel("<=", lift(low), atom))
        _root_of_a_bound(context, n, Rel("<=", atom, lift(high)))
    for other in context.atoms[: context.atoms.index(atom)]:
        if order(context, other) == n:
            _root_of_a_bound(context, n, Rel("<=", other, atom))
            _root_of_a_bound(context, n, Rel("<=", atom, other))
            if depends_on_index(other) and not terms(atom, other):
                _tangent(context, n, atom, other)
                _tangent(context, n, other, atom)


def _tangent(context: Context, n: int, root: Op, other: Op) -> None:
    """r^n − s^n − n·s^(n−1)·(r − s) is (r − s)² times a sum of products of r and s."""
    ring = context.ring
    r, s = ring.poly(root), ring.poly(other)
    signs = context.prove(r, 0), context.prove(s, 0)
    if signs[0] and signs[1]:
        products = (
            Known.number(ring, k + 1) * signs[0] ** (n - 2 - k) * signs[1] ** k
            for k in range(n - 1)
        )
        gap = Known.square(ring, r - s) * reduce(operator.add, products)
        context.add(gap.gives(ring, gap.poly))


def _root_of_a_bound(context: Context, n: int, bound: Rel) -> None:
    powers = Rel(bound.op, bound.left**n, bound.right**n)
    name = "root_lt" if bound.op == "<" else "root_le"
    context.use(name, bound, Rel("<=", ZERO, bound.right), powers)
