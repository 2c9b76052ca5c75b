"""A figure as data. `matplotlib.py` and `pgfplots.py` each draw any chart.

All text is in the markup of the `Page` that the chart was made for.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

BLACK, GREY, BLUE, RED = "000000", "595959", "0072B2", "D55E00"
GREEN, ORANGE, PINK, SKY = "009E73", "E69F00", "CC79A7", "56B4E9"
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY, "332288", "999933", "882255", "8B5A2B")
"""They stay apart for readers who are colour-blind."""

Dashes: TypeAlias = tuple[float, ...]
"""The lengths of strokes and gaps in turn. A solid line has none."""
DASHES: tuple[Dashes, ...] = ((5, 2), (1, 1.5), (5, 2, 1, 2), (10, 2), (5, 2, 1, 2, 1, 2))


@dataclass(frozen=True)
class Pen:
    colour: str = BLACK
    dashes: Dashes = ()
    width: float = 1
    """As a multiple of the usual one."""
    mark: Literal["", "<", ">", "|"] = ""
    """At each point. It is filled if the line is solid."""


@dataclass(frozen=True)
class Curve:
    points: Mapping[float, float | str]
    """A height is decimal digits where an enclosure confirms them, and NaN where there is none."""
    label: str = ""
    """For the legend."""
    pen: Pen = Pen()
    column: str = ""
    """One plain word, to head its data if that goes into a table of its own."""
    band: Mapping[float, tuple[float, float]] = field(default_factory=dict)
    note: str = ""
    """Stands above the middle of the curve."""


@dataclass(frozen=True)
class Ruler:
    """An axis."""

    label: str = ""
    logarithmic: bool = False
    limits: tuple[float, float] | None = None
    """From left to right, or from the bottom up. By default the curves just fit."""
    ticks: Mapping[float, str] | None = None
    """In place of round numbers."""
    shift: int = 0
    """A point at x is drawn at x + shift, so that t = 0 has a place on a logarithmic axis."""
    column: str = "t"
    """One plain word, to head its data."""


@dataclass(frozen=True)
class Shading:
    """Cells at whole coordinates, from red at −1 through white to blue at 1. NaN is grey."""

    rows: Sequence[Sequence[float]]
    key: Ruler


@dataclass(frozen=True)
class Panel:
    x: Ruler
    y: Ruler
    curves: tuple[Curve, ...] = ()
    shading: Shading | None = None

    def middle(self, curve: Curve) -> tuple[float, float]:
        """Halfway between the curve's ends, as they are drawn."""
        first, last = min(curve.points), max(curve.points)
        xs = first + self.x.shift, last + self.x.shift
        ys = float(curve.points[first]), float(curve.points[last])
        return _halfway(self.x, *xs), _halfway(self.y, *ys)


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    panels: tuple[Panel, ...]
    """Side by side. The legend is that of the first."""
    inches: tuple[float, float] = (7, 5)
    """Its size as a picture of its own. In a paper, the page decides."""

    @property
    def curves(self) -> tuple[Curve, ...]:
        return self.panels[0].curves


def _halfway(ruler: Ruler, a: float, b: float) -> float:
    return float((a * b) ** 0.5) if ruler.logarithmic else (a + b) / 2
