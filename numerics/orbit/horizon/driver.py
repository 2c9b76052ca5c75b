"""Reach any index: plain steps until a method applies, then one leap for each stretch."""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from numerics.arithmetic.balls import precision
from numerics.arithmetic.digits import printable
from numerics.arithmetic.formula import Undefined
from numerics.orbit.horizon.affine import MatrixPowers, Memoryless, RationalCoefficients
from numerics.orbit.horizon.fixed_points import FixedPoints
from numerics.orbit.horizon.method import HorizonMethod, Unsuitable
from numerics.orbit.horizon.stretch import SmoothStretch, stretch_at
from numerics.orbit.iteration import Iteration
from numerics.orbit.orbit import Orbit, Stepper
from proofs.budget import OutOfWork
from proofs.errors import InputError

METHODS: Sequence[Callable[[SmoothStretch, int], HorizonMethod]] = (
    MatrixPowers,
    Memoryless,
    RationalCoefficients,
    FixedPoints,
)
"""The first that does not raise `Unsuitable` is used."""

MAX_STEPS = 10**8
GUARD_BITS = 400
"""Rounding errors grow with the number of steps leapt. This covers 10^100 of them."""
NEAR = 300
"""This many plain steps cost less than setting a method up, even at low precision."""
CHUNK = 2000
VANISHING = arb((1, -(2**64)))
PATIENCE = 100_000
"""Plain steps, beyond those expected, to wait for an orbit to come near a fixed point."""


class TooFar(InputError):
    """The index would take more plain steps than the limit allows, or the terms outgrow print."""


@dataclass(frozen=True)
class _Stop:
    t: int
    state: tuple[arb, ...]


class Horizon:
    """The state of an iteration at any t, for one choice of parameters, to about `bits` bits.

    Set-up and plain steps are shared between calls, in any order of t. A wide or NaN ball means
    that more bits are needed. `progress` hears of plain steps: those done, and those expected.
    """

    def __init__(
        self,
        iteration: Iteration | Stepper,
        values: Mapping[str, Fraction],
        bits: int,
        *,
        limit: int = MAX_STEPS,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self._stepper, self._values = Stepper.of(iteration), values
        self._bits, self._limit, self._progress = bits, limit, progress
        self.precision = bits + GUARD_BITS
        """The working precision, at which formulas in the state are best evaluated too."""
        self.methods: list[str] = []
        """The names of the methods used so far."""
        self.steps = 0
        self._stretches: list[tuple[SmoothStretch, HorizonMethod | None]] = []
        with precision(self.precision):
            self._orbit = Orbit(self._stepper, values)
        self._stops = [_Stop(self._orbit.t, tuple(self._orbit.state))]

    def at(self, t: int, *, goal: int | None = None) -> tuple[arb, ...]:
        """Enclose `iteration.state` at t. A later `goal` makes estimates and refusals cover it.

        Raises `TooFar`, and `Undefined` if some step before t is.
        """
        if t < self._stepper.start:
            raise InputError(f"{t} is before the first index, {self._stepper.start}")
        goal = max(t, goal or t)
        with precision(self.precision):
            stop = self._stops[bisect_right(self._stops, t, key=lambda stop: stop.t) - 1]
            while stop.t < t and stop.state and not any(map(arb.is_nan, stop.state)):
                stop = self._cross(stop, t, goal)
        if self._orbit.undefined is not None and any(map(arb.is_nan, stop.state)):
            raise Undefined(self._orbit.undefined)
        return stop.state

    def _cross(self, stop: _Stop, t: int, goal: int) -> _Stop:
        """Go as far as t, or to the end of the current stretch."""
        if goal - stop.t <= min(self._limit, NEAR + self._bits**2 // 500):
            return self._iterate(stop, min(t, stop.t + CHUNK), goal - stop.t)
        stretch, method = self._stretch(stop.t)
        end, last = (x if stretch.end is None else min(x, stretch.end) for x in (t, goal))
        patience = None
        while stop.t < end and not any(map(arb.is_nan, stop.state)):
            left = last - stop.t
            wait = method.wait(stop.t, stop.state) if method else left
            if method and not wait:
                self.methods += [method.name] * (method.name not in self.methods)
                leapt = method.leap(stop.t, stop.state, end)
                reached = _Stop(end, tuple(_tamed(x, end) for x in leapt))
                return self._keep(reached) if end == stretch.end else reached
            patience = patience or stop.t + 8 * wait + min(PATIENCE, self._limit)
            if left > self._limit and (wait > self._limit or stop.t > patience):
                slow = wait > self._limit
                raise TooFar(
                    f"{_reason(method, slow)}, and {_count(min(left, wait) if slow else left)} "
                    f"steps are more than the limit of {_count(self._limit)}"
                )
            # An estimated wait is asked again before it is over.
            ahead = min(max(wait // 2, 16), CHUNK)
            stop = self._iterate(stop, min(end, stop.t + ahead), min(left, wait))
        return stop

    def _iterate(self, stop: _Stop, t: int, expected: int) -> _Stop:
        orbit = self._orbit
        if orbit.t != stop.t or orbit.lost:
            self._orbit = orbit = Orbit(self._stepper, self._values)
            orbit.t, orbit.state = stop.t, list(stop.state)
        state = orbit.state = [_tamed(x, t) for x in orbit.advance(t)]
        total, self.steps = self.steps + expected, self.steps + t - stop.t
        if self._progress:
            self._progress(self.steps, max(total, self.steps))
        reached = _Stop(t, tuple(state))
        return reached if orbit.lost else self._keep(reached)

    def _keep(self, stop: _Stop) -> _Stop:
        insort(self._stops, stop, key=lambda stop: stop.t)
        return stop

    def _stretch(self, t: int) -> tuple[SmoothStretch, HorizonMethod | None]:
        for stretch, method in self._stretches:
            if stretch.begin <= t and (stretch.end is None or t < stretch.end):
                return stretch, method
        stretch = stretch_at(self._stepper, self._values, t)
        short = stretch.end is not None and stretch.end - t <= NEAR
        self._stretches.append((stretch, None if short else _method(stretch, self._bits)))
        return self._stretches[-1]


def _tamed(x: arb, t: int) -> arb:
    """Squaring doubles the length of an exponent, and would make each step slower than the last."""
    if printable(x):
        return x
    if abs(x) > 1:
        raise TooFar(f"by the index {t} the sequence has grown too large to print")
    return arb(0, VANISHING) if abs(x) < VANISHING else arb.nan()


def _method(stretch: SmoothStretch, bits: int) -> HorizonMethod | None:
    for method in METHODS:
        with suppress(Unsuitable, OutOfWork):
            return method(stretch, bits)
    return None


def _reason(method: HorizonMethod | None, slow: bool) -> str:
    if method is None:
        return "no far-horizon method fits this step, so it has to be iterated"
    if slow:
        return "at these parameters the series applies only after a long run of plain steps"
    return "the sequence does not come near a fixed point, so it has to be iterated"


def _count(steps: int) -> str:
    figures = str(steps)
    return f"{steps:,}" if len(figures) < 13 else f"about {figures[0]}e{len(figures) - 1}"
