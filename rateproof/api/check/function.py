"""`check`: a verdict on each claim of a study."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from numerics.executors import Progress
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.verdict import Verdict
from proofs.checker import FORMAT
from proofs.claims.conjectures import find_claim, pose, require_every_covariance
from proofs.claims.hints import earlier_claims, hints_of
from proofs.claims.readings import Reading, doubts_about, earlier_steps, other_readings, question
from proofs.claims.strays import refuse_strays
from proofs.errors import InputError
from proofs.formula.text import chains, text
from proofs.formula.tree import terms
from proofs.study.model import Claim, Status, Study
from proofs.study.step_rules import as_written, claim_rule
from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT, Exit
from rateproof.deciding import Outcome
from rateproof.report import files
from rateproof.report.notebook import ReportDisplay, StudyVerdict
from rateproof.studies import StudyLike, load
from rateproof.workers import Job, deciding

LONGEST_TIMEOUT = 1e6


@dataclass(frozen=True)
class Report(ReportDisplay):
    study: Study = field(repr=False)
    verdicts: tuple[StudyVerdict, ...]

    def __iter__(self) -> Iterator[StudyVerdict]:
        return iter(self.verdicts)

    def __getitem__(self, name: str) -> StudyVerdict:
        return {verdict.name: verdict for verdict in self.verdicts}[name]

    def __bool__(self) -> NoReturn:
        raise TypeError("a report has a verdict for each claim: look at `.verdicts` or `.status`")

    @property
    def status(self) -> Exit:
        """The exit status of `rateproof check`."""
        surprises = {v.verdict for v in self.verdicts if v.verdict != (v.claim.expect or "proved")}
        if surprises - {"undecided"}:
            return Exit.REFUTED
        return Exit.UNDECIDED if surprises else Exit.OK

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.study.title,
            "claims": [_verdict_json(verdict) for verdict in self.verdicts],
            "warnings": list(self.study.warnings),
        }


def check(
    study: StudyLike = DEFAULT_STUDY,
    claims: str | Iterable[str] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    certificates: str | os.PathLike[str] | None = None,
    evidence: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Prove or refute the named claims, or all of them, within `timeout` seconds each.

    `certificates` is a folder that gets NAME.json for each proof. With `evidence`, undecided
    claims and the study's first bound are also checked numerically on a grid.
    """
    if math.isnan(timeout) or not 0 < timeout <= LONGEST_TIMEOUT:
        raise InputError(f"give a number of seconds up to {LONGEST_TIMEOUT:.0f}", key="--timeout")
    study = load(study)
    names = [claims] if isinstance(claims, str) else claims
    chosen = [find_claim(study, name) for name in dict.fromkeys(names)] if names else study.claims
    if not chosen:
        message = "there is no claim to check. Add a [[claim]], or let `rateproof find` offer one"
        raise InputError(message, study.origin)
    paths = _certificate_paths(certificates, chosen)
    jobs = [_job(study, claim, timeout, ("undecided",) if evidence else ()) for claim in chosen]
    bounds = [number for number, job in enumerate(jobs) if terms(*job.conjecture.statement)]
    if evidence and study.grid and bounds:
        jobs[bounds[0]] = replace(jobs[bounds[0]], evidence_for=("proved", "undecided"))
    readings = [other_readings(study, claim) for claim in chosen]
    verdicts = []
    try:
        with deciding(jobs) as results:
            for claim, job, (outcome, seen) in zip(chosen, jobs, results, strict=True):
                found = outcome.certificate, outcome.counterexample, outcome.reason, seen
                verdicts.append(
                    StudyVerdict(
                        claim.name,
                        outcome.verdict,
                        job.conjecture,
                        claim,
                        *found,
                        step=claim_rule(study, claim),
                        study=study,
                    )
                )
                if progress:
                    progress(len(verdicts), len(jobs))
    except InputError as error:
        if doubts := doubts_about(study, chosen[min(len(verdicts), len(chosen) - 1)]):
            raise question(study, doubts, f"As first read, {error}") from None
        raise error.at(study.origin) from None
    verdicts = [
        _under_every_reading(verdict, others, timeout)
        for verdict, others in zip(verdicts, readings, strict=True)
    ]
    _save(verdicts, paths)
    return Report(study, tuple(verdicts))


