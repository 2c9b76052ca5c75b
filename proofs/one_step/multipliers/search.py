"""The search: drop premises, then pin the free multipliers one linear equation at a time.

Floating point answers only yes/no questions, at a few working points: does the family of solutions
still meet the cone under this pin? The pin is then substituted exactly. When nothing is free, the
signs are checked exactly at all points. A point that fails joins the working ones, and the search
backs up to the last pin that passes there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, islice

import numpy as np

from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.one_step.multipliers.answer import ExactAnswer, HasPole, WrongSigns, checked_answer
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import Identities, Pin
from proofs.one_step.multipliers.interior_point import LENIENT
from proofs.one_step.multipliers.interpolation import Samples
from proofs.one_step.multipliers.pencil import Pencil
from proofs.one_step.multipliers.pins import Pins
from proofs.one_step.multipliers.poles import LIKELY, Poles
from proofs.one_step.multipliers.problem import Point, Requirement, Solution
from proofs.one_step.multipliers.support import unneeded_premises

FIRST_POINTS, MOST_POINTS, AUDITED_POINTS, SOME_SAMPLES, MANY_SAMPLES = 5, 16, 40, 14, 64
QUICK_ATTEMPTS, ATTEMPTS, DEAD_ENDS, BRANCHES, PATIENCE = 3, 6, 6, 3, 4
PINS_AT_ONCE, FEW_FREE, SHORT_MINOR, LONG_MINOR = 8, 3, 60, 250


def solutions(
    requirements: Sequence[Requirement], points: Sequence[Point], budget: Budget
) -> Iterator[Solution]:
    """Exact identities whose weights are defined and have the right signs at all the points.

    Points at which the requirements themselves have a pole are left out. Each pin costs one unit
    of the budget's work.
    """
    return _PinSearch(Identities(requirements, points), budget).solutions()


def _spread(points: list[int], count: int) -> list[int]:
    """Some from the milder two thirds, where floating point is most reliable."""
    mild = points[: max(count, 2 * len(points) // 3)]
    return mild[:: max(1, len(mild) // count)][:count]


class _PinSearch:
    def __init__(self, identities: Identities, budget: Budget) -> None:
        self.identities, self.budget, self.points = identities, budget, identities.points
        self.poles = Poles(identities.parameters, identities.denominators, self.points)
        self.working = _spread(self.points, FIRST_POINTS)
        self.tried = set(self.working)
        self.singular: set[int] = set()
        self.visited: set[tuple[object, ...]] = set()
        self.finished: set[tuple[object, ...]] = set()
        self.waiting: list[ExactAnswer] = []
        self.dead_ends, self.is_thorough = 0, False

    def solutions(self) -> Iterator[Solution]:
        """One that may have a pole on the boundary waits a little for one that has none."""
        patience = PATIENCE
        try:
            for found in self._ends():
                patience -= bool(self.waiting)
                if found is not None:
                    self.waiting = sorted([*self.waiting, found], key=lambda found: found.risk)
                while self.waiting and (self.waiting[0].risk < LIKELY or patience <= 0):
                    yield self.waiting.pop(0).solution
        except (OutOfTime, OutOfWork):
            yield from (found.solution for found in self.waiting)
            raise
        yield from (found.solution for found in self.waiting)

    def _ends(self) -> Iterator[ExactAnswer | None]:
        """What is found at each end of a path of pins. Each attempt keeps other premises.

        Other premises give a simple solution more often than fitting weights to numbers does, so
        the first attempts are made without that, and then again.
        """
        known = 0
        for attempts in (QUICK_ATTEMPTS, ATTEMPTS):
            attempt, self.visited, self.is_thorough = 0, set(self.finished), attempts == ATTEMPTS
            while self.working and attempt < attempts:
                if known < len(self.working):
                    if (whole := self._whole()) is None:
                        return
                    known = len(self.working)
                    unneeded = cache(
                        partial(unneeded_premises, whole, self.identities.costs, self.budget)
                    )
                dropped, self.dead_ends = unneeded(attempt), 0
                root = partial(AffineFamily.of, self.identities, dropped, self.budget)
                yield from self._below(root)
                attempt += known == len(self.working)

    def _whole(self) -> Pencil | None:
        """The pencil of all premises, at those working points where rounding does not fail it."""
        pencil = Pencil.solving(self.identities, self.working)
        if pencil.passes(self.budget)[0]:
            return pencil
        if not pencil.passes(self.budget, tolerance=LENIENT)[0]:
            return None
        reliable = pencil.passes(self.budget, run=1)
        if self.singular.intersection(compress(self.working, ~reliable)):
            return None  # A solution had a pole there, and it seems that every one has.
        self.working = list(compress(self.working, reliable))
        return pencil.at(np.flatnonzero(reliable).tolist()) if self.working else None

    def _below(self, solved: Callable[[], AffineFamily | None]) -> Iterator[ExactAnswer | None]:
        self.budget.spend()
        end, known = None, len(self.working)
        try:
            if (family := solved()) is None or family.key in self.visited:
                return
            self.visited.add(family.key)
            if not family.free:
                self.finished.add(family.key)
                end = checked_answer(family, self.poles, self.budget)
            for pin in islice(self._passing(family), BRANCHES if family.free else 0):
                yield from self._below(partial(family.pinned, pin, self.budget))
                if self.dead_ends >= DEAD_ENDS:
                    return
        except WrongSigns as wrong:
            self._learn(wrong.points)
        except HasPole as pole:
            self.singular.update(pole.points)
            self._learn(pole.points)
        except OutOfWork:
            self.budget.spend(0)  # Unless the budget is spent, a function grew too large.
        self.dead_ends += known == len(self.working)
        yield end

    def _passing(self, family: AffineFamily) -> Iterator[Pin]:
        """The pins under which the family meets the cone at the working points, as these grow."""
        known = 0
        for tier in self._tiers(family):
            while tier or known < len(self.working):
                if known < len(self.working):
                    points = family.defined_at(self.working) or family.defined_at(self.points)[:1]
                    pencil = family.pencil(points)
                    if known and not pencil.passes(self.budget)[0]:
                        return
                    known = len(self.working)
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
        """Candidates, beginning with those that an author would try."""
        if not family.defined_at(self.working) and not family.defined_at(self.points):
            return
        pins = Pins(family, self.budget)
        if len(family.free) > FEW_FREE:  # Minors are then many, long, and seldom factor.
            yield pins.zero_weights()
            yield self._audit(family)
            yield pins.fresh((samples := self._samples(family, SOME_SAMPLES)).null_vectors())
            yield pins.zeros()
            yield from self._together(family, samples, pins)
            yield pins.fresh(next(samples.rounded()))
        yield pins.zeros()
        yield from pins.from_minors(SHORT_MINOR)
        yield pins.equal_weights()
        resorts = self._last_resorts(family, pins)
        # They are not worth their time while a solution is waiting.
        while not self.waiting and (tier := next(resorts, None)) is not None:
            yield tier

    def _last_resorts(self, family: AffineFamily, pins: Pins) -> Iterator[list[Pin]]:
        if len(family.free) <= FEW_FREE:
            yield self._audit(family)
        yield pins.from_resultants()
        yield pins.parts()
        yield pins.fresh((samples := self._samples(family, MANY_SAMPLES)).null_vectors())
        if not self.is_thorough:
            return
        yield pins.fresh(samples.determined())
        if len(family.free) <= FEW_FREE:
            yield from self._together(family, samples, pins)
        yield from map(pins.fresh, samples.rounded())
        yield from pins.from_minors(LONG_MINOR)
        yield pins.blends()

    def _together(self, family: AffineFamily, samples: Samples, pins: Pins) -> Iterator[list[Pin]]:
        points = family.defined_at([*self.points[-2:], *self.working])
        return map(pins.fresh, samples.together(points) if points else ())

    def _samples(self, family: AffineFamily, count: int) -> Samples:
        return Samples(family, _spread(family.defined_at(self.points), count), self.budget)

    def _audit(self, family: AffineFamily) -> list[Pin]:
        """Before costly work, look for a point that shows an earlier pin to be wrong."""
        points = family.defined_at([p for p in self.points if p not in self.tried])
        if points := points[:: -(-len(points) // AUDITED_POINTS) or 1]:
            passing = family.pencil(points).passes(self.budget, run=1, tolerance=LENIENT)
            self._learn(compress(points, ~passing))
        return []

    def _learn(self, failing: Iterable[int]) -> None:
        """The mildest point that fails joins the working ones."""
        new = next((point for point in failing if point not in self.tried), None)
        if new is not None and len(self.tried) < MOST_POINTS:
            self.tried.add(new)
            self.working.append(new)
