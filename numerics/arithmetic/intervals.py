"""Interval arithmetic for programs, with exact rational ends that may be open or infinite.

A ball cannot hold x ≥ 0 or x < 1, and its ends are blurred, so it decides no tie.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import total_ordering
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from numerics.arithmetic.balls import BALLS, precision
from proofs.formula.operators import Arithmetic

End: TypeAlias = Any
"""An `fmpq`, `INFINITY` or `-INFINITY`."""

EXACT_BITS, ROUNDED_BITS, MAX_EXPONENT = 1024, 192, 1 << 14
ZERO, ONE = fmpq(0), fmpq(1)
HUGE = fmpq(2) ** MAX_EXPONENT


@total_ordering
class _Infinity:
    """As the end of an interval it is never reached, so its product with zero is zero."""

    def __lt__(self, other: End) -> bool:
        return self is not INFINITY and other is not self

    def __neg__(self) -> End:
        return _BELOW_ALL if self is INFINITY else INFINITY

    def __abs__(self) -> End:
        return INFINITY

    def __add__(self, other: End) -> End:
        return self

    def __mul__(self, other: End) -> End:
        return self if other > ZERO else -self if other < ZERO else ZERO

    __radd__, __rmul__ = __add__, __mul__


INFINITY: End = _Infinity()
_BELOW_ALL: End = _Infinity()


def finite(end: End) -> bool:
    return type(end) is fmpq


class Interval(NamedTuple):
    low: End
    high: End
    low_open: bool = False
    high_open: bool = False
    partial: bool = False
    """Whether the value may be undefined. The ends bound it where it is defined."""

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    @property
    def is_empty(self) -> bool:
        return bool(self.low > self.high or (self.is_point and (self.low_open or self.high_open)))

    @property
    def positive(self) -> bool:
        return bool(self.low > ZERO or (self.low_open and self.low == ZERO))

    @property
    def negative(self) -> bool:
        return bool(self.high < ZERO or (self.high_open and self.high == ZERO))

    @property
    def sign(self) -> int:
        """0 unless the whole interval is on one side of zero."""
        return self.positive - self.negative

    def end(self, side: int) -> End:
        return self.high if side > 0 else self.low

    def hull(self, other: Interval) -> Interval:
        low, low_open = min((self.low, self.low_open), (other.low, other.low_open))
        high, closed = max((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not closed, self.partial or other.partial)

    def meet(self, other: Interval) -> Interval:
        low, low_open = max((self.low, self.low_open), (other.low, other.low_open))
        high, closed = min((self.high, not self.high_open), (other.high, not other.high_open))
        return Interval(low, high, low_open, not closed, self.partial and other.partial)

    def within(self, other: Interval) -> bool:
        return self.hull(other)[:4] == other[:4]

    def middle(self) -> fmpq:
        """A short number well inside. Far-off ends are approached in growing leaps."""
        low, high = self.low, self.high
        if self.is_point:
            return fmpq(low)
        if low < ZERO < high:
            return ZERO
        if high <= ZERO:
            return -negate(self).middle()
        if high > (far := (low + 2) * min(low + 2, fmpq(2**16))) * 2:
            return fmpq(far.floor())
        third = (high + -low) / 3
        return _simplest(low + third, high - third)

    def ball(self) -> arb:
        return arb(self.low).union(arb(self.high)) if not self.is_point else arb(self.low)


def point(value: End) -> Interval:
    return Interval(value, value)


LINE = Interval(-INFINITY, INFINITY, True, True)
UNKNOWN = Interval(-INFINITY, INFINITY, True, True, True)
NONNEGATIVE = Interval(ZERO, INFINITY, False, True)
TRUE, FALSE, EITHER = point(ONE), point(ZERO), Interval(ZERO, ONE)


def _simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator between two positive numbers."""
    wholes = []
    while low.ceil() > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    value = fmpq(low.ceil())
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


