"""Statements of the same shape as the claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from proofs.formula.tree import ONE, Rel, T, Term, at, leaves, lift, substitute, terms
from proofs.prover.induction.guesses.sequences import advanced, first_bounds, standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def strict_forms(conjecture: Conjecture) -> Iterator[Hint]:
    """Between integers, a − 1 < b says a ≤ b, and it can follow from strict bounds on reals."""
    for relation in map(normal, conjecture.statement):
        if relation.op == "<=" and leaves(relation) == {T}:
            yield Hint((Rel("<", relation.left - 1, relation.right),), conjecture.when)


def variations(conjecture: Conjecture) -> Iterator[Hint]:
    """The claim from an earlier index, with its bound moved along t, or for another sequence."""
    start, when = conjecture.recurrence.start, standing_conditions(conjecture)
    ranges = [when, *((*when, Rel(">=", T, lift(start + k))) for k in (1, 2, 4, 8, 16, 32))]
    yield from (
        Hint(conjecture.statement, guards) for guards in ranges if guards != conjecture.when
    )
    for distance in (-1, 1, Fraction(-1, 2), Fraction(1, 2), Fraction(-1, 4), Fraction(1, 4), 2):
        moved = tuple(substitute(normal(r), {T: T + distance}) for r in conjecture.statement)
        yield from (Hint(moved, guards) for guards in ranges[distance < 0 :][:2])
    for relation, share in product(map(normal, conjecture.statement), (2, 1, 4)):
        # Room that shrinks like 1/t pays for steps that add up, as in Σ 1/t² ≤ 2 − 1/t.
        room = 1 / (share * (T + (1 - start) if start < 1 else T))
        if relation.op != "==" and not terms(relation.right):
            yield Hint((replace(relation, right=relation.right * (1 - room)),), when)
        elif relation.op != "==" and not terms(relation.left):
            yield Hint((replace(relation, left=relation.left * (1 + room)),), when)
    for relation in map(normal, conjecture.statement):
        if isinstance(relation.left, Term) and relation.op != "==" and not terms(relation.right):
            bound = relation.right
            for y in advanced(conjecture):
                first = first_bounds(conjecture, y)[1][0]
                for scale in (
                    first / at(bound, start),
                    ONE,
                    lift(Fraction(1, 2)),
                    lift(Fraction(1, 4)),
                ):
                    scaled = Rel("<=", y, scale * bound)
                    yield Hint((scaled,), when)
                    if y != relation.left:
                        yield Hint((relation, scaled), when)
