"""A plain formula, where a law is expected, is a point mass."""

from __future__ import annotations

from dataclasses import dataclass

from proofs.formula.tree import Expr
from proofs.laws.conditions import Condition, Facts
from proofs.laws.law import Law, Piece, X
from proofs.symbolic import Scalar, to_sympy


@dataclass(frozen=True)
class Point(Law):
    value: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        facts.require_defined(self.value)
        return ()

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return (Piece(self.value, self.value),)

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        return function.subs(X, to_sympy(self.value))
