"""The result of `derive` for a study with `[let]`, with its JSON and its look in Jupyter."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from proofs.discovery.answer import MethodStep
from proofs.discovery.claim_text import as_toml, statement_text
from proofs.discovery.methods.terms import weighted_sums
from proofs.formula.text import chains, text
from proofs.latex.notation import printer_for
from proofs.study.model import Study
from rateproof.conventions import Exit
from rateproof.report.notebook import aligned
from rateproof.report.shown import Shown


@dataclass(frozen=True, repr=False)
class DerivedSteps(Shown):
    study: Study
    steps: tuple[MethodStep, ...]
    tried: tuple[str, ...]
    timed_out: bool

    @property
    def status(self) -> Exit:
        return Exit.OK if any(step.offer for step in self.steps) else Exit.UNDECIDED

    def latex_rows(self) -> list[str]:
        latex = printer_for(self.study)
        claims = (step.offer.claim for step in self.steps if step.offer)
        return [
            rf"& {latex(relation)}" + "".join(rf",\quad {latex(r)}" for r in claim.when)
            for claim in claims
            for relation in claim.statement
        ]

    def to_json(self) -> dict[str, object]:
        return {
            "study": self.study.origin,
            "one_step": [self._step_json(step) for step in self.steps],
            "tried": list(self.tried),
            "timed_out": self.timed_out,
        }

    def _step_json(self, step: MethodStep) -> dict[str, Any]:
        index = self.study.index
        about = (
            {"claim": step.name, "verdict": step.verdict} if step.claim else {"error": step.name}
        )
        if step.offer is None:
            return {**about, "statement": None}
        claim = step.offer.claim
        sums = [
            {
                "when": chains(case.when, index),
                "terms": [
                    {
                        "name": term.name,
                        "weight": text(term.weight, index),
                        "inequality": text(term.relation, index),
                        "mean": term.in_mean,
                    }
                    for term in case.terms
                ],
            }
            for case in weighted_sums(step.offer.certificate)
        ]
        return {
            **about,
            "statement": statement_text(claim, index),
            "latex": printer_for(self.study)(claim.statement[0]),
            "when": chains(claim.when, index),
            "toml": as_toml(claim, index),
            "cases": sums,
        }

    def _repr_latex_(self) -> str:
        return aligned(self.latex_rows())

    _view = "rateproof.api.derive.steps_view:steps_text"

    def _gist(self) -> str:
        return f"of {self.study.origin}: {sum(bool(step.offer) for step in self.steps)} proved"
