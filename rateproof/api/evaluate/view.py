"""An evaluation in the terminal."""

from __future__ import annotations

from datetime import timedelta
from time import monotonic

from rich.console import Group
from rich.table import Table
from rich.text import Text

from numerics.arithmetic.values import values_text
from numerics.executors import Progress
from numerics.orbit.evaluation import Value
from proofs.study.step_rules import in_words
from rateproof.api.evaluate.result import Evaluation
from rateproof.terminal.output import console

LONG_SECONDS = 3.0
SAMPLE_STEPS = 4000


def render(result: Evaluation) -> Text:
    where = f" at {values_text(result.parameters)}" if result.parameters else ""
    labels = [f"{result.sequence}[{_index(term.t)}]" for term in result.values]
    width = max(map(len, labels))
    methods = dict.fromkeys(method for term in result.values for method in term.methods)
    how = [method for method in methods if method != "Arb"]
    lines = [
        Text(f"{result.study}{where}", style="bold"),
        *([Text(f"step: {in_words(result.step)}", style="dim")] if result.step else []),
        *(
            Text(f"  {label:<{width}} {_value(term)}")
            for label, term in zip(labels, result.values, strict=True)
        ),
        Text(
            "Every digit is confirmed by an Arb enclosure."
            + (f" Computed by: {', '.join(how)}." if how else ""),
            style="dim",
        ),
        *(Text(note, style="yellow") for note in result.notes),
    ]
    return Text("\n").join(lines)


def plain(result: Evaluation) -> str:
    return render(result).plain


def tabled(result: Evaluation) -> Group:
    """The same, with a table in place of the lines of the terms."""
    lines, first = render(result).split(), 1 + bool(result.step)
    table = Table(result.index, f"{result.sequence}[{result.index}]")
    for term in result.values:
        table.add_row(_index(term.t), _value(term).removeprefix("= "))
    return Group(*lines[:first], table, *lines[first + len(result.values) :])


def forecasting(progress: Progress) -> Progress:
    """Pass progress on, and say how long a long iteration will take as soon as its pace shows."""
    first: tuple[float, int] | None = None
    said = False

    def report(done: int, total: int) -> None:
        nonlocal first, said
        if first is None or done < first[1]:
            first = monotonic(), done
        elif not said and done - first[1] >= SAMPLE_STEPS:
            seconds = (monotonic() - first[0]) * (total - done) / (done - first[1])
            if said := seconds > LONG_SECONDS:
                duration = timedelta(seconds=round(seconds))
                console(stderr=True).print(f"Iterating {total:,} steps will take about {duration}.")
        progress(done, total)

    return report


def _value(term: Value) -> str:
    if term.exact is not None and term.exact.denominator == 1:
        return f"= {term.exact}"
    if term.value is None:
        return f"is between {term.lower} and {term.upper}"
    return f"= {term.value}" + ("" if term.exact is None else f"  (exactly {term.exact})")


def _index(t: int) -> str:
    figures = str(t).rstrip("0")
    zeros = len(str(t)) - len(figures)
    return f"{figures}e{zeros}" if zeros >= 6 else str(t)
