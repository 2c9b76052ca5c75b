"""Ranges of leaves and what a formula comes to over them, for statements about all later t.

The arithmetic is that of intervals. A range that leaves out zero goes through it as two halves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import reduce
from itertools import product
from math import inf
from typing import TypeAlias

from flint import arb

from numerics.arithmetic.digits import dyadic, outward
from numerics.arithmetic.exact import fraction, rational
from numerics.arithmetic.intervals import INFINITY, INTERVALS, LINE, UNKNOWN, ZERO, Interval, finite
from numerics.refutation.replay.aggregates import SealedProgram
from numerics.refutation.replay.valuation import EXTREME, Real
from proofs.formula.operators import Arithmetic
from proofs.formula.program import Frame
from proofs.formula.tree import Expr, Rel

End: TypeAlias = Fraction | float
"""The only floats are the two infinities."""
Halves: TypeAlias = tuple[Interval, ...]
"""One interval, or one on each side of zero."""

_SIDES = LINE._replace(high=ZERO), LINE._replace(low=ZERO)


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

    def covers(self, other: Range) -> bool:
        inside = self.low <= other.low and other.high <= self.high
        return inside and (other.nonzero or not self.nonzero)

    def hull(self, other: Range) -> Range:
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Range(low, high, low <= 0 <= high and self.nonzero and other.nonzero)

    def __neg__(self) -> Range:
        return Range(-self.high, -self.low, self.punctured)

    def halves(self) -> Halves:
        low = rational(self.low) if isinstance(self.low, Fraction) else -INFINITY
        high = rational(self.high) if isinstance(self.high, Fraction) else INFINITY
        whole = Interval(low, high, not finite(low), not finite(high))
        parts = [whole.meet(side) for side in _SIDES] if self.punctured else [whole]
        return tuple(part for part in parts if not part.is_empty) or (UNKNOWN,)


def enclose(formula: Expr | Rel, leaves: Mapping[Expr, Range]) -> Range:
    """All the values of a formula, which is defined throughout. Raises `Unsure` otherwise."""
    program = SealedProgram(products=False)
    halves = Frame(program, HALVES, lambda leaf: leaves[leaf].halves())(formula)
    whole = reduce(Interval.hull, halves)
    if whole.partial:
        raise Unsure
    low = fraction(whole.low) if finite(whole.low) else -inf
    high = fraction(whole.high) if finite(whole.high) else inf
    return Range(low, high, low <= 0 <= high and all(half.sign for half in halves))


def decide(relation: Rel, leaves: Mapping[Expr, Range]) -> bool | None:
    """True if the relation holds throughout, and False if it fails throughout."""
    truth = enclose(relation, leaves)
    return bool(truth.low) if truth.low == truth.high else None


def _above(value: arb) -> End:
    """A rational of moderate size, or infinity, above the whole ball."""
    top = value.upper()
    if not top < EXTREME:
        return inf
    if abs(top) * EXTREME < 1:
        return 1 / dyadic(EXTREME) if top > 0 else Fraction(0)
    return dyadic(top.max(-EXTREME))


def _joined(parts: Iterable[Interval]) -> Halves:
    by_sign: dict[int, Interval] = {}
    for part in parts:
        by_sign[part.sign] = part.hull(by_sign.get(part.sign, part))
    return (reduce(Interval.hull, by_sign.values()),) if 0 in by_sign else (*by_sign.values(),)


def _on_halves(operation: Callable[..., Interval]) -> Callable[..., Halves]:
    return lambda *args: _joined(operation(*parts) for parts in product(*args))


def _choose(condition: Halves, then: Halves, otherwise: Halves) -> Halves:
    (truth,) = condition
    taken = (*(then if truth.high else ()), *(() if truth.low else otherwise))
    return (UNKNOWN,) if truth.partial else _joined(taken)


HALVES = replace(
    Arithmetic[Halves](
        **{field.name: _on_halves(getattr(INTERVALS, field.name)) for field in fields(Arithmetic)}
    ),
    number=lambda value: (INTERVALS.number(value),),
    choose=_choose,
)
