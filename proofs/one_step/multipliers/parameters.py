"""The parameters of one problem: a small FLINT context, and values at the caller's points."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.problem import Point


class Parameters:
    """FLINT slows with each variable of a context, so the search leaves the `Ring`'s behind."""

    def __init__(self, ring: Any, points: Sequence[Point]) -> None:
        self.ring, self.points = ring, list(points) or [{}]
        self.used = sorted(self.points[0])
        self.names = tuple(ring.names()[x] for x in self.used) or ("unused",)
        self.context: Any = fmpq_mpoly_ctx.get(self.names, "lex")
        self._inward = {x: place for place, x in enumerate(self.used)}
        one = self.context.constant(1)
        self.zero, self.one = Ratio(0 * one, one), Ratio(one, one)
        self._compact: dict[str, Poly] = {}
        self._arguments: dict[int, list[Any]] = {}
        self._values: dict[str, dict[int, float]] = {}
        self._factors: dict[str, list[Poly]] = {}

    def compact(self, ratio: Ratio) -> Ratio:
        return Ratio(self._compacted(ratio.top), self._compacted(ratio.bottom))

    def _compacted(self, poly: Poly) -> Poly:
        if poly.is_one():
            return self.one.top
        key = str(poly)
        if key not in self._compact:
            self._compact[key] = poly.project_to_context(self.context, self._inward)
            if len(self._compact[key]) != len(poly):
                raise ValueError(f"the points give no value to a variable of {poly}")
        return self._compact[key]

    def restored(self, ratio: Ratio) -> Ratio:
        outward = dict(enumerate(self.used))
        top, bottom = (p.project_to_context(self.ring, outward) for p in (ratio.top, ratio.bottom))
        return Ratio(top, bottom)

    def values(self, ratio: Ratio, points: Sequence[int]) -> list[float]:
        """Rounded from the exact values, so that signs and zeros are right. NaN at a pole."""
        tops = self._poly_values(ratio.top, points)
        if ratio.bottom.is_one():
            return tops
        bottoms = self._poly_values(ratio.bottom, points)
        return [a / b if b else math.nan for a, b in zip(tops, bottoms, strict=True)]

    def _poly_values(self, poly: Poly, points: Sequence[int]) -> list[float]:
        if poly.is_constant():
            return [_rounded(poly.leading_coefficient())] * len(points)
        known = self._values.setdefault(str(poly), {})
        for point in points:
            if point not in known:
                known[point] = _rounded(poly(*self._at(point)))
        return [known[point] for point in points]

    def _at(self, point: int) -> list[Any]:
        if point not in self._arguments:
            values = (self.points[point][x] for x in self.used)
            self._arguments[point] = [fmpq(v.numerator, v.denominator) for v in values]
        return self._arguments[point]

    @cached_property
    def _generic_point(self) -> list[Any]:
        random = Random(0)
        return [fmpq(random.getrandbits(30)) for _ in self.names]

    def generic(self, ratio: Ratio) -> Any:
        """The exact value at a point where no polynomial vanishes by accident."""
        return ratio.top(*self._generic_point) / ratio.bottom(*self._generic_point)

    def factors(self, poly: Poly) -> list[Poly]:
        if poly.is_constant():
            return []
        key = str(poly)
        if key not in self._factors:
            self._factors[key] = [factor for factor, _ in poly.factor()[1]]
        return self._factors[key]

    def where_none_vanishes(self, polys: Iterable[Poly], points: Sequence[int]) -> list[int]:
        for poly in {str(p): p for p in polys if not p.is_constant()}.values():
            values = self._poly_values(poly, points)
            points = [point for point, value in zip(points, values, strict=True) if value]
        return list(points)

    def mildest_first(self) -> list[int]:
        """The points, ordered by how far their values are from 1."""

        def height(point: int) -> float:
            values = self.points[point].values()
            return sum(
                abs(math.log(abs(v.numerator)) - math.log(v.denominator)) for v in values if v
            )

        return sorted(range(len(self.points)), key=height)


def _rounded(value: Any) -> float:
    top, bottom = int(value.p), int(value.q)
    excess = top.bit_length() - bottom.bit_length()
    if top and abs(excess) > 450:  # A quotient of two values must not overflow.
        return (1 if top > 0 else -1) * 2.0 ** (450 if excess > 0 else -450)
    return top / bottom


def size(ratio: Ratio) -> int:
    """How long the function is to write."""
    return 2 * (len(ratio.top) + len(ratio.bottom)) + ratio.degree
