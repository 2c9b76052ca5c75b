"""The claim for the bound that `always` gives to one of its terms, as in Gronwall's lemma."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.equations import guess_solution
from proofs.formula.tree import Op, Rel, substitute, terms
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import explicit_steps, moving_terms


def majorants(conjecture: Conjecture) -> Iterator[Hint]:
    stepped = {step.term.name for step in explicit_steps(conjecture.recurrence.step)[0]}
    claims, standing = map(normal, conjecture.statement), map(normal, conjecture.recurrence.always)
    for claim, given in product(claims, standing):
        for x in moving_terms(claim):
            others = {term.name for term in terms(given)} - {x.name}
            if x.name in stepped or x not in terms(given) or not others & stepped:
                continue
            if claim.left == x and isinstance(given.left, Op) and x not in terms(given.right):
                # From u² ≤ Z, the claim u ≤ B is Z ≤ B², which needs no root.
                bound = substitute(given.left, {x: claim.right})
                yield Hint((Rel(claim.op, given.right, bound),), conjecture.when)
            if value := guess_solution(given, x):
                yield Hint((substitute(claim, {x: value}),), conjecture.when)
