"""Claims that count the steps of a range, as T ≤ Δ/ε does where each of T steps gains ε."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.formula.tree import (
    Expr,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    offset_by,
    sequence_names,
    split_offset,
    substitute,
    term_at,
    walk,
)
from proofs.prover.induction.guesses.sequences import advanced, first_bounds
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.range_ends import counts_steps, endless, ends_of


def restated(conjecture: Conjecture) -> tuple[Conjecture, list[Hint]]:
    """The conjecture without ends to its ranges and, if it counts steps, invariants for it.

    Its statement then gains a truism about the last term, which draws the search to that index.
    """
    unending, end = endless(conjecture), ends_of(conjecture)[0]
    horizon, offset = split_offset(end.right)
    is_whole = isinstance(horizon, Sym) and horizon.name in conjecture.integers
    if not (horizon and is_whole and counts_steps(conjecture) and advanced(unending)):
        return unending, []
    offset += (end.op == "<=") - split_offset(end.left)[1]
    last = term_at(advanced(unending)[0].name, offset_by(horizon, offset))
    statement, so_far = tuple(map(normal, conjecture.statement)), {horizon: offset_by(T, -offset)}
    hints = [
        Hint(tuple(substitute(relation, so_far | {supply: spent}) for relation in statement))
        for supply, spent in _supplies(unending)
        if supply in walk(*statement)
    ]
    return replace(unending, statement=(*conjecture.statement, Rel("==", last, last))), hints


def _supplies(conjecture: Conjecture) -> Iterator[tuple[Expr, Expr]]:
    """The bound on each first term, and that bound less what is still above the floor at t."""
    for relation in map(normal, conjecture.recurrence.always):
        floor, x = relation.left, relation.right
        if isinstance(x, Term) and not (depends_on_index(floor) or sequence_names(floor)):
            for supply in first_bounds(conjecture, x)[1]:
                yield supply, supply - (x - floor)
