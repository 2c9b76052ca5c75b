"""The workbench for claims about vectors."""

from __future__ import annotations

from typing import TypeVar

from proofs.discovery.answer import Offer
from proofs.discovery.workbench import Workbench
from proofs.formula.tree import Expr, Named, Rel, depends_on_index, expand, rewrite, symbols
from proofs.rates import TheoremSearch
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, everywhere

Holder = TypeVar("Holder")
ROUNDS = 2


class MethodBench(Workbench):
    prover = TheoremSearch

    def seems_false(self, conjecture: Conjecture) -> bool:
        return False

    def proved(self, claim: Claim) -> Offer | None:
        case = self.case(self.abbreviated(claim))
        return case.offer(ROUNDS) if case else None

    def abbreviated(self, holder: Holder) -> Holder:
        """With the study's own names for its constants."""
        names = {
            expand(body): Named(name, body)
            for name, body in self.study.defines.items()
            if symbols(body) and not depends_on_index(body)
        }

        def named(node: Expr | Rel) -> Expr | Rel:
            return rewrite(node, lambda part: names.get(expand(part), part))  # type: ignore[type-var]

        return everywhere(holder, named) if names else holder
