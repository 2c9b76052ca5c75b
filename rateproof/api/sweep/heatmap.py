"""A heat map of the least margin at each grid point."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from numerics.sweep.grid import Axis, Grid, Span
from numerics.sweep.summary import margin_rank
from numerics.sweep.tally import PointResult
from proofs.errors import InputError, argument
from proofs.latex.page import Page
from rateproof.report import files
from rateproof.report.chart import Chart, Panel, Ruler, Shading
from rateproof.report.matplotlib import MathTextPage, figure, image

SUFFIXES = (".png", ".pdf", ".svg")
SIGNATURE = "rateproof sweep heat map"
MAX_DECADES, MAX_TICKS, MAX_DIGITS, LETTERS_ACROSS = 16, 7, 20, 42
"""The letters are as many as fit across the narrower renderer, a figure on a paper's page."""
PALEST = 0.25


class HeatMap:
    """The first two axes that vary are drawn. Over any others, the least margin is shown."""

    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self._grid = path, grid
        self._drawn = [name for name, axis in grid.axes.items() if len(axis) > 1][:2]
        self._margins = np.full(grid.size, np.nan)
        self._unsettled = np.zeros(grid.size, bool)
        if path.suffix.lower() not in SUFFIXES:
            message = f"the name must end in one of {', '.join(SUFFIXES)}"
            raise InputError(message, key=argument("heat_map"))
        if not self._drawn:
            message = f"a heat map needs a {argument('grid')} of several points"
            raise InputError(message, key=argument("heat_map"))
        kind = "a heat map that sweep wrote"
        files.reserve(path, lambda content: SIGNATURE.encode() in content, kind, "heat_map")

    def add(self, result: PointResult) -> None:
        # A strict inequality fails at a tie, and has to be drawn as failing.
        margin = margin_rank(result.closest) if result.closest else 0.0 if result.tie else np.nan
        self._unsettled[result.point] = result.undecided > 0
        if result.violations:
            self._margins[result.point] = min(-np.finfo(float).tiny, margin)
        elif not result.undecided:
            self._margins[result.point] = margin

    def write(self, title: str) -> None:
        page = MathTextPage()
        canvas = figure(self.chart(page, title))
        files.write(self.path, image(canvas, self.path.suffix.lower()[1:], SIGNATURE))

    def chart(self, page: Page, title: str) -> Chart:
        axes = self._grid.axes
        cube = self._margins.reshape([len(axis) for axis in axes.values()])
        hidden = tuple(place for place, name in enumerate(axes) if name not in self._drawn)
        margins = np.fmin.reduce(cube, hidden)
        # A cell that hides an open point is not shown as holding.
        unsettled = self._unsettled.reshape(cube.shape).any(hidden)
        margins = np.atleast_2d(np.where(unsettled & (margins >= 0), np.nan, margins).T)
        across, *down = (_ruler(page, name, axes[name]) for name in self._drawn)
        shading = _shading(margins, powers=4 if down else 3)
        panel = Panel(across, down[0] if down else Ruler(ticks={}), shading=shading)
        caption = f"{title}. Red: violated; grey: not compared, not covered or undecided."
        return Chart("heat map", page.words(caption), (panel,), (7, 5 if down else 3))


def _shading(margins: NDArray[np.float64], powers: int) -> Shading:
    """Graded by powers of ten. However small a margin is, its colour shows its sign.

    The key has room to name this many `powers` of each sign.
    """
    sizes = np.abs(margins[np.isfinite(margins) & (margins != 0)])
    high = max(int(np.ceil(np.log10(sizes.max()))), -250) if sizes.size else 0
    least = int(np.floor(np.log10(sizes.min()))) if sizes.size else high
    low = max(min(least, high - 1), high - MAX_DECADES)

    def depth(power: NDArray[np.float64] | int) -> NDArray[np.float64]:
        return np.asarray(np.interp(power, (low, high), (PALEST, 1)))

    shades = np.sign(margins) * depth(np.log10(np.maximum(np.abs(margins), 10.0**low)))
    ticks = {0.0: "$0$"}
    for power in range(high, low - 1, -ceil((high - low) / (powers - 1))):
        ticks |= {
            float(depth(power)): f"$10^{{{power}}}$",
            -float(depth(power)): f"$-10^{{{power}}}$",
        }
    return Shading(shades.tolist(), Ruler("least margin, ties apart", ticks=ticks))


def _ruler(page: Page, name: str, axis: Axis) -> Ruler:
    """Evenly spaced cells get labels: as many as fit side by side, and no two alike."""
    for count in range(MAX_TICKS, 1, -1):
        places = range(0, len(axis), ceil((len(axis) - 1) / (count - 1)))
        # Long axes are labelled at both ends, since a cell more or less does not show there.
        if len(axis) > 10 * count:
            places = np.linspace(0, len(axis) - 1, count).round().astype(int).tolist()
        labels = _labels([axis[place] for place in places])
        if (max(map(len, labels)) + 2) * (len(axis) / places[1]) <= LETTERS_ACROSS:
            break
    logarithmic = isinstance(axis, Span) and axis.logarithmic
    label = page.words(f"{name} (logarithmic)" if logarithmic else name)
    return Ruler(label, ticks=dict(zip(places, labels, strict=True)))


def _labels(values: Sequence[Fraction]) -> list[str]:
    for digits in range(3, MAX_DIGITS + 1):
        context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
        rounded = [context.divide(x.numerator, x.denominator).normalize(context) for x in values]
        if len(set(rounded)) == len(set(values)):
            break
    return [f"{x:f}" if -4 <= x.adjusted() < 5 else f"{x:e}".replace("e+", "e") for x in rounded]
