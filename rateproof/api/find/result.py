"""The result of `find`, with its exit status and its JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from proofs.discovery.answer import (
    Answer,
    Asymptotics,
    BestConstant,
    Bounds,
    Offer,
    Schedule,
    Tuning,
)
from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.claim_text import as_toml, statement_text
from proofs.formula.text import chains, text
from proofs.formula.tree import Expr, Rel
from proofs.study.step_rules import as_written
from proofs.views import viewed
from rateproof.conventions import Exit
from rateproof.report.counterexample import counterexample_json
from rateproof.report.shown import Shown

Json = dict[str, Any]


@dataclass(frozen=True, repr=False)
class FindResult(Shown, Answer):
    @property
    def status(self) -> Exit:
        return Exit.OK if self.found else Exit.UNDECIDED

    def to_json(self) -> Json:
        return _as_json(self)

    _view = "rateproof.api.find.view:finding_text"

    def _gist(self) -> str:
        return f"for {self.study.origin}: {len(self.offers)} proved"

    def _repr_markdown_(self) -> str:
        return str(viewed("rateproof.api.find.view:finding_cell", self))


def _as_json(finding: Answer) -> Json:
    writer, result = _JsonParts(finding.study.index), {"found": finding.found}
    parts: Json = {"claim": finding.claim} if finding.claim else writer.bounds(finding.bounds)
    if averages := finding.averages:
        parts["averaged"] = writer.text(averages.quantity)
        parts["bounds"] = list(map(writer.offer, finding.offers))
        if finding.offers[0] in averages.offers:
            tuned = (offer for offer in averages.offers if offer.claim.name.startswith("tuned"))
            parts |= writer.offer(next(tuned, averages.offers[0]))
    if finding.steps:
        parts |= writer.offer(next(iter(finding.offers), None))
        parts["bounds"] = list(map(writer.offer, finding.offers))
        parts["one_step"] = [{"error": s.name, **writer.offer(s.offer)} for s in finding.steps]
    if tuning := finding.tuning:
        value = tuning.value if tuning.proved else None
        parts["unknowns"] = {tuning.unknown: writer.constant(BestConstant(value))}
        parts["tuning"] = writer.tuning(tuning)
    if constants := finding.constants:
        parts["unknowns"] = {name: writer.constant(c) for name, c in constants.values.items()}
        parts |= writer.offer(constants.offer)
    if repairs := finding.repairs:
        parts["verdict"] = repairs.verdict
        parts["repairs"] = [writer.offer(offer) for offer in repairs.offers]
        if repairs.counterexample:
            parts["counterexample"] = counterexample_json(repairs.counterexample, writer.index)
    if step := finding.optimal_step:
        parts["optimal_step"] = {
            "sequence": step.sequence,
            "formula": writer.text(step.formula),
            "proved": step.proved,
        }
    if schedule := finding.schedule:
        parts["unknowns"] = {schedule.unknown: writer.constant(BestConstant(schedule.value))}
        parts["schedule"] = writer.schedule(schedule)
    parts["step_rule"] = as_written(finding.step, writer.index)
    return result | parts | {"tried": list(finding.tried), "timed_out": finding.timed_out}


class _JsonParts:
    def __init__(self, index: str) -> None:
        self.index = index

    def text(self, node: Expr | Rel | None) -> str | None:
        return None if node is None else text(node, self.index)

    def offer(self, offer: Offer | None) -> Json:
        if offer is None:
            return {"statement": None}
        claim, index = offer.claim, self.index
        return ({"kind": offer.kind} if offer.kind else {}) | {
            "statement": statement_text(claim, index),
            "when": chains(claim.when, index),
            "always": chains(claim.always, index),
            "step": as_written(claim.step, index),
            "invariant": [
                {"statement": statement_text(hint, index), "when": chains(hint.when, index)}
                for hint in claim.invariants
            ],
            "toml": as_toml(claim, index),
        }

    def constant(self, constant: BestConstant) -> Json:
        found = constant.counterexample
        extras = {
            "formula": self.text(constant.formula),
            "counterexample": found and counterexample_json(found, self.index),
            "note": constant.note,
        }
        values: Json = {
            "proved": self.text(constant.proved),
            "refuted": self.text(constant.refuted),
        }
        return values | {key: value for key, value in extras.items() if value}

    def regime(self, regime: Asymptotics) -> Json:
        leading, following = (*regime.terms, None, None)[:2]
        return {
            "when": chains(regime.when, self.index),
            "leading": self.text(leading),
            "next": self.text(following),
            "constants": list(arbitrary_constants(*regime.terms)),
            "confirmed": regime.confirmed,
            "formal": regime.confirmed < len(regime.terms),
        } | ({"obstacle": regime.obstacle} if regime.obstacle else {})

    def bounds(self, bounds: Bounds | None) -> Json:
        if bounds is None:
            return {"leading": None, "statement": None}
        leading = next((regime.terms[0] for regime in bounds.regimes if regime.terms), None)
        return {
            "sequence": bounds.sequence,
            "leading": self.text(leading),
            **self.offer(bounds.alone),
            "expansion": list(map(self.regime, bounds.regimes)),
            "bounds": list(map(self.offer, bounds.offers)),
        }

    def tuning(self, tuning: Tuning) -> Json:
        return {
            "horizon": tuning.horizon,
            "bound": self.text(tuning.bound),
            "value": self.text(tuning.value),
            "factor": tuning.factor,
            "when": chains(tuning.when, self.index),
            "proved": tuning.proved,
        }

    def schedule(self, schedule: Schedule) -> Json:
        return {
            "expansion": list(map(self.regime, schedule.regimes)),
            "optimality": self.text(schedule.optimality),
            "when": chains(schedule.when, self.index),
        }
