"""Decide conjectures in worker processes, which can be stopped when their time is up."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Lock
from typing import TypeVar

from numerics.executors import local_cores
from numerics.worker import Worker, WorkerLost
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint, Status, Study
from rateproof.deciding import Outcome, decide

Result = TypeVar("Result")
MOST_WORKERS = 8
# The search stops early by itself, which leaves time to say what is open and to look at a grid.
SEARCH_SHARE = 0.85
MOST_EVIDENCE_SECONDS = 10


@dataclass(frozen=True)
class Job:
    study: Study
    conjecture: Conjecture
    hints: tuple[Hint, ...]
    offered: tuple[Hint, ...]
    seconds: float
    evidence_for: tuple[Status, ...]
    """The verdicts that are to come with a numerical check."""


def _decide(job: Job) -> Outcome:
    seconds = SEARCH_SHARE * job.seconds
    return decide(job.conjecture, job.hints, offered=job.offered, seconds=seconds)


def _evidence(job: Job) -> str:
    # Sweeps need SymPy, which a worker that only decides can do without.
    from rateproof.evidence import grid_evidence

    return grid_evidence(job.study, job.conjecture)


def _wake() -> None:
    """Unpickling this makes a worker import the prover, before any claim's clock starts."""


class _Decider:
    """A worker that is replaced when a job has used it up."""

    def __init__(self) -> None:
        self._changing, self._closed = Lock(), False
        self._start()

    def _start(self) -> None:
        with self._changing:
            if self._closed:
                raise WorkerLost
            self._worker, self._awake, self._spent = Worker(), False, False
            self._worker.send(_wake)

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._worker.stop()

    def _within(self, seconds: float, task: Callable[[Job], Result], job: Job) -> Result | None:
        self._worker.send(task, job)
        try:
            result: Result = self._worker.result(seconds)
        except (TimeoutError, MemoryError, WorkerLost):
            self._worker.stop()
            self._spent = True
            return None
        return result

    def run(self, job: Job) -> tuple[Outcome, str]:
        if self._spent:
            self._start()
        if not self._awake:
            self._awake = True
            self._worker.result()
        deadline = time.monotonic() + job.seconds
        outcome = self._within(job.seconds, _decide, job)
        if outcome is None:
            reason = "The search ran out of time or memory; a larger --timeout may help."
            return Outcome("undecided", reason=reason), ""
        if outcome.verdict not in job.evidence_for:
            return outcome, ""
        left = min(deadline - time.monotonic(), MOST_EVIDENCE_SECONDS)
        return outcome, self._within(left, _evidence, job) or ""


@contextmanager
def deciding(jobs: Sequence[Job]) -> Iterator[Iterator[tuple[Outcome, str]]]:
    """The outcome of each job in turn, with its evidence."""
    workers = [_Decider() for _ in range(min(len(jobs), local_cores(), MOST_WORKERS))]
    idle: SimpleQueue[_Decider] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> tuple[Outcome, str]:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(max(len(workers), 1))
    try:
        yield threads.map(run, jobs)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()
