"""Decide conjectures in worker processes, which can be stopped when their time is up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from queue import SimpleQueue
from threading import Lock
from typing import Self, TypeVar

from numerics import refutation
from numerics.executors import local_cores
from numerics.worker import Worker, WorkerLost
from proofs.budget import Budget
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import pose
from proofs.claims.hints import earlier_claims, hints_of
from proofs.decision import decide, verdict_on
from proofs.errors import argument
from proofs.prover import Open
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Status, Study
from proofs.study.step_rules import claim_rule

Result = TypeVar("Result")
MOST_WORKERS = 8
# The search stops early by itself, which leaves time to say what is open and to look at a grid.
SEARCH_SHARE = 0.85
MOST_EVIDENCE_SECONDS = 10


@dataclass(frozen=True)
class ClaimJob:
    study: Study
    claim: Claim
    conjecture: Conjecture
    hints: tuple[Hint, ...]
    offered: tuple[Hint, ...]
    seconds: float
    evidence_for: tuple[Status, ...]
    """The verdicts that are to come with a numerical check."""

    @staticmethod
    def of(
        study: Study, claim: Claim, seconds: float, evidence_for: tuple[Status, ...] = ()
    ) -> ClaimJob:
        conjecture = pose(study, claim)
        hints, offered = hints_of(study, claim), earlier_claims(study, claim, conjecture)
        return ClaimJob(study, claim, conjecture, hints, offered, seconds, evidence_for)


def _decide(job: ClaimJob) -> Verdict:
    seconds = SEARCH_SHARE * job.seconds
    return decide(
        job.conjecture, job.hints, refuter=refutation, offered=job.offered, seconds=seconds
    )


def _evidence(job: ClaimJob) -> str:
    # Sweeps need SymPy, which a worker that only decides can do without.
    from rateproof.api.check.evidence import grid_evidence

    return grid_evidence(job.study, job.conjecture)


def _wake() -> None:
    """Unpickling this makes a worker import the prover, before any claim's clock starts."""


class _ClaimWorker:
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

    def _within(
        self, seconds: float, task: Callable[[ClaimJob], Result], job: ClaimJob
    ) -> Result | None:
        self._worker.send(task, job)
        try:
            result: Result = self._worker.result(seconds)
        except (TimeoutError, MemoryError, WorkerLost):
            self._worker.stop()
            self._spent = True
            return None
        return result

    def run(self, job: ClaimJob) -> Verdict:
        if self._spent:
            self._start()
        if not self._awake:
            self._awake = True
            self._worker.result()
        budget = Budget.of(job.seconds)
        verdict = self._within(job.seconds, _decide, job)
        if verdict is None:
            reason = (
                f"The search ran out of time or memory; a larger {argument('timeout')} may help."
            )
            return verdict_on(job.conjecture, attempt=Open(reason))
        if verdict.verdict not in job.evidence_for:
            return verdict
        seen = self._within(min(budget.seconds, MOST_EVIDENCE_SECONDS), _evidence, job)
        return replace(verdict, evidence=seen or "")


class ClaimWorkers:
    """As many workers as this number of jobs can keep busy, until the `with` block ends."""

    def __init__(self, jobs: int) -> None:
        self._workers = [_ClaimWorker() for _ in range(min(jobs, local_cores(), MOST_WORKERS))]
        self._threads = ThreadPoolExecutor(len(self._workers))
        self._idle: SimpleQueue[_ClaimWorker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def verdict(self, job: ClaimJob) -> Verdict:
        worker = self._idle.get()
        try:
            verdict = worker.run(job)
        finally:
            self._idle.put(worker)
        step = claim_rule(job.study, job.claim)
        return replace(verdict, claim=job.claim, step=step)

    def verdicts(self, jobs: Iterable[ClaimJob]) -> Iterator[Verdict]:
        """In the order of the jobs, which run side by side."""
        return self._threads.map(self.verdict, jobs)
