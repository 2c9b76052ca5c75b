"""Orbits near an attracting fixed point at x = 0 of the map x → λ·x·(1 + w(x)).

A truncated series Φ grows by a constant at each step, up to a bounded residual. So n steps add n
constants to Φ, and inverting Φ gives the point reached.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from flint import arb, arb_poly, ctx

from numerics.orbit.horizon.method import NEVER, Unsuitable
from numerics.orbit.horizon.series import (
    HALF,
    ONE,
    Residual,
    divide,
    eliminate,
    largest_radius,
    log_of,
    majorant,
    order_for,
    quotient_bound,
    whole,
    within,
)

NEWTON_STEPS = 60
SHRINKINGS = 2000


@dataclass(frozen=True)
class Germ:
    """The map x → x + x^(order + 1)·top(x)/bottom(x)."""

    order: int
    top: arb_poly
    bottom: arb_poly
    defined: Callable[[arb, bool], bool]
    """Whether the step as written is defined up to this distance from 0, and if asked at 0 too."""

    def mirrored(self) -> Germ:
        flip = arb_poly([0, -1])
        return Germ(
            self.order, self.top(flip) * (-1) ** self.order, self.bottom(flip), self.defined
        )


class Attractor(Protocol):
    def wait(self, x: arb) -> int: ...

    def leap(self, x: arb, steps: int) -> arb: ...


class Parabolic:
    """λ = 1, from the right. Φ = Σ c_k·x^k + c·log x, with k from −m, solves Abel's equation."""

    def __init__(self, germ: Germ, bits: int) -> None:
        self._m = m = germ.order
        self._pull = -germ.top[0] / germ.bottom[0]
        if not self._pull > 0:
            raise Unsuitable
        order, w = order_for(bits) + 2 * m, germ.top.left_shift(m)
        r = largest_radius(lambda r: quotient_bound(w, germ.bottom, r) <= HALF)
        up, down = germ.bottom + w, germ.bottom
        falling = _powers(divide(down, up, order + m), m, order + m)
        rising = _powers(divide(up, down, order), order - m - 1, order)
        columns = [(p - ONE).right_shift(k) for k, p in enumerate(falling, 1)][::-1]
        columns.append(log_of(up, down, order))
        columns += [(p - ONE).left_shift(k) for k, p in enumerate(rising, 1)]
        weights, rest = eliminate(ONE, enumerate(c.truncate(order) for c in columns))
        self._log, weights[m] = weights[m], arb(0)
        self._series = arb_poly(weights)
        # With |w| ≤ 1/2: |(1 + w)^k − 1| ≤ 2^m·1.5^(k + m) + 1, and |log(1 + w)| ≤ 1.
        ceiling = 1 + abs(self._log) + 2 ** (m + 1) * majorant(self._series, 1.5 * r) / r**m
        residual = Residual(rest, order, r, ceiling)
        slope = [(m - k) * c for k, c in enumerate(weights)]
        slope[m] = -self._log
        self._slope = arb_poly(slope) * (1 / arb(m))

        def traps(x: arb) -> bool:
            disc = within(x)
            inward = germ.top(disc) / germ.bottom(disc) < 0
            return inward and self._slope(disc) > 0 and germ.defined(x, False)

        self._reach = _reach(residual, bits, traps)
        self._slip = residual.bound(self._reach)

    def wait(self, x: arb) -> int:
        if 0 < x <= self._reach:
            return 0
        covered = x.mid() ** -self._m if x > 0 else 0
        return whole((self._reach**-self._m - covered) / (self._m * self._pull), NEVER)

    def leap(self, x: arb, steps: int) -> arb:
        def point(u: arb) -> arb:
            return 1 / u.root(self._m)

        def level(u: arb) -> arb:
            return u * self._series(point(u)) - self._log * u.log() / self._m

        start = x**-self._m
        target = level(start) + steps * (1 + within(self._slip))
        floor = (self._reach**-self._m).upper()
        return point(_invert(level, self._slope, point, self._reach, target, start, floor.max))


