"""`normal(mean, variance)`."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.formula.tree import ZERO, Expr
from proofs.laws.conditions import Condition, Facts, non_negative
from proofs.laws.law import LawWithMoments, Piece
from proofs.symbolic import Scalar, to_sympy


@dataclass(frozen=True)
class Normal(LawWithMoments):
    mean: Expr
    variance: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        facts.require_defined(self.mean)
        return (non_negative("the variance of a normal law is not negative", self.variance),)

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return (Piece(self.mean, self.mean) if self.variance == ZERO else Piece(None, None),)

    def moment(self, order: int, facts: Facts) -> Scalar:
        if order < 0:
            return None
        mean, variance = to_sympy(self.mean), to_sympy(self.variance)
        # The central moment of even order j is (j − 1)!! σʲ, and the odd ones vanish.
        return sum(
            sympy.binomial(order, j)
            * mean ** (order - j)
            * sympy.factorial2(j - 1)
            * variance ** (j // 2)
            for j in range(0, order + 1, 2)
        )
