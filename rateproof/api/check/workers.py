"""Decide conjectures in worker processes, which can be stopped when their time is up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from queue import SimpleQueue
from threading import Lock
from typing import Self, TypeVar

from numerics import refutation
from numerics.executors import local_cores
from numerics.worker import Worker, WorkerLost
from proofs.budget import Budget
from proofs.certificate.encoding import Certificate
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim, pose
from proofs.claims.hints import antecedents, earlier_claims, hints_of
from proofs.decision import decide, verdict_on
from proofs.errors import InputError, argument
from proofs.formula.tree import sequence_names
from proofs.prover import Open
from proofs.prover.relevance import relevant
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Status, Study
from proofs.study.step_rules import claim_rule

Result = TypeVar("Result")
Key = tuple[Claim, Conjecture]
MOST_WORKERS = 8
# The search stops early by itself, which leaves time to say what is open and to look at a grid.
SEARCH_SHARE = 0.85
GLANCE_SHARE = 0.2
MOST_EVIDENCE_SECONDS, LEAST_DISCOVERY_SECONDS = 10, 2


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
    antecedents: Mapping[str, Hint]
    """The earlier claims whose proofs it could take over."""
    proved: tuple[Certificate, ...] = ()

    @staticmethod
    def of(
        study: Study, claim: Claim, seconds: float, evidence_for: tuple[Status, ...] = ()
    ) -> ClaimJob:
        conjecture = pose(study, claim)
        hints, offered = hints_of(study, claim), earlier_claims(study, claim, conjecture)
        if conjecture.setting:
            # There is no grid to look at, and earlier claims are only offered.
            return ClaimJob(study, claim, conjecture, hints, offered, seconds, (), {})
        earlier = antecedents(study, claim, conjecture)
        return ClaimJob(study, claim, conjecture, hints, offered, seconds, evidence_for, earlier)


def _decide(job: ClaimJob) -> Verdict:
    if job.conjecture.setting:
        from rateproof.api.check.vectors import decide_theorem

        return decide_theorem(job.conjecture, job.hints, job.offered, SEARCH_SHARE * job.seconds)
    # Where the user has shown the way, all the time goes into following it.
    has_steps = job.conjecture.recurrence.step and sequence_names(*job.conjecture.statement)
    return decide(
        job.conjecture,
        job.hints,
        refuter=refutation,
        offered=job.offered,
        proved=job.proved,
        discover=partial(_discover, job) if has_steps and not job.hints else None,
        seconds=SEARCH_SHARE * job.seconds,
    )


def _discover(job: ClaimJob, seconds: float) -> list[Certificate]:
    if seconds < LEAST_DISCOVERY_SECONDS:
        return []
    from proofs.discovery.stepping_stones import stepping_stones  # SymPy

    return stepping_stones(job.study, job.claim, refutation, seconds)


def _glance(job: ClaimJob) -> Verdict | list[str]:
    """The verdict on a plain claim, or else the earlier claims that seem to help."""
    seconds = GLANCE_SHARE * job.seconds
    if not job.hints:
        verdict = decide(job.conjecture, refuter=refutation, seconds=seconds, first_turn_only=True)
        if verdict.verdict != "undecided":
            return verdict
    return relevant(job.conjecture, job.antecedents, seconds)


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
        found = self._within(job.seconds / 2, _glance, job)
        if isinstance(found, Verdict):
            return self._with_evidence(job, found, budget), budget.seconds
        return found or [], budget.seconds

    def run(self, job: ClaimJob) -> Verdict:
        self._get_ready()
        budget = Budget.of(job.seconds)
        verdict = self._within(job.seconds, _decide, job)
        if verdict is None:
            reason = (
                f"The search ran out of time or memory; a larger {argument('timeout')} may help."
            )
            return verdict_on(job.conjecture, attempt=Open(reason))
        return self._with_evidence(job, verdict, budget)

    def _with_evidence(self, job: ClaimJob, verdict: Verdict, budget: Budget) -> Verdict:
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
