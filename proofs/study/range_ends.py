"""Hypotheses that are stated only up to some index, as a step `for t = 0, …, T − 1` is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    If,
    Num,
    Rel,
    T,
    depends_on_index,
    sequence_names,
    split_offset,
    symbols,
)
from proofs.study.conjecture import Conjecture
from proofs.study.model import Study, claim_key


def endless(conjecture: Conjecture) -> Conjecture:
    """The conjecture with those hypotheses at every index. They imply its own."""
    recurrence = conjecture.recurrence
    step, always = (tuple(map(_endless, part)) for part in (recurrence.step, recurrence.always))
    return replace(conjecture, recurrence=replace(recurrence, step=step, always=always))


def counts_steps(conjecture: Conjecture) -> bool:
    """Whether the claim is about the end of a range and about no term, as T ≤ Δ/ε is."""
    said = (*conjecture.statement, *conjecture.when)
    named = set(symbols(*conjecture.statement)) & set(symbols(*ends_of(conjecture)))
    return bool(named) and not (sequence_names(*said) or depends_on_index(*said))


def refuse_endless_claims(study: Study, last_steps: Sequence[Rel]) -> None:
    """Beside a method that stops, a claim for every t may be meant only up to there."""
    for claim in study.claims if last_steps else ():
        is_bounded = any(_is_end(rel) or (rel.op == "==" and rel.left == T) for rel in claim.when)
        if depends_on_index(*claim.statement) and not is_bounded:
            raise InputError(
                f"the method is stated for {text(last_steps[0], study.index)}, so this can be "
                f"claimed up to there or for every {study.index}; bound {study.index} in `when`, "
                "or in the method leave the bound out",
                key=f"{claim_key(claim.name)}.statement",
            )


def ends_of(conjecture: Conjecture) -> list[Rel]:
    """The outermost end of each range, those of the steps first."""
    relations = (*conjecture.recurrence.step, *conjecture.recurrence.always)
    return [found[0].ascending() for found in map(without_an_end, relations) if found]


def without_an_end(relation: Rel) -> tuple[Rel, Rel] | None:
    """Its outermost guard that ends a range, and the relation without that guard."""
    left, right = relation.left, relation.right
    if not (isinstance(left, If) and isinstance(right, If) and left.condition == right.condition):
        return None
    inner = Rel(relation.op, left.then, right.then)
    beyond = Rel(relation.op, left.otherwise, right.otherwise)
    if _is_end(left.condition) and _says_nothing(beyond):
        return left.condition, inner
    if not (found := without_an_end(inner)):
        return None
    end, rest = found
    return end, Rel(relation.op, replace(left, then=rest.left), replace(right, then=rest.right))


def split_ends(relation: Rel) -> tuple[tuple[Rel, ...], Rel]:
    """All guards that end its range, and the relation without them."""
    if not (found := without_an_end(relation)):
        return (), relation
    others, bare = split_ends(found[1])
    return (found[0], *others), bare


def _endless(relation: Rel) -> Rel:
    return split_ends(relation)[1]


def _is_end(condition: Rel) -> bool:
    bound = condition.ascending()
    is_constant = not (depends_on_index(bound.right) or sequence_names(bound.right))
    return bound.op != "==" and split_offset(bound.left)[0] == T and is_constant


def _says_nothing(relation: Rel) -> bool:
    match relation.ascending():
        case Rel(op, Num(low), Num(high)):
            return low < high if op == "<" else low == high
    return False
