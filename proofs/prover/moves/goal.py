"""A goal of the search, and a way to try it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from proofs.formula.ratio import Poly, Ring
from proofs.prover.algebra.context import Context
from proofs.prover.facts.known import Known


@dataclass(frozen=True)
class Move:
    cost: int
    """0 when every new goal is simpler than the old one, so that the search must end."""
    attempt: Callable[[int], Known | None]
    """Takes the allowance that is left."""


@dataclass(frozen=True)
class Goal:
    """To show that a polynomial is non-negative, or positive."""

    context: Context
    poly: Poly
    strict: bool

    @property
    def ring(self) -> Ring:
        return self.context.ring

    @cached_property
    def variables(self) -> list[int]:
        return self.ring.variables(self.poly)

    def follows(self, total: Known, multiplier: Known | None = None) -> Known | None:
        """The goal, from multiplier·poly = total, if the sign of the total is strong enough."""
        if self.strict and not total.strict:
            return None
        return total.gives(self.ring, self.poly, multiplier)

    def hypotheses(self, x: int) -> list[Known]:
        """What is known about x, the latest first."""
        return [known for known in reversed(self.context.knowns) if known.poly.degrees()[x] > 0]

    def leads(self, x: int, known: Known) -> bool:
        """Whether the hypothesis bounds x by variables of lower rank."""
        return self.ring.variables(known.poly)[0] == x

    def linear_bounds(self, x: int) -> tuple[list[Known], list[Known]]:
        """The lower and the upper bounds of x."""
        linear = [h for h in self.hypotheses(x) if h.poly.degrees()[x] == 1 and self.leads(x, h)]
        slopes = [(h, h.poly.derivative(x)) for h in linear]
        lower = [h for h, slope in slopes if self.context.allows(slope, strict=True)]
        return lower, [h for h, slope in slopes if self.context.allows(-slope, strict=True)]

    def sum_of(self, parts: list[tuple[Poly, Known]], allowance: int) -> Known | None:
        """The sum of the products, once each polynomial in them is shown non-negative."""
        total = Known.number(self.ring, 0)
        for poly, weight in parts:
            proof = None
            if self.strict and weight.strict and not total.strict:
                proof = self.context.prove(poly, allowance, strict=True)
            if (proof := proof or self.context.prove(poly, allowance)) is None:
                return None
            if not poly.is_zero():
                total += proof * weight
        return total
