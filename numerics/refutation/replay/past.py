"""Ranges of aggregates at every t of the tail, from the terms before it and a range for the rest.

The box has a side for the new term of each sequence that an aggregate reads. By induction, every
term that the tail has chosen so far lies in that side.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import product
from math import ceil, floor, inf
from typing import TypeAlias

from numerics.refutation.replay.aggregates import aggregates
from numerics.refutation.replay.ranges import Range, Unsure, enclose
from numerics.refutation.replay.valuation import Valuation
from proofs.formula.tree import (
    Expr,
    If,
    Index,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    depends_on_index,
    free_variables,
    lift,
)

Line: TypeAlias = tuple[Fraction, Fraction]
"""A slope, and the value at the first t of the tail."""

A, B = Sym("a"), Sym("b")


@dataclass(frozen=True)
class Past:
    point: Valuation
    """Every term that was chosen before `first`."""
    start: int
    first: int
    leads: Mapping[str, int]
    later: Mapping[Expr, Range]
    """The box."""
    known: Mapping[Expr, Range] = field(default_factory=dict)
    """The ranges of t, the constants, the state, and the new terms that are chosen already."""
    lines: Mapping[tuple[Expr, int], list[Line]] = field(default_factory=dict)
    """`above` for the variables of the enclosing ranges."""

    def ranges(self, *nodes: Expr | Rel) -> dict[Expr, Range]:
        """Of the outermost aggregates. Raises `Unsure` unless each is defined throughout."""
        return {
            x: self._term(x) if isinstance(x, TermAt) else self._over(x) for x in aggregates(*nodes)
        }

    def enclose(self, formula: Expr) -> Range:
        return enclose(formula, {**self.known, **self.ranges(formula)})

    def _term(self, term: TermAt) -> Range:
        if aggregates(term.index):
            raise Unsure
        new = Term(term.name, self.leads[term.name])
        tail, (low, high) = self.first + new.offset, self._ends(term.index)
        unchosen = tail + (new in self.known)
        chosen = any(slope <= 1 and value < unchosen for slope, value in self._above(term.index, 1))
        if low < self.start or not chosen or new not in self.later:
            raise Unsure
        indices = range(int(low), int(min(high + 1, tail)))
        parts = [Range.around(self.point.terms[term.name, i]) for i in indices]
        return reduce(Range.hull, parts + [self.later[new]] * (high >= tail or not parts))

    def _over(self, over: Over) -> Range:
        if aggregates(over.low, over.high):
            raise Unsure
        (low, top), (least, high) = self._ends(over.low), self._ends(over.high)
        if over.name in ("min_over", "max_over"):
            if not any(
                slope <= 0 and gap < 1 for slope, gap in self._above(over.low - over.high, 1)
            ):
                raise Unsure
            return self._summands(over, low, high)
        steady = not depends_on_index(over.body) and free_variables(over.body) <= {over.variable}
        total = Range(Fraction(over.name == "prod"), Fraction(over.name == "prod"))
        if steady and low == top <= least:
            # The first summands are the same at every t, and are known.
            so_far = replace(over, low=lift(int(low)), high=lift(int(least)))
            if value := self.point.value(so_far, self.first):
                total, low = Range.around(value), least + 1
                over = replace(over, low=lift(int(low)))
        most = self._ends(over.high - over.low + 1)[1]
        if most <= 0 or high < low:
            return total
        each = self._summands(over, low, high)
        if over.name == "prod":
            return enclose(A * B, {A: total, B: _products(each)})
        fewest = max(self._ends(over.high - over.low + 1)[0], Fraction(0))
        return enclose(A + B, {A: total, B: enclose(A * B, {A: Range(fewest, most), B: each})})

    def _summands(self, over: Over, low: Fraction | float, high: Fraction | float) -> Range:
        k: Expr = over.variable
        lines = {(k, 1): self._above(over.high, 1), (k, -1): self._above(over.low, -1)}
        inside = replace(
            self, known={**self.known, k: Range(low, high)}, lines={**self.lines, **lines}
        )
        return inside.enclose(over.body)

    def _ends(self, index: Expr) -> tuple[Fraction | float, Fraction | float]:
        """Whole numbers, or infinities, between which an integer lies at every t."""
        enclose(index, self.known)
        lows, highs = (
            [value for slope, value in self._above(index, side) if slope <= 0] for side in (-1, 1)
        )
        return (
            Fraction(ceil(-min(lows))) if lows else -inf,
            Fraction(floor(min(highs))) if highs else inf,
        )

    def _above(self, x: Expr, side: int) -> list[Line]:
        """Lines in t that are at least side·x. Intervals alone forget that t - 1 lies below t."""
        values = enclose(x, self.known)
        end = values.high if side > 0 else -values.low
        flat = [(Fraction(0), end)] if isinstance(end, Fraction) else []
        return _lowest([*flat, *self._sloped(x, side)])

    def _sloped(self, x: Expr, side: int) -> list[Line]:
        match x:
            case Index():
                return [(Fraction(side), Fraction(side * self.first))]
            case Named(_, body):
                return self._above(body, side)
            case Op("neg", (inner,)):
                return self._above(inner, -side)
            case Op("+", args):
                return reduce(_added, (self._above(arg, side) for arg in args))
            case Op("floor" | "ceil" as name, (inner,)):
                loss = (name == "ceil") == (side > 0)
                return [(slope, value + loss) for slope, value in self._above(inner, side)]
            case Op("min" | "max" as name, args) if (name == "min") == (side > 0):
                return [line for arg in args for line in self._above(arg, side)]
            case Op("min" | "max", args):
                return reduce(_higher, (self._above(arg, side) for arg in args))
            case If(_, then, otherwise):
                return _higher(self._above(then, side), self._above(otherwise, side))
            case Op("*", (a, b)):
                return self._scaled(a, b, side) + self._scaled(b, a, side)
            case Op("/", (a, b)):
                return self._scaled(a, 1 / b, side)
        return self.lines.get((x, side), [])

    def _scaled(self, x: Expr, factor: Expr, side: int) -> list[Line]:
        values = enclose(factor, self.known)
        if values.low != values.high:
            return []
        c = Fraction(values.low)
        return [(abs(c) * a, abs(c) * b) for a, b in self._above(x, side if c > 0 else -side)]


def _added(these: list[Line], those: list[Line]) -> list[Line]:
    return _lowest((a + c, b + d) for (a, b), (c, d) in product(these, those))


def _higher(these: list[Line], those: list[Line]) -> list[Line]:
    return _lowest((max(a, c), max(b, d)) for (a, b), (c, d) in product(these, those))


def _lowest(lines: Iterable[Line]) -> list[Line]:
    """Without those that another lies below."""
    kept: list[Line] = []
    for line in sorted(lines):
        if not kept or line[1] < kept[-1][1]:
            kept.append(line)
    return kept


def _products(factor: Range) -> Range:
    """Of any number of such factors, none included."""
    one = Fraction(1)
    high = one if factor.low >= -1 and factor.high <= 1 else inf
    low = one if factor.low >= 1 else Fraction(0) if factor.low >= 0 else -high
    return Range(low, high, factor.nonzero)
