"""The default engine: each block of steps goes to the cheapest arithmetic that decides it.

Blocks depend on t alone and lanes never interact, so a point's result does not depend on which
other points share its task.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from math import inf

from flint import arb

from numerics.orbit.checklist import Checklist
from numerics.sweep.job import Job
from numerics.sweep.judge import Judge
from numerics.sweep.kernel.assembly import BLOCK
from numerics.sweep.kernel.lanes import Kernel, Lanes
from numerics.sweep.kernel.reals import Double, Packed
from numerics.sweep.kernel.wide import Wide
from numerics.sweep.tally import Outcome, PointTally

WIDTH, NARROW = 8, 4
"""Lanes. Two vectors hide each other's latency, unless the code is long already."""
FORMATS: Mapping[str, type[Packed]] = {"doubles": Double, "wide": Wide}
PERSISTENT = 32
"""More open steps than this in a block suggest a lack of range rather than a close call."""


def sweep_points(
    job: Job,
    checklist: Checklist,
    points: Sequence[Mapping[str, Fraction]],
    advance: Callable[[int], None],
) -> Iterator[PointTally]:
    width = NARROW if job.grid.size <= NARROW or checklist.stepper.coupled else WIDTH
    kernels = cache(lambda level: Kernel(checklist, FORMATS[level], width))
    bundles = [
        _Bundle(job, checklist, points[i : i + width], kernels)
        for i in range(0, len(points), width)
    ]
    # The bundles keep in step, so that they share the table of values that depend on t alone.
    for block in _blocks(job.times[0], job.times[-1] + 1):
        for bundle in bundles:
            bundle.run(block)
        advance(len(block) * len(points))
    for bundle in bundles:
        yield from bundle.finish()


def _blocks(start: int, stop: int) -> Iterator[range]:
    """Blocks that double in length, so that an early tie sends few steps to Arb."""
    t = start
    while t < stop:
        block = range(t, min(stop, t + min(max(t - start, 1), BLOCK)))
        yield block
        t = block.stop


class _Bundle:
    def __init__(
        self,
        job: Job,
        checklist: Checklist,
        points: Sequence[Mapping[str, Fraction]],
        kernels: Callable[[str], Kernel],
    ) -> None:
        self.judges = [Judge(checklist, values, job.reach, job.index) for values in points]
        self._job, self._points, self._kernels = job, points, kernels
        self._levels: dict[str, Lanes] = {}
        self._active = set(range(len(points)))
        # The kernel would count the violations of a sequence that may have broken `always`.
        self._doubtful: set[int] = set()

    def run(self, block: range) -> None:
        close, persistent = self._attempt("doubles", block, self._active - self._doubtful)
        rest = self._attempt("wide", block, persistent)
        for lane in sorted(close.union(*rest, self._active & self._doubtful)):
            self._judge(lane, block)

    def finish(self) -> Iterator[PointTally]:
        for lane, judge in enumerate(self.judges):
            for level, lanes in self._levels.items():
                _collect(judge, level, lanes, lane)
            yield judge.tally

    def _attempt(self, level: str, block: range, wanted: set[int]) -> tuple[set[int], set[int]]:
        """Tally the block in the wanted lanes. Return those with few, and with many, open steps."""
        few: set[int] = set()
        many: set[int] = set()
        if not wanted:
            return few, many
        if level not in self._levels:
            self._levels[level] = Lanes(self._kernels(level), self._points)
        lanes = self._levels[level]
        lanes.run(block.start, block.stop)
        opened, unsure, ended = lanes.added("open"), lanes.added("unsure"), lanes.count("ended")
        for lane, judge in enumerate(self.judges):
            if lane not in wanted:
                lanes.take_back(lane)
            elif level == "doubles" and opened[lane] > PERSISTENT:
                many.add(lane)
            elif opened[lane] and (unsure[lane] or not judge.gives_up(block.stop)):
                few.add(lane)
            elif ended[lane] < inf:
                self._active.remove(lane)
        for lane in few | many:
            lanes.take_back(lane)
        return few, many

    def _judge(self, lane: int, block: range) -> None:
        judge = self.judges[lane]
        for t in block:
            if judge.gives_up(t):
                judge.abandon(t, block.stop - t)
                break
            judge.enter(t, judge.rule(t))
            if judge.ended:
                self._active.remove(lane)
                return
        if judge.doubtful:
            self._doubtful.add(lane)
        elif len(block) > 1 or not all(map(arb.is_finite, self._levels["doubles"].state(lane))):
            state = judge.state(block.stop)
            for lanes in self._levels.values():
                if state is not None and lanes.t == block.stop:
                    lanes.seed(lane, state)


def _collect(judge: Judge, level: str, lanes: Lanes, lane: int) -> None:
    def read(*name: str) -> float:
        return lanes.count(name if len(name) > 1 else name[0])[lane]

    tally = judge.tally
    tally.add(Outcome.HOLDS, 0, int(read("holds")), level)
    tally.add(Outcome.FAILS, int(read("violation", "t")), int(read("fails")), level)
    tally.add(Outcome.UNDECIDED, int(read("opened", "t")), int(read("open")))
    if read("ended") < inf:
        tally.add(Outcome.ENDED, int(read("ended")))
    for record in ("violation", "closest", "tie"):
        if (key := read(record, "key")) < inf:
            t, state = int(read(record, "t")), lanes.state(lane, (record, "state"))
            tally.offer(record, (key, t, partial(judge.describe, t, state)))
