"""A conjecture in words: its hypotheses, its abbreviations and what it asserts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil, floor

from proofs.formula.tree import (
    Expr,
    Index,
    Named,
    Num,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    children,
    depends_on_index,
    lift,
    walk,
)
from proofs.latex.indexed import Indexed
from proofs.latex.page import Chain, Page, chains, listed, paragraphs
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import everywhere
from proofs.study.range_ends import split_ends

_LETTER = re.compile(r"(?:\\[A-Za-z]+\{)?\\?[A-Za-z]+\}?(?:[_^](?:\\?\w+|\{[^{}]*\}))*")


def statement(
    page: Page,
    conjecture: Conjecture,
    derived: Sequence[Named] = (),
    told: Sequence[Rel] = (),
    *,
    is_introduced: bool = False,
) -> str:
    """The names in `derived` need no definition: they have their meaning from the problem. If it
    `is_introduced`, the reader knows its sequences, and the relations in `told`."""
    conjecture = as_written(page, conjecture)
    recurrence = conjecture.recurrence
    assumed = [*conjecture.assume, *(rel for rel in conjecture.when if not depends_on_index(rel))]
    formulas = (*told, *assumed, *recurrence.relations, *conjecture.when, *conjecture.statement)
    # Y0 is defined by the initial condition, which reads Y_0 = T.
    first = [rel.right for rel in recurrence.initial if _is_silent(page, rel)]
    known = [*derived, *(named for named in first if isinstance(named, Named))]
    defined = definitions(page, formulas, known, "Here" if is_introduced else "Put")
    setting = [assumptions(page, assumed, conjecture.integers), defined]
    naming, conditions = _sequences(page, recurrence)
    if abbreviations(assumed):
        setting.reverse()
    # A running sum is defined after the sequence that it adds up.
    summed = any(isinstance(node, TermAt) for node in walk(*abbreviations(formulas)))
    setting.insert(
        1 if summed and not abbreviations(assumed) else 2, "" if is_introduced else naming
    )
    when = [rel for rel in conjecture.when if depends_on_index(rel)]
    scope = ""
    if depends_on_index(*when, *conjecture.statement):
        scope = f", {for_all(page, recurrence.start, when, ',')}"
    hypotheses = "".join(setting) + conditions
    opening = f"Then{scope}" if hypotheses or is_introduced else f"We have{scope}"
    opening += "we have" * opening.endswith("\n")
    return paragraphs(hypotheses + opening + page.display(chains(conjecture.statement), "."))


def indexed_in(page: Page, conjecture: Conjecture) -> Indexed:
    return Indexed(page.printer.varying, conjecture.integers, conjecture.index)


def as_written(page: Page, conjecture: Conjecture) -> Conjecture:
    """With w[k] where the study has that, and not the formula for it."""
    return everywhere(conjecture, indexed_in(page, conjecture).restored)


def rule_sentence(rule: str) -> str:
    """What the step rule "optimal" or "any" means. A formula speaks for itself."""
    if rule == "any":
        return "The step sizes are any deterministic sequence. "
    return "Each step size is the optimal one for that one step. "


def for_all(page: Page, start: int, when: Sequence[Rel], end: str) -> str:
    """`for all t ≥ 3 with ...`. A numeric lower bound among the conditions replaces `start`."""
    if len(when) == 1 and when[0].op == "==" and T in (when[0].left, when[0].right):
        return f"for{page.phrase(when, end)}"
    others = []
    for relation in when:
        match relation.ascending():
            case Rel("<=" | "<" as op, Num(value), Index()):
                start = max(start, ceil(value) if op == "<=" else floor(value) + 1)
            case _:
                others.append(relation)
    every = f"for all {page.math(Rel('>=', T, lift(start)))}"
    return f"{every} with{page.phrase(chains(others), end)}" if others else f"{every}{end} "


def abbreviations(formulas: Iterable[Expr | Rel], indexed: Indexed | None = None) -> list[Named]:
    """The abbreviations in the formulas, each after those that it uses."""
    found: dict[Named, None] = {}

    def visit(node: Expr | Rel) -> None:
        node = indexed.base(node) if indexed and isinstance(node, Named) else node
        if node not in found:
            for child in children(node):
                visit(child)
            if isinstance(node, Named):
                found[node] = None

    for formula in formulas:
        visit(formula)
    return list(found)


def definitions(
    page: Page, formulas: Iterable[Expr | Rel], known: Sequence[Named] = (), verb: str = "Put"
) -> str:
    found = abbreviations(formulas, Indexed(page.printer.varying, index=page.printer.index))
    old = {named.name for named in known}
    defined = [
        Chain.equal(n, n.body) for n in {n.name: n for n in found}.values() if n.name not in old
    ]
    defined = [own for own in defined if len({*page.line(own).split(" = ")}) > 1]
    return verb + page.phrase(defined, ".") if defined else ""


def sequences(page: Page, recurrence: Recurrence) -> str:
    return "".join(_sequences(page, recurrence))


def _sequences(page: Page, recurrence: Recurrence) -> tuple[str, str]:
    """The sentence that names them, and the one that says what they obey."""
    if not recurrence.sequences:
        return "", ""
    # An expression of the paper, such as a gap, needs no introduction.
    shown = {name: page.printer(Term(name)) for name in recurrence.sequences}
    names = [
        f"$({term})$"
        for name, term in shown.items()
        if name not in page.printer.spellings or _LETTER.fullmatch(term)
    ]
    kind = "be real sequences" if len(names) > 1 else "be a real sequence"
    initial = chains(telling(page, recurrence.initial))
    text = f"Let {listed(names)} {kind}" if names else ""
    if initial:
        text += f"{' with' if len(names) == len(shown) else '. Let' if names else 'Let'}"
        text += page.phrase(initial, ".")
    elif names:
        text += ". "
    bounds = by_end(dict.fromkeys((*recurrence.always, *recurrence.known)))
    all_steps, obeyed = by_end(recurrence.step), ""
    for ends in bounds | all_steps:
        ranges, steps = chains(bounds.get(ends, ())), chains(all_steps.get(ends, ()))
        obeyed += f"Suppose that {for_all(page, recurrence.start, ends, '')}we have"
        if steps and ranges:
            obeyed += f"{page.phrase(ranges, ',' * (len(ranges) > 1))}and"
        obeyed += page.display(steps, ".") if steps else page.phrase(ranges, ".")
    return text, obeyed


def by_end(relations: Iterable[Rel]) -> dict[tuple[Rel, ...], list[Rel]]:
    """The relations without the ends of their ranges, under those ends."""
    groups: dict[tuple[Rel, ...], list[Rel]] = {}
    for relation in relations:
        ends, bare = split_ends(relation)
        groups.setdefault(ends, []).append(bare)
    return groups


def telling(page: Page, relations: Iterable[Rel]) -> tuple[Rel, ...]:
    """`a[0] == a0` says nothing once both sides are written a_0, unless a0 stands for more."""
    return tuple(
        replace(rel, right=rel.right.body) if silent and isinstance(rel.right, Named) else rel
        for rel in relations
        if not (silent := _is_silent(page, rel)) or isinstance(rel.right, Named)
    )


def _is_silent(page: Page, relation: Rel) -> bool:
    return page.printer(relation.left) == page.printer(relation.right)


def assumptions(page: Page, relations: Sequence[Rel], integers: frozenset[str]) -> str:
    floors = {
        r.left.name: r
        for r in relations
        if isinstance(r.left, Sym)
        and r.left.name in integers
        and r.op == ">="
        and isinstance(r.right, Num)
    }
    relations = [relation for relation in relations if relation not in floors.values()]
    whole = listed([page.math(floors.get(name) or Sym(name)) for name in sorted(integers)])
    sentence = f"Let {whole} be {'integers' if len(integers) > 1 else 'an integer'}. " * bool(whole)
    formulas = chains(relations)
    short = [formula for formula in formulas if page.is_short(formula)]
    long = [formula for formula in formulas if formula not in short]
    if short and long:
        inline = ", ".join(map(page.math, short))
        return f"{sentence}Suppose that {inline} and{page.display(long, '.')}"
    return f"{sentence}Suppose that{page.phrase(formulas, '.')}" if formulas else sentence
