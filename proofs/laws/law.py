"""What every scalar law provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import sympy

from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ONE, Expr, Rel
from proofs.laws.conditions import Condition, Facts
from proofs.symbolic import Scalar, from_sympy, symbol

X: Scalar = sympy.Dummy("x", real=True)
"""The random variable, in the functions whose mean is taken."""


@dataclass(frozen=True)
class Piece:
    """An interval or point of the support, if its weight is positive. None is an infinite end."""

    low: Expr | None
    high: Expr | None
    weight: Expr = ONE

    def range_of(self, variable: Expr) -> tuple[Rel, ...]:
        """Where the variable almost surely is, given that it falls in this piece."""
        if self.low is not None and self.low == self.high:
            return (Rel("==", variable, self.low),)
        ends = ((self.low, variable), (variable, self.high))
        return tuple(Rel("<", a, b) for a, b in ends if a is not None and b is not None)


class Law(ABC):
    @abstractmethod
    def conditions(self, facts: Facts) -> tuple[Condition, ...]:
        """What the parameters must satisfy for this to be a probability law."""

    @abstractmethod
    def support(self, facts: Facts) -> tuple[Piece, ...]: ...

    @abstractmethod
    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        """E g(X)."""


class LawWithMoments(Law):
    """A law known through the closed form of its moments."""

    @abstractmethod
    def moment(self, order: int, facts: Facts) -> Scalar:
        """E Xᵏ, or None if the law has no formula for this k."""

    def mean_of(self, function: Scalar, facts: Facts) -> Scalar:
        base, order = function.as_base_exp()
        value = self.moment(int(order), facts) if base == X and order.is_Integer else None
        if value is None:
            raise InputError(
                f"this law has no exact mean of `{shown(function)}`, x being the variable: "
                "keep to its powers, or give the function's own law"
            )
        return value


def shown(function: Scalar) -> str:
    """A function of X, for a message."""
    return text(from_sympy(function.xreplace({X: symbol("x")})))
