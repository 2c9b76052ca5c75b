"""The claims of a study, each decided under every reading."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from numerics.executors import Progress
from numerics.worker import Worker
from proofs.agreement import under_every_reading
from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim
from proofs.claims.readings import doubts_about, other_readings, question
from proofs.errors import InputError
from proofs.formula.tree import terms
from proofs.study.model import Claim, Study
from rateproof.api.check.certificates import reserved_paths, save
from rateproof.api.check.job import ClaimJob
from rateproof.api.check.result import Report, StudyVerdict
from rateproof.api.check.workers import ClaimWorkers
from rateproof.studies import StudyLike, load


def report_on(
    study: StudyLike,
    claims: str | Iterable[str] | None,
    worker: Worker,
    *,
    timeout: float,
    certificates: str | os.PathLike[str] | None,
    evidence: bool,
    progress: Progress | None,
) -> Report:
    study = load(study)
    names = [claims] if isinstance(claims, str) else claims
    chosen = [find_claim(study, name) for name in dict.fromkeys(names)] if names else study.claims
    if not chosen:
        message = "there is no claim to check. Add a [[claim]], or let `rateproof find` offer one"
        raise InputError(message, study.origin)
    paths = reserved_paths(certificates, chosen)
    jobs = [ClaimJob.of(study, c, timeout, ("undecided",) if evidence else ()) for c in chosen]
    bounds = [number for number, job in enumerate(jobs) if terms(*job.conjecture.statement)]
    if evidence and study.grid and bounds and not study.setting:
        jobs[bounds[0]] = replace(jobs[bounds[0]], evidence_for=("proved", "undecided"))
    readings = [other_readings(study, claim) for claim in chosen]
    with ClaimWorkers(len(jobs), worker) as workers:

        def decide(reading: Study, claim: Claim) -> Verdict:
            return workers.verdict(ClaimJob.of(reading, claim, timeout))

        first = as_first_read(study, jobs, workers, progress)
        verdicts = [
            under_every_reading(study, verdict, others, decide)
            for verdict, others in zip(first, readings, strict=True)
        ]
    save(verdicts, paths)
    return Report(study, tuple(StudyVerdict.of(verdict, study) for verdict in verdicts))


def as_first_read(
    study: Study, jobs: Sequence[ClaimJob], workers: ClaimWorkers, progress: Progress | None
) -> list[Verdict]:
    verdicts = []
    try:
        for verdict in workers.verdicts(jobs):
            verdicts.append(verdict)
            if progress:
                progress(len(verdicts), len(jobs))
    except InputError as error:
        if doubts := doubts_about(study, jobs[min(len(verdicts), len(jobs) - 1)].claim):
            raise question(study, doubts, f"As first read, {error}") from None
        raise error.at(study.origin) from None
    return verdicts
