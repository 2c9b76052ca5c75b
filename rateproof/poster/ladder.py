"""The figure of old and new bounds: each at its multiple of N/(μ²t), and the factors between."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal

from numerics.arithmetic.formula import Formula
from proofs.classes.bounds import Bound
from proofs.classes.landscape import DIMENSION, Landscape
from proofs.formula.tree import Expr
from proofs.latex.page import Page
from rateproof.poster.markup import marked_up
from rateproof.report.chart import BLACK, BLUE, DASHES, RED, Chart, Curve, Panel, Pen, Ruler

_CAPTION = (
    r"Old and new bounds on $\gamma_t$ as $t$ grows, for $d = %d$: lower ($\triangleright$) and "
    r"upper ($\triangleleft$) bounds, and their ratios. Filled marks and solid lines are proved "
    "here; hollow and dashed ones are not."
)
_COLOURS = {">": BLUE, "<": RED, "|": BLACK}
_MARGIN = 0.3
"""Room for the notes at either end, as a share of the logarithmic axis."""


def ladder(page: Page, found: Landscape, dimension: int) -> Chart:
    labels, curves = zip(*_rungs(page, found, dimension), strict=True)
    places = [x for curve in curves for x in curve.points]
    room = (max(places) / min(places)) ** _MARGIN
    x = Ruler(r"multiple of $N/(\mu^2 t)$", True, (min(places) / room, max(places) * room))
    rows = {float(row): marked_up(page, label) for row, label in enumerate(labels)}
    y = Ruler(limits=(len(rows) - 0.5, -1), ticks=rows)
    return Chart("classes", _CAPTION % dimension, (Panel(x, y, curves),), (8, 5.4))


def _rungs(page: Page, found: Landscape, dimension: int) -> Iterator[tuple[str, Curve]]:
    """From top to bottom. A bound is marked as its strongest entry is."""
    values = {DIMENSION.name: Fraction(dimension)}

    def rung(
        row: int, mark: Literal["<", ">", "|"], value: Expr, status: str, *ends: Bound
    ) -> Curve:
        proved = status == "proved"
        return Curve(
            {float(Formula(end.constant).enclose(values)): row for end in ends},
            pen=Pen(_COLOURS[mark], () if proved else DASHES[0], 0.8, mark),
            note=page.math(value) + ("" if proved else f", {status}"),
        )

    for row, bound in enumerate(found.bounds.values()):
        best, lower = bound.entries[0], bound.side == "lower"
        # A lower bound says more of a larger class of algorithms, an upper bound of a smaller.
        algorithms = best.algorithms[-1 if lower else 0]
        label = f"{bound.name} ({bound.origin}): {best.functions[-1].name}, {algorithms.name}"
        yield label, rung(row, ">" if lower else "<", bound.constant, best.basis.status, bound)
    for row, factor in enumerate(found.factors, len(found.bounds)):
        status = factor.basis.status + ", conditional" * factor.basis.is_conditional
        yield factor.name, rung(row, "|", factor.value, status, factor.smaller, factor.larger)
