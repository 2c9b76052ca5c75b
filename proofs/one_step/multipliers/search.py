"""The search: drop premises, then pin the free multipliers one linear equation at a time.

Floating point answers only yes/no questions, at a few working points: does the family of solutions
still meet the cone under this pin? The pin is then substituted exactly. When nothing is free, the
signs are checked exactly at all points, and a point that fails joins the working ones.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Ratio
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import Block, Combination, Identities
from proofs.one_step.multipliers.interior_point import Flags
from proofs.one_step.multipliers.pencil import Pencil
from proofs.one_step.multipliers.pins import Pins
from proofs.one_step.multipliers.problem import Decomposition, Point, Requirement, Solution, Square
from proofs.one_step.multipliers.squares import Peeled, sparse, sums_of_squares
from proofs.one_step.multipliers.support import unneeded_premises

FIRST_POINTS, MOST_POINTS = 5, 16
ATTEMPTS, DEAD_ENDS, BRANCHES, PINS_AT_ONCE, ORDERS = 6, 6, 3, 12, 10


def is_feasible(
    requirements: Sequence[Requirement], points: Sequence[Point], budget: Budget
) -> bool:
    """Whether multipliers seem to exist at each of the points, in floating point."""
    identities = Identities(requirements, points)
    defined = identities.defined_at(identities.parameters.mildest_first())
    batches = (defined[start : start + 8] for start in range(0, len(defined), 8))
    return all(_pencil(identities, batch).passes(budget)[0] for batch in batches)


def solve_at(
    requirements: Sequence[Requirement],
    point: Point,
    budget: Budget,
    minimise: Mapping[Hashable, float] | None = None,
) -> Mapping[Hashable, float] | None:
    """The unknowns at one point: least in the sum that `minimise` weighs, or else well inside."""
    identities = Identities(requirements, [point])
    if not identities.defined_at([0]) or not (pencil := _pencil(identities, [0])).passes(budget)[0]:
        return None
    cost = np.zeros_like(pencil.scales)
    for key, weight in (minimise or {}).items():
        cost[0, identities.unknowns[key]] = weight
    cost *= pencil.scales
    slope = np.linalg.norm(pencil.span[0, 1:] @ cost[0])
    is_flat = slope <= 1e-10 * np.linalg.norm(cost)
    values = pencil.solution(budget, 1e-12, None if is_flat else 1e-5 * cost / slope)
    return {
        key: float(values[0, q] * pencil.scales[0, q]) for key, q in identities.unknowns.items()
    }


def solutions(
    requirements: Sequence[Requirement], points: Sequence[Point], budget: Budget
) -> Iterator[Solution]:
    """Exact identities whose weights are defined and have the right signs at all the points.

    Points at which the requirements themselves have a pole are left out.
    """
    return _PinSearch(Identities(requirements, points), budget).solutions()


def _pencil(identities: Identities, points: Sequence[int]) -> Pencil:
    return Pencil.solving(identities.table(identities.equations, points), identities.cone)


class _PinSearch:
    def __init__(self, identities: Identities, budget: Budget) -> None:
        self.identities, self.parameters, self.budget = identities, identities.parameters, budget
        self.points = identities.defined_at(self.parameters.mildest_first())
        mild = self.points[: max(FIRST_POINTS, 2 * len(self.points) // 3)]
        self.working = mild[:: max(1, len(mild) // FIRST_POINTS)][:FIRST_POINTS]
        self.visited: set[tuple[object, ...]] = set()
        self.dead_ends = 0

    def solutions(self) -> Iterator[Solution]:
        attempt = known = 0
        while self.working and attempt < ATTEMPTS:
            self.budget.spend()
            if known < len(self.working):
                pencil, known = _pencil(self.identities, self.working), len(self.working)
                if not pencil.passes(self.budget)[0]:
                    return
            dropped = unneeded_premises(pencil, self.identities.costs, attempt, self.budget)
            self.dead_ends = 0
            try:
                yield from self._below(AffineFamily.of(self.identities, dropped, self.budget))
            except OutOfWork:
                self.budget.spend(0)  # Unless the budget is spent, a function grew too large.
            attempt += known == len(self.working)

    def _below(self, family: AffineFamily | None) -> Iterator[Solution]:
        self.budget.spend()
        if family is None or family.key in self.visited:
            return
        self.visited.add(family.key)
        if not family.free:
            yield from self._finished(family)
            self.dead_ends += 1
            return
        for pin in islice(self._passing(family), BRANCHES):
            yield from self._below(family.pinned([pin], self.budget))
            if self.dead_ends >= DEAD_ENDS:
                return
        self.dead_ends += 1

    def _passing(self, family: AffineFamily) -> Iterator[Combination]:
        """The pins under which the family meets the cone at the working points, as these grow."""
        points: list[int] = []
        for tier in self._tiers(family):
            while tier:
                if points != self.working:
                    is_new, points = not points, list(self.working)
                    pencil = family.pencil(points)
                    if not is_new and not pencil.passes(self.budget)[0]:
                        return
                batch, tier = tier[:PINS_AT_ONCE], tier[PINS_AT_ONCE:]
                rows = np.nan_to_num(self.identities.table(batch, points))
                pinned = pencil.restricted(rows.transpose(1, 0, 2)[:, :, None])
                verdicts = pinned.passes(self.budget, len(points))
                passing = [pin for pin, passes in zip(batch, verdicts, strict=True) if passes]
                while passing and points == self.working:
                    yield passing.pop(0)
                tier = passing + tier

    def _tiers(self, family: AffineFamily) -> Iterator[list[Combination]]:
        pins = Pins(family, self.budget)
        yield pins.zeros()
        yield from pins.from_minors()
        yield pins.equal_weights()
        yield pins.from_resultants()

    def _finished(self, family: AffineFamily) -> Iterator[Solution]:
        identities, restored = self.identities, self.parameters.restored
        signs, free = set(identities.cone.signs), [*identities.unknowns.values(), *identities.costs]
        if not all(self._holds(family.constant(q), q in signs) for q in free):
            return
        decompositions = []
        for weights, blocks in zip(identities.weights, identities.blocks, strict=True):
            squares = []
            for gram, block in enumerate(blocks):
                if (found := self._squares(family, block)) is None:
                    return
                for square in found:
                    vector = (square.vector.get(a, self.parameters.zero) for a in range(len(block)))
                    squares.append(Square(gram, restored(square.weight), [*map(restored, vector)]))
            decompositions.append(
                Decomposition([restored(family.constant(q)) for q in weights], squares)
            )
        unknowns = {key: restored(family.constant(q)) for key, q in identities.unknowns.items()}
        yield Solution(unknowns, decompositions)

    def _squares(self, family: AffineFamily, block: Block) -> list[Peeled] | None:
        matrix = sparse([[family.constant(q) for q in row] for row in block])
        orders: list[list[Peeled]] = []
        for order in islice(sums_of_squares(matrix, self.identities, self.budget), ORDERS):
            weights = np.array([self.parameters.values(s.weight, self.points) for s in order])
            if (weights < 0).any():
                self._learn(np.fmin.reduce(weights) < 0)
                return None
            if not np.isnan(weights).any():
                orders.append(order)
                if not any(square.risk for square in order):
                    break
        return min(orders, key=_rank, default=None)

    def _holds(self, weight: Ratio, is_signed: bool) -> bool:
        if weight.is_zero:
            return True
        values = np.array(self.parameters.values(weight, self.points))
        if is_signed and (values < 0).any():
            self._learn(values < 0)
            return False
        return not np.isnan(values).any()

    def _learn(self, fails: Flags) -> None:
        """The mildest point that fails joins the working ones."""
        new = [p for p, f in zip(self.points, fails, strict=True) if f and p not in self.working]
        if len(self.working) < MOST_POINTS:
            self.working += new[:1]


def _rank(order: Sequence[Peeled]) -> tuple[int, int]:
    return sum(square.risk for square in order), sum(square.length for square in order)
