"""The engine for chosen indices: it leaps to each one, however far, without the steps between."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial

from flint import arb

from numerics.arithmetic.balls import NAN
from numerics.arithmetic.formula import Undefined
from numerics.orbit.breaches import WATCHED_STEPS
from numerics.orbit.checklist import Checklist
from numerics.orbit.horizon import Horizon
from numerics.orbit.orbit import Stepper
from numerics.sweep.job import Job
from numerics.sweep.judge import Judge
from numerics.sweep.tally import Outcome, PointTally
from proofs.formula.tree import Expr

MAX_PLAIN_STEPS = 10**7


class _Leaps:
    def __init__(
        self, stepper: Stepper, values: Mapping[str, Fraction], goal: int, bits: int
    ) -> None:
        self._horizon = Horizon(stepper, values, bits, limit=MAX_PLAIN_STEPS)
        self._size, self._goal = len(stepper.state), goal
        self.undefined: Expr | None = None

    def advance(self, t: int) -> list[arb]:
        try:
            return list(self._horizon.at(t, goal=self._goal))
        except Undefined as error:
            self.undefined = error.formula
            return [NAN] * self._size


def sweep_points(
    job: Job,
    checklist: Checklist,
    points: Sequence[Mapping[str, Fraction]],
    advance: Callable[[int], None],
) -> Iterator[PointTally]:
    for values in points:
        leaps = partial(_Leaps, checklist.stepper, values, job.times[-1])
        judge = Judge(checklist, values, job.reach, job.index, leaps)
        ended = _first_break(job, checklist, values)
        for t in judge.docket(job.times, advance):
            if ended is not None and ended <= t:
                judge.tally.add(Outcome.ENDED, ended)
            else:
                judge.enter(t, judge.rule(t))
        yield judge.tally


def _first_break(job: Job, checklist: Checklist, values: Mapping[str, Fraction]) -> int | None:
    if not checklist.always:
        return None
    watcher, start = (
        Judge(Checklist(checklist.stepper, (), (), checklist.always), values, job.reach),
        checklist.stepper.start,
    )
    steps = range(start, min(start + WATCHED_STEPS, job.times[-1]))
    return next((t for t in steps if watcher.rule(t).outcome is Outcome.ENDED), None)