class Geometric:
    """0 < |λ| < 1. Φ = log|x| + Σ c_k·x^k is the logarithm of Koenigs's function."""

    def __init__(self, germ: Germ, bits: int) -> None:
        self._rate = rate = 1 + germ.top[0] / germ.bottom[0]
        if not 0 < abs(rate) < 1:
            raise Unsuitable
        order, down = order_for(bits), germ.bottom
        w = ((germ.top + down) * (1 / rate) - down).right_shift(1).left_shift(1)
        r = largest_radius(lambda r: quotient_bound(w, down, r) <= HALF)
        powers = _powers(divide(down + w, down, order) * rate, order - 1, order)
        columns = ((k, (p - ONE).left_shift(k).truncate(order)) for k, p in enumerate(powers, 1))
        weights, rest = eliminate(-log_of(down + w, down, order), columns)
        self._series = arb_poly([arb(0), *weights])
        self._slope = ONE + self._series.derivative().left_shift(1)
        residual = Residual(rest, order, r, 1 + 2 * majorant(self._series, 1.5 * r))

        def contraction(x: arb) -> arb:
            return abs(rate) * (1 + quotient_bound(w, down, x))

        def traps(x: arb) -> bool:
            return contraction(x) < 1 and self._slope(within(x)) > 0 and germ.defined(x, False)

        self._reach = x = _reach(residual, bits + whole(-(1 - abs(rate)).log(), bits), traps)
        # The residual vanishes at 0, so along the orbit it is summed as a geometric series.
        self._slip = x * residual.bound(x, vanishing=1) / (1 - contraction(x))

    def wait(self, x: arb) -> int:
        if 0 < abs(x) <= self._reach:
            return 0
        return whole((self._reach / x.abs_upper()).log() / abs(self._rate).log(), NEVER)

    def leap(self, x: arb, steps: int) -> arb:
        sign = x.sgn() * (self._rate.sgn() if steps % 2 else 1)

        def point(u: arb) -> arb:
            return sign * u.exp()

        def level(u: arb) -> arb:
            return u + self._series(point(u))

        target = abs(x).log() + self._series(x) + steps * abs(self._rate).log() + within(self._slip)
        ceiling = self._reach.log().lower()
        return point(_invert(level, self._slope, point, self._reach, target, target, ceiling.min))


class Reached:
    """|λ| < 1, and the orbit is already as close to the fixed point as the digits can show."""

    def __init__(self, germ: Germ, bits: int) -> None:
        self._reach = arb(2) ** -bits
        disc = within(self._reach)
        self._rate = (1 + germ.top(disc) / germ.bottom(disc)).abs_upper()
        if not (self._rate < 1 and germ.defined(self._reach, True)):
            raise Unsuitable
        self._guess = whole(-bits / self._rate.log(), NEVER)

    def wait(self, x: arb) -> int:
        return 0 if abs(x) <= self._reach else self._guess

    def leap(self, x: arb, steps: int) -> arb:
        return within(x * self._rate**steps)


def _powers(series: arb_poly, count: int, order: int) -> list[arb_poly]:
    powers = [series]
    while len(powers) < count:
        powers.append((powers[-1] * series).truncate(order))
    return powers


def _reach(residual: Residual, bits: int, traps: Callable[[arb], bool]) -> arb:
    """A distance within which the tail is negligible and the orbit stays."""
    x = residual.radius
    for _ in range(SHRINKINGS):
        x = (x * 7 / 8).mid()
        if residual.tail(x) < arb(2) ** -bits and traps(x):
            return x
    raise Unsuitable


def _invert(
    level: Callable[[arb], arb],
    slope: arb_poly,
    point: Callable[[arb], arb],
    reach: arb,
    target: arb,
    guess: arb,
    clamp: Callable[[arb], arb],
) -> arb:
    """Enclose the u at which Φ is the target. Newton guesses; the mean value theorem proves."""
    u = clamp(guess.mid())
    for _ in range(NEWTON_STEPS):
        change = ((target.mid() - level(u)) / slope(point(u))).mid()
        u = clamp((u + change).mid())
        if abs(change) < target.rad() + abs(u) * arb(2) ** (16 - ctx.prec):
            break
    return u + (target - level(u)) / slope(within(reach))
