"""Pins read off the numerical solutions at many points, for when factoring finds none.

The solver ends in the relative interior of the feasible set. What is the same for all solutions
is a rational function of the parameters, if the lemma has a certificate at all: the null vectors of
a tight lemma's matrix, and any multiplier that is determined. These are interpolated. A multiplier
that has room is rounded to simple monomials instead. A guess is tested like any other pin.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import prod

import numpy as np
from flint import fmpq

from proofs.budget import Budget
from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.ansatz import shared_constants
from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import UNIT, Block, Combination, Pin
from proofs.one_step.multipliers.interior_point import LARGEST_TRACE, Floats, Indices
from proofs.one_step.multipliers.units import Units

NOISE = 2e-4
"""On a tight lemma the solver's error is about the square root of its gap, or worse."""
MOST_SUMMANDS = 3
GAP, NEAR, LARGEST_HEIGHT = 1e-13, 1e-3, 10_000
SINGULAR, MOST_SHAPES, MOST_MONOMIALS, SPARE_POINTS = 1e-5, 150, 12, 4


@dataclass(frozen=True)
class _Multiple:
    """Over the points, quantity · bottom / top has this median and this relative spread."""

    quantity: int
    top: Indices
    bottom: Indices
    middle: float
    spread: float


class Samples:
    def __init__(self, family: AffineFamily, points: Sequence[int], budget: Budget) -> None:
        self.family, self.budget, self.units = family, budget, Units(family)
        self.parameters, self.points = family.identities.parameters, points
        pencil, one = family.pencil(self.points), self.parameters.one.top
        self.scaled = pencil.solution(budget, GAP)
        if np.median(np.abs(self.scaled).max(1)) > LARGEST_TRACE / 100:
            # Weights that cancel have drifted to the solver's bound. Bring that nearer.
            near = pencil.shrunk(NEAR)
            fits = near.passes(budget, run=1)
            self.scaled[fits] = NEAR * near.solution(budget, GAP)[fits]
        self.scales = pencil.scales
        variables = (Ratio(x, one) for x in self.parameters.context.gens())
        self.coordinates = np.array([self.parameters.values(x, self.points) for x in variables]).T

    def null_vectors(self) -> list[Pin]:
        """For each null vector v that is recognised, the equations Sv = 0. First, all together."""
        pins: list[Pin] = [
            [{row[a]: c for a, c in vector.items()} for row in block]
            for block in self.family.cone.blocks
            for vector in self._kernel(block)
        ]
        return [[equation for pin in pins for equation in pin], *pins] if len(pins) > 1 else pins

    def determined(self) -> list[Pin]:
        every = np.arange(len(self.points))
        fits = {
            z: self._fitted(self.scaled[:, z], self.scales[:, z], self.units.of[z], every)
            for z in self.family.free
        }
        return [self._equal(z, fit) for z, fit in fits.items() if fit is not None]

    def rounded(self) -> Iterator[list[Pin]]:
        """A free quantity is a simple multiple of a monomial. Each list has finer multiples."""
        best = self._multiples[:MOST_MONOMIALS]
        # The middle of an unbounded set is far out, where smaller weights do as well.
        small = [
            self._equal(m.quantity, self._times(m, Fraction(n if m.middle > 0 else -n)))
            for n in (1, 2, 4)
            for m in best
            if abs(m.middle) > 2 * n
        ]
        for error in (0.4, 0.05, 0.003):
            near = (self._times(m, _simple(m.middle, error * abs(m.middle))) for m in best)
            yield small + [self._equal(m.quantity, v) for m, v in zip(best, near, strict=True)]

    def together(self, points: Sequence[int]) -> Iterator[list[Pin]]:
        """All free quantities at once, as sums of ever more monomials that serve these points.

        Pinning one at a time may leave room at each point, but for no simple function.
        """
        free = self.family.free
        for count in range(1, MOST_SUMMANDS + 1):
            own = ([m for m in self._multiples if m.quantity == z][:count] for z in free)
            terms = [m for multiples in own for m in multiples]
            units = [(m.quantity, self._times(m, Fraction(1))) for m in terms]
            constants = shared_constants(self.family, units, points, self.budget)
            if constants is not None:
                yield [self._sums(terms, constants, error) for error in (0.2, 0.02, 0.002)]

    def _sums(self, terms: Sequence[_Multiple], constants: Floats, error: float) -> Pin:
        values = dict.fromkeys(self.family.free, self.parameters.zero)
        for term, c in zip(terms, constants, strict=True):
            values[term.quantity] += self._times(term, _simple(c, error * abs(term.middle)))
        return [equation for z, value in values.items() for equation in self._equal(z, value)]

    @cached_property
    def _multiples(self) -> list[_Multiple]:
        """Simple monomials in the unit of each free quantity, the nearest in shape first."""
        found = []
        for z in self.family.free:
            shapes = (s for s in self.units.shapes(self.units.of[z]) if len(s[0]) + len(s[1]) <= 4)
            quotients = {tuple(a - b): (a, b) for t, u in islice(shapes, 6) for a in t for b in u}
            for top, bottom in quotients.values():
                over, under = self._powers([top, bottom]).T
                usable = (over != 0) & (under != 0)
                ratio = (self.scaled[:, z] * self.scales[:, z] * under)[usable] / over[usable]
                if len(ratio) and (middle := float(np.median(ratio))):
                    spread = round(float(np.abs(ratio / middle - 1).mean()), 3)
                    found.append(_Multiple(z, top, bottom, middle, spread))
        return sorted(found, key=lambda multiple: multiple.spread)

    def _times(self, multiple: _Multiple, times: Fraction) -> Ratio:
        return self._ratio([multiple.top], [times], [multiple.bottom], [Fraction(1)])

    def _equal(self, quantity: int, value: Ratio) -> Pin:
        return [{quantity: self.parameters.one} | ({} if value.is_zero else {UNIT: -value})]

    def _kernel(self, block: Block) -> Iterator[Combination]:
        """Those vectors of the kernel's echelon basis whose entries can all be interpolated."""
        values, vectors = np.linalg.eigh(self.scaled[:, np.array(block)])
        nullities = (values < SINGULAR).sum(1)
        nullity = int(np.bincount(nullities).argmax())
        if not nullity:
            return
        at = np.flatnonzero(nullities == nullity)
        kernel, pivots = vectors[at, :, :nullity], list[int]()
        for column in range(nullity):
            sizes = np.median(np.abs(kernel[:, :, column:]).max(2), axis=0)
            pivots.append(pivot := int(np.argmax(sizes >= sizes.max() / 4)))
            turn = np.linalg.svd(kernel[:, pivot, None, column:])[2]
            kernel[:, :, column:] = kernel[:, :, column:] @ turn.mT
        echelon = kernel @ np.linalg.pinv(kernel[:, pivots], 1e-6)
        diagonal = [row[a] for a, row in enumerate(block)]
        lengths, units = np.sqrt(self.scales[at][:, diagonal]), self.units.of
        for column, pivot in enumerate(pivots):
            vector = {pivot: self.parameters.one}
            for a in sorted(set(range(len(block))) - set(pivots)):
                unit = units[block[a][pivot]] - units[diagonal[a]]
                entry = self._fitted(
                    echelon[:, a, column], lengths[:, pivot] / lengths[:, a], unit, at
                )
                if entry is None:
                    break
                if not entry.is_zero:
                    vector[a] = entry
            else:
                yield vector

    def _fitted(self, scaled: Floats, scales: Floats, unit: Indices, at: Indices) -> Ratio | None:
        """A rational function that is scaled · scales at most of these points, up to the noise."""
        if np.quantile(np.abs(scaled), 0.8) < NOISE:
            return self.parameters.zero
        values, sizes = scaled * scales, np.maximum(np.abs(scaled), 0.1) * scales
        for top, bottom in self.units.shapes(unit)[:MOST_SHAPES]:
            self.budget.check_time()
            if len(top) + len(bottom) > 2 and len(top) + len(bottom) + SPARE_POINTS > 0.8 * len(at):
                break
            over, under = self._powers(top)[at], self._powers(bottom)[at]
            weights = np.maximum(sizes * np.abs(under).max(1), 1e-300)[:, None]
            if (
                relation := _relation(np.hstack([over, -values[:, None] * under]) / weights)
            ) is None:
                continue
            above, below = relation[: len(top)], relation[len(top) :]
            if any(below):
                return self._ratio(top, above, bottom, below)
        return None

    def _powers(self, monomials: Sequence[Indices]) -> Floats:
        return np.asarray(np.prod(self.coordinates[:, None] ** np.array(monomials), axis=2))

    def _ratio(
        self,
        top: Sequence[Indices],
        above: Sequence[Fraction],
        bottom: Sequence[Indices],
        below: Sequence[Fraction],
    ) -> Ratio:
        def poly(monomials: Sequence[Indices], coefficients: Sequence[Fraction]) -> Poly:
            terms = zip(monomials, coefficients, strict=True)
            return self.parameters.context.from_dict(
                {tuple(m.tolist()): fmpq(c.numerator, c.denominator) for m, c in terms if c}
            )

        return Ratio.of(poly(top, above), poly(bottom, below))


