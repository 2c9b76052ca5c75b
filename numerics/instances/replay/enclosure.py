"""Rigorous numbers: a rational, or else an interval whose ends are exact or come from Arb.

An operation raises `NoSuchValue` where it certainly is undefined, and `Unsure` where it may be.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic.exact import RATIONALS, NoValue, rational
from numerics.arithmetic.intervals import (
    FALSE,
    INTERVALS,
    TRUE,
    Interval,
    add,
    multiply,
    point,
    shortened,
)
from numerics.instances.replay.quotient import Univariate, X, constant
from numerics.refutation.replay.ranges import Unsure
from proofs.formula.operators import Arithmetic

ZERO, ONE = fmpq(0), fmpq(1)
MAX_EXACT_BITS = 6000


class NoSuchValue(ArithmeticError):
    """A zero denominator, a root outside its domain, a term before the start."""


@dataclass(eq=False, slots=True)
class Enclosed:
    """Some number in `range`, with what is known of how it depends on variables.

    Without that, x - x/2 would be wider than x, and no box would be mapped into itself.
    """

    range: Interval
    base: Interval
    slopes: Mapping[Enclosed, Interval]
    """It is base + Σ slope·variable, for some numbers in these intervals."""
    exactly: Univariate | None = None

    def __add__(self, other: Rigorous | int) -> Rigorous:
        x, y = self, _enclosed(other)
        slopes = dict(x.slopes)
        for variable, slope in y.slopes.items():
            slopes[variable] = add(slopes.get(variable, FALSE), slope)
        exactly = x.exactly and (form := _form(other)) and x.exactly.plus(form)
        return _number(add(x.range, y.range), add(x.base, y.base), slopes, exactly or None)

    def __mul__(self, other: Rigorous | int) -> Rigorous:
        y = _enclosed(other)
        x, factor = (self, y.range) if self.slopes else (y, self.range)
        slopes = {variable: multiply(slope, factor) for variable, slope in x.slopes.items()}
        exactly = self.exactly and (form := _form(other)) and self.exactly.times(form)
        return _number(multiply(x.range, factor), multiply(x.base, factor), slopes, exactly or None)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Rigorous:
        return self * -1

    def __sub__(self, other: Rigorous | int) -> Rigorous:
        return self + -other

    def __rsub__(self, other: Rigorous | int) -> Rigorous:
        return -self + other

    def __truediv__(self, other: Rigorous | int) -> Rigorous:
        return self * (ONE / other)

    def __rtruediv__(self, other: Rigorous | int) -> Rigorous:
        return _power(self, -ONE) * other


Rigorous: TypeAlias = fmpq | Enclosed


def range_of(x: Rigorous | int) -> Interval:
    return x.range if isinstance(x, Enclosed) else point(fmpq(x))


def anywhere(within: Interval) -> Rigorous:
    """A number of which only the interval is known."""
    return _number(within, within, {}, None)


def variable(within: Interval) -> Rigorous:
    """A number that is known to be the same wherever it is used."""
    name = Enclosed(within, within, {})
    return _number(within, FALSE, {name: TRUE}, Univariate(name, X))


def hull(values: Iterable[Rigorous]) -> Rigorous:
    return anywhere(reduce(Interval.hull, map(range_of, values)))


def brief(x: Rigorous) -> Rigorous:
    """Rationals can double in length at every step. A long one gives way to an interval."""
    if isinstance(x, fmpq) and x.height_bits() > MAX_EXACT_BITS:
        return anywhere(shortened(point(x)))
    return x


def _enclosed(x: Rigorous | int) -> Enclosed:
    return x if isinstance(x, Enclosed) else Enclosed(within := range_of(x), within, {})


def _form(x: Rigorous | int) -> Univariate | None:
    return x.exactly if isinstance(x, Enclosed) else constant(fmpq(x))


def _number(
    within: Interval,
    base: Interval,
    slopes: Mapping[Enclosed, Interval],
    exactly: Univariate | None,
) -> Rigorous:
    if within.partial:
        raise Unsure
    if slopes:
        parts = (multiply(slope, variable.range) for variable, slope in slopes.items())
        within = within.meet(reduce(add, parts, base))
    if exactly and isinstance(exactly.variable, Enclosed):
        within = within.meet(exactly.bounds(exactly.variable.range))
    if within.is_point:
        return fmpq(within.low)
    within = shortened(within)
    return Enclosed(within, base if slopes else within, slopes, exactly)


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


_any_power, _any_absolute = _lifted("power"), _lifted("absolute")


def _power(x: Rigorous, n: Rigorous) -> Rigorous:
    value = _any_power(x, n)
    is_whole = isinstance(n, fmpq) and n.q == 1
    if is_whole and isinstance(x, Enclosed) and x.exactly and isinstance(value, Enclosed):
        return _number(value.range, value.range, {}, x.exactly.power(int(range_of(n).low.p)))
    return value


def _absolute(x: Rigorous) -> Rigorous:
    within = range_of(x)
    return x if within.low >= ZERO else -x if within.high <= ZERO else _any_absolute(x)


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
    power=_power,
    sqrt=_lifted("sqrt"),
    log=_lifted("log"),
    exp=_lifted("exp"),
    absolute=_absolute,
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
"""A test is 1 where it holds, 0 where it fails, and an `Enclosed` where that is not known."""
