"""Enclosures at whole indices as curves, and those as a chart on the scales that suit them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import cycle

from flint import arb

from numerics.arithmetic.digits import confirmed, printable
from proofs.formula.constants import folded
from proofs.formula.text import text
from proofs.formula.tree import Expr, T
from proofs.latex.page import Page
from rateproof.report.chart import BLACK, COLOURS, DASHES, Chart, Curve, Panel, Pen, Ruler

_DIGITS, _MOST_DECADES = 6, 16


def confirmed_curve(label: str, name: str, series: Mapping[int, arb]) -> Curve:
    digits = {t: confirmed(x, _DIGITS) for t, x in series.items() if printable(x)}
    points: dict[float, str] = {
        t: shown for t, shown in digits.items() if shown and abs(Decimal(shown).adjusted()) < 200
    }
    return Curve(
        points, label, column=re.sub(r"[^\w=./]+", "_", name, flags=re.ASCII).strip("_") or "value"
    )


def chart_of(
    page: Page, name: str, caption: str, y_label: str, curves: Sequence[Curve], across: Expr = T
) -> Chart | None:
    """None if there is nothing to see."""
    curves = [curve for curve in curves if len(curve.points) > 1]
    if not curves:
        return None
    values = [Decimal(value) for curve in curves for value in curve.points.values()]
    positive = [value for value in values if value > 0]
    logarithmic = min(values) >= 0 and bool(positive) and max(values) > 20 * min(positive)
    if logarithmic:
        curves = [near for c in curves if (near := _near(c, positive[0].adjusted())).points]
    pens = map(Pen, cycle((BLACK, *COLOURS)), cycle(((), *DASHES[:3])))
    drawn = tuple(replace(curve, pen=pen) for curve, pen in zip(curves, pens, strict=False))
    shift = max(1 - int(min(t for curve in curves for t in curve.points)), 0)
    label, column = f"${page.printer(folded(across + shift))}$", text(across, page.printer.index)
    x = Ruler(label, logarithmic=True, shift=shift, column=column)
    return Chart(name, caption, (Panel(x, Ruler(y_label, logarithmic), drawn),))


def _near(curve: Curve, decade: int) -> Curve:
    """Geometric decay or growth would otherwise squeeze the rest into one line."""

    def is_near(value: Decimal) -> bool:
        return value > 0 and abs(value.adjusted() - decade) <= _MOST_DECADES

    return replace(curve, points={t: y for t, y in curve.points.items() if is_near(Decimal(y))})
