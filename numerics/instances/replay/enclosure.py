"""Rigorous numbers: a rational, or else an interval whose ends are exact or come from Arb.

An operation raises `NoSuchValue` where it certainly is undefined, and `Unsure` where it may be.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic import intervals
from numerics.arithmetic.exact import RATIONALS, NoValue, rational
from numerics.arithmetic.intervals import INTERVALS, Interval, multiply, point, shortened
from numerics.refutation.replay.ranges import Unsure
from proofs.formula.operators import Arithmetic

ZERO, ONE = fmpq(0), fmpq(1)
MAX_EXACT_BITS = 6000


class NoSuchValue(ArithmeticError):
    """A zero denominator, a root outside its domain, an infinite value, a term before the start."""


class Enclosure:
    """Some number in `range`.

    It is also base + Σ slope·variable, for some numbers in these intervals. Without that form,
    x - x/2 would be wider than x, and no box would be mapped into itself.
    """

    __slots__ = ("base", "range", "slopes")

    def __init__(
        self, within: Interval, base: Interval, slopes: Mapping[Enclosure, Interval]
    ) -> None:
        self.range, self.base, self.slopes = within, base, slopes

    def __add__(self, other: Rigorous | int) -> Rigorous:
        x, y = self, _enclosed(other)
        slopes = dict(x.slopes)
        for variable, slope in y.slopes.items():
            slopes[variable] = intervals.add(slopes.get(variable, intervals.FALSE), slope)
        within = intervals.add(x.range, y.range)
        return (
            _number(within, intervals.add(x.base, y.base), slopes) if slopes else anywhere(within)
        )

    def __mul__(self, other: Rigorous | int) -> Rigorous:
        y = _enclosed(other)
        x, factor = (self, y.range) if self.slopes else (y, self.range)
        if not x.slopes:
            return anywhere(multiply(x.range, factor))
        slopes = {variable: multiply(slope, factor) for variable, slope in x.slopes.items()}
        return _number(multiply(x.range, factor), multiply(x.base, factor), slopes)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Rigorous:
        return self * -1

    def __sub__(self, other: Rigorous | int) -> Rigorous:
        return self + -other

    def __rsub__(self, other: Rigorous | int) -> Rigorous:
        return -self + other

    def __truediv__(self, other: Rigorous | int) -> Rigorous:
        return self * _divide(ONE, anywhere(range_of(other)))

    def __rtruediv__(self, other: Rigorous | int) -> Rigorous:
        return anywhere(intervals.reciprocal(self.range)) * other


Rigorous: TypeAlias = fmpq | Enclosure


def range_of(x: Rigorous | int) -> Interval:
    return x.range if isinstance(x, Enclosure) else point(fmpq(x))


def anywhere(within: Interval) -> Rigorous:
    """A number of which only the interval is known."""
    if within.partial:
        raise Unsure
    if within.is_point:
        return fmpq(within.low)
    return Enclosure(within := shortened(within), within, {})


def variable(within: Interval) -> Rigorous:
    """A number that is known to be the same wherever it is used."""
    if within.is_point:
        return fmpq(within.low)
    return Enclosure(within, intervals.FALSE, {Enclosure(within, within, {}): intervals.TRUE})


def hull(values: Iterable[Rigorous]) -> Rigorous:
    return anywhere(reduce(Interval.hull, map(range_of, values)))


def brief(x: Rigorous) -> Rigorous:
    """Rationals can double in length at every step. A long one gives way to an interval."""
    if isinstance(x, fmpq) and x.height_bits() > MAX_EXACT_BITS:
        return anywhere(shortened(point(x)))
    return x


def _enclosed(x: Rigorous | int) -> Enclosure:
    return x if isinstance(x, Enclosure) else Enclosure(within := range_of(x), within, {})


def _number(within: Interval, base: Interval, slopes: Mapping[Enclosure, Interval]) -> Rigorous:
    parts = (multiply(slope, variable.range) for variable, slope in slopes.items())
    within = within.meet(reduce(intervals.add, parts, base))
    return fmpq(within.low) if within.is_point else Enclosure(shortened(within), base, slopes)


def _divide(x: Rigorous, y: Rigorous) -> Rigorous:
    if isinstance(y, fmpq) and y == 0:
        raise NoSuchValue
    return x / y


def _lifted(name: str) -> Callable[..., Rigorous]:
    exactly, roughly = getattr(RATIONALS, name), getattr(INTERVALS, name)

    def apply(*args: Rigorous) -> Rigorous:
        if all(isinstance(x, fmpq) for x in args):
            if isinstance(value := exactly(*args), fmpq):
                return value
            if value is NoValue.UNDEFINED:
                raise NoSuchValue
        return anywhere(roughly(*map(range_of, args)))

    return apply


def _minimum(x: Rigorous, y: Rigorous) -> Rigorous:
    if isinstance(x, fmpq) and isinstance(y, fmpq):
        return min(x, y)
    a, b = range_of(x), range_of(y)
    return x if a.high <= b.low else y if b.high <= a.low else anywhere(INTERVALS.minimum(a, b))


def _choose(condition: Rigorous, then: Rigorous, otherwise: Rigorous) -> Rigorous:
    return then if condition == ONE else otherwise if condition == ZERO else hull([then, otherwise])


RIGOROUS = Arithmetic[Rigorous](
    number=rational,
    add=operator.add,
    subtract=operator.sub,
    negate=operator.neg,
    multiply=operator.mul,
    divide=_divide,
    power=_lifted("power"),
    sqrt=_lifted("sqrt"),
    log=_lifted("log"),
    exp=_lifted("exp"),
    absolute=_lifted("absolute"),
    minimum=_minimum,
    maximum=lambda x, y: -_minimum(-x, -y),
    floor=_lifted("floor"),
    factorial=_lifted("factorial"),
    binomial=_lifted("binomial"),
    times_pi=_lifted("times_pi"),
    vanish=lambda _: ZERO,
    positive=_lifted("positive"),
    nonnegative=_lifted("nonnegative"),
    zero=_lifted("zero"),
    choose=_choose,
)
"""A test is 1 where it holds, 0 where it fails, and an `Enclosure` where that is not known."""
