"""A figure as data."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from flint import arb

from numerics.arithmetic.digits import confirmed, printable
from proofs.formula.constants import folded
from proofs.formula.tree import T
from proofs.latex.page import Page

_DIGITS, _MOST_DECADES = 6, 16


@dataclass(frozen=True)
class Curve:
    label: str
    """In the markup of the page that the chart was made for."""
    column: str
    """One plain word, to head its data."""
    points: Mapping[int, str]
    """At each index, decimal digits that an enclosure confirms."""

    @staticmethod
    def of(label: str, name: str, series: Mapping[int, arb]) -> Curve:
        digits = {t: confirmed(x, _DIGITS) for t, x in series.items() if printable(x)}
        points = {
            t: shown
            for t, shown in digits.items()
            if shown and abs(Decimal(shown).adjusted()) < 200
        }
        return Curve(label, re.sub(r"[^\w=./]+", "_", name, flags=re.ASCII).strip("_"), points)


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]
    shift: int
    """The horizontal axis is logarithmic in t + shift, which starts at 1."""
    logarithmic: bool
    """Whether the vertical axis is too."""

    @staticmethod
    def of(
        page: Page, name: str, caption: str, y_label: str, curves: Sequence[Curve]
    ) -> Chart | None:
        """None if there is nothing to see."""
        curves = [curve for curve in curves if len(curve.points) > 1]
        if not curves:
            return None
        values = [Decimal(value) for curve in curves for value in curve.points.values()]
        positive = [value for value in values if value > 0]
        logarithmic = min(values) >= 0 and bool(positive) and max(values) > 20 * min(positive)
        if logarithmic:
            # Geometric decay or growth would otherwise squeeze the rest into one line.
            first = positive[0].adjusted()
            curves = [
                replace(
                    c, points={t: y for t, y in c.points.items() if _is_near(Decimal(y), first)}
                )
                for c in curves
            ]
        shift = max(1 - min(t for curve in curves for t in curve.points), 0)
        x_label = page.printer(folded(T + shift))
        drawn = tuple(curve for curve in curves if curve.points)
        return Chart(name, caption, x_label, y_label, drawn, shift, logarithmic)


def _is_near(value: Decimal, decade: int) -> bool:
    return value > 0 and abs(value.adjusted() - decade) <= _MOST_DECADES
