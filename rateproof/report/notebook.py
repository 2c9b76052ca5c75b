"""How results look in Jupyter, and their way to SymPy and Matplotlib.

The heavy imports wait until a result is shown, so that `check` does not pay for them.
"""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from proofs.certificate.verdict import Verdict
from proofs.errors import InputError
from proofs.formula.tree import Expr, Rel, Sym
from proofs.study.model import StepRule, Study
from proofs.study.step_rules import in_words
from rateproof.arguments.parameters import NumberLike, Settings, read_integer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from proofs.derivation import Derivation
    from proofs.latex.page import Page

_CELL_WIDTH = 520


class Plottable:
    if TYPE_CHECKING:

        @property
        def study(self) -> Study: ...

    def _plotted(self) -> tuple[Verdict, ...]:
        return ()

    def plot(
        self,
        kind: str = "bounds",
        *,
        values: Settings = None,
        steps: NumberLike = "1e4",
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the sequence with its `bounds`, their `ratio`, or the `steps`, as export does."""
        from matplotlib import pyplot

        from proofs.latex.notation import printer_for
        from rateproof.report.figures import charts, figure_values
        from rateproof.report.matplotlib import MathTextPage, draw

        study, verdicts = self.study, {v.name: v.verdict for v in self._plotted()}
        given, last = figure_values(study, values), read_integer(steps, "steps", minimum=10)
        page = MathTextPage(printer_for(study))
        drawn = {chart.name: chart for chart in charts(page, study, verdicts, given, last)}
        if kind not in drawn:
            raise InputError(f"there is no figure {kind!r} here; choose among {', '.join(drawn)}")
        return draw(drawn[kind], ax or pyplot.subplots(layout="constrained")[1])


@dataclass(frozen=True)
class StudyVerdict(Verdict, Plottable):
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
        from rateproof.api.derive.function import plain_relation

        relations = tuple(map(plain_relation, self.conjecture.statement))
        return relations if len(relations) > 1 else relations[0]

    def _plotted(self) -> tuple[Verdict, ...]:
        return (self,)

    def _repr_markdown_(self) -> str:
        from proofs.latex.page import paragraphs
        from proofs.latex.verdict import TITLES, argument, claimed

        page, (kind, heading) = _page(self.study), TITLES[self.verdict]
        return paragraphs(
            f"**{kind}** ({page.words(self.name)}: {self.verdict}). {claimed(page, self)}",
            page.words(self.claim.note),
            f"{page.heading(f'{heading}.')} {argument(page, self)}",
        )

    def _repr_latex_(self) -> str:
        return _aligned([_claim_row(self)])


class ReportDisplay(Plottable):
    if TYPE_CHECKING:

        @property
        def verdicts(self) -> tuple[StudyVerdict, ...]: ...

    def _plotted(self) -> tuple[Verdict, ...]:
        return self.verdicts

    def _repr_markdown_(self) -> str:
        page, stepped = _page(self.study), any(v.step for v in self.verdicts)
        rows = [
            [page.words(v.name), v.verdict, f"${_statement(page, v)}{_provisos(page, v)}$"]
            + [f"${_rule(page, v.step)}$" if v.step else ""] * stepped
            for v in self.verdicts
        ]
        header = ["claim", "verdict", "statement"] + ["step"] * stepped
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        return _titled(page, self.study, "\n".join(lines).replace(r"\|", r"\Vert "))

    def _repr_latex_(self) -> str:
        return _aligned([_claim_row(verdict) for verdict in self.verdicts])


class DerivationDisplay(Plottable):
    if TYPE_CHECKING:

        @property
        def derivation(self) -> Derivation: ...

    def _repr_markdown_(self) -> str:
        from proofs.latex.derivation import derivation_text

        page = _page(self.study)
        return _titled(page, self.study, derivation_text(page, self.study, self.derivation))

    def _repr_latex_(self) -> str:
        from proofs.latex.theorem import telling

        page, relations = _page(self.study), list[Rel]()
        for name, value in self.derivation.formulas.items():
            relations += [Rel("==", Sym(name), value)] if isinstance(value, Expr) else value
        rows = [f"& {page.line(relation)}" for relation in telling(page, relations)]
        if self.study.algorithm:
            rows.append(rf"& \text{{step: }} {_rule(page, self.study.algorithm.step)}")
        return _aligned(rows)


def _page(study: Study) -> Page:
    from proofs.latex.notation import printer_for
    from proofs.latex.page import MarkdownPage

    return MarkdownPage(printer_for(study), _CELL_WIDTH)


def _titled(page: Page, study: Study, body: str) -> str:
    return f"### {page.words(study.title)}\n\n{body}" if study.title else body


def _statement(page: Page, verdict: Verdict) -> str:
    from proofs.latex.page import chains

    return r", \quad ".join(map(page.line, chains(verdict.conjecture.statement)))


def _provisos(page: Page, verdict: StudyVerdict) -> str:
    from proofs.latex.page import chains

    return "".join(
        rf" \quad \text{{{word} }} " + r",\ ".join(map(page.line, chains(relations)))
        for word, relations in (("when", verdict.conjecture.when), ("always", verdict.always))
        if relations
    )


def _rule(page: Page, rule: StepRule) -> str:
    if isinstance(rule, str):
        return rf"\text{{{in_words(rule)}}}"
    return page.printer(rule)


def _claim_row(verdict: StudyVerdict) -> str:
    page = _page(verdict.study)
    step = rf" \quad \text{{step: }} {_rule(page, verdict.step)}" if verdict.step else ""
    claimed = _statement(page, verdict) + _provisos(page, verdict)
    return rf"& \text{{{verdict.verdict}:}} && {claimed}{step}"


def _aligned(rows: list[str]) -> str:
    return r"$$\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}$$"
