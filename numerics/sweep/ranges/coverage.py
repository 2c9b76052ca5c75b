"""Check a claim for every sequence that inequalities allow at one grid point.

The range of terms is followed step by step in intervals, and left to an engine as soon as it has
an envelope. The claim holds where it does on the whole range, and fails where a witness breaks
it. All else is not covered.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from numerics.arithmetic import exact, intervals
from numerics.arithmetic.balls import precision
from numerics.arithmetic.intervals import Interval, finite
from numerics.orbit.checklist import Check, Checklist
from numerics.orbit.orbit import Stepper
from numerics.sweep.job import Job
from numerics.sweep.ranges.envelope import Envelope, envelope
from numerics.sweep.ranges.region import Box, Patch, TermRanges
from numerics.sweep.ranges.stages import Stages
from numerics.sweep.ranges.witnesses import Continuations, State, Witnesses
from numerics.sweep.tally import Outcome, PointResult, PointTally, Sides, margin
from proofs.formula.tree import Sym, terms

Request: TypeAlias = tuple[Checklist, Mapping[str, Fraction]]
Inquiry: TypeAlias = Generator[Request, PointTally, PointTally]
"""Yields the checklists that an engine is to run for a point, so that points can share the runs."""

WORK = 1_000_000
"""The interval operations to spend on one point."""
FRUITLESS = 100
"""The comparisons in a row that may be left open before the point is given up."""
MOST_RUNS = 3


class Coverage:
    def __init__(self, job: Job) -> None:
        self.job, self.stages = job, Stages(job.iteration, job.statement, job.when)
        program = self.stages.program
        checks = tuple(Check.of(program, relation) for relation in job.statement)
        still = Stepper(program, self.stages.start, (), (), ())
        self.claim = Checklist(still, checks, tuple(map(program.add, job.when)), ())

    def inquire(self, values: Mapping[str, Fraction]) -> Inquiry:
        return _Point(self, values).inquire()

    def is_worst(self, values: Mapping[str, Fraction]) -> bool:
        """Whether the claim gets no harder as the job's least sequence rises."""
        job, stages, program = self.job, self.stages, self.stages.program
        if job.least is None or any(map(self.claim.is_equation, self.claim.checks)):
            return False
        region, box = TermRanges(stages, values), dict.fromkeys(stages.step.limits, intervals.LINE)
        own = [program.add(x) for x in terms(*job.statement) if x.name == job.least and not x.fixed]
        box |= region.at((), job.times[0], job.times[-1]) | dict.fromkeys(
            own, intervals.NONNEGATIVE
        )
        gaps = [check.difference for check in self.claim.checks]
        return all(region.direction(gap, x, box).low >= 0 for gap in gaps for x in own)

    def confirms(self, result: PointResult) -> bool:
        """Whether what one sequence showed, until it broke `always`, is the whole result."""
        job, iteration = self.job, self.job.iteration
        cut = result.ended is not None or (result.violations and iteration.always)
        if iteration.chosen or cut:
            return False
        return bool(
            not job.stand_in or result.skipped or self.is_worst(job.grid.point(result.point))
        )

    def lasts(self, values: Mapping[str, Fraction]) -> bool:
        """Whether the one sequence that equations determine meets `always` for ever."""
        region, start = TermRanges(self.stages, values), self.stages.start
        states = Witnesses(region, {}).at(start, WORK)
        only = (1,) * len(self.stages.step.new)
        return any(Continuations(region).lasts(state, start, only, far=True) for state in states)