def _job(study: Study, claim: Claim, seconds: float, evidence_for: tuple[Status, ...]) -> Job:
    conjecture = pose(study, claim)
    hints, offered = hints_of(study, claim), earlier_claims(study, claim, conjecture)
    return Job(study, conjecture, hints, offered, seconds, evidence_for)


def _under_every_reading(
    verdict: StudyVerdict, readings: Sequence[Reading], seconds: float
) -> StudyVerdict:
    """The verdict, if it holds however the study is read. Otherwise the user is asked."""
    study, claim, found = verdict.study, verdict.claim, verdict.counterexample
    for reading in readings:
        _agreeing_outcome(verdict, reading, seconds)
    if verdict.verdict == "undecided":
        asked = (f"Try: {doubt.question}" for doubt in doubts_about(study, claim))
        return replace(verdict, reason="\n".join([verdict.reason, *asked]))
    if found is None:
        require_every_covariance(study, claim)
        return verdict
    refuse_strays(study, claim, verdict.conjecture)
    if doubt := earlier_steps(study, claim, found):
        # A counterexample whose steps all keep to the bound serves both readings.
        outcome = _agreeing_outcome(verdict, Reading((doubt,), doubt.other), seconds)
        for reading in readings:
            if both := earlier_steps(reading.study, find_claim(reading.study, claim.name), found):
                _agreeing_outcome(verdict, Reading((*reading.doubts, both), both.other), seconds)
        return replace(verdict, counterexample=outcome.counterexample)
    return verdict


def _agreeing_outcome(verdict: StudyVerdict, reading: Reading, seconds: float) -> Outcome:
    try:
        job = _job(reading.study, find_claim(reading.study, verdict.name), seconds, ())
        if job.conjecture == verdict.conjecture:
            return Outcome(verdict.verdict, verdict.certificate, verdict.counterexample)
        with deciding([job]) as results:
            outcome, _ = next(results)
    except InputError as error:
        result = f"under the other, {error.message}"
    else:
        if outcome.verdict == verdict.verdict:
            return outcome
        result = f"{outcome.verdict} under the other"
    reason = f"The claim {verdict.name} is {verdict.verdict} under one reading, and {result}."
    raise question(verdict.study, reading.doubts, reason)


def _certificate_paths(
    folder: str | os.PathLike[str] | None, claims: Iterable[Claim]
) -> dict[str, Path]:
    """Where each certificate goes. Refuses at once if that would replace some other file."""
    if folder is None:
        return {}
    paths = {claim.name: Path(folder, f"{claim.name}.json") for claim in claims}
    for path in paths.values():
        files.reserve(path, _is_certificate, "a certificate", "certificates")
    return paths


def _is_certificate(content: bytes) -> bool:
    return f'"{FORMAT}"'.encode() in content[:100]


def _save(verdicts: Iterable[Verdict], paths: dict[str, Path]) -> None:
    for verdict in verdicts:
        if verdict.certificate and verdict.name in paths:
            files.write(paths[verdict.name], json.dumps(verdict.certificate) + "\n")


def _verdict_json(verdict: StudyVerdict) -> dict[str, Any]:
    index, claim = verdict.conjecture.index, verdict.claim
    entry: dict[str, Any] = {
        "name": verdict.name,
        "verdict": verdict.verdict,
        "statement": " and ".join(chains(claim.statement, index)),
        "when": chains(claim.when, index),
        "always": chains(verdict.always, index),
        "step": as_written(verdict.step, index),
        "expect": claim.expect,
    }
    if verdict.counterexample:
        entry["counterexample"] = counterexample_json(verdict.counterexample, index)
    notes = {"reason": verdict.reason, "evidence": verdict.evidence}
    return entry | {key: note for key, note in notes.items() if note}


def counterexample_json(found: Counterexample, index: str) -> dict[str, Any]:
    return {
        "parameters": {name: str(value) for name, value in found.parameters.items()},
        "t": found.t if found.t is None or abs(found.t) < 2**53 else str(found.t),
        "relation": text(found.relation, index),
        "left": found.left,
        "right": found.right,
        "checked": found.checked,
        "choices": dict(found.choices),
        "continuation": found.continuation,
    }
