"""The verdicts on the claims that the bounds rest on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from proofs.certificate.verdict import Verdict
from proofs.claims.conjectures import find_claim, pose
from proofs.claims.hints import hints_of
from proofs.classes.transfer import Basis
from proofs.formula.tree import Expr, Term
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Study

Y = Term("Y")


@dataclass(frozen=True)
class Ledger:
    """Decides claims, and keeps every verdict."""

    decide: Callable[[Conjecture, Sequence[Hint]], Verdict]
    verdicts: list[Verdict] = field(default_factory=list)

    def verdict(self, study: Study, claim: Claim | str) -> Verdict:
        claim = find_claim(study, claim) if isinstance(claim, str) else claim
        verdict = self.decide(pose(study, claim), hints_of(study, claim))
        self.verdicts.append(replace(verdict, claim=claim))
        return self.verdicts[-1]

    def basis(self, study: Study, *claims: Claim | str) -> Basis:
        """`proved` only if the checker accepts a certificate for each claim."""
        verdicts = {self.verdict(study, claim).verdict for claim in claims}
        return Basis("proved" if verdicts == {"proved"} else "undecided")


def bound_in(claim: Claim) -> Expr:
    """The formula in `Y[t] <= formula` or `Y[t] >= formula`."""
    (relation,) = claim.statement
    return relation.right if relation.left == Y else relation.left
