"""`uniform(a, b)`."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.formula.tree import Expr, Rel
from proofs.laws.conditions import Condition, Facts
from proofs.laws.integrals import integral
from proofs.laws.law import Law, Piece, X
from proofs.symbolic import Scalar, to_sympy


@dataclass(frozen=True)
class Uniform(Law):
    a: Expr
    b: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        return (Condition("the ends of a uniform law are in order", (Rel("<=", self.a, self.b),)),)

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return (Piece(self.a, self.b),)

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        a, b = to_sympy(self.a), to_sympy(self.b)
        base, k = function.as_base_exp()
        if base == X and k.is_Integer and k > 0:
            # (bᵏ⁺¹ − aᵏ⁺¹)/(b − a) with the division done, so that a = b is allowed.
            return sympy.Add(*(a**j * b ** (k - j) for j in range(k + 1))) / (k + 1)
        facts.require(Condition("a uniform law has a density", (Rel("<", self.a, self.b),)))
        return integral(function, self.a, self.b, facts) / (b - a)
