"""Weighted sums of two sequences, in which what one step gains the other loses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from proofs.budget import OutOfWork
from proofs.certificate.proof import Position
from proofs.formula.equations import guess_line
from proofs.formula.ratio import Ring
from proofs.formula.tree import Rel, T, Term, at, substitute, terms
from proofs.prover.induction.guesses.sequences import first_bounds, standing_conditions
from proofs.prover.induction.hypotheses import instance, normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def potentials(conjecture: Conjecture) -> Iterator[Hint]:
    when = standing_conditions(conjecture)
    with suppress(OutOfWork):
        yield from (Hint((bound,), when) for bound in _bounds(conjecture))


def _bounds(conjecture: Conjecture) -> Iterator[Rel]:
    ring, start = Ring(), conjecture.recurrence.start
    updates = {
        Term(step.left.name): step.right
        for step in instance(conjecture.recurrence.step, Position(0))
        if isinstance(step.left, Term) and step.left.offset == 1
    }
    bounds = {r.left: r.right for r in map(normal, conjecture.statement)}
    for x, y in permutations(updates, 2):
        first_x, first_y = (first_bounds(conjecture, z)[1][0] for z in (x, y))
        for shared in terms(updates[y]):
            if not (loss := guess_line(ring, updates[y], shared)) or terms(loss[0]):
                continue
            if shared.name == x.name:
                # y pays for x at each step, and if x decreases, each payment was at least x.
                yield Rel("<=", y + ring.tidy(-loss[0] * (T - start)) * x, first_y)
            elif shared.name != y.name and (gain := guess_line(ring, updates[x], shared)):
                weight = ring.tidy(substitute(-gain[0] / loss[0], {T: T - 1}))
                # The weight may divide by zero at the first index.
                with suppress(OutOfWork):
                    at_first = ring.tidy(first_x + at(weight, start) * first_y)
                    yield Rel("<=", x + weight * y, bounds.get(x, at_first))
