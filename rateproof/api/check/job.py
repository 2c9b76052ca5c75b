"""All that a worker needs to decide one claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from proofs.certificate.encoding import Certificate
from proofs.claims.conjectures import pose
from proofs.claims.hints import antecedents, earlier_claims, hints_of
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Status, Study


@dataclass(frozen=True)
class ClaimJob:
    study: Study
    claim: Claim
    conjecture: Conjecture
    hints: tuple[Hint, ...]
    offered: tuple[Hint, ...]
    seconds: float
    evidence_for: tuple[Status, ...]
    """The verdicts that are to come with a numerical check."""
    antecedents: Mapping[str, Hint]
    """The earlier claims whose proofs it could take over."""
    proved: tuple[Certificate, ...] = ()

    @staticmethod
    def of(
        study: Study, claim: Claim, seconds: float, evidence_for: tuple[Status, ...] = ()
    ) -> ClaimJob:
        conjecture = pose(study, claim)
        hints, offered = hints_of(study, claim), earlier_claims(study, claim, conjecture)
        if conjecture.setting:
            # There is no grid to look at, and earlier claims are only offered.
            return ClaimJob(study, claim, conjecture, hints, offered, seconds, (), {})
        earlier = antecedents(study, claim, conjecture)
        return ClaimJob(study, claim, conjecture, hints, offered, seconds, evidence_for, earlier)
