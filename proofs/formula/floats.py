"""Double precision, over many points at once. It steers searches and decides nothing.

NaN stands for "undefined", and infinity only for overflow.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from proofs.formula.operators import Arithmetic

Floats: TypeAlias = Any
"""An array with one entry for each point, or a NumPy number that broadcasts."""

HUGE = Fraction(10) ** 300


def _number(value: Fraction) -> Floats:
    short = value.numerator.bit_length() < 990
    return np.float64(value if short else max(-HUGE, min(HUGE, value)))


def _nonzero(x: Floats) -> Floats:
    return x if np.count_nonzero(x) == np.size(x) else np.where(x == 0, np.nan, x)


def _power(base: Floats, exponent: Floats) -> Floats:
    return np.where((base == 0) & (exponent < 0), np.nan, np.power(base, exponent))


def _test(holds: Callable[[Floats, float], Floats]) -> Callable[[Floats], Floats]:
    return lambda x: np.where(np.isnan(x), np.nan, holds(x, 0.0))


def _choose(condition: Floats, then: Floats, otherwise: Floats) -> Floats:
    return np.where(condition == 1, then, np.where(condition == 0, otherwise, np.nan))


def _counting(count: Callable[..., int]) -> Callable[..., Floats]:
    def value(*numbers: float) -> float:
        if not all(n >= 0 and float(n).is_integer() for n in numbers):
            return math.nan
        whole = count(*map(int, numbers))
        return float(whole) if whole.bit_length() < 1024 else math.inf

    return lambda *args: np.vectorize(value, otypes=[float])(*args)[()]


def _binomial(n: int, k: int) -> int:
    """Exact, or else past the largest double: it is at least (n/k)^k for k ≤ n/2."""
    k = min(k, n - k)
    if k <= 0:
        return int(k == 0)
    return math.comb(n, k) if k * math.log2(n / k) < 1024 else 1 << 1024


FLOATS = Arithmetic[Floats](
    number=_number,
    add=operator.add,
    subtract=operator.sub,
    negate=operator.neg,
    multiply=operator.mul,
    divide=lambda x, y: np.divide(x, _nonzero(y)),
    power=_power,
    sqrt=np.sqrt,
    log=lambda x: np.log(_nonzero(x)),
    exp=np.exp,
    absolute=np.abs,
    minimum=np.minimum,
    maximum=np.maximum,
    floor=np.floor,
    factorial=_counting(lambda n: math.factorial(min(n, 171))),
    binomial=_counting(_binomial),
    times_pi=lambda x: np.multiply(np.pi, x),
    vanish=lambda x: np.where(np.isnan(x), np.nan, 0.0),
    positive=_test(operator.gt),
    nonnegative=_test(operator.ge),
    zero=_test(operator.eq),
    choose=_choose,
)
