"""A simulation in the terminal."""

from __future__ import annotations

from math import inf

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from proofs.latex.page import Page
from proofs.study.step_rules import in_words
from rateproof.api.simulate.result import Simulated, Simulation, algorithm_text
from rateproof.report.chart import BLUE, DASHES, Chart, Curve, Panel, Pen, Ruler


def heading(result: Simulated) -> Text:
    return Text.assemble(
        (f"Simulation of {result.study}: evidence, not proof\n", "bold"),
        f"{result.place}; ",
        f"{result.runs:,} runs, seed {result.seed}",
    )


def render(result: Simulation) -> RenderableType:
    columns = {
        "t": [f"{e.t:,}" for e in result.values],
        "simulated Y_t": [f"{e.mean:.5g}" for e in result.values],
        "standard error": [f"{e.standard_error:.2g}" for e in result.values],
    }
    if result.values[0].exact is not None:
        columns["exact Y_t"] = [f"{e.exact:.5g}" for e in result.values]
    if result.diverged:
        columns["runs diverged"] = [f"{e.diverged:,}" for e in result.values]
    table = Table(box=box.SIMPLE_HEAD)
    for name in columns:
        table.add_column(name, justify="right")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return Group(
        heading(result),
        Text(f"{result.method}, step {algorithm_text(in_words(result.step), result.settings)}"),
        table,
        *(Text(note, style="yellow") for note in result.notes),
    )


def chart(page: Page, result: Simulation) -> Chart | None:
    """None if there are too few times for a curve."""
    shown = [e for e in result.values if 0 < e.mean < inf]
    if len(shown) < 3:
        return None
    band = {float(e.t): (max(e.mean - e.margin, e.mean / 10), e.mean + e.margin) for e in shown}
    curves = [Curve({e.t: e.mean for e in shown}, "simulated", Pen(BLUE), band=band)]
    if exact := {float(e.t): e.exact for e in shown if e.exact}:
        curves.append(Curve(exact, "exact", Pen(dashes=DASHES[0])))
    panel = Panel(Ruler("$t + 1$", True, shift=1), Ruler("$Y_t$", True), tuple(curves))
    caption = page.words(f"{result.runs:,} runs, with a 95% band")
    return Chart("simulation", caption, (panel,), (6, 4))
