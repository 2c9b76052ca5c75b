"""Arithmetic on fractions, for the numbers that a user types."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import NoReturn

from proofs.formula.operators import OPERATORS, Arithmetic
from proofs.formula.program import Frame, Program
from proofs.formula.tree import Expr, Num, Op, walk


def _irrational(*_: object) -> NoReturn:
    raise ArithmeticError("not a fraction")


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
    times_pi=_irrational,
    vanish=lambda _: Fraction(0),
    positive=lambda x: x > 0,
    nonnegative=lambda x: x >= 0,
    zero=lambda x: x == 0,
    choose=lambda taken, then, otherwise: then if taken else otherwise,
)
"""It raises `ArithmeticError` where a value is undefined or may be irrational."""


def rational_value(expr: Expr) -> Fraction | None:
    """The value of a formula of numbers and operators, if `FRACTIONS` can work it out."""
    if not all(type(x) is Num or (type(x) is Op and x.name in OPERATORS) for x in walk(expr)):
        return None
    try:
        return Frame(Program(products=False), FRACTIONS, _irrational)(expr)
    except ArithmeticError:
        return None
