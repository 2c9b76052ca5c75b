"""Decide conjectures in worker processes, which can be stopped when their time is up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import SimpleQueue
from threading import Lock
from typing import Any, Self

from numerics.executors import local_cores
from numerics.worker import Worker, WorkerLost
from proofs.budget import Budget
from proofs.certificate.encoding import Certificate
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim
from proofs.errors import InputError, argument
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim
from proofs.study.step_rules import claim_rule
from rateproof.api.check.job import ClaimJob
from rateproof.api.check.process import TaskName, perform, woken_worker

Key = tuple[Claim, Conjecture]
MOST_WORKERS = 8
MOST_EVIDENCE_SECONDS = 10


class _ClaimWorker:
    """A worker that is replaced when a job has used it up."""

    def __init__(self, worker: Worker | None = None) -> None:
        self._changing, self._closed = Lock(), False
        self._start(worker)

    def _start(self, worker: Worker | None = None) -> None:
        with self._changing:
            if self._closed:
                raise WorkerLost
            self._worker, self._awake, self._spent = worker or woken_worker(), False, False

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._worker.stop()

    def _within(self, seconds: float, task: TaskName, job: ClaimJob) -> Any:
        self._worker.send(perform, task, job)
        try:
            result = self._worker.result(seconds)
        except (TimeoutError, MemoryError, WorkerLost):
            self._worker.stop()
            self._spent = True
            return None
        return result

    def _get_ready(self) -> None:
        if self._spent:
            self._start()
        if not self._awake:
            self._awake = True
            self._worker.result()

    def glance(self, job: ClaimJob) -> tuple[Verdict | list[str], float]:
        """What a first look gives, and the seconds that are left of the job's."""
        self._get_ready()
        budget = Budget.of(job.seconds)
        found = self._within(job.seconds / 2, "glance", job)
        if isinstance(found, Verdict):
            return self._with_evidence(job, found, budget), budget.seconds
        return found or [], budget.seconds

    def run(self, job: ClaimJob) -> Verdict:
        self._get_ready()
        budget = Budget.of(job.seconds)
        verdict = self._within(job.seconds, "verdict", job)
        if verdict is None:
            from proofs.decision import verdict_on
            from proofs.prover import Open

            reason = (
                f"The search ran out of time or memory; a larger {argument('timeout')} may help."
            )
            return verdict_on(job.conjecture, attempt=Open(reason))
        return self._with_evidence(job, verdict, budget)

    def _with_evidence(self, job: ClaimJob, verdict: Verdict, budget: Budget) -> Verdict:
        if verdict.verdict not in job.evidence_for:
            return verdict
        seen = self._within(min(budget.seconds, MOST_EVIDENCE_SECONDS), "evidence", job)
        return replace(verdict, evidence=seen or "")


class ClaimWorkers:
    """As many workers as this number of jobs can keep busy, until the `with` block ends."""

    def __init__(self, jobs: int, first: Worker) -> None:
        others = range(min(jobs, local_cores(), MOST_WORKERS) - 1)
        self._workers = [_ClaimWorker(first), *(_ClaimWorker() for _ in others)]
        self._threads = ThreadPoolExecutor(len(self._workers))
        self._idle: SimpleQueue[_ClaimWorker] = SimpleQueue()
        self._jobs: dict[Key, ClaimJob] = {}
        self._verdicts: dict[Key, Future[Verdict]] = {}
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def settle(self, claim: Claim, verdict: Verdict) -> None:
        """A verdict that is known already, for the claims that build on it."""
        self._verdicts[claim, verdict.conjecture] = known = Future[Verdict]()
        known.set_result(verdict)

    def verdict(self, job: ClaimJob) -> Verdict:
        """Each claim is decided once, by the first thread that asks for it."""
        key, own = (job.claim, job.conjecture), Future[Verdict]()
        if (future := self._verdicts.setdefault(key, own)) is own:
            try:
                found = self._decided(self._jobs.get(key, job))
                rule = claim_rule(job.study, job.claim)
                own.set_result(replace(found, claim=job.claim, step=rule))
            except BaseException as error:
                own.set_exception(error)
        return future.result()

    def verdicts(self, jobs: Sequence[ClaimJob]) -> Iterator[Verdict]:
        """In the order of the jobs, which run side by side unless one needs another's proof."""
        self._jobs |= {(job.claim, job.conjecture): job for job in jobs}
        return self._threads.map(self.verdict, jobs)

    def _decided(self, job: ClaimJob) -> Verdict:
        needed, seconds = [name for name in job.claim.uses if name in job.antecedents], job.seconds
        if job.antecedents.keys() - needed:
            with self._worker() as worker:
                found, seconds = worker.glance(job)
            if isinstance(found, Verdict):
                return found
            needed += found
        proved = [self._certificate(job, name) for name in job.antecedents if name in needed]
        with self._worker() as worker:
            return worker.run(replace(job, proved=tuple(filter(None, proved)), seconds=seconds))

    def _certificate(self, job: ClaimJob, name: str) -> Certificate | None:
        # A fault in an earlier claim is reported when that claim is checked.
        with suppress(InputError):
            earlier = ClaimJob.of(job.study, find_claim(job.study, name), job.seconds)
            return self.verdict(earlier).certificate
        return None

    @contextmanager
    def _worker(self) -> Iterator[_ClaimWorker]:
        worker = self._idle.get()
        try:
            yield worker
        finally:
            self._idle.put(worker)
