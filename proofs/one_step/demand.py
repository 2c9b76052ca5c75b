"""What a lemma is asked to say, and what it may use."""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation
from proofs.formula.tree import Rel, at


@dataclass(frozen=True)
class Demand:
    """One relation: at t, at fixed indices, or with no sequence at all."""

    relation: Rel
    when: tuple[Rel, ...] = ()
    known: tuple[Citation, ...] = ()

    def given(self, condition: Rel) -> Demand:
        return replace(self, when=(*self.when, condition))

    def at(self, index: int) -> Demand:
        def moved(citation: Citation) -> Citation:
            if citation.at is None or citation.at.fixed:
                return citation
            return replace(citation, at=Position(index + citation.at.offset, fixed=True))

        when = tuple(at(condition, index) for condition in self.when)
        return Demand(at(self.relation, index), when, tuple(map(moved, self.known)))


class OutOfReach(Exception):
    """The search cannot state the problem. The message says why, in the user's terms."""
