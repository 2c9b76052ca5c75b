"""A family with nothing free, checked exactly at all the points and written as a `Solution`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from proofs.budget import Budget
from proofs.formula.ratio import Ratio
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import Block
from proofs.one_step.multipliers.poles import CERTAIN, LIKELY, Poles
from proofs.one_step.multipliers.problem import Decomposition, Solution, Square
from proofs.one_step.multipliers.squares import Peeled, sparse, sums_of_squares

MOST_ORDERS, MOST_LENGTH = 8, 1000


@dataclass(frozen=True)
class ExactAnswer:
    solution: Solution
    risk: int
    """Of a pole in the domain."""


@dataclass
class WrongSigns(Exception):
    """A weight is negative at these points, or a matrix is nowhere semidefinite."""

    points: Sequence[int] = ()


@dataclass
class HasPole(Exception):
    """A weight has a pole at these points, or between points."""

    points: Sequence[int]


def checked_answer(family: AffineFamily, poles: Poles, budget: Budget) -> ExactAnswer:
    identities, parameters = family.identities, family.identities.parameters
    _require_signs([family.constant(q) for q in identities.cone.signs], poles)
    scalars = [family.constant(q) for q in identities.multipliers]
    decompositions = []
    for weights, blocks in zip(identities.weights, identities.blocks, strict=True):
        squares = []
        for gram, block in enumerate(blocks):
            for square in _squares(family, block, poles, budget):
                vector = (square.vector.get(a, parameters.zero) for a in range(len(block)))
                weight, *entries = map(parameters.restored, (square.weight, *vector))
                squares.append(Square(gram, weight, entries))
                scalars.append(square.weight)
        restored = [parameters.restored(family.constant(q)) for q in weights]
        decompositions.append(Decomposition(restored, squares))
    if (risk := max(map(poles.risk, scalars), default=0)) == CERTAIN:
        bottoms = (ratio.bottom for ratio in scalars)
        defined = parameters.where_none_vanishes(bottoms, poles.points)
        raise HasPole([point for point in poles.points if point not in defined])
    unknowns = {k: parameters.restored(family.constant(q)) for k, q in identities.unknowns.items()}
    return ExactAnswer(Solution(unknowns, decompositions), risk)


def _squares(family: AffineFamily, block: Block, poles: Poles, budget: Budget) -> list[Peeled]:
    matrix = sparse([[family.constant(q) for q in row] for row in block])
    orders: list[list[Peeled]] = []
    for order in islice(sums_of_squares(matrix, poles, budget), MOST_ORDERS):
        if not orders:  # An indefinite matrix is so in every order.
            _require_signs([square.weight for square in order], poles)
        orders.append(order)
        if _rank(order)[0] < LIKELY or sum(_rank(tried)[1] for tried in orders) > MOST_LENGTH:
            break
    if not orders:
        raise WrongSigns
    best = min(orders, key=_rank)
    _require_signs([square.weight for square in best], poles)
    return best


def _rank(order: Sequence[Peeled]) -> tuple[int, int]:
    return max((s.risk for s in order), default=0), sum(s.length for s in order)


def _require_signs(weights: Sequence[Ratio], poles: Poles) -> None:
    for weight in weights:
        values = poles.parameters.values(weight, poles.points)
        if negative := [p for p, value in zip(poles.points, values, strict=True) if value < 0]:
            raise WrongSigns(negative)
