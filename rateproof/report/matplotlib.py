"""Draw a study's charts with Matplotlib."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import cycle

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.mathtext import MathTextParser

from numerics.traces.points import figure_values
from proofs.certificate.verdict import Verdict
from proofs.errors import InputError
from proofs.formula.tree import Expr, Rel
from proofs.latex.notation import printer_for
from proofs.latex.page import Chain, Page
from proofs.study.model import Study
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.report.chart import Chart
from rateproof.report.figures import charts


class _MathTextPage(Page):
    def words(self, text: str) -> str:
        return text.replace("$", r"\$")

    def math(self, item: Expr | Rel | Chain) -> str:
        """Matplotlib knows only part of LaTeX. What it cannot read is shown as it is written."""
        formula = re.sub(r"\\[lr]Vert", r"\\Vert", re.sub(r"\\[lr]vert", "|", super().math(item)))
        try:
            MathTextParser("path").parse(formula)
        except ValueError:
            return self.words(formula[1:-1])
        return formula


def plot(
    study: Study,
    verdicts: Iterable[Verdict],
    kind: str,
    values: Settings,
    steps: NumberLike,
    ax: Axes | None,
) -> Axes:
    drawn = charts(
        _MathTextPage(printer_for(study)),
        study,
        {verdict.name: verdict.verdict for verdict in verdicts},
        figure_values(study, values),
        read_integer(steps, "steps", minimum=10),
    )
    by_name = {chart.name: chart for chart in drawn}
    if kind not in by_name:
        raise InputError(f"there is no figure {kind!r} here; choose among {', '.join(by_name)}")
    return _draw(by_name[kind], ax or pyplot.subplots(layout="constrained")[1])


def _draw(chart: Chart, ax: Axes) -> Axes:
    lines = []
    for curve, style in zip(chart.curves, cycle(("-", "--", ":", "-.")), strict=False):
        xs, ys = [t + chart.shift for t in curve.points], list(map(float, curve.points.values()))
        lines += ax.plot(xs, ys, style, label=curve.label)
    scale = "log" if chart.logarithmic else "linear"
    ax.set(xscale="log", yscale=scale, xlabel=f"${chart.x_label}$", ylabel=chart.y_label)
    ax.set_title(chart.caption.replace(". ", ".\n"), fontsize="medium", wrap=True)
    ax.grid(alpha=0.3)
    ax.legend(lines, [curve.label for curve in chart.curves])
    return ax
