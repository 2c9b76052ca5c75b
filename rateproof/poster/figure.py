"""The figure of old and new bounds, in Matplotlib."""

from __future__ import annotations

from math import sqrt

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from proofs.latex import Printer
from rateproof.poster.ladder import KEY, Rung, ladder
from rateproof.poster.survey import Survey

COLOURS = {"lower": "#0072B2", "upper": "#D55E00", "factor": "black"}
MARKERS = {"lower": ">", "upper": "<", "factor": "|"}


def figure(survey: Survey) -> Figure:
    canvas = Figure(figsize=(8, 5.4), layout="constrained")
    axes, rungs = canvas.subplots(), ladder(survey)
    for row, rung in enumerate(rungs):
        _draw(axes, row, rung)
    axes.set_yticks(range(len(rungs)), [rung.label for rung in rungs])
    axes.set(xscale="log", ylim=(len(rungs) - 0.5, -0.9))
    axes.set_xlabel(rf"$\gamma_t$ over $N/(\mu^2 t)$ as $t$ grows, for $d = {survey.dimension}$")
    axes.set_title(f"Lower (►) and upper (◄) bounds, and their ratios\n{KEY}", fontsize=10)
    axes.margins(x=0.16)
    axes.grid(axis="x", alpha=0.25)
    return canvas


def _draw(axes: Axes, row: int, rung: Rung) -> None:
    colour, proved = COLOURS[rung.kind], rung.status == "proved"
    axes.plot(
        [rung.low, rung.high],
        [row, row],
        color=colour,
        linestyle="solid" if proved else "dashed",
        linewidth=1.2,
        marker=MARKERS[rung.kind],
        markersize=8,
        markerfacecolor=colour if proved else "white",
    )
    label = f"${Printer().inline(rung.value)}$" + ("" if proved else f", {rung.status}")
    middle = sqrt(rung.low * rung.high)
    axes.annotate(label, (middle, row), (0, 6), textcoords="offset points", ha="center", fontsize=9)
