"""The claim for the bound that `always` gives to one of its terms, as in Gronwall's lemma."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.equations import solve
from proofs.formula.tree import substitute, terms
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import explicit_steps, moving_terms


def majorants(conjecture: Conjecture) -> Iterator[Hint]:
    stepped = {step.term.name for step in explicit_steps(conjecture.recurrence.step)[0]}
    claims, standing = map(normal, conjecture.statement), map(normal, conjecture.recurrence.always)
    for claim, given in product(claims, standing):
        if any(term.name in stepped for term in terms(given)):
            for x in moving_terms(claim):
                if x.name not in stepped and (value := solve(given, x)):
                    yield Hint((substitute(claim, {x: value}),), conjecture.when)
