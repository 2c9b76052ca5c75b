"""A derivation in the terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from proofs.derivation import Derivation, Step, derive
from proofs.derivation.comparisons import Comparison, comparisons
from proofs.formula.text import chains, text, with_range
from proofs.formula.tree import ONE, Expr, Named, Rel, Sym, Term, expand, walk
from proofs.latex.notation import printer_for
from proofs.study.methods import settings_of
from proofs.study.model import Study
from proofs.study.step_rules import as_written, in_words
from rateproof.api.derive.result import Derived
from rateproof.poster.membership_view import standing

_ONE_LINE = 60
_SIGNS = {"==": "=", "<=": r"\le", ">=": r"\ge"}
_STEP_LABELS: Mapping[str, Expr] = {"eta": Term("eta"), "eta_optimal": Term("eta_optimal")}


def summary(study: Study) -> RenderableType:
    """The derived formulas, a line each, with any that the study claims otherwise beside them."""
    rows = list(_rows(derive(study), study.index))
    differing = [found for found in comparisons(study) if found.ratio != 1]
    missing = {c.name: c.derived for c in differing if all(c.name != row[0] for row in rows)}
    rows += [(name, "=", text(value, study.index)) for name, value in missing.items()]
    table = _equations()
    for name, sign, value in rows:
        beside = [_beside(found, study.index) for found in differing if found.name == name]
        table.add_row(name, sign, Text.assemble(value, *beside))
    return table


def algorithm_lines(study: Study) -> Iterator[str]:
    """The method and its step rule, for a `[problem]`, and what it assumes of every step."""
    if study.algorithm and (rule := as_written(study.algorithm.step, study.index)):
        own = ", unless a claim has its own" * any(c.step is not None for c in study.claims)
        settings = (
            f"{n} {text(e, study.index)}"
            for n, e in settings_of(study).items()
            if (n, e) != ("batch", ONE)
        )
        yield f"{', '.join([study.algorithm.method, *settings])}; step: {in_words(rule)}{own}"
    if study.always:
        yield f"always {', '.join(chains(study.always, study.index))}"


def full(result: Derived) -> RenderableType:
    """The steps of the derivation, what it has checked, and its results."""
    study, derivation = result.study, result.derivation
    sections = [_step(step, study.index) for step in derivation.steps]
    if derivation.conditions:
        lines = (
            f"{condition.reason}: {', '.join(chains(condition.relations, study.index))}"
            for condition in derivation.conditions
            if condition.relations
        )
        sections.append(_section("Proved from the assumptions", *map(Text, dict.fromkeys(lines))))
    if result.membership:
        sections.append(_section("Assumptions and classes", standing(result.membership)))
    results = [summary(study)] if derivation.formulas else []
    sections.append(_section("Results", *results, *map(Text, derivation.notes)))
    algorithm = (Text(line, style="dim") for line in algorithm_lines(study))
    return Group(Text(study.title or study.origin, style="bold"), *algorithm, *sections)


def as_latex(result: Derived) -> str:
    """The formulas as one `align*` environment."""
    latex = printer_for(result.study)
    lines = []
    for name, value in _worth_showing(result.derivation):
        if isinstance(value, Rel):
            left, right = (latex(expand(e)) for e in _sides(value))
            lines.append(f"  {left} &{_SIGNS.get(value.op, value.op)} {right}")
        else:
            label = latex(_STEP_LABELS.get(name, Sym(name)))
            lines.append(f"  {label} &= {result.formulas[name].latex}")
    remarks = [f"  % {line}" for line in algorithm_lines(result.study)]
    return "\n".join([r"\begin{align*}", *remarks, " \\\\\n".join(lines), r"\end{align*}"])


def _worth_showing(derivation: Derivation) -> Iterator[tuple[str, Expr | Rel]]:
    """Each formula and relation, but for those that only rename another."""
    for name, value in derivation.formulas.items():
        for item in value if isinstance(value, tuple) else (value,):
            renames_y0 = "Y0" in derivation.formulas and text(item) == "Y[0] == Y0"
            if not (renames_y0 or (name == "mu_F" and isinstance(item, Sym)) or item == Sym(name)):
                yield name, item


def _rows(derivation: Derivation, index: str) -> Iterator[tuple[str, str, str]]:
    items = list(_worth_showing(derivation))
    for name, value in items:
        if isinstance(value, Rel):
            relation, where = with_range(value, index)
            left, right = (text(side, index) for side in _sides(relation))
            yield left, "=" if value.op == "==" else value.op, right + where
        else:
            yield text(_STEP_LABELS.get(name, Sym(name)), index), "=", text(value, index)
    found = walk(*(value for _, value in items))
    abbreviations = {node.name: node.body for node in found if isinstance(node, Named)}
    for name, body in abbreviations.items():
        if name not in derivation.formulas:
            yield name, "=", text(body, index)


def _sides(relation: Rel) -> tuple[Expr, Expr]:
    return relation.left, relation.right


def _beside(found: Comparison, index: str) -> Text:
    claimed = found.claimed
    label, formula = (claimed.name, claimed.body) if isinstance(claimed, Named) else ("", claimed)
    ratio = f", which is {1 / found.ratio} of {found.name}" if found.ratio else ""
    start = f"but {label} = " if label and ratio else f"{found.claim} claims "
    return Text(f"\n{start}{text(formula, index)}{ratio}", style="yellow")


def _step(step: Step, index: str) -> RenderableType:
    table = _equations()
    for chain in step.chains:
        _add_chain(table, chain, index)
    return _section(step.title, table, *([Text(step.note, style="dim")] if step.note else []))


def _add_chain(table: Table, chain: tuple[Expr, ...], index: str) -> None:
    left, *rest = (text(formula, index) for formula in chain)
    joined = " = ".join(rest)
    for number, line in enumerate([joined] if len(left + joined) < _ONE_LINE else rest):
        table.add_row("" if number else left, "=", line)


def _equations() -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(style="cyan", overflow="fold", max_width=24)
    table.add_column()
    table.add_column(overflow="fold")
    return table


def _section(title: str, *body: RenderableType) -> RenderableType:
    return Group("", Text(title, style="bold"), Padding(Group(*body), (0, 0, 0, 2), expand=False))
