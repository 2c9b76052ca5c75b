"""The claim for the bound that `always` gives to one of its terms, as in Gronwall's lemma."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.equations import guess_solution
from proofs.formula.tree import Op, Rel, Term, shift, substitute, terms
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import explicit_steps, moving_terms


def majorants(conjecture: Conjecture) -> Iterator[Hint]:
    for claim, given, x in _majorised(conjecture):
        if _is_implicit(claim, given, x):
            # From u² ≤ Z, the claim u ≤ B is Z ≤ B², which needs no root.
            bound = substitute(given.left, {x: claim.right})
            yield Hint((Rel(claim.op, given.right, bound),), conjecture.when)
        elif value := guess_solution(given, x):
            yield Hint((substitute(claim, {x: value}),), conjecture.when)


def growing_bounds(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """A bound that grows with t holds for the earlier terms too, which the sum is made of."""
    for claim, given, x in _majorised(conjecture):
        if _is_implicit(claim, given, x):
            growing = Rel("<=", claim.right, shift(claim.right, 1))
            yield [Hint((growing,), standing_conditions(conjecture))]


def minorants(conjecture: Conjecture, invariant: Hint) -> Iterator[Hint]:
    """The way back: what lies below the left side of an invariant lies below its right side."""
    for given, known in product(map(normal, conjecture.recurrence.always), invariant.statement):
        if given.right == known.left and isinstance(given.left, Op):
            yield Hint((Rel(known.op, given.left, known.right),), invariant.when)


def _majorised(conjecture: Conjecture) -> Iterator[tuple[Rel, Rel, Term]]:
    """Each term of the claim that has no step, with what ties it to sequences that have one."""
    stepped = {step.term.name for step in explicit_steps(conjecture.recurrence.step)[0]}
    claims, standing = map(normal, conjecture.statement), map(normal, conjecture.recurrence.always)
    for claim, given in product(claims, standing):
        if any(term.name in stepped for term in terms(given)):
            for x in moving_terms(claim):
                if x.name not in stepped and x in terms(given):
                    yield claim, given, x


def _is_implicit(claim: Rel, given: Rel, x: Term) -> bool:
    return claim.left == x and isinstance(given.left, Op) and x not in terms(given.right)
