"""A comparison in the terminal."""

from __future__ import annotations

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from proofs.errors import argument
from proofs.study.methods import METHODS
from proofs.study.step_rules import in_words
from rateproof.api.compare.contest import MethodCurve
from rateproof.api.compare.result import MethodComparison
from rateproof.api.simulate.result import algorithm_text, rule_text
from rateproof.api.simulate.view import heading


def render(result: MethodComparison) -> RenderableType:
    budget = result.budget
    unwritten = f"{argument('out', 'DIR')} writes the table, the curves and the figure."
    return Group(
        heading(result),
        _methods(result),
        Text(
            f"Gain is the error of {result.methods[0].name} over the method's; ± is one standard "
            f"error. Each tuned method had {budget.trials:,} trials and a final, on "
            "other samples than these."
        ),
        *_bounds(result),
        *(Text(note, style="yellow") for note in result.notes),
        Text(f"Wrote {', '.join(map(str, result.files))}" if result.files else unwritten),
    )


def _methods(result: MethodComparison) -> Table:
    table = _table("method", f"Y[{result.budget.steps}]", "gain", "step and settings")
    for curve in result.methods:
        last, (gain, spread) = curve.values[-1], result.gain(curve)
        error = f"{last.mean:#.3g} ± {last.standard_error:.1g}"
        table.add_row(
            curve.name + ", tuned" * (curve.kind == "tuned"),
            f"{last.mean:#.3g} exact"
            if curve.kind == "exact"
            else error + "\ndiverged" * bool(last.diverged),
            f"{gain:#.3g} ± {spread:.1g}" if spread else f"{gain:.3g}",
            algorithm_text(in_words(curve.step), _unusual(curve)),
        )
    return table


def _unusual(curve: MethodCurve) -> dict[str, str]:
    """The settings that are not the method's defaults."""
    defaults = {n: rule_text(e, "t") for n, e in METHODS[curve.method].settings.items()}
    return {name: value for name, value in curve.settings.items() if value != defaults.get(name)}


def _bounds(result: MethodComparison) -> Iterator[RenderableType]:
    steps = result.budget.steps
    table = _table("bound", f"Y[{steps}]", "status", "holds for")
    for bound in result.bounds:
        sign, value = ">=" if bound.side == "lower" else "<=", bound.values.get(steps)
        table.add_row(
            bound.name,
            "" if value is None else f"{sign} {value:.3g}",
            bound.status,
            bound.applies_to,
        )
    if result.bounds:
        yield table
    if any(bound.side == "lower" for bound in result.bounds):
        yield Text(
            "Other methods, and steps that see the samples, can go below these lower bounds."
        )


def _table(*headers: str) -> Table:
    *short, long = headers
    columns = [*(Column(header, no_wrap=True) for header in short), Column(long, overflow="fold")]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
