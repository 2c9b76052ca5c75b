"""The digits of constants such as sqrt(2), log(π) and exp(2). They only steer the search."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

from mpmath import MPContext

from proofs.formula.tree import Expr, Num, Op, lift
from proofs.prover.algebra.context import Context

Real: TypeAlias = Any  # mpmath's number, which has no stubs
MOST_PLACES = 100
# The search tries the latest bound first: the short pair keeps most proofs readable.
USUAL_PLACES = (5, 2)
MP: Any = MPContext()
MP.dps = 2 * MOST_PLACES
_LARGEST = MP.mpf(10) ** 300
_VALUES = {
    "+": lambda *terms: MP.fsum(terms),
    "*": lambda *factors: MP.fprod(factors),
    "neg": MP.fneg,
    "/": lambda top, bottom: top / bottom if bottom else None,
    "^": lambda base, exponent: MP.power(base, exponent) if base else None,
    "sqrt": MP.sqrt,
    "exp": MP.exp,
    "log": MP.log,
    "pi": lambda: +MP.pi,
}


def real(number: Fraction) -> Real:
    return MP.mpf(number.numerator) / number.denominator


@lru_cache(maxsize=1024)
def value_of(expr: Expr) -> Real | None:
    """None unless it is made of numbers, π and smooth functions, all real and of moderate size."""
    if isinstance(expr, Num):
        return real(expr.value)
    if not (isinstance(expr, Op) and expr.name in _VALUES):
        return None
    args = [value_of(arg) for arg in expr.args]
    if any(arg is None for arg in args):
        return None
    value = _VALUES[expr.name](*args)
    moderate = isinstance(value, MP.mpf) and (not value or 1 / _LARGEST < abs(value) < _LARGEST)
    return value if moderate else None


def beside(value: Real, places: int) -> tuple[Fraction, Fraction]:
    """Decimals clearly below and above a value, with `places` digits after its first."""
    unit = Fraction(10) ** (int(MP.floor(MP.log10(abs(value)))) - places)
    units, clearance = value / real(unit), 1e-3
    return int(MP.floor(units - clearance)) * unit, int(MP.ceil(units + clearance)) * unit


def between(a: Real, b: Real) -> Fraction:
    """A short decimal in the middle half of the interval between two different numbers."""
    middle, reach = (a + b) / 2, abs(b - a) / 4
    units: Iterator[Fraction] = (
        Fraction(10) ** -places for places in count(-math.ceil(MP.log10(8 * reach)))
    )
    rounded = (int(MP.nint(middle / real(unit))) * unit for unit in units)
    return next(decimal for decimal in rounded if abs(real(decimal) - middle) <= reach)


def value_in(context: Context, expr: Expr) -> Real | None:
    """As `value_of`, also where the hypotheses make the formula or its arguments rational."""
    if (value := value_of(expr)) is not None:
        return value
    if (number := context.ratio(expr).constant) is not None:
        return real(number)
    if isinstance(expr, Op):
        numbers = [context.ratio(arg).constant for arg in expr.args]
        if args := tuple(lift(number) for number in numbers if number is not None):
            return value_of(Op(expr.name, args)) if len(args) == len(numbers) else None
    return None


def usual_bounds(context: Context, atom: Op) -> list[tuple[Fraction, Fraction]]:
    """Decimals below and above the atom, if it is a constant."""
    value = value_in(context, atom)
    return [beside(value, places) for places in USUAL_PLACES] if value else []
