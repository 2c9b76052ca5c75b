"""`bernoulli(p)`: 1 with probability p, and otherwise 0."""

from __future__ import annotations

from dataclasses import dataclass

from proofs.formula.tree import ONE, ZERO, Expr, Rel
from proofs.laws.conditions import Condition, Facts
from proofs.laws.law import Law, Piece
from proofs.laws.mixture import Mixture
from proofs.laws.point import Point
from proofs.symbolic import Scalar


@dataclass(frozen=True)
class Bernoulli(Law):
    p: Expr

    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        within = Rel("<=", ZERO, self.p), Rel("<=", self.p, ONE)
        return (Condition("a Bernoulli law has a probability", within),)

    def support(self, facts: Facts) -> tuple[Piece, ...]:
        return self._points.support(facts)

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        return self._points.mean_of(function, facts)

    @property
    def _points(self) -> Mixture:
        return Mixture(((1 - self.p, Point(ZERO)), (self.p, Point(ONE))))
