"""A sweep in the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from numerics.arithmetic.values import values_text
from proofs.study.step_rules import in_words
from rateproof.api.sweep.result import Margin, Place, Sweep

ARITHMETICS = {
    "doubles": "in doubles",
    "wide": "in doubles with wide exponents",
    "mpmath": "in mpmath",
    "arb": "in Arb",
    "exact": "exactly",
    "intervals": "in exact intervals",
}


def render(result: Sweep) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for row in _rows(result):
        table.add_row(*map(Text, row))
    return Group(
        Text(f"Sweep of {result.claim} in {result.study}", style="bold"),
        *(Text(f"  {line}") for line in result.statement),
        *(Text(f"  always {line}", style="dim") for line in result.always),
        *([Text(f"  step: {in_words(result.step)}", style="dim")] if result.step else []),
        Text(),
        table,
        Text(),
        *(Text(note, style="dim") for note in result.notes),
        _conclusion(result),
    )


def _rows(result: Sweep) -> Iterator[tuple[str, str]]:
    def where(place: Place) -> str:
        index = "" if place.t is None else f"{result.index} = {place.t}"
        return ", ".join(filter(None, (values_text(place.parameters), index))) or "everywhere"

    def sides(found: Margin) -> str:
        relation = f"\n{found.relation}" if (found.relation,) != result.statement else ""
        margin = "an exact tie" if found.margin == "0" else f"margin {_short(found.margin, 4)}"
        values = f"left {_short(found.left, 15)}, right {_short(found.right, 15)}"
        return f"{where(found)}{relation}\n{values}, {margin}"

    earlier = f", {result.resumed:,} of them from an earlier run" if result.resumed else ""
    yield "points", f"{result.points:,}{earlier}"
    if skipped := result.first_skipped:
        yield "skipped", f"{result.skipped:,}; at the first, {skipped.note}"
    yield "comparisons", f"{result.comparisons:,}" + (result.indices and f", for {result.indices}")
    if result.decided_by:
        names = {**ARITHMETICS, "mpmath": f"in mpmath at {result.digits} digits"}
        yield (
            "decided",
            ", ".join(f"{n:,} {names[level]}" for level, n in result.decided_by.items()),
        )
    if ended := result.first_ended:
        yield (
            "cut short",
            f"at {_count(result.ended, 'point')} no sequence goes on under the hypotheses, "
            f"first at {where(ended)}",
        )
    if uncovered := result.first_uncovered:
        yield "not covered", f"{result.uncovered:,}, starting from {where(uncovered)}"
    if undefined := result.first_undefined:
        yield "undefined", f"{undefined.note}, first at {where(undefined)}"
    if undecided := result.first_undecided:
        yield "first undecided", where(undecided)
    if result.first_violation:
        yield "first violation", sides(result.first_violation)
    if result.tightest and result.tightest != result.first_violation:
        yield "worst" if result.violations else "tightest", sides(result.tightest)
    if (closest := result.tightest_apart_from_ties) and closest != result.tightest:
        yield "ties apart", sides(closest)
    for file in result.files:
        yield "wrote", str(file)


def _conclusion(result: Sweep) -> Text:
    counts = {"undecided": result.undecided - result.uncovered, "not covered": result.uncovered}
    undecided = " and ".join(f"{_count(n, 'comparison')} {what}" for what, n in counts.items() if n)
    if result.undefined:
        undecided += ", and some value is undefined"
    if result.violations:
        points = _count(result.violating_points, "point")
        found = f"{_count(result.violations, 'violation')} at {points}"
        return Text(f"{found}{f'; {undecided}' * bool(result.undecided)}.", style="bold red")
    if result.undecided:
        return Text(f"No violation found, but {undecided}.", style="bold yellow")
    if not result.comparisons:
        reason = "`when` excludes every index here. Try more steps or other values"
        return Text(f"Nothing was compared: {reason}.", style="bold yellow")
    return Text("No violation. This is evidence, not proof.", style="bold green")


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _short(number: str, digits: int) -> str:
    """Round the figures of a decimal, whose exponent may be beyond any float."""
    figures, mark, exponent = number.partition("e")
    if not 1e-300 < abs(float(figures)) < 1e300 and figures.strip("-0."):
        return f"{Decimal(figures):.{digits}g}{mark}{exponent}"
    if mark and round(abs(float(figures)), digits - 1) >= 10:
        return number
    return f"{float(figures):.{digits}g}{mark}{exponent}"
