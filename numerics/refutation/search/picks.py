"""How a candidate says what to choose. The float run and the exact run read it alike."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import floor, isfinite

from numerics.refutation.search.scheme import Scheme
from numerics.refutation.search.unknowns import Unknown
from proofs.formula.tree import Sym

SAME = -1
"""At an early stage: as at the later ones."""
VALUE = 0
"""x itself."""
INSIDE = 1
"""|x| away from the only bound, or dividing the range between two in the ratio |x| : 1."""
DECAY = 2
"""x/(n + 1) at the n-th stage."""
ANCHOR = 3
"""And upwards: x times that anchor. An implicit anchor is looked for near x instead."""

EARLY = 3
"""The first stages have picks of their own, so that a step can leave slack just once."""
SWITCHED = EARLY
"""A switching scheme has one more block of picks, for a spike or a switch at any stage."""
TIMES = tuple(Unknown(Sym(name), True, (), (), (), (), False) for name in ("from", "for"))
"""At which stage that block begins, and how many it lasts."""


@dataclass(frozen=True)
class Pick:
    """A wish for an unknown. A value outside its linear bounds is moved to the nearest one."""

    kind: int
    x: Fraction = Fraction(1)


Plan = tuple[Pick, ...]
"""One pick for each of `slots`."""


def slots(scheme: Scheme) -> tuple[Unknown, ...]:
    """The head, the stage in general, each of the early stages, and the switch if there is one."""
    switch = scheme.stage + TIMES if scheme.switching else ()
    return scheme.head + scheme.stage * (1 + EARLY) + switch


def stage_slot(scheme: Scheme, position: int, early: int | None = None) -> int:
    block = 0 if early is None else 1 + early
    return len(scheme.head) + block * len(scheme.stage) + position


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest numerator and denominator in [low, high]."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    # Expand both ends as continued fractions until they part.
    p, q, p_before, q_before = 1, 0, 0, 1
    while (whole := floor(low)) != low and whole + 1 > high:
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        low, high = 1 / (high - whole), 1 / (low - whole)
    last = whole if whole == low else whole + 1
    return Fraction(last * p + p_before, last * q + q_before)


@lru_cache(maxsize=4096)
def rational(x: float) -> Fraction:
    """The readable number that a double most likely stands for."""
    if not isfinite(x):
        return Fraction(0)
    decimal = Fraction(f"{x:.14g}")
    short = decimal.limit_denominator(10_000)
    return short if abs(short - decimal) <= abs(decimal) / 10**13 else decimal
