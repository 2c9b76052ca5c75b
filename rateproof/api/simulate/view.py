"""A simulation in the terminal."""

from __future__ import annotations

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from proofs.study.step_rules import in_words
from rateproof.api.simulate.result import Simulated, Simulation, algorithm_text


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
