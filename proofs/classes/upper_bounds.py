"""The bounds of the poster's recurrence, as claims about SGD itself."""

from __future__ import annotations

from dataclasses import replace

from proofs.claims.conjectures import find_claim
from proofs.classes.definitions import F_ESM, F_SMC
from proofs.classes.ledger import Y, bound_in
from proofs.formula.tree import ZERO, Rel, Sym, Term, at, substitute
from proofs.study.model import Claim, Study

RECURRENCE_STUDY, BOUNDS = "upper-bound", ("burn_in", "improved")
THEOREMS = {F_SMC: "poster-upper-bound", F_ESM: "poster-expected-smoothness"}
"""For each class, the study that states SGD with steps 2/(μt + 4L) on it."""


def about_sgd(recurrence: Study, name: str, theorem: Study) -> Claim:
    """The recurrence's claim `Y[t] <= bound`, with the mean squared distance for Y."""
    claim, (rate,) = find_claim(recurrence, name), find_claim(theorem, "rate").statement
    (first,) = recurrence.recurrence.initial if recurrence.recurrence else ()
    start = substitute(first, {Term(Y.name, 0, fixed=True): at(rate.left, 0)})
    return replace(
        claim,
        statement=(Rel("<=", rate.left, bound_in(claim)),),
        when=(Rel("<", ZERO, Sym("N")), start, *claim.when),
        uses=("one_step",),
    )
