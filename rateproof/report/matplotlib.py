"""A chart in Matplotlib."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser
from matplotlib.ticker import LogLocator, NullFormatter

from proofs.formula.tree import Expr, Rel
from proofs.latex.page import Chain, Page
from rateproof.report.chart import Chart, Curve, Panel, Ruler, Shading

_LETTERS_PER_INCH = 12
_LEGEND_LETTERS = 50
_MATH = r"(?<!\\)\$[^$]*\$"


class MathTextPage(Page):
    """The markup that Matplotlib reads."""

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


def figure(chart: Chart) -> Figure:
    """A figure of its own, with the caption above the panels and the legend below."""
    canvas = Figure(figsize=chart.inches, layout="constrained")
    places = canvas.subplots(1, len(chart.panels), squeeze=False)[0]
    lines = [_draw_panel(panel, axes) for panel, axes in zip(chart.panels, places, strict=True)]
    canvas.suptitle(_title(chart.caption, chart.inches[0]), fontsize=10)
    if labelled := _legend(lines[0], chart.curves):
        entries = [*labelled], [*labelled.values()]
        canvas.legend(*entries, loc="outside lower center", ncols=3, fontsize=8.5, frameon=False)
    return canvas


def draw(chart: Chart, axes: Axes) -> Axes:
    """A chart of one panel, on the caller's axes."""
    (panel,) = chart.panels
    labelled = _legend(_draw_panel(panel, axes), panel.curves)
    inches = axes.bbox.width / axes.figure.dpi
    axes.set_title(_title(chart.caption, inches + 1), fontsize="medium")
    axes.legend([*labelled], [*labelled.values()])
    return axes


def image(canvas: Figure, form: str, creator: str = "rateproof", dpi: int = 150) -> bytes:
    """A `png`, `pdf` or `svg` file, without a date in it."""
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(form, {})
    file = io.BytesIO()
    canvas.savefig(file, format=form, dpi=dpi, metadata={"Creator": creator, **undated})
    return file.getvalue()


def _draw_panel(panel: Panel, axes: Axes) -> list[Line2D]:
    x, y = panel.x, panel.y
    lines = [_draw_curve(panel, curve, axes) for curve in panel.curves]
    if panel.shading:
        _shade(panel.shading, axes)
    axes.set_xscale("log" if x.logarithmic else "linear")
    axes.set_yscale("log" if y.logarithmic else "linear")
    axes.set(**{name: r.limits for name, r in (("xlim", x), ("ylim", y)) if r.limits})
    for ruler, axis in ((x, axes.xaxis), (y, axes.yaxis)):
        _mark(ruler, axis)
        if ruler.ticks is None:
            axis.grid(alpha=0.25)
    return lines


def _draw_curve(panel: Panel, curve: Curve, axes: Axes) -> Line2D:
    pen, colour = curve.pen, f"#{curve.pen.colour}"
    (line,) = axes.plot(
        [x + panel.x.shift for x in curve.points],
        list(map(float, curve.points.values())),
        label=curve.label,
        color=colour,
        linestyle=(0, pen.dashes) if pen.dashes else "solid",
        linewidth=1.3 * pen.width,
        marker=pen.mark,
        markersize=8,
        markerfacecolor="white" if pen.dashes else colour,
    )
    if curve.band:
        xs, (low, high) = (
            [x + panel.x.shift for x in curve.band],
            zip(*curve.band.values(), strict=True),
        )
        axes.fill_between(xs, low, high, color=colour, alpha=0.25, linewidth=0)
    if curve.note:
        place = panel.middle(curve)
        axes.annotate(curve.note, place, (0, 6), textcoords="offset points", ha="center", size=9)
    return line


def _shade(shading: Shading, axes: Axes) -> None:
    cells = axes.imshow(
        shading.rows,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        cmap=colormaps["RdBu"].with_extremes(bad="0.6"),
        vmin=-1,
        vmax=1,
    )
    _mark(shading.key, axes.figure.colorbar(cells).ax.yaxis)


def _mark(ruler: Ruler, axis: Axis) -> None:
    axis.set_label_text(ruler.label)
    low, high = axis.get_view_interval()
    if ruler.ticks is not None:
        axis.set_ticks([*ruler.ticks], [*ruler.ticks.values()])
    elif ruler.logarithmic and 10 * low < high < 1000 * low and low > 1e-3 and high < 1e3:
        # Powers of ten alone would be too few to read a value from.
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def _legend(lines: Sequence[Line2D], curves: Sequence[Curve]) -> dict[Line2D, str]:
    pairs = zip(lines, curves, strict=True)
    return {line: _wrapped(curve.label, _LEGEND_LETTERS) for line, curve in pairs if curve.label}


def _title(caption: str, inches: float) -> str:
    sentences = caption.split(". ")
    return ".\n".join(_wrapped(sentence, _LETTERS_PER_INCH * inches) for sentence in sentences)


def _wrapped(text: str, letters: float) -> str:
    """Matplotlib's own wrapping would break a formula in two, and print the halves as source."""

    def length(line: str) -> int:
        return len(re.sub(_MATH, lambda math: re.sub(r"\\[a-zA-Z]+|[${}^_]", "", math[0]), line))

    lines: list[str] = []
    for word in re.findall(rf"(?:{_MATH}|\S)+", text):
        if lines and length(f"{lines[-1]} {word}") <= letters:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines)
