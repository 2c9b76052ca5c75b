"""`mixture(p1, law1, p2, law2, ...)`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs.formula.tree import ONE, Expr, Rel, fold
from proofs.laws.conditions import Condition, Facts, non_negative
from proofs.laws.law import Law, Piece
from proofs.symbolic import Scalar, tidy, to_sympy


@dataclass(frozen=True)
class Mixture(Law):
    parts: tuple[tuple[Expr, Law], ...]

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        weights = [weight for weight, _ in self.parts]
        total = Rel("==", fold(Expr.__add__, weights), ONE)
        return (
            non_negative("the weights of a mixture are not negative", *weights),
            Condition("the weights of a mixture sum to 1", (total,)),
            *(condition for _, law in self.parts for condition in law.conditions(facts)),
        )

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return tuple(
            replace(piece, weight=tidy(weight * piece.weight))
            for weight, law in self.present()
            for piece in law.support(facts)
        )

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        return sum(to_sympy(p) * law.mean_of(function, facts) for p, law in self.present())

    def present(self) -> list[tuple[Expr, Law]]:
        return [(weight, law) for weight, law in self.parts if to_sympy(weight) != 0]
