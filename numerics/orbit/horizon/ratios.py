"""Exact rational functions of t and the state. Irrational constants are extra variables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from flint import acb_poly, arb, arb_poly, ctx, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

MAX_DEGREE = 40
MAX_TERMS = 2000
INDEX = 0
"""The position of t among the variables. The state follows, and then the constants."""


class Unsuitable(Exception):
    """The step is not of the form that a method needs."""


@dataclass(frozen=True)
class Ratio:
    """A quotient in lowest terms."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def of(top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> Ratio:
        if bottom is None:
            return Ratio(top, top.context().constant(1))
        if bottom.is_zero() or len(top) + len(bottom) > MAX_TERMS:
            raise Unsuitable
        if max(top.total_degree(), bottom.total_degree()) > MAX_DEGREE:
            raise Unsuitable
        common = top.gcd(bottom)
        return Ratio(top / common, bottom / common)

    def __add__(self, other: Ratio) -> Ratio:
        top = self.top * other.bottom + other.top * self.bottom
        return Ratio.of(top, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.bottom, self.bottom * other.top)

    def mentions(self, variable: int) -> bool:
        return degree(self.top, variable) > 0 or degree(self.bottom, variable) > 0

    def at(self, variable: int, value: Ratio) -> Ratio:
        """With one variable replaced."""

        def horner(poly: fmpq_mpoly) -> Ratio:
            total = Ratio.of(poly * 0)
            for coefficient in reversed(coefficients(poly, variable)):
                total = total * value + Ratio.of(coefficient)
            return total

        return horner(self.top) / horner(self.bottom)


@dataclass(frozen=True)
class Ring:
    """Polynomials in t, `size` components of the state, and constants with these values."""

    size: int
    constants: Sequence[arb]

    @property
    def context(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get(("v", 1 + self.size + len(self.constants)))

    @property
    def state(self) -> range:
        return range(1, 1 + self.size)

    def variable(self, position: int) -> Ratio:
        return Ratio.of(self.context.gen(position))

    def number(self, value: fmpq | int) -> Ratio:
        return Ratio.of(self.context.constant(value))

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


def degree(poly: fmpq_mpoly, variable: int) -> int:
    return int(poly.degrees()[variable])


def coefficients(poly: fmpq_mpoly, variable: int) -> list[fmpq_mpoly]:
    """In rising powers of one variable. The zero polynomial has none."""
    parts: list[dict[tuple[int, ...], fmpq]] = [{} for _ in range(degree(poly, variable) + 1)]
    for powers, coefficient in poly.terms():
        parts[powers[variable]][(*powers[:variable], 0, *powers[variable + 1 :])] = coefficient
    return [poly.context().from_dict(part) for part in parts]


def factors(poly: fmpq_mpoly) -> list[tuple[fmpq_mpoly, int]]:
    return [(factor, int(power)) for factor, power in poly.factor()[1]]
