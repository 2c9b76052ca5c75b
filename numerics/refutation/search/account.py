"""Read the conjecture's own claim at a point, and write down how it fails."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from flint import fmpq

from numerics.arithmetic.formula import Undefined
from numerics.refutation.replay.valuation import Real
from numerics.refutation.search.draft import Draft, Taken
from numerics.refutation.search.scheme import MOMENT
from numerics.refutation.search.unknowns import Anchor, Unknown
from proofs.certificate.counterexample import Counterexample
from proofs.formula.text import text
from proofs.formula.tree import Expr, Num, Rel, Sym, Term, depends_on_index

LISTED = 12
"""Up to this many chosen terms of a sequence are listed one by one."""


def broken(draft: Draft, t: int) -> Rel | None:
    """A relation of the statement that is certainly false or undefined at t, where `when` holds."""
    conjecture = draft.scheme.conjecture
    for relation in conjecture.when:
        if (verdict := draft.point.truth(relation, t)) is not True:
            draft.doubtful |= verdict is None
            return None
    for relation in conjecture.statement:
        verdict = draft.point.truth(relation, t, ties=False)
        # Closed forms are slow, and a tie that they might show breaks only a strict relation.
        sides = (draft.point.defines(side, t) for side in (relation.left, relation.right))
        if verdict is None and (relation.op in ("<", ">") or not all(sides)):
            verdict = draft.point.truth(relation, t)
        if verdict is False:
            return relation
        draft.doubtful |= verdict is None
    return None


def counterexample(
    draft: Draft, t: int, relation: Rel, continuation: str, onwards: tuple[Anchor, ...] = ()
) -> Counterexample:
    """`onwards` are the rules for all stages, if the failure lies beyond those replayed."""
    sides = [_side(draft, side, t) for side in (relation.left, relation.right)]
    exact = all(side is None or isinstance(side.form, fmpq) for side in sides)
    return written(draft, t, relation, _distinct(sides), exact, continuation, onwards)


def written(
    draft: Draft,
    t: int,
    relation: Rel,
    sides: list[str],
    exact: bool,
    continuation: str,
    onwards: tuple[Anchor, ...],
) -> Counterexample:
    conjecture, rationals, (left, right) = draft.scheme.conjecture, draft.point.rationals, sides
    return Counterexample(
        {name: rationals[name] for name in conjecture.parameters if name in rationals},
        t if depends_on_index(*conjecture.when, *conjecture.statement) else None,
        relation,
        left,
        right,
        "exact" if exact else "arb",
        dict(_head_choices(draft)) | dict(_stage_choices(draft, onwards)),
        continuation,
    )


def _side(draft: Draft, formula: Expr, t: int) -> Real | None:
    try:
        ball = draft.point.enclose(formula, t)
    except Undefined:
        return None
    return draft.point.value(formula, t, closed=True) or Real(ball)


def _distinct(sides: list[Real | None]) -> list[str]:
    """The sides as text, with enough digits to tell them apart."""
    known = [side.ball for side in sides if side]
    digits = 12
    if len(known) == 2 and not (gap := known[0] - known[1]).contains(0) and gap.is_finite():
        lost = (abs(known[0]) + abs(known[1])) / abs(gap)
        digits = max(digits, int(float(lost.log().mid()) / 2.3) + 4)
    return [side.text(digits) if side else "undefined" for side in sides]


def _head_choices(draft: Draft) -> Iterator[tuple[str, str]]:
    for unknown in draft.scheme.head:
        leaf, value = unknown.leaf, draft.point.get(unknown.leaf, 0)
        if isinstance(leaf, Sym) and leaf != MOMENT and value.rational is None:
            yield leaf.name, value.text(30)
        elif isinstance(leaf, Term) and not _determined(unknown):
            yield text(leaf), value.text(30) if value.rational is None else str(value.rational)


def _determined(unknown: Unknown) -> bool:
    return any(bound.op == "==" for bound in unknown.bounds)


def _stage_choices(draft: Draft, onwards: tuple[Anchor, ...]) -> Iterator[tuple[str, str]]:
    """All but steps taken at equality: as one rule, term by term, or as stretches of one rule."""
    scheme, index = draft.scheme, draft.scheme.conjecture.index
    for position, unknown in enumerate(scheme.stage):
        term, choices = unknown.leaf, [stage[position] for stage in draft.stages]
        rules = [choice.rule for choice in choices] or list(onwards[position : position + 1])
        labels = [None if unknown.is_plain(rule) else rule.text(index) for rule in rules]
        if not isinstance(term, Term) or _determined(unknown):
            continue
        if len(set(labels)) == 1 and (onwards or isinstance(rules[0].formula, Num)):
            yield from [(text(term, index), labels[0])] if labels[0] else []
        elif sum(label is not None for label in labels) <= LISTED and (
            unknown.pinned or all(map(_short, choices))
        ):
            for n, (choice, label) in enumerate(zip(choices, labels, strict=True)):
                place = scheme.first + term.offset + n
                yield from [(f"{term.name}[{place}]", choice.value.text())] if label else []
        else:
            yield from _stretches(term, labels, scheme.first, index)


def _short(choice: Taken) -> bool:
    return choice.value.text() == str(choice.value.rational)


def _stretches(
    term: Term, labels: list[str | None], first: int, index: str
) -> Iterator[tuple[str, str]]:
    for label, group in groupby(enumerate(labels, first), key=lambda entry: entry[1]):
        times = [t for t, _ in group]
        span = f"{times[0]} <= {index} <= {times[-1]}" if times[1:] else f"{index} = {times[0]}"
        if label:
            yield text(term, index) + ("" if len(times) == len(labels) else f" for {span}"), label
