"""Doubles with a separate exponent, for sequences that leave the range of ordinary ones."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from flint import arb

from numerics.sweep.kernel.assembly import Mask
from numerics.sweep.kernel.reals import Double, Packed
from numerics.sweep.margins import FAINT

MAX_EXPONENT = 2**45
ZERO_EXPONENT = -(2.0**60)
"""Below every other exponent, so that a zero never sets the scale of a sum."""
MAX_DRIFT = 40


@dataclass(frozen=True, eq=False)
class Wide(Packed):
    """mantissa·2^exponent. Nothing underflows, so a value that is exactly zero stays so.

    The mantissa is zero or within 2^±drift. It is brought back to [1, 2) only after a sum that
    may cancel, or when the drift has grown.
    """

    mantissa: Double
    exponent: Double
    drift: int = 1
    nonnegative: bool = False
    PARTS: ClassVar[int] = 2
    TINY: ClassVar[float] = 0.0

    @classmethod
    def lift(cls, value: Packed | float) -> Self:
        lifted = super().lift(value)
        return lifted if isinstance(value, Packed) else replace(lifted, nonnegative=not value < 0)

    @classmethod
    def encode(cls, mantissa: float, exponent: int) -> tuple[float, float]:
        if abs(exponent) > MAX_EXPONENT:
            return math.nan, 0.0
        if abs(mantissa) == 2:
            return mantissa / 2, exponent + 1
        return mantissa, exponent if mantissa else ZERO_EXPONENT

    @classmethod
    def decode(cls, parts: Sequence[float]) -> arb:
        mantissa, exponent = parts
        if mantissa and math.isfinite(mantissa):
            return arb(mantissa) * arb((1, int(exponent)))
        return arb(mantissa)

    @classmethod
    def join(cls, parts: Sequence[Double]) -> Self:
        return cls(parts[0], parts[1])

    @classmethod
    def scaled(cls, mantissa: Double, exponent: Double) -> Self:
        fraction, shift = mantissa.split()
        exponent, zero = exponent + shift, mantissa.equals(0)
        # The product with zero carries an infinity or a NaN over, as a NaN.
        fraction = mantissa.multiply_add(0, fraction).where(abs(exponent) <= MAX_EXPONENT, math.nan)
        return cls(mantissa.where(zero, fraction), Double.lift(ZERO_EXPONENT).where(zero, exponent))

    @property
    def varies(self) -> bool:
        return self.mantissa.varies

    def parts(self) -> tuple[Double, Double]:
        normal = self if self.drift == 1 else self._normal()
        return normal.mantissa, normal.exponent

    def split(self) -> tuple[Double, Double]:
        return self.parts()

    def narrow(self) -> Double:
        mantissa, exponent = self.parts()
        return mantissa * exponent.max(-1000).min(1000).power_of_two()

    def rank(self) -> Double:
        mantissa, exponent = self.parts()
        size = abs(mantissa)
        faint = mantissa / size * 2.0**FAINT / (-(exponent + size) + (FAINT + 2))
        return faint.where((exponent < FAINT) & (size > 0), self.narrow())

    def compare(self, predicate: str, other: Packed | float) -> Mask:
        difference = self.mantissa if other == 0 else self._aligned_sum(-self.lift(other))[0]
        return difference.compare(predicate, 0)

    def where(self, mask: Mask, otherwise: Packed | float) -> Self:
        other = self.lift(otherwise)
        return type(self)(
            self.mantissa.where(mask, other.mantissa),
            self.exponent.where(mask, other.exponent),
            max(self.drift, other.drift),
            self.nonnegative and other.nonnegative,
        )

    def sqrt(self) -> Self:
        half = (self.exponent * 0.5).floor()
        odd = self.exponent - half * 2
        return self._drifted(self.mantissa.multiply_add(odd, self.mantissa).sqrt(), half, 1, True)

    def floor(self) -> Self:
        return self.where(self.parts()[1] > 60, self.widen(self.narrow().floor()))

    def __add__(self, other: Packed | float) -> Self:
        term = self.lift(other)
        mantissa, exponent = self._aligned_sum(term)
        if self.nonnegative and term.nonnegative:
            return self._drifted(mantissa, exponent, max(term.drift - self.drift, 0) + 1, True)
        return self.scaled(mantissa, exponent)

    def __mul__(self, other: Packed | float) -> Self:
        factor = self.lift(other)
        product = self.mantissa * factor.mantissa, self.exponent + factor.exponent
        return self._drifted(*product, factor.drift, self.nonnegative and factor.nonnegative)

    def __truediv__(self, other: Packed | float) -> Self:
        divisor = self.lift(other)
        quotient = self.mantissa / divisor.mantissa, self.exponent - divisor.exponent
        return self._drifted(*quotient, divisor.drift, self.nonnegative and divisor.nonnegative)

    def __neg__(self) -> Self:
        return replace(self, mantissa=-self.mantissa, nonnegative=False)

    def __abs__(self) -> Self:
        return replace(self, mantissa=abs(self.mantissa), nonnegative=True)

    def _aligned_sum(self, other: Wide) -> tuple[Double, Double]:
        # A term that is shifted by 200 bits or more cannot change the rounded sum.
        exponent = self.exponent.max(other.exponent)
        left, right = ((x.exponent - exponent).max(-200).power_of_two() for x in (self, other))
        return self.mantissa.multiply_add(left, other.mantissa * right), exponent

    def _drifted(self, mantissa: Double, exponent: Double, more: int, nonnegative: bool) -> Self:
        result = type(self)(mantissa, exponent, self.drift + more, nonnegative)
        return result if result.drift <= MAX_DRIFT else result._normal()

    def _normal(self) -> Self:
        return replace(self.scaled(self.mantissa, self.exponent), nonnegative=self.nonnegative)
