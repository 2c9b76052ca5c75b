"""Vectors of floating-point numbers, as code is generated for them.

In every format, + − × / and sqrt err by at most U times the result, apart from underflow.
"""

from __future__ import annotations

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, cast

from flint import arb

from numerics.sweep.kernel.assembly import Mask, Node, node, splat

U = 2.0**-53
_SHIFTER = 2.0**52
"""Adding it moves a small whole number into the low bits of a double."""


class Packed(ABC):
    PARTS: ClassVar[int]
    """How many doubles hold one number."""
    TINY: ClassVar[float]
    """Added to every error bound, to cover underflow."""

    @classmethod
    def lift(cls, value: Packed | float) -> Self:
        if isinstance(value, Packed):
            return cast("Self", value)
        mantissa, exponent = math.frexp(value)
        return cls.join([Double.lift(part) for part in cls.encode(2 * mantissa, exponent - 1)])

    @classmethod
    def widen(cls, value: Double) -> Self:
        return cls.join([value]) if cls.PARTS == 1 else cls.scaled(value, Double.lift(0))

    @classmethod
    @abstractmethod
    def encode(cls, mantissa: float, exponent: int) -> tuple[float, ...]:
        """The parts of mantissa·2^exponent, for a mantissa in ±[1, 2] or zero; NaN if too large."""

    @classmethod
    @abstractmethod
    def decode(cls, parts: Sequence[float]) -> arb: ...

    @classmethod
    @abstractmethod
    def join(cls, parts: Sequence[Double]) -> Self: ...

    @classmethod
    @abstractmethod
    def scaled(cls, mantissa: Double, exponent: Double) -> Self:
        """mantissa·2^exponent, to within TINY, for a mantissa near 1 and a whole exponent."""

    @abstractmethod
    def parts(self) -> tuple[Double, ...]: ...

    @abstractmethod
    def split(self) -> tuple[Double, Double]:
        """The mantissa in ±[1, 2) and the exponent, of a normal number."""

    @abstractmethod
    def narrow(self) -> Double:
        """The same number as a double, with its exponent clamped to ±1000."""

    @abstractmethod
    def rank(self) -> Double:
        """A double that increases with the number: see `numerics.sweep.margins.rank`."""

    @abstractmethod
    def compare(self, predicate: str, other: Packed | float) -> Mask:
        """False wherever a NaN is involved."""

    @abstractmethod
    def where(self, mask: Mask, otherwise: Packed | float) -> Self: ...

    @abstractmethod
    def sqrt(self) -> Self: ...

    @abstractmethod
    def floor(self) -> Self: ...

    @abstractmethod
    def __add__(self, other: Packed | float) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Packed | float) -> Self: ...

    @abstractmethod
    def __truediv__(self, other: Packed | float) -> Self: ...

    @abstractmethod
    def __neg__(self) -> Self: ...

    @abstractmethod
    def __abs__(self) -> Self: ...

    def __sub__(self, other: Packed | float) -> Self:
        return self + -other

    def multiply_add(self, factor: Packed | float, term: Packed | float) -> Self:
        """self·factor + term, rounded once or twice."""
        return self * factor + term

    def __lt__(self, other: Packed | float) -> Mask:
        return self.compare("olt", other)

    def __le__(self, other: Packed | float) -> Mask:
        return self.compare("ole", other)

    def __gt__(self, other: Packed | float) -> Mask:
        return self.compare("ogt", other)

    def __ge__(self, other: Packed | float) -> Mask:
        return self.compare("oge", other)

    def equals(self, other: Packed | float) -> Mask:
        return self.compare("oeq", other)

    def max(self, other: Packed | float) -> Self:
        return self.where(self > other, other)

    def min(self, other: Packed | float) -> Self:
        return self.where(self < other, other)

    @property
    @abstractmethod
    def varies(self) -> bool:
        """Whether it changes from step to step."""

    def is_whole(self) -> Mask:
        return self.equals(self.floor())


