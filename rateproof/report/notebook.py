"""What the results share in Jupyter: their page, and their way to Matplotlib.

The heavy imports wait until a result is shown, so that `check` does not pay for them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs.certificate.verdict import Verdict
from proofs.errors import InputError
from proofs.study.model import StepRule, Study
from proofs.study.step_rules import in_words
from rateproof.arguments.parameters import NumberLike, Settings, read_integer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from proofs.latex.page import Page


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
        from rateproof.report.figures import charts, counterexample_chart, figure_values
        from rateproof.report.matplotlib import MathTextPage, draw

        study, verdicts = self.study, {v.name: v.verdict for v in self._plotted()}
        page = MathTextPage(printer_for(study))
        if study.setting:
            found = (v.counterexample for v in self._plotted() if v.counterexample)
            for chart in filter(None, (counterexample_chart(page, x) for x in found)):
                return draw(chart, ax or pyplot.subplots(layout="constrained")[1])
            raise InputError("with [let], only a counterexample at some index has a figure")
        given, last = figure_values(study, values), read_integer(steps, "steps", minimum=10)
        drawn = {chart.name: chart for chart in charts(page, study, verdicts, given, last)}
        if kind not in drawn:
            raise InputError(f"there is no figure {kind!r} here; choose among {', '.join(drawn)}")
        return draw(drawn[kind], ax or pyplot.subplots(layout="constrained")[1])


def cell_page(study: Study) -> Page:
    from proofs.latex import cells

    return cells.cell_page(study)


def rule_latex(page: Page, rule: StepRule) -> str:
    if isinstance(rule, str):
        return rf"\text{{{in_words(rule)}}}"
    return page.printer(rule)


def aligned(rows: list[str]) -> str:
    return r"$$\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}$$"
