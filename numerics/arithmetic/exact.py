"""Exact arithmetic for programs: rationals, and closed forms where a value is irrational."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

from numerics.arithmetic.balls import NAN, precision, rising
from numerics.arithmetic.closed import MAX_BITS, PI, Closed, Intractable
from proofs.formula.operators import Arithmetic
from proofs.formula.rationals import FRACTIONS

MAX_RATIONAL_BITS = 1 << 18


class NoValue(Enum):
    UNDEFINED = "outside the domain of some operation"
    UNKNOWN = "beyond exact arithmetic"


Number: TypeAlias = fmpq | Closed
Exact: TypeAlias = Number | NoValue
ZERO, ONE = fmpq(0), fmpq(1)


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def to_ball(value: Exact) -> arb:
    if isinstance(value, fmpq):
        return arb(value)
    return value.ball() if isinstance(value, Closed) else NAN


def _closed(x: Number) -> Closed:
    if isinstance(x, Closed):
        return x
    if x.height_bits() > MAX_BITS:
        raise Intractable
    return Closed.of(fraction(x))


def _simplest(x: Closed) -> Number:
    value = x.rational()
    return x if value is None else rational(value)


def _sign(x: Number) -> int:
    return x.sign() if isinstance(x, Closed) else (x > ZERO) - (x < ZERO)


def _field(operation: Callable[[Any, Any], Any]) -> Callable[[Number, Number], Number]:
    def apply(x: Number, y: Number) -> Number:
        if isinstance(x, Closed) or isinstance(y, Closed):
            return _simplest(operation(_closed(x), _closed(y)))
        result: fmpq = operation(x, y)
        if result.height_bits() > MAX_RATIONAL_BITS:
            raise Intractable
        return result

    return apply


_subtract, _multiply, _quotient = map(_field, (operator.sub, operator.mul, operator.truediv))


def _divide(x: Number, y: Number) -> Exact:
    return _quotient(x, y) if _sign(y) else NoValue.UNDEFINED


def _log(x: Number) -> Exact:
    if x == ONE:
        return ZERO
    return _simplest(_closed(x).log()) if _sign(x) > 0 else NoValue.UNDEFINED


def _power(base: Number, exponent: Number) -> Exact:
    if isinstance(exponent, fmpq) and exponent.q == 1:
        return _integer_power(base, int(exponent.p))
    if _sign(base) == 0:
        return ZERO if _sign(exponent) > 0 else NoValue.UNDEFINED
    if _sign(base) < 0:
        return NoValue.UNDEFINED if isinstance(exponent, fmpq) else NoValue.UNKNOWN
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= base.height_bits():
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _integer_power(root, int(exponent.p))
    return _simplest((_closed(exponent) * _closed(base).log()).exp())


def _integer_power(base: Number, exponent: int) -> Exact:
    if exponent < 0 and _sign(base) == 0:
        return NoValue.UNDEFINED
    if isinstance(base, Closed):
        return _simplest(base**exponent)
    if base.height_bits() <= 1:
        return base ** (2 - exponent % 2) if exponent else ONE
    if base.height_bits() * abs(exponent) > MAX_RATIONAL_BITS:
        raise Intractable
    return base**exponent


def _floor(x: Number) -> fmpq:
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    for bits in rising():
        with precision(bits):
            value = x.ball()
            if abs(value) < 2**bits and (whole := value.floor().unique_fmpz()) is not None:
                return fmpq(whole)
    raise Intractable


def _counting(count: Callable[..., Fraction]) -> Callable[..., Exact]:
    def apply(*args: Number) -> Exact:
        if any(_sign(n) < 0 or _sign(_subtract(n, _floor(n))) for n in args):
            return NoValue.UNDEFINED
        try:
            return rational(count(*(fraction(_floor(n)) for n in args)))
        except OverflowError:
            return NoValue.UNKNOWN

    return apply


def _strict(operation: Callable[..., Exact]) -> Callable[..., Exact]:
    """Pass failures on. One undefined argument makes the result undefined."""

    def apply(*args: Exact) -> Exact:
        for arg in args:
            if type(arg) is NoValue:
                return NoValue.UNDEFINED if any(a is NoValue.UNDEFINED for a in args) else arg
        try:
            return operation(*args)
        except Intractable:
            return NoValue.UNKNOWN

    return apply


def _choose(condition: Exact, then: Exact, otherwise: Exact) -> Exact:
    return condition if isinstance(condition, NoValue) else then if condition == ONE else otherwise


def _rational_power(base: Exact, exponent: Exact) -> Exact:
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and base > 0 and base != 1:
        degree = min(int(exponent.q), base.height_bits() + 1)
        if any(part.root(degree) ** degree != part for part in (base.p, base.q)):
            return NoValue.UNKNOWN
    return EXACT.power(base, exponent)


EXACT: Arithmetic[Exact] = Arithmetic(
    number=rational,
    add=_strict(_field(operator.add)),
    subtract=_strict(_subtract),
    negate=_strict(operator.neg),
    multiply=_strict(_multiply),
    divide=_strict(_divide),
    power=_strict(_power),
    sqrt=_strict(lambda x: _power(x, fmpq(1, 2))),
    log=_strict(_log),
    exp=_strict(lambda x: _simplest(_closed(x).exp())),
    absolute=_strict(lambda x: -x if _sign(x) < 0 else x),
    minimum=_strict(lambda x, y: x if _sign(_subtract(x, y)) < 0 else y),
    maximum=_strict(lambda x, y: y if _sign(_subtract(x, y)) < 0 else x),
    floor=_strict(_floor),
    factorial=_strict(_counting(FRACTIONS.factorial)),
    binomial=_strict(_counting(FRACTIONS.binomial)),
    times_pi=_strict(lambda x: _multiply(PI, x)),
    vanish=_strict(lambda _: ZERO),
    positive=_strict(lambda x: ONE if _sign(x) > 0 else ZERO),
    nonnegative=_strict(lambda x: ONE if _sign(x) >= 0 else ZERO),
    zero=_strict(lambda x: ZERO if _sign(x) else ONE),
    choose=_choose,
)
OPERATIONS = EXACT.operations

RATIONALS = replace(
    EXACT,
    power=_rational_power,
    sqrt=lambda x: _rational_power(x, fmpq(1, 2)),
    log=lambda x: ZERO if x == ONE else NoValue.UNKNOWN,
    exp=lambda x: ONE if x == ZERO else NoValue.UNKNOWN,
    times_pi=lambda _: NoValue.UNKNOWN,
)
"""Cheaper: exact where the value is rational. The rest is left to Arb."""

FORMAL_OPERATIONS = replace(
    EXACT, divide=_strict(lambda x, y: NoValue.UNDEFINED if y == ZERO else _quotient(x, y))
).operations
"""For identities in symbols, which then hold wherever no denominator is zero."""
