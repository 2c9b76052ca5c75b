"""Simple formulas that lie between numbers known at a few parameter points. They only propose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, count, islice
from math import log2

import numpy as np

from proofs.formula.constants import joined
from proofs.formula.floats import Floats
from proofs.formula.tree import Expr, lift
from proofs.rates.potentials.coefficients import simplified
from proofs.rates.potentials.step import Aim

MOST_MONOMIALS, MOST_DEGREE, MOST_PAIRED, MOST_PAIRS = 12_000, 7, 1200, 200
TOLERANCE, ERROR = 2e-3, 2e-5
_WHOLE = (*range(1, 17), 18, 20, 24, 27, 32, 48, 64)
RATIONALS = sorted(
    {Fraction(a, b) for a in _WHOLE for b in _WHOLE}, key=lambda r: (r.numerator * r.denominator, r)
)
_VALUES = np.array([float(r) for r in RATIONALS])
_BITS = np.array([log2(r.numerator * r.denominator) for r in RATIONALS])

Disguise = tuple[Callable[[Floats], Floats], Callable[[Expr], Expr]]
DISGUISES: tuple[Disguise, ...] = (
    (lambda v: v, lambda e: e),
    (lambda v: 1 / v, lambda e: 1 / e),
    (lambda v: 1 - v, lambda e: 1 - e),
    (lambda v: 1 - np.sqrt(v), lambda e: (1 - e) ** 2),
    (lambda v: v / (1 - v), lambda e: e / (1 + e)),
    (lambda v: 1 / v - 1, lambda e: 1 / (1 + e)),
    (lambda v: 2 / (1 + np.sqrt(v)) - 1, lambda e: ((1 - e) / (1 + e)) ** 2),
    (lambda v: 2 / (1 + np.sqrt(1 - v)) - 1, lambda e: 4 * e / (1 + e) ** 2),
)
"""Functions that may turn a constant or a contraction factor into a short sum, with inverses."""


@cache
def _exponents(width: int) -> Floats:
    """Rows of whole numbers, of least degree first."""
    units = [sign * row for row in np.eye(width, dtype=int) for sign in (1, -1)]

    def rows() -> Iterator[Floats]:
        yield np.zeros(width, dtype=int)
        for degree in islice(count(1), MOST_DEGREE):
            for chosen in combinations_with_replacement(range(len(units)), degree):
                if not any(k % 2 and k - 1 in chosen for k in chosen):
                    yield sum(units[k] for k in chosen)

    return np.array(list(islice(rows(), MOST_MONOMIALS)))


class Monomials:
    """The products of some constants, with their values as (monomial, point)."""

    def __init__(self, constants: Sequence[Expr], values: Floats) -> None:
        """`values` is (constant, point)."""
        usable = np.flatnonzero((values >= 0).all(1) & (values > 0).any(1))
        self.constants, exponents = [constants[int(k)] for k in usable], _exponents(len(usable))
        with np.errstate(all="ignore"):
            products = (values[usable] ** exponents[:, :, None].astype(float)).prod(1)
        is_defined = np.isfinite(products).all(1)
        self.exponents, self.values = exponents[is_defined], products[is_defined]
        self.degrees = np.abs(self.exponents).sum(1)

    def formula(self, number: int, times: Fraction) -> Expr:
        powers = zip(self.constants, map(int, self.exponents[number]), strict=True)
        return simplified(joined("*", [lift(times), *(c**k for c, k in powers if k)]))

    def between(self, low: Floats, high: Floats, aim: Aim) -> Iterator[Expr]:
        """Rational multiples within the limits: the plainest, or the nearest to one limit."""
        found = []
        for sign, least, most in ((1, low, high), (-1, -high, -low)):
            towards = {"least": -sign, "largest": sign, "simplest": 0}[aim]
            found += [(*row, sign) for row in self._multiples(least, most, towards)]
        for _, number, rational, sign in sorted(found):
            yield self.formula(number, sign * RATIONALS[rational])

    def _multiples(self, low: Floats, high: Floats, towards: int) -> list[tuple[float, int, int]]:
        """Positive ones, each as its cost, the monomial and the rational."""
        with np.errstate(all="ignore"):
            lows = np.fmax.reduce(np.where(low > 0, low / self.values, 0), axis=1)
            highs = np.fmin.reduce(np.where(high < 0, -1, high / self.values), axis=1)
            lows, highs = lows * (1 - TOLERANCE), highs * (1 + TOLERANCE)
            rows = np.flatnonzero((lows <= highs) & (lows <= 64) & (highs >= 1 / 64))
            fits = (lows[rows, None] <= _VALUES) & (highs[rows, None] >= _VALUES)
            costs = np.where(fits, self.degrees[rows, None] + _BITS / 2, np.inf)
            edge = high if towards > 0 or (not towards and not (low > 0).any()) else low
            known = np.isfinite(edge) & (edge > 0)
            if known.any() and (towards or not ((low > 0) & np.isfinite(high)).all()):
                offsets = np.log2(self.values[rows][:, known] / edge[known]).mean(1)
                costs += (8 if towards else 1) * np.abs(offsets[:, None] + np.log2(_VALUES))
        best = np.nan_to_num(costs, nan=np.inf).argmin(1)
        found = ((costs[k, best[k]], int(row), int(best[k])) for k, row in enumerate(rows))
        return [row for row in found if np.isfinite(row[0])]

    def through(self, values: Floats) -> Iterator[Expr]:
        """Formulas that have just these values."""
        for terms in (self._single, self._pair):
            for disguise, undone in DISGUISES:
                with np.errstate(all="ignore"):
                    seen = disguise(values)
                    # Where the disguise magnifies the error of a value, that value says nothing.
                    is_sharp = np.abs(disguise(values * (1 + ERROR)) / seen - 1) < TOLERANCE / 2
                    known = is_sharp & (np.abs(seen) > 1e-7) & (np.abs(seen) < 1e7)
                    found = list(islice(terms(seen, known), 1)) if known.sum() > 3 else []
                yield from (simplified(undone(formula)) for formula in found)

    def _single(self, values: Floats, known: Floats) -> Iterator[Expr]:
        ratios = values[known] / self.values[:, known]
        is_steady = np.abs(ratios / ratios[:, :1] - 1).max(1) < TOLERANCE
        for number in np.flatnonzero(is_steady):
            if rational := _rational(np.median(ratios[number])):
                yield self.formula(int(number), rational)

    def _pair(self, values: Floats, known: Floats) -> Iterator[Expr]:
        # Two rows have a combination that is all ones if they are parallel apart from their means.
        rows = self.values[:MOST_PAIRED, known] / values[known]
        centred = rows - rows.mean(1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        pairs = np.argwhere(np.triu(np.abs(centred @ centred.T) > 1 - 1e-7, 1))
        for a, b in sorted(pairs, key=lambda pair: self.degrees[pair].sum())[:MOST_PAIRS]:
            weights = np.linalg.lstsq(rows[[a, b]].T, np.ones(known.sum()), rcond=None)[0]
            first, second = map(_rational, weights)
            if first and second:
                errors = float(first) * rows[a] + float(second) * rows[b] - 1
                if np.abs(errors).max() < TOLERANCE:
                    yield self.formula(a, first) + self.formula(b, second)


def _rational(value: float) -> Fraction | None:
    near = np.flatnonzero(np.abs(abs(value) / _VALUES - 1) < TOLERANCE)
    return RATIONALS[near[0]] * (1 if value > 0 else -1) if len(near) else None
