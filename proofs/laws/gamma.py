"""`gamma(shape, scale)` and its special case `exponential(mean)`."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.formula.tree import ONE, ZERO, Expr, Rel, lift
from proofs.laws.conditions import Condition, Facts, positive
from proofs.laws.law import LawWithMoments, Piece
from proofs.symbolic import Scalar, to_sympy


@dataclass(frozen=True)
class Gamma(LawWithMoments):
    shape: Expr
    scale: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        if self.shape == ONE:
            return (positive("the mean of an exponential law is positive", self.scale),)
        return (positive("a gamma law has a positive shape and scale", self.shape, self.scale),)

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return (Piece(ZERO, None),)

    def moment(self, order: int, facts: Facts) -> Scalar:
        return gamma_ratio(self.shape, order, facts) * to_sympy(self.scale) ** order


def exponential(mean: Expr) -> Gamma:
    return Gamma(ONE, mean)


def gamma_ratio(shape: Expr, order: int, facts: Facts) -> Scalar:
    """Γ(shape + k)/Γ(shape), which is a moment only where shape + k > 0."""
    if order < 0:
        finite = Rel(">", shape, lift(-order))
        facts.require(Condition(f"the moment of order {order} is finite", (finite,)))
    return sympy.rf(to_sympy(shape), order)
