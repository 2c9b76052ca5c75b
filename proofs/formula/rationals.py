"""Arithmetic on fractions, for the numbers that a user types."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import NoReturn

from proofs.formula.operators import OPERATORS, Arithmetic
from proofs.formula.program import Frame, Program
from proofs.formula.tree import Expr, Num, Op, walk

MOST_BITS = 1 << 17
"""Of a factorial or a binomial coefficient that is worked out."""


def _irrational(*_: object) -> NoReturn:
    raise ArithmeticError("not a fraction")


def _whole(*numbers: Fraction) -> list[int]:
    if any(n < 0 or n.denominator != 1 for n in numbers):
        raise ArithmeticError("not a whole number")
    return [n.numerator for n in numbers]


def _factorial(number: Fraction) -> Fraction:
    (n,) = _whole(number)
    if n * n.bit_length() > MOST_BITS:
        raise OverflowError
    return Fraction(math.factorial(n))


def _binomial(top: Fraction, bottom: Fraction) -> Fraction:
    n, k = _whole(top, bottom)
    if min(k, n - k) * n.bit_length() > MOST_BITS:
        raise OverflowError
    return Fraction(math.comb(n, k))


FRACTIONS = Arithmetic[Fraction](
    number=Fraction,
    add=operator.add,
    subtract=operator.sub,
    negate=operator.neg,
    multiply=operator.mul,
    divide=operator.truediv,
    power=lambda x, n: x**n.numerator if n.denominator == 1 else _irrational(),
    sqrt=_irrational,
    log=_irrational,
    exp=_irrational,
    absolute=abs,
    minimum=min,
    maximum=max,
    floor=lambda x: Fraction(math.floor(x)),
    factorial=_factorial,
    binomial=_binomial,
    times_pi=_irrational,
    vanish=lambda _: Fraction(0),
    positive=lambda x: x > 0,
    nonnegative=lambda x: x >= 0,
    zero=lambda x: x == 0,
    choose=lambda taken, then, otherwise: then if taken else otherwise,
)
"""It raises `ArithmeticError` where a value is undefined, too long, or may be irrational."""


def rational_value(expr: Expr) -> Fraction | None:
    """The value of a formula of numbers and operators, if `FRACTIONS` can work it out."""
    if not all(type(x) is Num or (type(x) is Op and x.name in OPERATORS) for x in walk(expr)):
        return None
    try:
        return Frame(Program(products=False), FRACTIONS, _irrational)(expr)
    except ArithmeticError:
        return None
