"""Affine forms: enclosures that remember how they depend on the error in the state.

A form stands for mid + Σ slopes[i]·ε_i + δ with |δ| ≤ rest, where ε_i in [−1, 1] is the error of
state component i in units of its radius. Slopes cancel where the formula's terms do, so a step
scales the error by its true derivative however often the state occurs in it.

A form whose radius is infinite or NaN says nothing, not even that the value is defined. Every
operation passes that on, and no test succeeds on it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan

from numerics.sweep.kernel.assembly import Mask
from numerics.sweep.kernel.reals import Packed, U

INFLATION = 1 + 2.0**-40
"""Makes up for 8,000 roundings in a sum of products of non-negative numbers."""
MAX_ROUNDINGS = 2000


def total(*products: tuple[Packed | None, Packed | float | None]) -> Packed | None:
    """A sum of products, in which None stands for an exact zero."""
    result = None
    for x, y in products:
        if x is not None and y is not None:
            if y == 1:
                result = x if result is None else result + x
            else:
                result = x * y if result is None else x.multiply_add(y, result)
    return result


def bound(
    size: Packed, relative: Packed | float, *products: tuple[Packed | None, Packed | float | None]
) -> Packed:
    """An upper bound on |size|·relative plus the products, whatever rounding and underflow do."""
    value = total(*products, (abs(size), relative)) or size
    return value.multiply_add(INFLATION, value.TINY) if value.TINY else value * INFLATION


@dataclass(frozen=True)
class Truth:
    """Where a relation certainly holds, and where it certainly fails."""

    holds: Mask
    fails: Mask


@dataclass(frozen=True, eq=False)
class Affine:
    mid: Packed
    rest: Packed | None = None
    slopes: Mapping[int, Packed] = field(default_factory=dict)
    roundings: int = 0
    """How many roundings may have lowered `rest` since it was last inflated."""

    @cached_property
    def linear(self) -> Packed | None:
        return total(*((abs(slope), 1) for slope in self.slopes.values()))

    @cached_property
    def spread(self) -> Packed | None:
        """The largest distance from the midpoint, up to the rounding of this sum."""
        return total((self.rest, 1), (self.linear, 1))

    @cached_property
    def slack(self) -> Packed | None:
        """The rest, with room for the rounding of the slopes in the next operation."""
        return total((self.rest, 1), (self.linear, 8 * U))

    @cached_property
    def radius(self) -> Packed:
        return total((self.spread, INFLATION)) or self.mid.lift(0)

    @property
    def is_exact(self) -> Mask:
        return self.radius.equals(0)

    def __neg__(self) -> Affine:
        return replace(self, mid=-self.mid, slopes={i: -slope for i, slope in self.slopes.items()})

    def __add__(self, other: Affine) -> Affine:
        exact = Affine(self.mid + other.mid, None, self._combined(1, other, 1))
        rounded = exact.linear if self.slopes.keys() & other.slopes.keys() else None
        rest = total((other.rest, 1), (abs(exact.mid), U), (rounded, U), (self.rest, 1))
        return self._with(other, exact, rest)

    def __sub__(self, other: Affine) -> Affine:
        return self + -other

    def __mul__(self, other: Affine) -> Affine:
        """The weights come from one factor alone, so a constant's are computed outside the loop."""
        x, y = (other, self) if other.mid.varies and not self.mid.varies else (self, other)
        size = abs(y.mid)
        rest = total(
            (size.lift(size.TINY) if size.TINY else None, 1),
            (abs(x.mid), total((y.slack, 1), (size, U))),
            (x.linear, total((y.spread, 1), (size, 4 * U))),
            (x.rest, total((y.spread, 1), (size, 1))),
        )
        return x._with(y, Affine(x.mid * y.mid, None, x._combined(y.mid, y, x.mid)), rest)

    def __abs__(self) -> Affine:
        straddling = Affine(abs(self.mid), self.radius)
        return self.where(self.mid > 0, -self).where(abs(self.mid) > self.radius, straddling)

    def min(self, other: Affine) -> Affine:
        order = (other - self).positive()
        either = Affine(self.mid.min(other.mid), (self.radius + other.radius) * INFLATION)
        return self.where(order.holds, other.where(order.fails, either))

    def max(self, other: Affine) -> Affine:
        return -(-self).min(-other)

    def floor(self) -> Affine:
        # The ends are moved out by more than the rounding of the two sums.
        reach = self.radius.where(self.is_exact, bound(self.mid, 4 * U, (self.radius, 2)))
        low, high = (self.mid - reach).floor(), (self.mid + reach).floor()
        return Affine(low, abs(high - low) * INFLATION)

    def vanish(self) -> Affine:
        return Affine(self.mid.lift(0), self.radius * 0)

    def where(self, mask: Mask, other: Affine) -> Affine:
        zero = self.mid.lift(0)
        slopes = {
            i: self.slopes.get(i, zero).where(mask, other.slopes.get(i, zero))
            for i in sorted({*self.slopes, *other.slopes})
        }
        rest = (self.rest or zero).where(mask, other.rest or zero)
        roundings = max(self.roundings, other.roundings)
        return Affine(self.mid.where(mask, other.mid), rest, slopes, roundings)

    def only(self, mask: Mask) -> Affine:
        """The same form, saying nothing outside the mask."""
        return replace(self, rest=(self.rest or self.mid.lift(0)).where(mask, nan))

    # A rounded sum has the sign of the true one, and infinity minus infinity is NaN.
    def positive(self) -> Truth:
        return Truth(self.mid - self.radius > 0, self.mid + self.radius <= 0)

    def nonnegative(self) -> Truth:
        return Truth(self.mid - self.radius >= 0, self.mid + self.radius < 0)

    def zero(self) -> Truth:
        return Truth(self.mid.equals(0) & self.is_exact, abs(self.mid) - self.radius > 0)

    def _with(self, other: Affine, result: Affine, rest: Packed | None) -> Affine:
        roundings = self.roundings + other.roundings + 2 * len(result.slopes) + 8
        if roundings > MAX_ROUNDINGS:
            return replace(result, rest=total((rest, INFLATION)))
        return replace(result, rest=rest, roundings=roundings)

    def _combined(
        self, weight: Packed | float, other: Affine, others: Packed | float
    ) -> dict[int, Packed]:
        sums = {
            i: total((self.slopes.get(i), weight), (other.slopes.get(i), others))
            for i in sorted({*self.slopes, *other.slopes})
        }
        return {i: slope for i, slope in sums.items() if slope is not None}
