"""The answer to one claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate, from_json
from proofs.certificate.proof import Proof
from proofs.certificate.vector_proof import VectorProof
from proofs.certificate.witness import Witness
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Status, StepRule


@dataclass(frozen=True)
class Verdict:
    """Only `proofs.decision.verdict_on` makes one."""

    name: str
    verdict: Status
    conjecture: Conjecture = field(repr=False)
    claim: Claim = field(repr=False)
    """As the study wrote it, before it was posed as the conjecture."""
    certificate: Certificate | None = field(default=None, repr=False)
    """The JSON that the checker accepted."""
    counterexample: Counterexample | None = None
    reason: str = ""
    """For an undecided claim: what is open, where it seems to fail, and what to try. For a proved
    theorem about a method: what its lines take for granted, if that could not be shown."""
    evidence: str = ""
    """For an undecided claim: what a numerical check saw."""
    step: StepRule | None = field(default=None, kw_only=True)
    """The step rule that the verdict is about, if it is about one."""
    citations: Mapping[int, str] = field(default_factory=dict, kw_only=True, repr=False)
    """The names of the earlier claims among the proof's lemmas, by their numbers there."""
    witness: Witness | None = field(default=None, kw_only=True, repr=False)
    """For a proved claim: a case that meets its hypotheses."""

    @cached_property
    def proof(self) -> Proof | VectorProof | None:
        """The certificate as a typed object."""
        if self.certificate and self.conjecture.setting:
            return VectorProof.from_json(self.certificate)
        return from_json(self.certificate) if self.certificate else None

    def __bool__(self) -> NoReturn:
        raise TypeError('a verdict has three values: compare `.verdict` with "proved" or "refuted"')
