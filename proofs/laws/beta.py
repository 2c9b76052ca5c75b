"""`beta(a, b)`."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.formula.tree import ONE, ZERO, Expr
from proofs.laws.conditions import Condition, Facts, positive
from proofs.laws.gamma import gamma_ratio
from proofs.laws.law import LawWithMoments, Piece
from proofs.symbolic import Scalar, to_sympy


@dataclass(frozen=True)
class Beta(LawWithMoments):
    a: Expr
    b: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        return (positive("the parameters of a beta law are positive", self.a, self.b),)

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return (Piece(ZERO, ONE),)

    def moment(self, order: int, facts: Facts) -> Scalar:
        return gamma_ratio(self.a, order, facts) / sympy.rf(to_sympy(self.a + self.b), order)
