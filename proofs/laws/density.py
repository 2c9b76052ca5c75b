"""`density(formula in x, a, b)`. An end may be `inf` or `-inf`."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.formula.tree import ONE, ZERO, Expr, Rel, Sym, substitute
from proofs.laws.conditions import Condition, Facts
from proofs.laws.integrals import bound_variable, integral, smooth_pieces
from proofs.laws.law import Law, Piece, X
from proofs.symbolic import Scalar, from_sympy, simplest, symbol, to_sympy

VARIABLE = "x"
INFINITY = "inf"


@dataclass(frozen=True)
class Density(Law):
    formula: Expr
    a: Expr | None
    b: Expr | None

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        ends = (Rel("<", self.a, self.b),) if self.a and self.b else ()
        x = bound_variable(facts, self.formula, self.a, self.b, own=VARIABLE)
        sign = Rel(">=", substitute(self.formula, {Sym(VARIABLE): x}), ZERO)
        mass = from_sympy(simplest(self.mean_of(sympy.S.One, facts)))
        return (
            Condition("the ends of a density are in order", ends),
            Condition("a density integrates to 1", (Rel("==", mass, ONE),)),
            Condition("a density is not negative", (sign,), Piece(self.a, self.b).range_of(x)),
        )

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        # A smooth piece is analytic: unless its mass is 0, it vanishes on no interval.
        return tuple(
            Piece(low, high, from_sympy(simplest(integral(branch, low, high, facts))))
            for branch, low, high in smooth_pieces(self._density(), self.a, self.b, facts)
        )

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        return integral(function * self._density(), self.a, self.b, facts)

    def _density(self) -> Scalar:
        return to_sympy(self.formula).xreplace({symbol(VARIABLE): X})


def density(formula: Expr, a: Expr, b: Expr) -> Density:
    return Density(formula, None if a == -Sym(INFINITY) else a, None if b == Sym(INFINITY) else b)
