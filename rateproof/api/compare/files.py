"""The files that `compare` writes: its table, and its log-log figure."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from math import inf, isfinite, nan
from pathlib import Path
from typing import TypeAlias

from proofs.latex.page import Page
from rateproof.api.compare.bounds import BoundCurve
from rateproof.api.compare.contest import MethodCurve
from rateproof.api.compare.result import MethodComparison
from rateproof.report import folder
from rateproof.report.chart import BLACK, COLOURS, DASHES, GREY, Chart, Curve, Panel, Pen, Ruler
from rateproof.report.matplotlib import MathTextPage, figure, image

NAMES = ("compare-table.csv", "compare-curves.csv", "compare.png", "compare.pdf")
Height: TypeAlias = Callable[[int, float], float]
"""Where an error at this time is drawn."""

WIDEST = 1e30
"""Errors beyond this factor from the first are left out, so that they do not flatten the rest."""


def write(result: MethodComparison, out: Path) -> tuple[Path, ...]:
    canvas = figure(chart(MathTextPage(), result))
    tables = _csv(_table(result)), _csv(_curves(result))
    contents: list[str | bytes] = [*tables, image(canvas, "png"), image(canvas, "pdf")]
    folder.write(out, dict(zip(NAMES, contents, strict=True)), NAMES)
    return tuple(out / name for name in NAMES)


def _table(result: MethodComparison) -> Iterable[Sequence[object]]:
    yield [
        "name",
        "kind",
        "t",
        "Y",
        "standard_error",
        "diverged",
        "gain",
        "gain_standard_error",
        "method",
        "step",
        "settings",
    ]
    for curve in result.methods:
        last, settings = curve.values[-1], "; ".join(f"{n}={v}" for n, v in curve.settings.items())
        measured = last.t, last.mean, last.standard_error, last.diverged, *result.gain(curve)
        yield curve.name, _kind(curve), *measured, curve.method, curve.step, settings
    for bound in result.bounds:
        steps = result.budget.steps
        yield (
            bound.name,
            _kind(bound),
            steps,
            bound.values.get(steps),
            *[None] * 4,
            bound.applies_to,
            None,
            None,
        )


def _curves(result: MethodComparison) -> Iterable[Sequence[object]]:
    yield "name", "kind", "t", "Y", "standard_error", "diverged"
    for curve in result.methods:
        for e in curve.values:
            yield curve.name, _kind(curve), e.t, e.mean, e.standard_error, e.diverged
    for bound in result.bounds:
        for t, value in bound.values.items():
            yield bound.name, _kind(bound), t, value, None, None


def _kind(item: MethodCurve | BoundCurve) -> str:
    if isinstance(item, BoundCurve):
        return f"{item.status} {item.side} bound"
    return "exact" if item.kind == "exact" else f"{item.kind} simulation"


def _csv(rows: Iterable[Sequence[object]]) -> str:
    def as_text(cell: object) -> object:
        """A spreadsheet would run a cell such as -t + 1 as a formula."""
        return f"'{cell}" if isinstance(cell, str) and cell.startswith((*"=+-@",)) else cell

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue()


def chart(page: Page, result: MethodComparison) -> Chart:
    """Y_t on the left. On the right, the gain over the baseline, which tells near ties apart."""
    baseline, steps = result.methods[0], result.budget.steps
    base = {e.t: e.mean for e in baseline.values}
    first = next((mean for mean in base.values() if 0 < mean < inf), 1.0)

    def shown(_: int, error: float) -> float:
        return error if first / WIDEST < error < first * WIDEST else nan

    def gain(t: int, error: float) -> float:
        return shown(t, base[t]) / shown(t, error)

    def panel(label: str, bounds: Sequence[BoundCurve], height: Height) -> Panel:
        curves = (*_methods(page, result.methods, height), *_bounds(page, bounds, height))
        # A logarithmic axis needs one positive value, and every error may be 0.
        positive = any(isfinite(float(y)) for curve in curves for y in curve.points.values())
        return Panel(Ruler("step $t$", True, (1, steps)), Ruler(label, positive), curves)

    floors = [bound for bound in result.bounds if bound.side == "lower"]
    panels = (
        panel(r"$Y_t = \mathrm{E}\,\Vert w_t - w_*\Vert^2$", result.bounds, shown),
        panel(page.words(f"gain over {baseline.name}"), floors, gain),
    )
    caption = (
        f"Simulation: {result.place}. {result.runs:,} runs "
        f"with 95% bands; schedules tuned for t = {steps:,} on other samples."
    )
    return Chart("compare", page.words(caption), panels, (10, 7))


def _methods(page: Page, methods: Sequence[MethodCurve], height: Height) -> Iterator[Curve]:
    colours = cycle(COLOURS)
    for method in methods:
        label = method.name + {"tuned": ", tuned", "exact": ", exact"}.get(method.kind, "")
        # A band that reaches 0 has no place on a logarithmic axis, so it stops a decade down.
        edges = {
            e.t: (max(e.mean - e.margin, e.mean / 10), e.mean + e.margin) for e in method.values
        }
        yield Curve(
            {e.t: height(e.t, e.mean) for e in method.values},
            page.words(label),
            Pen(BLACK, width=1.7) if method.kind == "exact" else Pen(next(colours)),
            band={t: (height(t, low), height(t, high)) for t, (low, high) in edges.items()},
        )


def _bounds(page: Page, bounds: Sequence[BoundCurve], height: Height) -> Iterator[Curve]:
    for bound, dashes in zip(bounds, cycle(DASHES)):
        label = f"{bound.side} bound {bound.name} ({bound.status}) for {bound.applies_to}"
        points: dict[float, float] = {t: height(t, value) for t, value in bound.values.items()}
        yield Curve(points, page.words(label), Pen(GREY, dashes, 0.85))