def _outward(value: arb, side: int) -> End:
    """A rational of bounded length beyond the ball, on the same side of zero if the ball is."""
    end = value.upper() if side > 0 else value.lower()
    if not end.is_finite():
        return INFINITY * side
    mantissa, exponent = end.man_exp()
    size, sign = exponent + mantissa.bit_length(), 1 if mantissa > 0 else -1
    if size > MAX_EXPONENT:
        return (INFINITY if sign == side else HUGE) * sign
    if size < -MAX_EXPONENT:
        return sign / HUGE if sign == side else ZERO
    return end.fmpq()


def shortened(x: Interval) -> Interval:
    """The interval, with ends that have grown long rounded outwards."""
    if all(not finite(end) or end.height_bits() <= EXACT_BITS for end in x[:2]):
        return x
    return _increasing(lambda value: value, x, -INFINITY)


def _increasing(function: Callable[[arb], arb], x: Interval, least: End) -> Interval:
    """The image under a strictly increasing function, which tends to `least` on the left."""
    with precision(ROUNDED_BITS):
        low = max(least, _outward(function(arb(x.low)), -1)) if finite(x.low) else least
        high = _outward(function(arb(x.high)), 1) if finite(x.high) else INFINITY
    low_open = x.low_open or not finite(low) or (low == ZERO and x.positive and least < ZERO)
    return Interval(low, high, low_open, x.high_open or not finite(high), x.partial)


def negate(x: Interval) -> Interval:
    return Interval(-x.high, -x.low, x.high_open, x.low_open, x.partial)


def add(x: Interval, y: Interval) -> Interval:
    opens = x.low_open or y.low_open, x.high_open or y.high_open
    return Interval(x.low + y.low, x.high + y.high, *opens, x.partial or y.partial)


def subtract(x: Interval, y: Interval) -> Interval:
    return add(x, negate(y))


def multiply(x: Interval, y: Interval) -> Interval:
    partial = x.partial or y.partial
    if x.is_point and y.is_point:
        return Interval(value := x.low * y.low, value, False, False, partial)
    # A product of ends is reached if both are, or if one that is reached is zero.
    corners = [
        (a * b, (a_open and (b_open or b != ZERO)) or (b_open and a != ZERO))
        for a, a_open in ((x.low, x.low_open), (x.high, x.high_open))
        for b, b_open in ((y.low, y.low_open), (y.high, y.high_open))
    ]
    low, low_open = min(corners)
    high, closed = max((value, not is_open) for value, is_open in corners)
    return Interval(low, high, low_open, not closed, partial)


def reciprocal(x: Interval) -> Interval:
    if x.low < ZERO:
        return negate(reciprocal(negate(x))) if x.high <= ZERO else UNKNOWN
    if x.high == ZERO:
        return UNKNOWN
    low = 1 / x.high if finite(x.high) else ZERO
    high = INFINITY if x.low == ZERO else 1 / x.low
    return Interval(low, high, x.high_open, x.low_open or x.low == 0, x.partial or not x.positive)


def _absolute(x: Interval) -> Interval:
    if x.low < ZERO < x.high:
        return x.hull(negate(x))._replace(low=ZERO, low_open=False)
    return x if x.low >= ZERO else negate(x)


def _minimum(x: Interval, y: Interval) -> Interval:
    return x.hull(y)._replace(high=(both := x.meet(y)).high, high_open=both.high_open)


def _log(x: Interval) -> Interval:
    if x.low < ZERO or x.high == ZERO:
        return UNKNOWN
    return _increasing(arb.log, x._replace(partial=x.partial or not x.positive), -INFINITY)


def _exp(x: Interval) -> Interval:
    value = _increasing(arb.exp, x, ZERO)
    return value._replace(low_open=True) if value.low == ZERO else value


def _raised(end: End, exponent: fmpq, side: int) -> End:
    """A bound on a non-negative number to a positive power, exact where that is rational."""
    if not finite(end) or end in (ZERO, ONE):
        return end
    if end.height_bits() * exponent.p <= 4 * EXACT_BITS and exponent.q <= EXACT_BITS:
        degree = int(exponent.q)
        root = fmpq(end.p.root(degree), end.q.root(degree))
        if root**degree == end:
            return root ** int(exponent.p)
    with precision(ROUNDED_BITS):
        return max(ZERO, _outward(arb(end) ** arb(exponent), side))


