"""The search: drop premises, then pin the free multipliers one linear equation at a time.

Floating point answers only yes/no questions, at a few working points: does the family of solutions
still meet the cone under this pin? The pin is then substituted exactly. When nothing is free, the
signs are checked exactly at all points, and a point that fails joins the working ones.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import compress, islice

import numpy as np

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Ratio
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import Block, Identities, Pin
from proofs.one_step.multipliers.interior_point import Flags
from proofs.one_step.multipliers.interpolation import Samples
from proofs.one_step.multipliers.pencil import LENIENT, Pencil
from proofs.one_step.multipliers.pins import Pins
from proofs.one_step.multipliers.problem import Decomposition, Point, Requirement, Solution, Square
from proofs.one_step.multipliers.squares import RISKY, Peeled, pole_risk, sparse, sums_of_squares
from proofs.one_step.multipliers.support import unneeded_premises

FIRST_POINTS, MOST_POINTS = 5, 16
SOME_SAMPLES, MANY_SAMPLES, FEW_FREE = 14, 64, 3
ATTEMPTS, DEAD_ENDS, BRANCHES, PINS_AT_ONCE, ORDERS, PATIENCE = 6, 6, 3, 8, 10, 4
Ranked = tuple[int, Solution]
"""A solution after the risk that it has a pole in the domain."""


def is_feasible(
    requirements: Sequence[Requirement], points: Sequence[Point], budget: Budget
) -> bool:
    """Whether multipliers seem to exist at each of the points, in floating point."""
    identities = Identities(requirements, points)
    defined = identities.defined_at(identities.parameters.mildest_first())
    batches = (defined[start : start + 8] for start in range(0, len(defined), 8))
    return all(_pencil(identities, batch).passes(budget, tolerance=LENIENT)[0] for batch in batches)


def solve_at(
    requirements: Sequence[Requirement],
    point: Point,
    budget: Budget,
    minimise: Mapping[Hashable, float] | None = None,
) -> Mapping[Hashable, float] | None:
    """The unknowns at one point: least in the sum that `minimise` weighs, or else well inside."""
    identities = Identities(requirements, [point])
    if not identities.defined_at([0]):
        return None
    if not (pencil := _pencil(identities, [0])).passes(budget, tolerance=LENIENT)[0]:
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
        self.working = self._spread(FIRST_POINTS)
        self.tried = set(self.working)
        self.visited: set[tuple[object, ...]] = set()
        self.dead_ends = 0

    def solutions(self) -> Iterator[Solution]:
        """One that may have a pole on the boundary waits a little for one that has none."""
        waiting: list[tuple[int, Solution]] = []
        patience = PATIENCE
        for found in self._ends():
            patience -= bool(waiting)
            if found is not None:
                waiting = sorted([*waiting, found], key=lambda ranked: ranked[0])
            while waiting and (waiting[0][0] < RISKY or patience <= 0):
                yield waiting.pop(0)[1]
        yield from (solution for _, solution in waiting)

    def _spread(self, count: int) -> list[int]:
        """Points from the milder two thirds, where floating point is most reliable."""
        mild = self.points[: max(count, 2 * len(self.points) // 3)]
        return mild[:: max(1, len(mild) // count)][:count]

    def _ends(self) -> Iterator[Ranked | None]:
        """A solution, or None, for each end of a path of pins."""
        attempt = known = 0
        while self.working and attempt < ATTEMPTS:
            self.budget.spend()
            if known < len(self.working):
                if (whole := self._whole()) is None:
                    return
                pencil, known = whole, len(self.working)
            dropped = unneeded_premises(pencil, self.identities.costs, attempt, self.budget)
            self.dead_ends = 0
            yield from self._below(partial(AffineFamily.of, self.identities, dropped, self.budget))
            attempt += known == len(self.working)

    def _whole(self) -> Pencil | None:
        """The pencil of all premises, at those working points where rounding does not fail it."""
        pencil = _pencil(self.identities, self.working)
        if pencil.passes(self.budget)[0]:
            return pencil
        if not pencil.passes(self.budget, tolerance=LENIENT)[0]:
            return None
        reliable = pencil.passes(self.budget, run=1)
        self.working = list(compress(self.working, reliable))
        return pencil.at(np.flatnonzero(reliable).tolist()) if self.working else None

    def _below(self, solved: Callable[[], AffineFamily | None]) -> Iterator[Ranked | None]:
        self.budget.spend()
        end = None
        try:
            if (family := solved()) is not None and family.key not in self.visited:
                self.visited.add(family.key)
                if not family.free:
                    end = self._finished(family)
                for pin in islice(self._passing(family), BRANCHES if family.free else 0):
                    yield from self._below(partial(family.pinned, pin, self.budget))
                    if self.dead_ends >= DEAD_ENDS:
                        return
                self.dead_ends += 1
        except OutOfWork:
            self.budget.spend(0)  # Unless the budget is spent, a function grew too large.
            self.dead_ends += 1
        yield end

    def _passing(self, family: AffineFamily) -> Iterator[Pin]:
        """The pins under which the family meets the cone at the working points, as these grow."""
        known = 0
        for tier in self._tiers(family):
            while tier:
                if known < len(self.working):
                    is_first, known = not known, len(self.working)
                    points = family.defined_at(self.working) or family.defined_at(self.points)[:1]
                    if not points:
                        return
                    pencil = family.pencil(points)
                    if not is_first and not pencil.passes(self.budget)[0]:
                        return
                if len(family.free) > 1 and len(tier) > PINS_AT_ONCE:
                    tier = self._possible(tier, pencil.at([-1]), points[-1:])
                passing = self._possible(tier[:PINS_AT_ONCE], pencil, points)
                while passing and known == len(self.working):
                    yield passing.pop(0)
                tier = passing + tier[PINS_AT_ONCE:]

    def _possible(self, pins: list[Pin], pencil: Pencil, points: Sequence[int]) -> list[Pin]:
        if not pins:
            return []
        height = max(map(len, pins))
        padded = [equation for pin in pins for equation in [*pin, *[{}] * (height - len(pin))]]
        rows = self.identities.table(padded, points).reshape(len(points), len(pins), height, -1)
        rows[np.isnan(rows).any(3)] = 0
        verdicts = pencil.restricted(rows.swapaxes(0, 1)).passes(self.budget, len(points))
        return list(compress(pins, verdicts))

    def _tiers(self, family: AffineFamily) -> Iterator[list[Pin]]:
        pins = Pins(family, self.budget)
        if len(family.free) > FEW_FREE:  # Minors are then many, long, and seldom factor.
            yield pins.zero_weights()
            samples = Samples(family, self._spread(SOME_SAMPLES), self.budget)
            yield pins.fresh(samples.null_vectors())
            yield pins.zeros()
            yield pins.fresh(next(samples.rounded()))
        yield pins.zeros()
        yield from pins.from_minors()
        yield pins.equal_weights()
        yield pins.from_resultants()
        yield pins.blends()
        samples = Samples(family, self._spread(MANY_SAMPLES), self.budget)
        yield pins.fresh(samples.null_vectors())
        yield pins.fresh(samples.determined())
        yield from map(pins.fresh, samples.rounded())

    def _finished(self, family: AffineFamily) -> Ranked | None:
        identities, restored = self.identities, self.parameters.restored
        signs, free = set(identities.cone.signs), [*identities.unknowns.values(), *identities.costs]
        if not all(self._holds(family.constant(q), q in signs) for q in free):
            return None
        decompositions, risks = [], [pole_risk(family.constant(q), identities) for q in free]
        for weights, blocks in zip(identities.weights, identities.blocks, strict=True):
            squares = []
            for gram, block in enumerate(blocks):
                if (found := self._squares(family, block)) is None:
                    return None
                for square in found:
                    vector = (square.vector.get(a, self.parameters.zero) for a in range(len(block)))
                    squares.append(Square(gram, restored(square.weight), [*map(restored, vector)]))
                    risks.append(square.risk)
            decompositions.append(
                Decomposition([restored(family.constant(q)) for q in weights], squares)
            )
        unknowns = {key: restored(family.constant(q)) for key, q in identities.unknowns.items()}
        return max(risks, default=0), Solution(unknowns, decompositions)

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
        new = [p for p, f in zip(self.points, fails, strict=True) if f and p not in self.tried]
        if new and len(self.tried) < MOST_POINTS:
            self.tried.add(new[0])
            self.working.append(new[0])


def _rank(order: Sequence[Peeled]) -> tuple[int, int]:
    return sum(square.risk for square in order), sum(square.length for square in order)
