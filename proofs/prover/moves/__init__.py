"""The moves of the search. Each module offers those that the sample points allow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.prover.moves import cases, elimination, interval, logarithms, quadratic, radicals
from proofs.prover.moves.goal import Goal, Move

SIMPLIFYING = (
    elimination.by_own_bounds,
    radicals.raise_to_power,
    quadratic.complete_the_square,
    interval.interpolate,
    elimination.by_contraposition,
    logarithms.take_logarithms,
    cases.on_extremum,
    interval.bisect_alone,
    elimination.by_cancelling,
)
EXPLORING = (
    cases.on_slope,
    cases.on_alternative,
    elimination.by_other_hypotheses,
    cases.on_sides,
    logarithms.combine,
    cases.on_rival_bounds,
    cases.on_integer,
    interval.bisect,
)


def moves(goal: Goal, allowance: int) -> Iterator[Move]:
    """First the moves that get rid of a variable, the highest in rank first; then the others."""
    for x, rule in product(goal.variables, SIMPLIFYING):
        yield from rule(goal, x)
    for rule, x in product(EXPLORING if allowance else (), goal.variables):
        yield from rule(goal, x)