def _relation(rows: Floats) -> list[Fraction] | None:
    """Small fractions that combine the columns to zero. The fifth of the rows that fit worst go."""
    rows = rows / np.maximum(np.abs(rows).max(1, keepdims=True), 1)
    kept, lengths = rows, np.maximum(np.linalg.norm(rows, axis=0), 1e-300)
    for _ in range(2):
        null = np.linalg.svd(kept / lengths, full_matrices=len(kept) < len(lengths))[2][-1]
        misfit = np.abs(rows / lengths @ null)
        kept = rows[misfit <= np.quantile(misfit, 0.8)]
    if np.quantile(misfit, 0.8) > NOISE:
        return None
    lead = np.abs(null).argmax()
    exact, errors = null / lengths * lengths[lead] / null[lead], lengths[lead] / lengths
    for error in (3e-3, 1e-4, 3e-6):
        fractions = [_simple(c, error * e) for c, e in zip(exact, errors, strict=True)]
        if prod(max(abs(f.numerator), f.denominator) for f in fractions) > LARGEST_HEIGHT:
            break  # Large coefficients fit anything.
        tried = np.array(fractions, dtype=float)
        misfit = np.abs(rows @ tried) / (np.abs(rows) @ np.abs(tried) + 1e-300)
        if np.quantile(misfit, 0.8) < NOISE:
            return fractions
    return None


def _simple(value: float, error: float) -> Fraction:
    """A fraction with a small denominator within the error."""
    if abs(value - round(value)) <= error:
        return Fraction(round(value))
    # The convergents of the continued fraction.
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    rest, divisor = float(value).as_integer_ratio()
    while divisor and (not bottom or abs(top / bottom - value) > error):
        whole, rest, divisor = rest // divisor, divisor, rest % divisor
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
    return Fraction(top, bottom)
