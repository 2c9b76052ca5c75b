"""Numbers that are rational functions of one variable, such as t/(t + 1) or x²/(2x²)."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq, fmpq_poly

from numerics.arithmetic.intervals import INFINITY, LINE, Interval, finite

MAX_DEGREE = 12
UNIT, X = fmpq_poly([1]), fmpq_poly([0, 1])


class Univariate(NamedTuple):
    """top/bottom, in lowest terms. The bottom has no zero where the number is defined."""

    variable: object
    """None for a constant."""
    top: fmpq_poly
    bottom: fmpq_poly = UNIT

    def plus(self, other: Univariate) -> Univariate | None:
        top = self.top * other.bottom + other.top * self.bottom
        return self._joined(other, top, self.bottom * other.bottom)

    def times(self, other: Univariate) -> Univariate | None:
        return self._joined(other, self.top * other.top, self.bottom * other.bottom)

    def power(self, n: int) -> Univariate | None:
        top, bottom = (self.top, self.bottom) if n > 0 else (self.bottom, self.top)
        return self._joined(self, top ** abs(n), bottom ** abs(n)) if abs(n) <= MAX_DEGREE else None

    def _joined(self, other: Univariate, top: fmpq_poly, bottom: fmpq_poly) -> Univariate | None:
        variables = {self.variable, other.variable} - {None}
        common = top.gcd(bottom)
        top, bottom = top // common, bottom // common
        if len(variables) != 1 or max(top.degree(), bottom.degree()) > MAX_DEGREE:
            return None
        return Univariate(variables.pop(), top, bottom)

    def bounds(self, within: Interval) -> Interval:
        """Its values, as the variable runs through an interval with a finite end.

        With x = (a + b·u)/(1 + u), or a ± u, it is Σ pₖuᵏ / Σ qₖuᵏ for u > 0. If the qₖ have one
        sign, that is an average of the pₖ/qₖ, and the outer two are its values at the ends.
        """
        a, b = (within.low, within.high) if finite(within.low) else (within.high, within.low)
        if not finite(a):
            return LINE
        above = fmpq_poly([a, b if finite(b) else 1 if b > a else -1])
        below = UNIT + X if finite(b) else UNIT
        n = max(self.top.degree(), self.bottom.degree())
        powers = [above**k * below ** (n - k) for k in range(n + 1)]
        p, q = (
            sum((power * poly[k] for k, power in enumerate(powers)), fmpq_poly())
            for poly in (self.top, self.bottom)
        )
        if q(1) < 0:
            p, q = -p, -q
        if any(q[k] < 0 for k in range(n + 1)):
            return LINE
        ratios = [p[k] / q[k] if q[k] else INFINITY * p[k] for k in range(n + 1) if p[k] or q[k]]
        low, high = min(ratios), max(ratios)
        ends = (within.low, within.low_open), (within.high, within.high_open)
        reached = [self.top(x) / self.bottom(x) for x, is_open in ends if not is_open]
        return Interval(low, high, *(low != high and end not in reached for end in (low, high)))


def constant(value: fmpq) -> Univariate:
    return Univariate(None, fmpq_poly([value]))
