"""The result of `check`, with its exit status and its JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from proofs.formula.text import chains
from proofs.study.model import Study
from proofs.study.step_rules import as_written
from rateproof.conventions import Exit
from rateproof.report.counterexample import counterexample_json
from rateproof.report.notebook import ReportDisplay, StudyVerdict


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
