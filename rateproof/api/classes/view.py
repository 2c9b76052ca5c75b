"""Classes, bounds and factors in the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from proofs.classes.bounds import UNIT, Bound, Factor
from proofs.classes.definitions import ALGORITHM_CLASSES, ASSUMPTIONS, FUNCTION_CLASSES, Rate
from proofs.classes.transfer import Basis
from proofs.formula.text import chains, text
from proofs.latex.page import Page
from rateproof.poster.ladder import ladder
from rateproof.poster.membership_view import standing
from rateproof.poster.survey import MEANING, SETTING, SIGNS, Survey, note_text, product_text
from rateproof.report.chart import Chart

COLOURS = {"proved": "green", "cited": "cyan", "refuted": "red", "undecided": "yellow"}


def screen(survey: Survey) -> RenderableType:
    bounds = (part for bound in survey.bounds for part in _bound(survey, bound))
    notes = ((f"({n})", note_text(note)) for n, note in enumerate(survey.notes, 1))
    folders = dict.fromkeys(path.parent for path in survey.files)
    written = (Text(f"\nThe figure and the certificates are in {folder}") for folder in folders)
    return Group(
        Text(survey.study.title or survey.study.origin, style="bold"),
        _section("Definitions", *_definitions()),
        _section("This problem", standing(survey.membership), "", *_instance(survey)),
        _section("Bounds on γ_t, carried along the inclusions", *_setting(survey), *bounds),
        _section("Notes", _grid(notes)),
        _section(
            "Factors",
            Text(f"{MEANING} {survey.convention}", "dim"),
            _grid(_factor(survey, factor) for factor in survey.factors),
        ),
        *written,
    )


def _definitions() -> Iterator[RenderableType]:
    yield _grid(
        [
            *((assumption.label, assumption.statement) for assumption in ASSUMPTIONS),
            *((c.name, c.definition) for c in FUNCTION_CLASSES),
            *((c.name, c.definition) for c in ALGORITHM_CLASSES),
        ]
    )
    yield Text(f"{Rate.STATEMENT}. A larger F or a smaller A never lowers it.")


def _instance(survey: Survey) -> Iterator[RenderableType]:
    own = survey.instance
    if own is None:
        yield Text(survey.omitted)
        return
    constants = ", ".join(f"{name} := {text(value)}" for name, value in own.constants.items())
    where = f", where {' and '.join(chains(own.when))}" if own.when else ""
    yield Text(f"For plain SGD, the bounds below take {constants}{where}:")
    rows = (
        ("sharp", "for all deterministic steps", own.lower.verdict),
        ("improved", f"for steps {text(survey.landscape.step)}", own.upper),
    )
    yield _grid((name, steps, Text(status, COLOURS[status])) for name, steps, status in rows)
    if own.failure:
        yield Text(f"This problem is easier than the worst: sharp fails at {own.failure}.", "dim")


def _setting(survey: Survey) -> Iterator[RenderableType]:
    step = text(survey.landscape.step)
    yield Text(f"{SETTING} The upper bounds use the schedule {step}.", "dim")
    yield Text(", ".join(f"{name.name} = {text(name.body)}" for name in survey.abbreviations))


def _bound(survey: Survey, bound: Bound) -> Iterator[RenderableType]:
    limit = f"{text(bound.constant)} times {text(UNIT)} as t grows"
    when = f" for {', '.join(chains(bound.when))}" if bound.when else ""
    when += " as t grows" * bound.asymptotic
    yield Text.assemble("\n", (bound.name, "bold"), f": {bound.origin} {bound.side} bound, {limit}")
    rows = (
        (
            " ".join(functions.name for functions in entry.functions),
            " ".join(algorithms.name for algorithms in entry.algorithms),
            _mark(survey, entry.basis),
        )
        for entry in bound.entries
    )
    formula = Text(f"γ_t {SIGNS[bound.side]} {text(bound.formula)}{when}")
    yield _indented(formula, _grid(rows))


def _factor(survey: Survey, factor: Factor) -> tuple[RenderableType, ...]:
    reach = "as t grows"
    if factor.when is not None:
        reach = f"at most, at every {', '.join(chains(factor.when)) or 't'}"
    value = Text(product_text(factor.value).replace("*", "·"), "bold")
    return factor.name, value, reach, _mark(survey, factor.basis)


def _mark(survey: Survey, basis: Basis) -> Text:
    return Text(survey.mark(basis), COLOURS[basis.status])


def _grid(rows: Iterable[Iterable[RenderableType]]) -> Table:
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    return table


def _indented(*body: RenderableType) -> RenderableType:
    return Padding(Group(*body), (0, 0, 0, 2), expand=False)


def _section(title: str, *body: RenderableType) -> RenderableType:
    return Group("", Text(title, style="bold"), _indented(*body))


def chart(page: Page, survey: Survey) -> Chart:
    return ladder(page, survey.landscape, survey.dimension)
