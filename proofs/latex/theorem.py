"""A conjecture in words: its hypotheses, its abbreviations and what it asserts."""

from __future__ import annotations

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
    children,
    depends_on_index,
    lift,
)
from proofs.latex.page import Chain, Page, chains, listed, paragraphs
from proofs.study.conjecture import Conjecture, Recurrence


def statement(page: Page, conjecture: Conjecture, derived: Sequence[Named] = ()) -> str:
    """The names in `derived` need no definition: they have their meaning from the problem."""
    recurrence = conjecture.recurrence
    assumed = [*conjecture.assume, *(rel for rel in conjecture.when if not depends_on_index(rel))]
    formulas = (*assumed, *recurrence.relations, *conjecture.when, *conjecture.statement)
    # Y0 is defined by the initial condition, which reads Y_0 = T.
    first = [rel.right for rel in recurrence.initial if _is_silent(page, rel)]
    known = [*derived, *(named for named in first if isinstance(named, Named))]
    setting = [assumptions(page, assumed, conjecture.integers), definitions(page, formulas, known)]
    if abbreviations(assumed):
        setting.reverse()
    when = [rel for rel in conjecture.when if depends_on_index(rel)]
    scope = ""
    if depends_on_index(*when, *conjecture.statement):
        scope = f", {for_all(page, recurrence.start, when, ',')}"
    hypotheses = "".join(setting) + sequences(page, recurrence)
    opening = f"Then{scope}" if hypotheses else f"We have{scope}"
    return paragraphs(hypotheses + opening + page.display(chains(conjecture.statement), "."))


def rule_sentence(rule: str) -> str:
    """What the step rule "optimal" or "any" means. A formula speaks for itself."""
    if rule == "any":
        return "The step sizes are any deterministic sequence. "
    return "Each step size is the optimal one for that one step. "


def for_all(page: Page, start: int, when: Sequence[Rel], end: str) -> str:
    """`for all t ≥ 3 with ...`. A numeric lower bound among the conditions replaces `start`."""
    others = []
    for relation in when:
        match relation.ascending():
            case Rel("<=" | "<" as op, Num(value), Index()):
                start = max(start, ceil(value) if op == "<=" else floor(value) + 1)
            case _:
                others.append(relation)
    every = f"for all {page.math(Rel('>=', T, lift(start)))}"
    return f"{every} with{page.phrase(chains(others), end)}" if others else f"{every}{end} "


def abbreviations(formulas: Iterable[Expr | Rel]) -> list[Named]:
    """The abbreviations in the formulas, each after those that it uses."""
    found: dict[Named, None] = {}

    def visit(node: Expr | Rel) -> None:
        if node not in found:
            for child in children(node):
                visit(child)
            if isinstance(node, Named):
                found[node] = None

    for formula in formulas:
        visit(formula)
    return list(found)


def definitions(page: Page, formulas: Iterable[Expr | Rel], known: Sequence[Named] = ()) -> str:
    defined = [Chain.equal(n, n.body) for n in abbreviations(formulas) if n not in known]
    return "Put" + page.phrase(defined, ".") if defined else ""


def sequences(page: Page, recurrence: Recurrence) -> str:
    names = [f"$({page.printer(Term(name))})$" for name in recurrence.sequences]
    if not names:
        return ""
    kind = "be real sequences" if len(names) > 1 else "be a real sequence"
    initial = chains(telling(page, recurrence.initial))
    text = f"Let {listed(names)} {kind}" + (
        f" with{page.phrase(initial, '.')}" if initial else ". "
    )
    ranges = chains(dict.fromkeys((*recurrence.always, *recurrence.known)))
    steps = chains(recurrence.step)
    if not steps and not ranges:
        return text
    text += f"Suppose that {for_all(page, recurrence.start, (), '')}we have"
    if steps and ranges:
        text += f"{page.phrase(ranges, ',' * (len(ranges) > 1))}and"
    return text + page.display(steps or ranges, ".")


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
    whole = listed([page.math(Sym(name)) for name in sorted(integers)])
    sentence = f"Let {whole} be {'integers' if len(integers) > 1 else 'an integer'}. " * bool(whole)
    formulas = chains(relations)
    short = [formula for formula in formulas if page.is_short(formula)]
    long = [formula for formula in formulas if formula not in short]
    if short and long:
        inline = ", ".join(map(page.math, short))
        return f"{sentence}Suppose that {inline} and{page.display(long, '.')}"
    return f"{sentence}Suppose that{page.phrase(formulas, '.')}" if formulas else sentence
