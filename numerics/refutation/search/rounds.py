"""The search: floats propose, exact arithmetic and Arb dispose."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, zip_longest
from math import isqrt

import numpy as np

from numerics.refutation.search.candidates import Breeder, promising
from numerics.refutation.search.confirmation import Confirmer
from numerics.refutation.search.effort import Allowance, Round
from numerics.refutation.search.extents import dimension
from numerics.refutation.search.far import far_failure
from numerics.refutation.search.floats import NOISE, Array, staged_program
from numerics.refutation.search.picks import ANCHOR, Pick, Plan
from numerics.refutation.search.scheme import Scheme
from numerics.refutation.search.trials import Population, Trial, moments, run
from proofs.budget import OutOfTime
from proofs.certificate.counterexample import Counterexample

PARENTS = 48
HAIR = Fraction(1, 10**45)
SHRINKING_WORK = 6000
"""Indices that shrinking may run in all, a population at a time."""
MAX_CELLS = 1_000_000
"""Of the arrays in which a round adds up its sums."""
IMPLICIT_COST = 25
"""A step whose zero is found by bisection costs about as much as this many explicit ones."""


class Rounds:
    def __init__(self, scheme: Scheme, allowance: Allowance, seed: int, *, shrink: bool) -> None:
        self.scheme, self.allowance, self.shrinking = scheme, allowance, shrink
        self.breeder, self.program = Breeder(scheme, seed), staged_program()
        self.confirmer = Confirmer(scheme, allowance)
        implicit = any(anchor.implicit for unknown in scheme.stage for anchor in unknown.anchors)
        self.cost = IMPLICIT_COST if implicit else 1
        self.tried: set[Plan] = set()
        self.found: Counterexample | None = None

    def run(self) -> Counterexample | None:
        with suppress(OutOfTime), np.errstate(all="ignore"):
            self._search()
        return self.found

    def _search(self) -> None:
        trials: list[Trial] = []
        effort = self.allowance.effort
        for round_ in map(self._affordable, effort.summed if self.scheme.summed else effort.rounds):
            self.breeder.length = self._length(round_)
            trial = self._trial(self._population(round_, trials), self._length(round_))
            if self._examine(trial):
                return
            trials = [*trials[:1], *trials[1:][-2:], trial]
        if self._probe(trials[0]):
            return
        for plan in islice(self._far_plans(trials), self.allowance.effort.far):
            self.found = far_failure(self.confirmer, plan)
            if self.found:
                return

    def _affordable(self, round_: Round) -> Round:
        """Fewer candidates, and then shorter runs, where sums are nested."""
        scheme = self.scheme
        if not scheme.summed:
            return round_
        depth = dimension((*scheme.when, *scheme.statement), scheme.stage_relations)
        size = min(round_.size, max(MAX_CELLS // round_.length**depth, min(round_.size, 48)))
        return replace(
            round_, size=size, length=min(round_.length, int((MAX_CELLS / size) ** (1 / depth)))
        )

    def _length(self, round_: Round) -> int:
        return max(min(round_.length, 8), round_.length // self.cost)

    def _trial(self, population: Population, length: int) -> Trial:
        return run(self.scheme, self.program, population, length, self.allowance.tick)

    def _population(self, round_: Round, trials: list[Trial]) -> Population:
        if round_.parents == "none":
            return self.breeder.fresh(round_.size, wild=0.7 if trials else 0.3)
        late = round_.parents == "late"
        count = min(PARENTS, round_.size // 2)
        parents = promising(trials[-1], count, late=late)
        if not late:
            parents += promising(trials[-2], count // 4)
        return self.breeder.offspring(parents, round_.size - len(parents))

    def _examine(self, trial: Trial) -> bool:
        """Re-check the best candidates that fail in floats, and shrink the first that is real."""
        for column in self._suspects(trial)[: self.allowance.effort.suspects]:
            if self._confirm(trial, column):
                if self.shrinking:
                    self._shrink(trial, column)
                return True
        return False

    def _suspects(self, trial: Trial) -> list[int]:
        columns = np.flatnonzero(trial.failing.any(axis=0))
        doubt = _doubt(trial)
        nearest = columns[np.lexsort((moments(self.scheme, trial)[columns], doubt[columns]))]
        ranked = sorted(nearest[:200].tolist(), key=lambda c: self._rank(trial, doubt, c))
        # Equally tidy candidates are most likely the same one, reached in different ways.
        distinct = {self._rank(trial, doubt, c): c for c in reversed(ranked[:24])}
        return [
            c for c in reversed(distinct.values()) if trial.population.plan(c) not in self.tried
        ]

    def _rank(self, trial: Trial, doubt: Array, column: int) -> tuple[int, float]:
        return int(doubt[column]), self.breeder.clutter(trial, column)

    def _confirm(self, trial: Trial, column: int) -> bool:
        plan = trial.population.plan(column)
        self.tried.add(plan)
        clear = np.flatnonzero(trial.margins[:, column] < -100 * NOISE)
        row = int(clear[0] if len(clear) else np.argmax(trial.failing[:, column]))
        length = row + 2 if self.scheme.moving else len(trial.margins) + self.scheme.stages_for(0)
        found = self.confirmer.confirm(plan, length, patient=bool(len(clear)) or row < 50)
        self.found = found or self.found
        return found is not None

    def _shrink(self, trial: Trial, column: int) -> None:
        path, work = [(trial, column)], 0
        while work < SHRINKING_WORK and len(path) < 30:
            trial, column = path[-1]
            row = int(np.argmax(trial.failing[:, column]))
            length = row + 12 + min(row, 200) + self.scheme.stages_for(self.scheme.start)
            variants = self.breeder.simpler(trial, column)
            if self.scheme.summed:
                length = row + 4 + self.scheme.stages_for(self.scheme.start)
                if self._affordable(Round(len(variants), length)).size < len(variants) // 4:
                    break
            simpler = self._trial(variants, length)
            work += length * self.cost
            doubt, failing = _doubt(simpler), np.flatnonzero(simpler.failing.any(axis=0)).tolist()
            best = min(failing, key=lambda c: self._rank(simpler, doubt, c), default=0)
            if best == 0:
                break
            path.append((simpler, best))
        for place in sorted({len(path) - 1, len(path) - 2, len(path) // 2}, reverse=True):
            if place > 0 and self._confirm(*path[place]):
                return

    def _probe(self, trial: Trial) -> bool:
        """Run plans exactly: floats cannot see a sliver, or a violation, of 1e-30."""
        for plan in islice(self._probes(trial), self.allowance.effort.probes // isqrt(self.cost)):
            self.allowance.tick()
            self.found = self.confirmer.confirm(plan, 3, patient=False)
            if self.found:
                return True
        return False

    def _probes(self, trial: Trial) -> Iterator[Plan]:
        order = np.argsort(~trial.lasting, kind="stable").tolist()
        tidy = sorted(order[: max(8, min(40, trial.lasting.sum()))], key=self._tidiness(trial))
        bases = list(dict.fromkeys(trial.population.plan(c) for c in tidy[:4] + order[:300]))
        yield from bases[:4]
        for turn, factor in enumerate((Fraction(1), 1 + HAIR, 1 - HAIR) * 2):
            base = bases[turn // 3 % len(bases)]
            for slot, unknown in enumerate(self.scheme.head):
                for i in reversed(range(0 if unknown.pinned else len(unknown.anchors))):
                    yield (*base[:slot], Pick(ANCHOR + i, factor), *base[slot + 1 :])
        yield from bases[4:]

    def _tidiness(self, trial: Trial) -> Callable[[int], float]:
        return lambda column: self.breeder.clutter(trial, column)

    def _far_plans(self, trials: list[Trial]) -> Iterator[Plan]:
        if not self.scheme.claimed or self.scheme.summed:
            return
        first, count = trials[0], self.allowance.effort.far
        lasting = np.flatnonzero(first.lasting)[:100].tolist()
        # Zeros are tidy, but they tend to switch off what matters at late t.
        tidy = sorted(lasting, key=self._tidiness(first))
        tidy.sort(key=lambda column: int((first.values[:, column] == 0).sum()))
        late = promising(trials[-1], count, late=True)
        plans = zip_longest(map(first.population.plan, tidy), map(late.plan, range(len(late))))
        yield from dict.fromkeys(plan for pair in plans for plan in pair if plan is not None)


def _doubt(trial: Trial) -> Array:
    """0 for a clear failure on a trajectory that goes on, and more for what may be an artefact."""
    clear = (trial.margins < -100 * NOISE).any(axis=0)
    return np.asarray(2 * ~clear + ~trial.lasting)
