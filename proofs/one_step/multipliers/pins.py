"""Candidates for a pin: one more linear equation in the free quantities.

In a tight lemma the right multiplier is typically a double root of a minor, so factoring finds it.
In a slack lemma the pins walk to a simple point of the feasible set.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

from flint import fmpq_mpoly_ctx

from proofs.budget import Budget, OutOfWork
from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.family import AffineFamily, combined, is_fixed
from proofs.one_step.multipliers.identity import UNIT, Combination, Pin
from proofs.one_step.multipliers.parameters import size
from proofs.one_step.multipliers.squares import Sparse, complement, sparse

MOST_COMPLEMENTS, MOST_TERMS, MOST_CURVES, MOST_ENDS, MOST_PINS = 24, 500, 12, 6, 48


class Pins:
    def __init__(self, family: AffineFamily, budget: Budget) -> None:
        self.family, self.budget = family, budget
        self.parameters = family.identities.parameters
        names = (*(f"z{q}" for q in family.free), *self.parameters.names)
        self.context: Any = fmpq_mpoly_ctx.get(names, "lex")
        self._seen: set[frozenset[object]] = set()
        self._factored: set[str] = set()
        self._curves: list[Poly] = []
        self._ends: dict[int, list[Ratio]] = {z: [self.parameters.zero] for z in family.free}

    def zero_weights(self) -> list[Pin]:
        """A premise is not used: inequalities before equations, and the costliest first."""
        costs, signs = self.family.identities.costs, set(self.family.cone.signs)
        weights = sorted(costs, key=lambda q: (-costs[q], q not in signs, -q))
        return self.fresh([self.family.values[q]] for q in weights)

    def zeros(self) -> list[Pin]:
        """A weight is zero, or an unknown, or an entry of a matrix."""
        family = self.family
        diagonal = [row[a] for block in family.cone.blocks for a, row in enumerate(block)]
        others = [*family.identities.unknowns.values(), *diagonal, *family.cone.entries]
        return self.zero_weights() + self.fresh([family.values[q]] for q in others)

    def from_minors(self, most_terms: int) -> Iterator[list[Pin]]:
        """Linear factors of minors, and of their derivatives: the vertex of a parabola."""
        for minors in self._minors(most_terms):
            known = len(self._curves)
            yield self._simplest(self._linear_factors(minors, self._curves))
            slopes = [s for curve in self._curves[known:] for s in self._slopes(curve)]
            yield self._simplest(self._linear_factors(slopes, []))

    def from_resultants(self) -> list[Pin]:
        """Where two derivatives of a minor both vanish."""
        found = []
        for curve in sorted(self._curves, key=len)[:MOST_CURVES]:
            slopes = self._slopes(curve)
            if len(slopes) <= 3 and len(curve) <= MOST_TERMS // 8 and self._degree(curve) <= 4:
                for (a, b), z in product(combinations(slopes, 2), range(len(self.family.free))):
                    self.budget.check_time()
                    if a.degrees()[z] > 0 and b.degrees()[z] > 0:
                        found.append(a.resultant(b, z))
        return self._simplest(self._linear_factors(found, []))

    def equal_weights(self) -> list[Pin]:
        values, minus = self.family.values, -self.parameters.one
        pairs = combinations(self.family.cone.signs, 2)
        return self._simplest(combined([(minus, values[a])], values[b]) for a, b in pairs)

    def parts(self) -> list[Pin]:
        """Beyond a bound that changes sign: the bound with only the terms of one sign."""
        found = []
        for q, ends in self._bounds():
            for end, sign in product(ends, (1, -1)):
                part = end.top.context().from_dict(
                    {m: c for m, c in end.top.terms() if c * sign > 0}
                )
                if not part.is_zero():
                    found.append({q: self.parameters.one, UNIT: -Ratio.of(part, end.bottom)})
        return self._simplest(found)

    def blends(self) -> list[Pin]:
        """Where the nearest bound changes with the parameters: above, between or below two."""
        one, found = self.parameters.one, []
        for q, ends in self._bounds():
            for a, b in combinations(ends, 2):
                if not (total := a + b).is_zero:
                    blends = (total, total / (one + one), a * b / total)
                    found += [{q: one, UNIT: -value} for value in blends]
        return self._simplest(found)

    def _bounds(self) -> Iterator[tuple[int, list[Ratio]]]:
        """Quantities that move with just one free one, and their values under the pins so far."""
        family = self.family
        for q in dict.fromkeys([*family.identities.unknowns.values(), *family.free]):
            if len(moved := [z for z in family.values[q] if z != UNIT]) == 1:
                slope = family.values[q][moved[0]]
                ends = (family.constant(q) + slope * end for end in self._ends[moved[0]])
                yield q, sorted((end for end in ends if not end.is_zero), key=size)[:MOST_ENDS]

    def fresh(self, pins: Iterable[Pin]) -> list[Pin]:
        """Those that say something of the free quantities, and were not offered before."""
        found: list[Pin] = []
        for pin in pins:
            equations = [e for e in map(self.family.substituted, pin) if e]
            if equations and not any(map(is_fixed, equations)):
                key = frozenset(map(self._direction, equations))
                if key not in self._seen:
                    self._seen.add(key)
                    found.append(equations)
                    if len(equations) == 1 and len(only := equations[0]) == 2 and UNIT in only:
                        self._ends[max(only)].append(-only[UNIT] / only[max(only)])
        return found

    def _direction(self, equation: Combination) -> object:
        values = {q: self.parameters.generic(c) for q, c in equation.items()}
        return frozenset((q, value / values[max(values)]) for q, value in values.items())

    def _simplest(self, equations: Iterable[Combination]) -> list[Pin]:
        pins = self.fresh([equation] for equation in equations)
        return sorted(pins, key=lambda pin: sum(map(size, pin[0].values())))[:MOST_PINS]

    def _minors(self, most_terms: int) -> Iterator[list[Poly]]:
        """Numerators in Schur complements, by the number of pivots. Fixed rows go at no charge."""
        level: dict[tuple[int, frozenset[int]], Sparse] = {}
        for place, block in enumerate(self.family.cone.blocks):
            matrix = sparse([[self._lifted(self.family.values[q]) for q in row] for row in block])
            while fixed := [a for a, row in matrix.items() if a in row and not self._moves(row)]:
                matrix = complement(matrix, fixed[0])
            level[place, frozenset()] = matrix
        while level:
            yield [e.top for m in level.values() for a in m for b, e in m[a].items() if a <= b]
            steps = [
                (sum(len(e.top) for e in m[a].values()) + len(m[a][a].top), a, place, used, m)
                for (place, used), m in level.items()
                for a in m
                if a in m[a] and len(m[a]) > 1
            ]
            level = {}
            for terms, a, place, used, matrix in sorted(steps, key=lambda step: step[0]):
                self.budget.check_time()
                key = (place, used | {a})
                if key not in level and len(level) < MOST_COMPLEMENTS and terms <= most_terms:
                    with suppress(OutOfWork):
                        level[key] = complement(matrix, a)

    def _moves(self, row: Any) -> bool:
        return any(self._degree(entry.top) for entry in row.values())

    def _lifted(self, value: Combination) -> Ratio:
        one = self.context.constant(1)
        variables = {UNIT: one} | dict(zip(self.family.free, self.context.gens(), strict=False))
        total = Ratio(0 * one, one)
        for q, c in value.items():
            top, bottom = (p.project_to_context(self.context) for p in (c.top, c.bottom))
            total += Ratio(top * variables[q], bottom)
        return total

    def _degree(self, poly: Poly) -> int:
        free = len(self.family.free)
        return max((int(sum(powers[:free])) for powers in poly.monoms()), default=0)

    def _slopes(self, poly: Poly) -> list[Poly]:
        return [poly.derivative(z) for z in range(len(self.family.free)) if poly.degrees()[z] > 0]

    def _linear_factors(self, polys: Sequence[Poly], curves: list[Poly]) -> Iterator[Combination]:
        """The factors of a higher degree are added to `curves`."""
        for poly in polys:
            self.budget.check_time()
            if len(poly) > MOST_TERMS or not self._is_new(poly) or not self._degree(poly):
                continue
            for factor, _ in poly.factor()[1]:
                if (degree := self._degree(factor)) == 1:
                    yield self._lowered(factor)
                elif degree and factor not in curves:
                    curves.append(factor)

    def _is_new(self, poly: Poly) -> bool:
        known = len(self._factored)
        self._factored.add(str(poly))
        return len(self._factored) > known

    def _lowered(self, linear: Poly) -> Combination:
        # Projecting sets the variables that the smaller context lacks to zero.
        parts = {UNIT: linear} | {q: linear.derivative(z) for z, q in enumerate(self.family.free)}
        tops = {q: part.project_to_context(self.parameters.context) for q, part in parts.items()}
        return {
            q: Ratio(top, self.parameters.one.top) for q, top in tops.items() if not top.is_zero()
        }
