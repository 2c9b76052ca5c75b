"""A heat map of the least margin at each grid point."""

from __future__ import annotations

import io
from decimal import Decimal
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axis import Axis as Ruler
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from numerics.sweep.grid import Axis, Grid, Span
from numerics.sweep.summary import margin_rank
from numerics.sweep.tally import PointResult
from proofs.errors import InputError
from rateproof.report import files

SUFFIXES = (".png", ".pdf", ".svg")
SIGNATURE = "rateproof sweep heat map"
MAX_DECADES, MAX_TICKS = 16, 7


class HeatMap:
    """The first two axes that vary are drawn. Over any others, the least margin is shown."""

    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self._grid = path, grid
        self._drawn = [name for name, axis in grid.axes.items() if len(axis) > 1][:2]
        self._margins = np.full(grid.size, np.nan)
        self._unsettled = np.zeros(grid.size, bool)
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"the name must end in one of {', '.join(SUFFIXES)}", key="--heat-map")
        if not self._drawn:
            raise InputError("a heat map needs a --grid of several points", key="--heat-map")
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
        image, form = io.BytesIO(), self.path.suffix.lower()[1:]
        self.figure(title).savefig(image, format=form, dpi=150, metadata={"Creator": SIGNATURE})
        files.write(self.path, image.getvalue())

    def figure(self, title: str) -> Figure:
        axes = self._grid.axes
        cube = self._margins.reshape([len(axis) for axis in axes.values()])
        hidden = tuple(place for place, name in enumerate(axes) if name not in self._drawn)
        margins = np.fmin.reduce(cube, hidden)
        # A cell that hides an open point is not shown as holding.
        unsettled = self._unsettled.reshape(cube.shape).any(hidden)
        margins = np.atleast_2d(np.where(unsettled & (margins >= 0), np.nan, margins).T)
        low, high = _decades(np.abs(margins[np.isfinite(margins) & (margins != 0)]))
        # However small a margin is, its colour shows its sign.
        margins = np.sign(margins) * np.maximum(np.abs(margins), low)
        figure = Figure(figsize=(7, 5 if len(self._drawn) == 2 else 3), layout="constrained")
        plot = figure.subplots()
        image = plot.imshow(
            margins,
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            cmap=colormaps["RdBu"].with_extremes(bad="0.6"),
            norm=SymLogNorm(low, linscale=max(1, np.log10(high / low) / 3), vmin=-high, vmax=high),
        )
        plot.set_yticks([])
        for ruler, name in zip((plot.xaxis, plot.yaxis), self._drawn, strict=False):
            _label(ruler, name, axes[name])
        plot.set_title(
            f"{title}\nred: violated; grey: not compared, not covered or undecided",
            parse_math=False,
            size=10,
        )
        figure.colorbar(image, label="least margin, ties apart")
        return figure


def _decades(sizes: NDArray[np.float64]) -> tuple[float, float]:
    """The powers of ten between which colours are graded."""
    high = max(10 ** np.ceil(np.log10(sizes.max())), 1e-250) if sizes.size else 1.0
    least = max(sizes.min(initial=high / 10), high / 10**MAX_DECADES)
    return 10 ** np.floor(np.log10(least)), high


def _label(ruler: Ruler, name: str, axis: Axis) -> None:
    places = sorted(set(np.linspace(0, len(axis) - 1, MAX_TICKS).round().astype(int).tolist()))
    values = (Decimal(axis[p].numerator) / axis[p].denominator for p in places)
    ruler.set_ticks(places, [f"{float(x) if abs(x.adjusted()) < 300 else x:.4g}" for x in values])
    logarithmic = isinstance(axis, Span) and axis.logarithmic
    ruler.set_label_text(f"{name} (logarithmic)" if logarithmic else name)
