"""Split a sweep into tasks of consecutive points, and run them here or on an executor."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from importlib import import_module
from time import process_time
from typing import Any, TypeAlias

from numerics.executors import Progress, completed, local_cores, open_executor
from numerics.orbit.checklist import Checklist
from numerics.sweep.job import Job
from numerics.sweep.ranges.coverage import Coverage, rest_of
from numerics.sweep.shortcuts import Choice, Shortcuts
from numerics.sweep.tally import Outcome, PointResult, PointTally

Points: TypeAlias = Mapping[int, Mapping[str, Fraction]]
Advance: TypeAlias = Callable[[int], None]


@dataclass(frozen=True)
class Engine:
    module: str
    """It has `sweep_points`, and is imported only when used."""
    seconds: float
    """Roughly what a comparison costs, for sizing tasks."""
    together: int = 1
    """How many points cost the same as one."""


ENGINES = {
    "fast": Engine("numerics.sweep.engines.fast", 5e-9, together=8),
    "mpmath": Engine("numerics.sweep.engines.reference", 1e-4),
    "far": Engine("numerics.sweep.engines.far", 5e-3),
}
POINT_SECONDS = 1e-3
TASK_SECONDS = 0.5
UNKNOWN_WORKERS = 8
ALONE_SECONDS = 1.5
"""A job runs in this process while it seems no longer than this."""
SHORTCUTS_FROM = 32
"""Fewer steps than this are quick in any arithmetic."""


@dataclass(frozen=True)
class Task:
    job: Job
    places: Sequence[int]


def run_task(task: Task, advance: Callable[[int], None] = lambda _: None) -> list[PointResult]:
    job, results, points = task.job, [], {}
    assumptions = job.assumptions
    for place in task.places:
        values = job.grid.point(place)
        if (reason := assumptions.broken(values)) is not None:
            results.append(PointResult(place, skipped=reason))
            advance(len(job.times))
        else:
            points[place] = values
    tallies = (_follow if job.horizon is None else _follow_horizons)(job, points, advance)
    return results + [tally.result(place, job.shown_digits) for place, tally in tallies]


def _follow(job: Job, points: Points, advance: Advance) -> Iterator[tuple[int, PointTally]]:
    return (_follow_ranges if job.iteration.chosen else _follow_sequences)(job, points, advance)


def _follow_horizons(
    job: Job, points: Points, advance: Advance
) -> Iterator[tuple[int, PointTally]]:
    for horizon, places in job.horizons(points).items():
        group = {place: points[place] for place in places}
        for place, tally in _follow(job.up_to(horizon), group, lambda _: None):
            if tally.counts[Outcome.UNCOVERED]:  # The indices before the horizon are not claimed.
                tally.counts[Outcome.UNCOVERED], tally.firsts[Outcome.UNCOVERED] = 1, horizon
            yield place, tally
            advance(len(job.times))


def _follow_sequences(
    job: Job, points: Points, advance: Advance
) -> Iterator[tuple[int, PointTally]]:
    """Equations give one sequence at each point, which counts if it meets `always` for ever."""
    checklist, coverage = (
        Checklist.of(job.iteration, job.statement, job.when),
        cache(lambda: Coverage(job)),
    )
    for place, tally in _run_checklist(job, checklist, points, advance):
        ended = tally.firsts.get(Outcome.ENDED)
        in_doubt = tally.counts[Outcome.FAILS] and checklist.always
        if in_doubt and (ended is not None or not coverage().lasts(points[place])):
            tally = tally.attained_by(PointTally())
        if job.stand_in and not coverage().is_worst(points[place]):
            tally.withdraw_holds(job.times[0])
        if ended is not None and (rest := rest_of(job, ended).times):
            tally.add(Outcome.UNCOVERED, rest[0], len(rest))
        yield place, tally


def _follow_ranges(job: Job, points: Points, advance: Advance) -> Iterator[tuple[int, PointTally]]:
    """Points that ask for the same checklist run together."""
    coverage, reported = Coverage(job), 0
    inquiries = {place: coverage.inquire(values) for place, values in points.items()}
    answers: dict[int, Any] = dict.fromkeys(points)

    def advance_once(count: int) -> None:
        nonlocal reported
        advance(count := min(count, len(points) * len(job.times) - reported))
        reported += count

    while answers:
        requests: dict[Checklist, dict[int, Mapping[str, Fraction]]] = defaultdict(dict)
        for place, answer in answers.items():
            try:
                checklist, values = inquiries[place].send(answer)
                requests[checklist][place] = values
            except StopIteration as finished:
                if job.partial and finished.value.counts[Outcome.HOLDS]:
                    finished.value.withdraw_holds(job.times[0])
                yield place, finished.value
        answers = {}
        for checklist, group in requests.items():
            answers.update(
                _run_checklist(
                    rest_of(job, checklist.stepper.start), checklist, group, advance_once
                )
            )
    advance_once(len(points) * len(job.times))


def _run_checklist(
    job: Job, checklist: Checklist, points: Points, advance: Advance
) -> Iterator[tuple[int, PointTally]]:
    shortcuts = (
        Shortcuts(checklist) if job.times[-1] - checklist.stepper.start >= SHORTCUTS_FROM else None
    )
    groups: dict[Choice, dict[int, Mapping[str, Fraction]]] = defaultdict(dict)
    for place, values in points.items():
        groups[shortcuts.choose(values) if shortcuts else ()][place] = values
    engine = import_module(ENGINES[job.engine].module)
    for choice, group in groups.items():
        chosen = shortcuts.checklist(choice) if shortcuts else checklist
        tallies = engine.sweep_points(job, chosen, list(group.values()), advance)
        yield from zip(group, tallies, strict=True)


def run_job(
    job: Job,
    places: Sequence[int],
    *,
    executor: Executor | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Iterator[list[PointResult]]:
    """The results at these places of the grid, a task at a time, in no fixed order."""
    engine, done, total = ENGINES[job.engine], 0, len(places) * len(job.times)
    point_seconds = POINT_SECONDS + engine.seconds * len(job.times)
    own = executor is None and scheduler is None
    hands = (workers or os.cpu_count() or 1) if own else UNKNOWN_WORKERS
    pending = [Task(job, part) for part in _split(places, engine, point_seconds, hands)][::-1]

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    advance(0)
    if own:
        short = workers is None and point_seconds * len(places) < ALONE_SECONDS
        deadline = process_time() + ALONE_SECONDS * short
        while pending and (process_time() < deadline or len(pending) == 1 or workers == 1):
            yield run_task(pending.pop(), advance)
        workers = min(workers or local_cores(), len(pending)) if pending else 1
    with open_executor(executor, scheduler=scheduler, workers=workers) as pool:
        for task, results in completed(run_task, reversed(pending), pool):
            yield results
            advance(len(task.places) * len(job.times))


def _split(
    places: Sequence[int], engine: Engine, point_seconds: float, workers: int
) -> Iterator[Sequence[int]]:
    """Tasks shrink towards the end, so that the workers finish together."""
    first = 0
    while first < len(places):
        wanted = min(TASK_SECONDS / point_seconds, (len(places) - first) / (2 * workers))
        size = engine.together * max(1, round(wanted / engine.together))
        yield places[first : first + size]
        first += size
