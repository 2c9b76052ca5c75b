"""The variables of a rational step: t, the state, and the irrational constants."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from flint import acb_poly, arb, arb_poly, ctx, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from numerics.orbit.horizon.method import Unsuitable
from proofs.formula.ratio import Ratio, coefficients

MAX_DEGREE = 40
MAX_TERMS = 2000
INDEX = 0
"""The position of t among the variables. The state follows, and then the constants."""


@dataclass(frozen=True)
class Variables:
    """Polynomials in t, `size` components of the state, and constants with these values."""

    size: int
    constants: Sequence[arb]

    @property
    def context(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get(("v", 1 + self.size + len(self.constants)))

    @property
    def state(self) -> range:
        return range(1, 1 + self.size)

    def whole(self, poly: fmpq_mpoly) -> Ratio:
        return Ratio(poly, self.context.constant(1))

    def variable(self, position: int) -> Ratio:
        return self.whole(self.context.gen(position))

    def number(self, value: fmpq | int) -> Ratio:
        return self.whole(self.context.constant(value))

    def ball(self, poly: fmpq_mpoly) -> arb:
        """The value of a polynomial in the constants alone."""
        parts = (
            prod((c**n for c, n in zip(self.constants, powers[1 + self.size :], strict=True) if n),
                 start=arb(coefficient))
            for powers, coefficient in poly.terms()
        )  # fmt: skip
        return sum(parts, arb(0))

    def balls(self, poly: fmpq_mpoly, variable: int) -> arb_poly:
        """A polynomial in one variable and the constants."""
        return arb_poly([self.ball(c) for c in coefficients(poly, variable)])

    def real_roots(self, factor: fmpq_mpoly, variable: int) -> list[arb]:
        """Balls that between them hold all real roots of an irreducible polynomial."""
        parts = coefficients(factor, variable)
        if len(parts) <= 2:
            return [-self.ball(parts[0]) / self.ball(parts[1])] if parts[1:] else []
        if all(part.is_constant() for part in parts):
            exact = fmpq_poly([sum(part.coeffs(), fmpq(0)) for part in parts])
            found: list[Any] = exact.complex_roots()
            roots = [root for root, _ in found]
        else:
            try:
                tolerance = arb(2) ** (-ctx.prec * 3 // 4)
                roots = acb_poly([self.ball(c) for c in parts]).roots(tolerance, 2 * ctx.prec)
            except ValueError:
                raise Unsuitable from None
        return [root.real for root in roots if root.imag.contains(0)]


def manageable(ratio: Ratio) -> Ratio:
    """The same function, if it is small enough for its roots to be found quickly."""
    if ratio.degree > MAX_DEGREE or len(ratio.top) + len(ratio.bottom) > MAX_TERMS:
        raise Unsuitable
    return ratio


def factors(poly: fmpq_mpoly) -> list[tuple[fmpq_mpoly, int]]:
    return [(factor, int(power)) for factor, power in poly.factor()[1]]