def _power(base: Interval, exponent: Interval) -> Interval:
    if not exponent.is_point:
        if base.low == ZERO and not base.low_open and exponent.low >= ZERO:
            at_zero = (FALSE if exponent.positive else EITHER)._replace(
                partial=base.partial or exponent.partial
            )
            above = base._replace(low_open=True)
            return at_zero if base.is_point else at_zero.hull(_power(above, exponent))
        return _exp(multiply(exponent, _log(base)))
    n, partial = exponent.low, base.partial or exponent.partial
    if n <= ZERO:
        one = TRUE._replace(partial=partial)
        return reciprocal(_power(base, negate(exponent))) if n else one
    if base.low >= ZERO:
        low, high = _raised(base.low, n, -1), _raised(base.high, n, 1)
        low_open = base.low_open or (low == ZERO and base.positive)
        return Interval(low, high, low_open, base.high_open or not finite(high), partial)
    if n.q != 1:
        return UNKNOWN
    if n.p % 2 == 0:
        return _power(_absolute(base), exponent)
    below = negate(_power(negate(base).meet(NONNEGATIVE), exponent))._replace(partial=partial)
    return below.hull(_power(base.meet(NONNEGATIVE), exponent)) if base.high > ZERO else below


def _floor(x: Interval) -> Interval:
    low, high = (fmpq(end.floor()) if finite(end) else end for end in x[:2])
    return Interval(low, high, not finite(low), not finite(high), x.partial)


def _counting(count: Callable[..., arb], least: fmpq) -> Callable[..., Interval]:
    """An interval that is no point holds fractions, at which there is no value."""

    def apply(*args: Interval) -> Interval:
        if all(n.is_point and n.low.q == 1 for n in args):
            with precision(EXACT_BITS):
                value = count(*(arb(n.low.p) for n in args))
                if value.is_finite():
                    low, high = _outward(value, -1), _outward(value, 1)
                    partial = any(n.partial for n in args)
                    return Interval(low, high, False, not finite(high), partial)
        return Interval(least, INFINITY, False, True, True)

    return apply


def _choose(condition: Interval, then: Interval, otherwise: Interval) -> Interval:
    value = then if condition.low else then.hull(otherwise) if condition.high else otherwise
    return value._replace(partial=True) if condition.partial else value


def _test(x: Interval, holds: bool, fails: bool) -> Interval:
    return (TRUE if holds else FALSE if fails else EITHER)._replace(partial=x.partial)


INTERVALS = Arithmetic[Interval](
    number=lambda value: point(fmpq(value.numerator, value.denominator)),
    add=add,
    subtract=subtract,
    negate=negate,
    multiply=multiply,
    divide=lambda x, y: multiply(x, reciprocal(y)),
    power=_power,
    sqrt=lambda x: _power(x, point(fmpq(1, 2))),
    log=_log,
    exp=_exp,
    absolute=_absolute,
    minimum=_minimum,
    maximum=lambda x, y: negate(_minimum(negate(x), negate(y))),
    floor=_floor,
    factorial=_counting(BALLS.factorial, ONE),
    binomial=_counting(BALLS.binomial, ZERO),
    times_pi=lambda x: _increasing(lambda value: value * arb.pi(), x, -INFINITY),
    vanish=lambda x: FALSE._replace(partial=x.partial),
    positive=lambda x: _test(x, x.positive, x.high <= ZERO),
    nonnegative=lambda x: _test(x, x.low >= ZERO, x.negative),
    zero=lambda x: _test(x, x.low == x.high == ZERO, x.sign != 0),
    choose=_choose,
)
OPERATIONS: Mapping[str, Callable[..., Interval]] = {
    **INTERVALS.operations,
    "square": lambda x, _: multiply(size := _absolute(x), size),
}
"""`square` is for a product of a register with itself, which cannot be negative."""