class _Point:
    def __init__(self, coverage: Coverage, values: Mapping[str, Fraction]) -> None:
        self._times, self._stages, self._claim = coverage.job.times, coverage.stages, coverage.claim
        self._region = TermRanges(self._stages, values)
        self._hints: dict[int, list[Box]] = {}
        self._witnesses = Witnesses(self._region, self._hints)
        self._continuations = Continuations(self._region)
        self._tally, self._fruitless = PointTally(), 0

    def inquire(self) -> Inquiry:
        region, stages, tally, times = self._region, self._stages, self._tally, self._times
        t, done, attempts = stages.start, 0, list[PointTally]()
        state = region.image(stages.first, stages.first.result, region.at((), t))
        while state is not None and done < len(times) and self._is_hopeful():
            box, hints = region.at(state, t), self._hints.setdefault(t, [])
            steps = t - stages.start
            if steps & (steps - 1) == 0 and len(attempts) < MOST_RUNS:
                bound = envelope(region, self._claim, state, t, times[-1])
                if bound and (rest := (yield from self._run(bound, box, t))):
                    attempts.append(tally.joined(rest))
                    if rest.counts[Outcome.FAILS] or not rest.counts[Outcome.UNCOVERED]:
                        return attempts[-1]
            state = region.image(stages.step, stages.step.result, box, hints)
            if t == times[done] and state is not None:
                self._compare(t, box)
                done += 1
            t += 1
        if state is None:
            tally.add(Outcome.ENDED, t)
        if done < len(times):
            tally.add(Outcome.UNCOVERED, times[done], len(times) - done)
        return min(
            (tally, *attempts),
            key=lambda one: (not one.counts[Outcome.FAILS], one.counts[Outcome.UNCOVERED]),
        )

    def _is_hopeful(self) -> bool:
        return self._region.work < WORK and self._fruitless < FRUITLESS

    def _run(
        self, bound: Envelope, box: Box, t: int
    ) -> Generator[Request, PointTally, PointTally | None]:
        """All comparisons from t on. A failure of the envelope counts only with a witness."""
        outer = yield bound.checklist, bound.values
        outer.forget(bound.evident)
        if Outcome.ENDED in outer.firsts:
            return None
        if not outer.counts[Outcome.FAILS]:
            return outer
        self._region.image(self._stages.step, self._stages.step.result, box, self._hints[t])
        request = self._extreme_sequence(bound, t)
        return outer.attained_by((yield request) if request else PointTally())

    def _extreme_sequence(self, bound: Envelope, t: int) -> Request | None:
        stages, program = self._stages, self._stages.program
        sides = [bound.sides.get(x, 0) for x in stages.state]
        states = [s for s in self._witnesses.at(t, WORK) if all(x.is_point for x in s)]
        states.sort(key=lambda s: [-x.low * side for x, side in zip(s, sides, strict=True)])
        anywhere = self._region.at([intervals.LINE] * len(sides), t, intervals.INFINITY)
        course = self._continuations.course(bound.policy, anywhere)
        # The course has to be the one that is shown to last, whatever the state.
        limits = (x for term in stages.step.new for x in stages.step.limits[term])
        ranges = self._region.enclose(stages.step, anywhere) or {}
        if not (states and course) or not all(
            x.slope is not None and self._region.value(x.slope, ranges).sign for x in limits
        ):
            return None
        course = self._continuations.course(bound.policy, self._region.at(states[0], t))
        if not (course and self._continuations.lasts(states[0], t, bound.policy)):
            return None
        first = {f"first {i}": exact.fraction(x.low) for i, x in enumerate(states[0])}
        leaves = tuple(program.leaf(Sym(name)) for name in first)

        def closed(register: int) -> int:
            for term, formula in course.chosen.items():
                register = stages.put(register, term, formula)
            return register

        checks = tuple(
            Check(*map(closed, (one.truth, one.difference, one.left, one.right)))
            for one in self._claim.checks
        )
        stepper = Stepper(program, t, stages.state, leaves, course.update)
        checklist = replace(self._claim, stepper=stepper, checks=checks)
        return checklist, {**self._region.values, **first}

    def _compare(self, t: int, box: Box) -> None:
        region, program, tally = self._region, self._stages.program, self._tally
        found, covered = list[Sides](), True
        for number, check in enumerate(self._claim.checks):
            test, gaps = program[check.truth].op, [check.difference]
            gaps += [program.op("neg", check.difference)] if test == "zero" else []
            for gap in gaps:
                if (cell := region.least(self._stages.compared, gap, box, test)) is None:
                    tally.add(Outcome.EXCLUDED if self._claim.when else Outcome.UNCOVERED, t)
                    return
                self._hints[t] += cell.hints
                covered &= cell.passes(test)
                found += self._sides(number, cell.place, cell)
        ranges = region.enclose(self._stages.step, box) or {}
        if covered and not any(region.value(r, ranges).partial for r in self._claim.when):
            tally.add(Outcome.HOLDS, t, level="intervals")
            tally.see(t, found)
            self._fruitless = 0
        elif found := self._violation(t):
            self._fruitless = 0
            tally.add(Outcome.FAILS, t, level="intervals")
            tally.see(t, found)
        else:
            self._fruitless += 1
            tally.add(Outcome.UNCOVERED, t)

    def _violation(self, t: int) -> list[Sides]:
        """The sides of the claim for the witness that breaks it worst and goes on for ever."""
        region, step, claim = self._region, self._stages.step, self._claim
        ahead = any(x in step.new for r in claim.outputs for x in self._stages.leaves(r))
        cases: list[tuple[float, State, list[Sides]]] = []
        for state in self._witnesses.at(t, WORK):
            for box in self._witnesses.choices(step, state, t) if ahead else [region.at(state, t)]:
                truths = [region.value(check.truth, box) for check in claim.checks]
                if intervals.FALSE in truths and all(region.holds(r, box) for r in claim.when):
                    found = [one for k in range(len(truths)) for one in self._sides(k, box)]
                    worst = min((float(one.margin.mid()) for one in found), default=0)
                    cases.append(
                        (worst, (*(box[x] for x in step.result),) if ahead else state, found)
                    )
        for _, state, found in sorted(cases, key=lambda case: case[0]):
            if region.work < WORK and self._continuations.lasts(state, t + ahead):
                return found
        return []

    def _sides(self, number: int, place: Box, cell: Patch | None = None) -> Iterator[Sides]:
        """One relation for a witness, or at the place where a cell has its least value."""
        check, box = self._claim.checks[number], dict(place)
        registers: Sequence[int] = (check.left, check.right, check.difference)
        for term, _, edge in cell.moves if cell else ():
            registers = [self._stages.put(register, term, edge) for register in registers]
        values: list[Interval] = [self._region.value(register, box) for register in registers]
        if all(finite(x.low) and finite(x.high) and not x.partial for x in values):
            with precision(intervals.ROUNDED_BITS):
                left, right, gap = (x.ball() for x in values)
                room = margin(left, right, gap, equation=self._claim.is_equation(check))
            fails = not cell and self._region.value(check.truth, box) == intervals.FALSE
            if not (cell and gap < 0):
                yield Sides(number, left, right, room, fails)


def rest_of(job: Job, t: int) -> Job:
    """The job from the index t on."""
    return replace(job, times=job.times[bisect_left(job.times, t) :])
