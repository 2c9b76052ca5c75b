"""Product grids of exact rationals. A point is computed from its place, so no list is kept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import TypeAlias

LOG_DIGITS = 6


@dataclass(frozen=True)
class Span:
    """`count` values from low to high, evenly spaced or evenly spaced in the logarithm."""

    low: Fraction
    high: Fraction
    count: int
    logarithmic: bool = False

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Fraction]:
        return map(self.__getitem__, range(self.count))

    def __getitem__(self, place: int) -> Fraction:
        if place == 0 or self.low == self.high:
            return self.low
        if place == self.count - 1:
            return self.high
        if not self.logarithmic:
            return self.low + (self.high - self.low) * Fraction(place, self.count - 1)
        # Decimal arithmetic gives the same digits on every machine.
        digits, origin, step = self._logarithms
        return Fraction(Context(digits).exp(Context(digits + 20).fma(step, place, origin)))

    @cached_property
    def _logarithms(self) -> tuple[int, Decimal, Decimal]:
        """The digits that keep neighbours well apart, the first logarithm, and their spacing."""
        crowding = int(self.count * self.low / (self.high - self.low)) + self.count
        digits = max(LOG_DIGITS, len(str(crowding)) + 2)
        context = Context(digits + 20)
        low, high = (
            context.ln(context.divide(x.numerator, x.denominator)) for x in (self.low, self.high)
        )
        return digits, low, context.divide(context.subtract(high, low), self.count - 1)


Axis: TypeAlias = Span | Sequence[Fraction]


@dataclass(frozen=True)
class Grid:
    """The last axis varies fastest."""

    fixed: Mapping[str, Fraction]
    axes: Mapping[str, Axis]

    @property
    def size(self) -> int:
        return prod(len(axis) for axis in self.axes.values())

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.fixed, *self.axes)

    def point(self, place: int) -> dict[str, Fraction]:
        varying = {}
        for name, axis in reversed(list(self.axes.items())):
            place, position = divmod(place, len(axis))
            varying[name] = axis[position]
        return {**self.fixed, **dict(reversed(varying.items()))}
