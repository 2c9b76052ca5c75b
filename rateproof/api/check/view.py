"""A report in the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from proofs.certificate.failure import counterexample_lines
from proofs.certificate.verdict import Verdict
from proofs.formula.text import chains, text
from proofs.formula.tree import Op, Rel
from proofs.study.conjecture import Recurrence
from proofs.study.model import Status, Study
from proofs.study.setting import DRAWS, Declaration, Setting
from proofs.study.step_rules import as_written, in_words
from rateproof.api.check.result import Report

COLOURS: dict[Status, str] = {"proved": "green", "refuted": "red", "undecided": "yellow"}
SHORT_RULE = 20
FEW_CLAIMS = 6
"""Up to this many are shown in full. Of more, only what is unexpected is."""


def screen(report: Report) -> RenderableType:
    study = report.study
    parts: list[RenderableType] = [Text(study.title or study.origin, style="bold")]
    if assumed := _conditions(study.assume, study.integers, study.index):
        parts.append(Text(f"for {assumed}", style="dim"))
    if study.setting:
        parts.append(Padding(_setting(study, study.setting), (1, 0, 0, 2), expand=False))
    elif study.problem or study.recurrence:
        from rateproof.api.derive.view import algorithm_lines, summary  # SymPy

        parts += [Text(line, style="dim") for line in algorithm_lines(study)]
        parts.append(Padding(summary(study), (1, 0, 0, 2), expand=False))
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for verdict in report:
        in_full = len(report.verdicts) <= FEW_CLAIMS or _is_unexpected(verdict)
        label = Text(verdict.verdict, style=COLOURS[verdict.verdict])
        table.add_row(verdict.name, label, Text("\n").join(_lines(verdict, in_full)))
    parts += [Padding(table, (1, 0, 1, 2), expand=False)]
    parts += [Text(f"{v.name}: {v.evidence}") for v in report if v.evidence]
    parts += [Text(f"warning: {warning}", style="yellow") for warning in study.warnings]
    return Group(*parts, Text(_tally(report), style="bold"))


def verdict_text(verdict: Verdict) -> str:
    lines = [*(line.plain for line in _lines(verdict, in_full=True)), verdict.evidence]
    return "\n  ".join([f"{verdict.name}: {verdict.verdict}", *filter(None, lines)])


def _setting(study: Study, setting: Setting) -> RenderableType:
    """The declarations and the method, as they were read."""
    table, index = Table.grid(padding=(0, 1)), study.index
    table.add_column(style="cyan", overflow="fold", max_width=24)
    table.add_column()
    table.add_column(overflow="fold")
    for declaration in setting.declarations:
        table.add_row(Text(declaration.name), "=", Text(_declared(setting, declaration, index)))
    for name, formula in study.defines.items():
        table.add_row(Text(name), "=", Text(text(formula, index)))
    recurrence = study.recurrence or Recurrence()
    for fixed, relations in ((True, recurrence.initial), (False, recurrence.step)):
        for relation in relations:
            left, right = (Text(text(side, index)) for side in (relation.left, relation.right))
            table.add_row(left, relation.op, right)
        for line in (line for line in setting.lines if line.term.fixed == fixed):
            sign = "~" if isinstance(line.value, Op) and line.value.name in DRAWS else "="
            table.add_row(Text(text(line.term, index)), sign, Text(text(line.value, index)))
    for chain in chains(recurrence.always, index):
        table.add_row("always", "", Text(chain))
    return table


def _declared(setting: Setting, declaration: Declaration, index: str) -> str:
    sets = [name for name in declaration.of if setting.declared[name].kind == "convex_set"]
    summed = " + ".join(name for name in declaration.of if name not in sets)
    listed = [text(x, index).removesuffix("()") for x in declaration.properties]
    arguments = ", ".join(filter(None, [summed, *sets, *listed]))
    return "vector" if declaration.kind == "vector" else f"{declaration.kind}({arguments})"


def _conditions(relations: Iterable[Rel], integers: Iterable[str], index: str) -> str:
    return ", ".join(
        [*chains(relations, index), *(f"integer({name})" for name in sorted(integers))]
    )


def _is_unexpected(verdict: Verdict) -> bool:
    return verdict.verdict != (verdict.claim.expect or "proved")


def _lines(verdict: Verdict, in_full: bool) -> Iterator[Text]:
    claim, index = verdict.claim, verdict.conjecture.index
    statement = Text(" and ".join(chains(claim.statement, index)))
    if when := _conditions(claim.when, claim.integers, index):
        statement.append(f" when {when}", style="dim")
    if claim.always:
        statement.append(f"; always {', '.join(chains(claim.always, index))}", style="dim")
    if rule := as_written(claim.step, index):
        shown = in_words(rule) if in_full else rule if len(rule) <= SHORT_RULE else "of its own"
        statement.append(f"; step {shown}", style="dim")
    yield statement
    if found := verdict.counterexample:
        yield from (Text(line, style="red") for line in counterexample_lines(found, index, in_full))
    yield from (Text(line, style="yellow") for line in verdict.reason.splitlines())
    if claim.expect and _is_unexpected(verdict):
        yield Text(f"The study expects {claim.expect}.", style="bold")
    if in_full and claim.note:
        yield Text(claim.note, style="dim")


def _tally(report: Report) -> str:
    counts = Counter(verdict.verdict for verdict in report)
    tally = ", ".join(f"{counts[status]} {status}" for status in COLOURS if counts[status])
    as_expected = all(v.claim.expect for v in report) and not any(map(_is_unexpected, report))
    return tally + (", as the study expects." if as_expected else ".")
