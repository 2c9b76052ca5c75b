"""A quadratic with a positive leading coefficient and no two real roots is non-negative."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.prover.facts.known import Known
from proofs.prover.moves.cases import where_a_factor_vanishes
from proofs.prover.moves.goal import Goal, Move


def complete_the_square(goal: Goal, x: int) -> Iterator[Move]:
    """4a·(ay² + by + c) = (2ay + b)² + 4ac − b², where y is a power of x."""
    context, ring = goal.context, goal.ring
    coefficients = ring.coefficients(goal.poly, x)
    half, odd = divmod(len(coefficients) - 1, 2)
    if odd or any(not c.is_zero() for k, c in enumerate(coefficients) if k % half):
        return
    c, b, a = coefficients[::half]
    if not (context.allows(a) and context.allows(c)):
        return
    y, discriminant = ring.generators[x] ** half, 4 * a * c - b * b
    if not context.allows(discriminant, goal.strict):
        return

    def attempt(allowance: int) -> Known | None:
        # The same identity read from the constant end serves when a can vanish.
        for end, root in ((a, 2 * a * y + b), (c, 2 * c + b * y)):
            if lead := context.prove(4 * end, allowance, strict=True):
                weight = Known.number(ring, 1) if end is a else Known.square(ring, y)
                rest = goal.sum_of([(discriminant, weight)], allowance)
                return goal.follows(Known.square(ring, root) + rest, lead) if rest else None
        return None

    if context.allows(a, strict=True) or context.allows(c, strict=True):
        yield Move(0, attempt)
    else:
        yield from where_a_factor_vanishes(goal, a)
