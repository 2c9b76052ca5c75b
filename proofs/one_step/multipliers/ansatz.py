"""Constants that serve several parameter points at once, in one matrix inequality."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from proofs.budget import Budget
from proofs.formula.ratio import Ratio
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import UNIT, Cone
from proofs.one_step.multipliers.interior_point import Floats
from proofs.one_step.multipliers.pencil import Pencil

LARGEST_ORDER = 80


def shared_constants(
    family: AffineFamily, terms: Sequence[tuple[int, Ratio]], points: Sequence[int], budget: Budget
) -> Floats | None:
    """A constant for each term, such that each free quantity may be the sum of its own terms.

    If the points are too many, the last are kept.
    """
    identities, cone = family.identities, family.cone
    points = points[-max(1, LARGEST_ORDER // max(1, sum(map(len, cone.blocks)))) :]
    table = identities.table([family.values[q] for q in cone.quantities], points)
    factors = np.array([identities.parameters.values(term, points) for _, term in terms])
    if not terms or np.isnan(factors).any():
        return None
    moves = table[:, :, [z for z, _ in terms]] * factors.T[:, None]
    copies = np.concatenate([table[:, :, [UNIT]], moves], axis=2).reshape(-1, 1 + len(terms))
    # The quantities are 1, the constants, and then the cone's for each point in turn.
    span = np.vstack([np.eye(1 + len(terms)), copies]).T
    starts = range(1 + len(terms), span.shape[1], len(cone.quantities))
    place = {q: number for number, q in enumerate(cone.quantities)}
    joint = Cone(
        [start + place[q] for start in starts for q in cone.signs],
        [[[start + place[q] for q in row] for row in b] for start in starts for b in cone.blocks],
    )
    pencil = Pencil.spanned(span[None], joint)
    if not pencil.passes(budget)[0]:
        return None
    return np.asarray((pencil.solution(budget, 1e-7) * pencil.scales)[0, 1 : 1 + len(terms)])
