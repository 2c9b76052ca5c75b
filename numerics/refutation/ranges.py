"""Interval arithmetic with rational and infinite ends, for statements about all later t."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import ceil, floor, inf
from typing import TypeAlias

from flint import arb

from numerics.arithmetic.balls import ball
from numerics.arithmetic.digits import dyadic, outward
from numerics.arithmetic.exact import rational
from numerics.refutation.replay.valuation import EXTREME, Real
from proofs.formula.tree import Expr, If, Named, Num, Op, Rel

End: TypeAlias = Fraction | float
"""The only floats are the two infinities."""

NOUGHT, UNIT = Fraction(0), Fraction(1)
MAX_POWER = 64


class Unsure(ArithmeticError):
    """The formula may be undefined somewhere in the ranges."""


@dataclass(frozen=True)
class Range:
    """The reals from `low` to `high`, without zero if `punctured`: 1/t > 0 needs that."""

    low: End
    high: End
    punctured: bool = False

    @staticmethod
    def around(value: Real) -> Range:
        if (exactly := value.rational) is not None:
            return Range(exactly, exactly)
        signed = value.ball > 0 or value.ball < 0
        return Range(-_above(-value.ball), _above(value.ball), signed)

    def __str__(self) -> str:
        if isinstance(self.low, Fraction) and self.low == self.high:
            return Real.of(self.low).text()
        ends = ((self.low, "at least", 0), (self.high, "at most", 1))
        parts = [f"{w} {outward(rational(x), 6)[i]}" for x, w, i in ends if isinstance(x, Fraction)]
        return " and ".join(parts) or "some number"

    @property
    def nonzero(self) -> bool:
        return self.punctured or self.low > 0 or self.high < 0

    @property
    def positive(self) -> bool:
        return self.low >= 0 and self.nonzero

    def __or__(self, other: Range) -> Range:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Range(low, high, self.nonzero and other.nonzero)

    def covers(self, other: Range) -> bool:
        inside = self.low <= other.low and other.high <= self.high
        return inside and (other.nonzero or not self.nonzero)

    def __neg__(self) -> Range:
        return Range(-self.high, -self.low, self.punctured)

    def __add__(self, other: Range) -> Range:
        aligned = min(self.low, other.low) >= 0 or max(self.high, other.high) <= 0
        punctured = aligned and (self.nonzero or other.nonzero)
        return Range(_sum(self.low, other.low), _sum(self.high, other.high), punctured)

    def __mul__(self, other: Range) -> Range:
        corners = [_product(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Range(min(corners), max(corners), self.nonzero and other.nonzero)

    def __abs__(self) -> Range:
        return Range(max(self.low, -self.high, NOUGHT), max(self.high, -self.low), self.nonzero)

    def inverse(self) -> Range:
        if self.positive:
            low = NOUGHT if self.high == inf else 1 / self.high
            return Range(low, 1 / self.low if self.low else inf, punctured=True)
        if (-self).positive:
            return -(-self).inverse()
        raise Unsure


def enclose(formula: Expr, leaves: Mapping[Expr, Range]) -> Range:
    """All the values of a formula, which is defined throughout. Raises `Unsure` otherwise."""
    match formula:
        case Num(value):
            return Range(value, value)
        case Named(_, body):
            return enclose(body, leaves)
        case If(condition, then, otherwise):
            taken = decide(condition, leaves)
            if taken is None:
                return enclose(then, leaves) | enclose(otherwise, leaves)
            return enclose(then if taken else otherwise, leaves)
        case Op("pi"):
            return Range(-_above(-arb.pi()), _above(arb.pi()))
        case Op(name, (only,)):
            return _OPERATIONS[name](enclose(only, leaves))
        case Op(name, args):
            return reduce(_OPERATIONS[name], (enclose(arg, leaves) for arg in args))
    return leaves[formula]


def decide(relation: Rel, leaves: Mapping[Expr, Range]) -> bool | None:
    """True if the relation holds throughout, and False if it fails throughout."""
    ascending = relation.ascending()
    gap = enclose(ascending.right, leaves) + -enclose(ascending.left, leaves)
    if ascending.op == "<":
        return True if gap.positive else False if gap.high <= 0 else None
    if ascending.op == "<=":
        return True if gap.low >= 0 else False if (-gap).positive else None
    return True if gap.low == gap.high == 0 else False if gap.nonzero else None


def _sum(a: End, b: End) -> End:
    return a if isinstance(a, float) else b if isinstance(b, float) else a + b


def _product(a: End, b: End) -> End:
    if a == 0 or b == 0:
        return NOUGHT
    if isinstance(a, float) or isinstance(b, float):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b


def _above(value: arb) -> End:
    """A rational of moderate size, or infinity, above the whole ball."""
    top = value.upper()
    if not top < EXTREME:
        return inf
    if abs(top) * EXTREME < 1:
        return 1 / dyadic(EXTREME) if top > 0 else NOUGHT
    return dyadic(top.max(-EXTREME))


def _increasing(function: Callable[[arb], arb], x: Range, least: End, domain: End) -> Range:
    """The image under a function that rises from `least` at `domain` to infinity."""

    def bound(end: End, side: int) -> End:
        if end == domain:
            return least
        return inf if isinstance(end, float) else side * _above(side * function(ball(end)))

    return Range(max(least, bound(x.low, -1)), bound(x.high, 1))


def _exp(x: Range) -> Range:
    image = _increasing(arb.exp, x, NOUGHT, -inf)
    return Range(image.low, image.high, punctured=True)


def _log(x: Range) -> Range:
    if not x.positive:
        raise Unsure
    image = _increasing(arb.log, x, -inf, NOUGHT)
    return Range(image.low, image.high, x.low > 1 or x.high < 1)


def _power(base: Range, exponent: Range) -> Range:
    n = exponent.low
    if n == exponent.high and n == floor(n) and -MAX_POWER <= n <= MAX_POWER:
        if n < 0:
            return _power(base.inverse(), -exponent)
        base = base if n % 2 else abs(base)
        powers = Range(base.low ** int(n), base.high ** int(n), base.nonzero)
        return powers if n else Range(UNIT, UNIT)
    if base.positive:
        return _exp(exponent * _log(base))
    if base.low < 0 or exponent.low < 0:
        raise Unsure
    at_zero = Range(NOUGHT, NOUGHT if exponent.positive else UNIT)
    return at_zero | _power(Range(NOUGHT, base.high, True), exponent) if base.high else at_zero


def _rounded(rounding: Callable[[Fraction], int], x: Range) -> Range:
    low, high = (e if isinstance(e, float) else Fraction(rounding(e)) for e in (x.low, x.high))
    return Range(low, high)


def _max(a: Range, b: Range) -> Range:
    punctured = (a.nonzero and b.nonzero) or a.positive or b.positive
    return Range(max(a.low, b.low), max(a.high, b.high), punctured)


_OPERATIONS: Mapping[str, Callable[..., Range]] = {
    "+": Range.__add__,
    "*": Range.__mul__,
    "/": lambda a, b: a * b.inverse(),
    "^": _power,
    "neg": Range.__neg__,
    "abs": Range.__abs__,
    "max": _max,
    "min": lambda a, b: -_max(-a, -b),
    "sqrt": lambda x: _power(x, Range(UNIT / 2, UNIT / 2)),
    "exp": _exp,
    "log": _log,
    "floor": lambda x: _rounded(floor, x),
    "ceil": lambda x: _rounded(ceil, x),
}
