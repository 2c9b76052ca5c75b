"""The log-log figure of a comparison."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import cycle
from textwrap import fill
from typing import TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from numerics.simulation.machine.instructions import Floats
from rateproof.api.compare.bounds import Bound
from rateproof.api.compare.contest import Curve
from rateproof.api.compare.result import CONFIDENCE, Comparison
from rateproof.api.simulate.result import place_text

Heights: TypeAlias = Callable[[Sequence[int], Floats], Floats]
"""Where errors at these times are drawn."""

COLOURS = "#0072B2 #56B4E9 #009E73 #999933 #E69F00 #D55E00 #CC79A7 #332288 #882255 #8B5A2B"
DASHES = ((0, (5, 2)), (0, (1, 1.5)), (0, (5, 2, 1, 2)), (0, (10, 2)), (0, (5, 2, 1, 2, 1, 2)))
WIDEST = 1e30
"""Errors beyond this factor from the first are left out, so that they do not flatten the rest."""


def figure(result: Comparison) -> Figure:
    """Y_t on the left. On the right, the gain over the baseline, which tells near ties apart."""
    baseline = result.methods[0]
    base = {e.t: e.mean for e in baseline.values}
    first = next((mean for mean in base.values() if 0 < mean < np.inf), 1.0)

    def shown(times: Sequence[int], errors: Floats) -> Floats:
        return np.where((errors > first / WIDEST) & (errors < first * WIDEST), errors, np.nan)

    def gains(times: Sequence[int], errors: Floats) -> Floats:
        return shown(times, np.array([base[t] for t in times])) / shown(times, errors)

    canvas = Figure(figsize=(10, 7), layout="constrained")
    left, right = canvas.subplots(1, 2)
    _panel(left, result.methods, result.bounds, shown, first)
    _panel(right, result.methods, [b for b in result.bounds if b.side == "lower"], gains, 1.0)
    left.set_ylabel(r"$Y_t = \mathrm{E}\,\Vert w_t - w_*\Vert^2$")
    right.yaxis.set_major_formatter("{x:g}")
    right.yaxis.set_minor_formatter(NullFormatter())
    if right.get_ylim()[1] < 1000 * right.get_ylim()[0]:
        right.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    right.set_ylabel(f"gain over {baseline.name}")
    title = (
        f"Simulation: {place_text(result.parameters, result.dimension)}\n{result.runs:,} runs "
        f"with 95% bands; schedules tuned for t = {result.budget.steps:,} on other samples"
    )
    canvas.suptitle(title, fontsize=11, parse_math=False, wrap=True)
    entries = left.get_legend_handles_labels()
    legend = canvas.legend(*entries, loc="outside lower center", ncols=3, fontsize=8.5)
    legend.set_frame_on(False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return canvas


def _panel(
    axes: Axes, curves: Sequence[Curve], bounds: Sequence[Bound], heights: Heights, level: float
) -> None:
    colours = cycle(COLOURS.split())
    for curve in curves:
        _curve(axes, curve, heights, "black" if curve.kind == "exact" else next(colours))
    for bound, dashes in zip(bounds, cycle(DASHES)):
        subject = fill(f"for {bound.applies_to}", 50)
        label = f"{bound.side} bound {bound.name} ({bound.status})\n{subject}"
        times = [*bound.values]
        line = heights(times, np.array([*bound.values.values()]))
        axes.plot(times, line, color="0.35", linestyle=dashes, linewidth=1.1, label=label)
    # A logarithmic axis needs one positive value, even when every error is 0.
    axes.plot([1, curves[0].values[-1].t], [level, level], alpha=0)
    axes.set(xscale="log", yscale="log", xlabel="step $t$")
    axes.grid(alpha=0.25)
    axes.margins(x=0)


def _curve(axes: Axes, curve: Curve, heights: Heights, colour: str) -> None:
    times, means = [e.t for e in curve.values], np.array([e.mean for e in curve.values])
    label = curve.name + {"tuned": ", tuned", "exact": ", exact"}.get(curve.kind, "")
    width = 2.2 if curve.kind == "exact" else 1.2
    axes.plot(times, heights(times, means), color=colour, linewidth=width, label=label)
    margins = np.array([CONFIDENCE * e.standard_error / (e.mean or 1) for e in curve.values])
    # A band that reaches 0 has no place on a logarithmic axis, so it stops a decade down.
    edges = means * (1 - margins).clip(0.1), means * (1 + margins)
    low, high = (heights(times, edge) for edge in edges)
    axes.fill_between(times, low, high, color=colour, alpha=0.25, linewidth=0)