@dataclass(frozen=True, eq=False)
class Double(Packed):
    """IEEE 754 binary64, rounded to nearest."""

    node: Node
    PARTS: ClassVar[int] = 1
    TINY: ClassVar[float] = 2.0**-400
    """Large enough that the square of an error bound is still a normal number."""

    @classmethod
    def lift(cls, value: Packed | float) -> Self:
        if isinstance(value, Packed):
            return cast("Self", value)
        return cls(splat("{V}", f"double 0x{struct.pack('>d', value).hex()}"))

    @classmethod
    def encode(cls, mantissa: float, exponent: int) -> tuple[float]:
        return (math.ldexp(mantissa, exponent) if exponent < 1023 else math.nan,)

    @classmethod
    def decode(cls, parts: Sequence[float]) -> arb:
        return arb(parts[0])

    @classmethod
    def join(cls, parts: Sequence[Double]) -> Self:
        return cls(parts[0].node)

    @classmethod
    def scaled(cls, mantissa: Double, exponent: Double) -> Self:
        value = mantissa * exponent.max(-1000).power_of_two()
        return cls.lift(value.where(exponent >= -1000, 0).where(exponent <= 1000, math.nan))

    @property
    def varies(self) -> bool:
        return self.node.varies

    def parts(self) -> tuple[Double]:
        return (self,)

    def split(self) -> tuple[Double, Double]:
        mantissa = self._bitwise(("and", ~(0x7FF << 52)), ("or", 1023 << 52))
        biased = self._bitwise(("lshr", 52), ("and", 0x7FF), ("or", 1075 << 52))
        return mantissa, biased - (_SHIFTER + 1023)

    def power_of_two(self) -> Double:
        """2^self, for a whole number within ±1022."""
        return (self + (_SHIFTER + 1023))._bitwise(("shl", 52))

    def narrow(self) -> Double:
        return self

    def rank(self) -> Double:
        return self

    def compare(self, predicate: str, other: Packed | float) -> Mask:
        return Mask.of(self._emit(f"fcmp {predicate} {{V}} {{0}}, {{1}}", other).node)

    def where(self, mask: Mask, otherwise: Packed | float) -> Self:
        inputs = (mask.flags, self.node, self.lift(otherwise).node)
        return type(self)(node("select {B} {0}, {V} {1}, {V} {2}", *inputs))

    def sqrt(self) -> Self:
        return self._call("sqrt")

    def floor(self) -> Self:
        return self._call("floor")

    def multiply_add(self, factor: Packed | float, term: Packed | float) -> Self:
        return self._call("fmuladd", factor, term)

    def __add__(self, other: Packed | float) -> Self:
        return self._emit("fadd {V} {0}, {1}", other)

    def __mul__(self, other: Packed | float) -> Self:
        return self._emit("fmul {V} {0}, {1}", other)

    def __truediv__(self, other: Packed | float) -> Self:
        return self._emit("fdiv {V} {0}, {1}", other)

    def __neg__(self) -> Self:
        return self._emit("fneg {V} {0}")

    def __abs__(self) -> Self:
        return self._call("fabs")

    def _emit(self, template: str, *others: Packed | float) -> Self:
        return type(self)(node(template, self.node, *(self.lift(other).node for other in others)))

    def _call(self, intrinsic: str, *others: Packed | float) -> Self:
        arguments = ", ".join(f"{{V}} {{{place}}}" for place in range(len(others) + 1))
        return self._emit(f"call {{V}} @llvm.{intrinsic}.v{{W}}f64({arguments})", *others)

    def _bitwise(self, *steps: tuple[str, int]) -> Double:
        bits = node("bitcast {V} {0} to {I}", self.node)
        for operation, operand in steps:
            bits = node(
                f"{operation} {{I}} {{0}}, {{1}}", bits, splat("{I}", f"i64 {operand % 2**64}")
            )
        return Double(node("bitcast {I} {0} to {V}", bits))
