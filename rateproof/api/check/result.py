"""The result of `check`, with its exit status, its JSON and its look in Jupyter.

The heavy imports wait until a result is shown, so that `check` does not pay for them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NoReturn

from proofs.certificate.verdict import Verdict
from proofs.formula.text import chains
from proofs.formula.tree import Rel
from proofs.study.model import Study
from proofs.study.step_rules import as_written
from rateproof.conventions import Exit
from rateproof.report.counterexample import counterexample_json
from rateproof.report.notebook import Plottable, aligned, cell_page, rule_latex
from rateproof.report.shown import Shown

if TYPE_CHECKING:
    from proofs.latex.page import Page


@dataclass(frozen=True, repr=False)
class StudyVerdict(Shown, Verdict, Plottable):
    """A verdict that knows its study, and so its symbols and the values for its figures."""

    study: Study = field(repr=False, kw_only=True)

    @staticmethod
    def of(verdict: Verdict, study: Study) -> StudyVerdict:
        return StudyVerdict(
            **{f.name: getattr(verdict, f.name) for f in fields(Verdict)}, study=study
        )

    @property
    def always(self) -> tuple[Rel, ...]:
        """What the problem and the claim assume at every t."""
        return (*self.study.always, *self.claim.always)

    @property
    def sympy(self) -> Any:
        """The claim as a SymPy relation, or a tuple of them, with abbreviations written out."""
        from rateproof.report.plain_sympy import plain_relation

        relations = tuple(map(plain_relation, self.conjecture.statement))
        return relations if len(relations) > 1 else relations[0]

    def _plotted(self) -> tuple[Verdict, ...]:
        return (self,)

    def _repr_markdown_(self) -> str:
        from proofs.latex.notes import note
        from proofs.latex.page import paragraphs
        from proofs.latex.verdict import TITLES, argument, claimed, grounds

        page, (kind, heading) = cell_page(self.study), TITLES[self.verdict]
        stated, basis = claimed(page, self, self.study), grounds(page, self, self.study)
        return paragraphs(
            f"**{kind}** ({page.words(self.name)}: {self.verdict}). {stated}",
            note(page, self.claim.note),
            f"{page.heading(f'{heading}.')} {basis} {argument(page, self)}",
        )

    def _repr_latex_(self) -> str:
        return aligned([_claim_row(self)])

    _view = "rateproof.api.check.view:verdict_text"

    def _gist(self) -> str:
        return f"{self.name}: {self.verdict}"


@dataclass(frozen=True, repr=False)
class Report(Shown, Plottable):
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

    def _plotted(self) -> tuple[Verdict, ...]:
        return self.verdicts

    def _repr_markdown_(self) -> str:
        from proofs.latex.cells import titled

        page, stepped = cell_page(self.study), any(v.step for v in self.verdicts)
        rows = [
            [page.words(v.name), v.verdict, f"${_statement(page, v)}{_provisos(page, v)}$"]
            + [f"${rule_latex(page, v.step)}$" if v.step else ""] * stepped
            for v in self.verdicts
        ]
        header = ["claim", "verdict", "statement"] + ["step"] * stepped
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        return titled(page, self.study, "\n".join(lines).replace(r"\|", r"\Vert "))

    def _repr_latex_(self) -> str:
        return aligned([_claim_row(verdict) for verdict in self.verdicts])

    _view = "rateproof.api.check.view:screen"

    def _gist(self) -> str:
        counts = Counter(verdict.verdict for verdict in self).items()
        return f"on {self.study.origin}: {', '.join(f'{n} {status}' for status, n in counts)}"


def _statement(page: Page, verdict: Verdict) -> str:
    from proofs.latex.page import chains as linked
    from proofs.latex.theorem import as_written as with_abbreviations

    statement = with_abbreviations(page, verdict.conjecture).statement
    return r", \quad ".join(map(page.line, linked(statement)))


def _provisos(page: Page, verdict: StudyVerdict) -> str:
    from proofs.latex.page import chains as linked

    return "".join(
        rf" \quad \text{{{word} }} " + r",\ ".join(map(page.line, linked(relations)))
        for word, relations in (("when", verdict.conjecture.when), ("always", verdict.always))
        if relations
    )


def _claim_row(verdict: StudyVerdict) -> str:
    page = cell_page(verdict.study)
    step = rf" \quad \text{{step: }} {rule_latex(page, verdict.step)}" if verdict.step else ""
    claimed = _statement(page, verdict) + _provisos(page, verdict)
    return rf"& \text{{{verdict.verdict}:}} && {claimed}{step}"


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
