"""Add a polynomial of known sign to a context, in its simplest form."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from proofs.formula.ratio import Poly, Rank, constant_of
from proofs.formula.tree import ZERO, Expr, Rel
from proofs.prover.facts import equations, integers
from proofs.prover.facts.known import ABSURD, Contradiction, Known, algebra, lemma
from proofs.prover.functions import FUNCTIONS

if TYPE_CHECKING:
    from proofs.prover.context import Context


def add(context: Context, known: Known, solve_for: Expr | None = None) -> None:
    """Raises `Contradiction` if the new fact is plainly at odds with the others."""
    context.failed.clear()
    context.children.clear()
    rest, multiplier, zero = context.reduce(known.poly)
    if not zero.poly.is_zero():
        known = (multiplier * known + zero.scaled(context.ring, -context.ring.one)).gives(
            context.ring, rest
        )
    if rest.is_constant():
        _check_constant(context, known)
        return
    known = _without_signed_factors(context, known)
    if known.poly.is_constant():
        _check_constant(context, known)
    elif base := _vanishing_base(context, known):
        add(context, base)
    elif known.sign == "==":
        equations.add(context, known, solve_for)
    elif not _is_evident(context, known):
        _add_inequality(context, integers.sharpened(context, known))


def _vanishing_base(context: Context, known: Known) -> Known | None:
    """From −p² ≥ 0, or a power of p being zero, the equation p = 0."""
    content, factors = context.ring.factor(known.poly)
    if len(factors) > 1 or (n := factors[0][1]) == 1:
        return None
    if known.sign != "==" and (n % 2 or content > 0):
        return None
    halves = []
    for side in (-factors[0][0], factors[0][0]):
        gap, value = -(side**n), context.ring.later(side)
        term = (
            known.scaled(context.ring, gap / known.poly).term if known.sign == "==" else known.term
        )
        premises = (
            algebra(Rel("<=", ZERO, ZERO), ZERO.value),
            algebra(Rel("<=", value**n, ZERO**n), term),
        )
        halves.append(Known(-side, "<=", lemma("root_le", Rel("<=", value, ZERO), *premises)))
    if known.strict:
        raise Contradiction(
            algebra(
                ABSURD,
                ("+", known.term, ("square", context.ring.later(factors[0][0] ** (n // 2)))),
            )
        )
    return equations.vanishes(context, *halves)


def _is_evident(context: Context, known: Known) -> bool:
    """Whether a sum of positive terms, such as r⁴ ≥ 0, would only clutter the hypotheses."""
    positive = known.poly.total_degree() > 1 and min(known.poly.coeffs()) > 0
    return bool(positive and context.prove(known.poly, 0, known.strict))


def _check_constant(context: Context, known: Known) -> None:
    value = constant_of(known.poly)
    if value > 0 and known.sign == "==":
        known, value = known.scaled(context.ring, -context.ring.one), -value
    if value < 0 or (value == 0 and known.strict):
        raise Contradiction(algebra(ABSURD, ("+", known.term, -value)))


def _without_signed_factors(context: Context, known: Known) -> Known:
    content, poly = context.ring.primitive(known.poly)
    multiplier = Known.number(context.ring, content)
    if context.ring.is_product(poly):
        _, factors = context.ring.factor(poly)
        # The last factor stays: dropping it too would throw the hypothesis away.
        for factor, times in sorted(factors, key=partial(_height, context))[:-1]:
            if positive := context.sign(factor, 0):
                poly, multiplier = poly / positive.poly**times, multiplier * positive**times
    return known.gives(context.ring, poly, multiplier)


def _height(context: Context, factor: tuple[Poly, int]) -> tuple[bool, Rank, int]:
    signed = context.allows(factor[0], True) or context.allows(-factor[0], True)
    return not signed, context.ring.ranks[context.ring.variables(factor[0])[0]], len(factor[0])


def _add_inequality(context: Context, known: Known) -> None:
    for other in context.knowns:
        if other.poly == known.poly and (other.strict or not known.strict):
            return
        if other.poly == -known.poly:
            if other.strict or known.strict:
                raise Contradiction(algebra(ABSURD, ("+", other.term, known.term)))
            add(context, equations.vanishes(context, known, other))
            return
    context.knowns = [other for other in context.knowns if other.poly != known.poly] + [known]
    context.proved[str(known.poly)] = known


def saturate(context: Context) -> None:
    """Add the signs of variables, and bounds for new function values."""
    add_signs(context)
    for product in [
        k for k in context.knowns if context.ring.is_product(k.poly) and k.sign != "=="
    ]:
        if product in context.knowns:
            context.knowns.remove(product)
            add(context, product)
    while context.bounded < len(context.atoms):
        atom, context.bounded = context.atoms[context.bounded], context.bounded + 1
        with context.briefly(300):
            FUNCTIONS[atom.name].bound(context, atom)
    add_signs(context)


def add_signs(context: Context) -> None:
    used = {x for known in context.knowns for x in context.ring.variables(known.poly)}
    for x in sorted(used, key=context.ring.ranks.__getitem__):
        variable = context.ring.generators[x]
        with context.briefly(25):
            if known := context.sign(variable, 1) or context.sign(variable, 1, strict=False):
                _add_inequality(context, known)
