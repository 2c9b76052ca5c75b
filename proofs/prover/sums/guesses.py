"""Statements about sums that are worth trying on the way to a claim."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.formula.tree import (
    ZERO,
    BoundVariable,
    Rel,
    T,
    Term,
    TermAt,
    lift,
    term_at,
    walk,
)
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.running_sums import Lowered

EARLIER = BoundVariable("earlier")


def signs(lowered: Lowered) -> Iterator[Hint]:
    for sequence in lowered.sequences:
        yield Hint((Rel("<=", ZERO, Term(sequence.name)),))


def monotonicity(conjecture: Conjecture) -> Iterator[Hint]:
    """x[t] against every earlier term, for each sequence that is taken at a computed index."""
    relations = (*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations)
    when = Rel("<=", lift(conjecture.recurrence.start), EARLIER), Rel("<=", EARLIER, T)
    for name in dict.fromkeys(n.name for n in walk(*relations) if isinstance(n, TermAt)):
        now, before = Term(name), term_at(name, EARLIER)
        yield from (Hint((Rel("<=", *sides),), when) for sides in ((now, before), (before, now)))
