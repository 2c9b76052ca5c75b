"""The files that `compare` writes."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from rateproof.api.compare.bounds import BoundCurve
from rateproof.api.compare.contest import MethodCurve
from rateproof.api.compare.figure import chart
from rateproof.api.compare.result import MethodComparison
from rateproof.report import folder
from rateproof.report.matplotlib import MathTextPage, figure, image

NAMES = ("compare-table.csv", "compare-curves.csv", "compare.png", "compare.pdf")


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
