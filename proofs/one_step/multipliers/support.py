"""A few premises that suffice, found in floating point before any exact work.

Minimising a weighted sum of the multipliers makes most of them vanish. The weights are shared by
the points and renewed from the last solution, so that the points settle on the same premises.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np

from proofs.budget import Budget
from proofs.one_step.multipliers.pencil import Pencil

ROUNDS, FEW = 3, 3
SMALL = (1e-2, 1e-3, 1e-5)
"""Shares of the largest multiplier below which one may be zero, the boldest first."""


def unneeded_premises(
    pencil: Pencil, costs: Mapping[int, int], budget: Budget, attempt: int
) -> list[int]:
    """Weights that can all be zero. Each attempt after the first has other, random, preferences."""
    kept = list(pencil.cone.signs)
    levels = sorted({costs[q] for q in kept})
    price = np.zeros(pencil.span.shape[2])
    price[kept] = [30 ** (levels.index(costs[q]) / max(len(levels) - 1, 1)) for q in kept]
    # Unequal prices break the ties between premises that say the same.
    random = Random(attempt)
    price[kept] *= [random.lognormvariate(0, 1.5 if attempt else 0.05) for _ in kept]
    cost, dropped = price.copy(), list[int]()
    for _ in range(ROUNDS):
        if len(kept) <= FEW:
            break
        scaled = np.tile(1e-4 * cost / cost[kept].mean(), (len(pencil.span), 1))
        values = np.maximum(pencil.solution(budget, 1e-9, scaled)[:, kept], 0)
        shares = (values / np.maximum(values.max(1, keepdims=True), 1e-2)).max(0)
        cost[:] = 0
        cost[kept] = price[kept] / (shares + 0.03)
        small = [[q for q, share in zip(kept, shares, strict=True) if share < s] for s in SMALL]
        extra = _first_possible(pencil, small, budget)
        if extra:
            pencil, dropped = pencil.without([extra]), dropped + extra
            kept = [q for q in kept if q not in extra]
        if pencil.span.shape[1] <= 1 + FEW:
            break
    return dropped


def _first_possible(pencil: Pencil, choices: Sequence[list[int]], budget: Budget) -> list[int]:
    for place, choice in enumerate(choices):
        if choice and choice not in choices[:place] and pencil.without([choice]).passes(budget)[0]:
            return choice
    return []
