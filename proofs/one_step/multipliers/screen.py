"""Answers in floating point alone, with which callers screen their guesses."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from proofs.budget import Budget
from proofs.one_step.multipliers.identity import Identities
from proofs.one_step.multipliers.interior_point import LARGEST_TRACE, LENIENT, Floats
from proofs.one_step.multipliers.pencil import Pencil
from proofs.one_step.multipliers.problem import Point, Requirement

POINTS_AT_ONCE = 8
PRICE = 1e-5
"""Of the objective, beside the violation. It is also the relative error on a tight lemma."""


def is_feasible(
    requirements: Sequence[Requirement], points: Sequence[Point], budget: Budget
) -> bool:
    """Whether multipliers seem to exist at each point at which the requirements have no pole."""
    identities = Identities(requirements, points)
    for start in range(0, len(identities.points), POINTS_AT_ONCE):
        budget.check_time()
        pencil = Pencil.solving(identities, identities.points[start : start + POINTS_AT_ONCE])
        if not pencil.passes(budget, tolerance=LENIENT)[0]:
            return False
    return True


def solve_at(
    requirements: Sequence[Requirement],
    point: Point,
    budget: Budget,
    minimise: Mapping[Hashable, float] | None = None,
) -> Mapping[Hashable, float] | None:
    """The unknowns at one point: least in the sum that `minimise` weighs, or else well inside.

    Where the sum has no lower bound, the values are merely very large.
    """
    identities = Identities(requirements, [point])
    if not identities.points:
        return None
    pencil = Pencil.solving(identities, identities.points)
    if not pencil.passes(budget, tolerance=LENIENT)[0]:
        return None
    cost = np.zeros_like(pencil.scales)
    for key, weight in (minimise or {}).items():
        cost[0, identities.unknowns[key]] = weight
    values = _least(pencil, cost, budget)
    if np.abs(values / pencil.scales[0]).max() > LARGEST_TRACE / 100:
        # The solver's bound on the size may be what stopped it.
        farther = _least(pencil.shrunk(1e4), cost, budget)
        if cost[0] @ (values - farther) > 0.1 * np.abs(cost[0]) @ np.abs(values):
            values = farther
    return {key: float(values[q]) for key, q in identities.unknowns.items()}


def _least(pencil: Pencil, cost: Floats, budget: Budget) -> Floats:
    scaled = cost * pencil.scales
    slope = np.linalg.norm(pencil.span[0, 1:] @ scaled[0])
    is_flat = slope <= 1e-10 * np.linalg.norm(scaled)
    found = pencil.solution(budget, 1e-12, None if is_flat else PRICE * scaled / slope)
    return np.asarray(pencil.scales[0] * found[0])
