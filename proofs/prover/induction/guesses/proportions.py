"""One sequence falls at least as fast as another, measured from their first terms."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs.formula.tree import Rel
from proofs.prover.induction.guesses.sequences import advanced, first_bounds, standing_conditions
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def proportions(conjecture: Conjecture) -> Iterator[Hint]:
    when = standing_conditions(conjecture)
    for x, y in permutations(advanced(conjecture), 2):
        x0, y0 = (first_bounds(conjecture, z)[1][0] for z in (x, y))
        yield Hint((Rel("<=", y0 * x, x0 * y),), when)
