"""What the hypotheses say without a term that the goals do not mention."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from proofs.formula.ratio import constant_of
from proofs.formula.tree import Term
from proofs.prover.algebra.context import Context
from proofs.prover.facts.known import Known


def project(context: Context, own: Sequence[Term]) -> None:
    """Add consequences for the goals' `own` terms, the latest of the others going first."""
    for term in reversed(context.cloud.order):
        if isinstance(term, Term) and term not in own:
            x = context.ring.variable(term)
            if _is_later(term, own):
                _between_bounds(context, x)
            _by_discriminant(context, x)


def _is_later(term: Term, others: Sequence[Term]) -> bool:
    alike = [other.offset for other in others if other.fixed == term.fixed]
    if not alike or (term.fixed and len(alike) < len(others)):
        return False
    return term.offset > max(alike)


def _between_bounds(context: Context, x: int) -> None:
    """From a ≤ x ≤ b, conclude a ≤ b."""
    ring = context.ring
    lines = [(known, ring.coefficients(known.poly, x)[1:]) for known in context.knowns]
    slopes = [(k, constant_of(c[0])) for k, c in lines if len(c) == 1 and c[0].is_constant()]
    for (lower, up), (upper, down) in product(slopes, slopes):
        if down < 0 < up:
            context.add(Known.number(ring, -down) * lower + Known.number(ring, up) * upper)


def _by_discriminant(context: Context, x: int) -> None:
    """If all that is known of x is c + bx − ax² ≥ 0 with a > 0, conclude b² + 4ac ≥ 0."""
    ring = context.ring
    about = [known for known in context.knowns if known.poly.degrees()[x] > 0]
    if len(about) == 1 and about[0].poly.degrees()[x] == 2:
        _, b, top = ring.coefficients(about[0].poly, x)
        if lead := context.prove(-4 * top, 0, strict=True):
            context.add(lead * about[0] + Known.square(ring, 2 * top * ring.generators[x] + b))
