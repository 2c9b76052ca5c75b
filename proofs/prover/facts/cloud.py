"""Sample points of a context. A goal that fails at one of them is not worth trying to prove."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from proofs.formula.floats import Floats
from proofs.formula.measures import ROUNDING, measure, satisfied, violated
from proofs.formula.ratio import CONSTANT, Poly, Ring
from proofs.formula.tree import Expr, Rel
from proofs.prover.facts.samples import TAME, Constraint, draw

CLEARLY_NEGATIVE, LOOKS_ZERO = -1e-9, 1e-13
ENOUGH, LONG_BITS, MOST_LOSS = 60, 20, 1e6


@dataclass
class Cloud:
    order: list[Expr]
    constraints: tuple[Constraint, ...]
    integers: frozenset[Expr]
    point: dict[Expr, Floats]
    tame: Floats
    _ranges: dict[str, tuple[float, float, bool]] = field(default_factory=dict, init=False)
    _columns: dict[Expr, Floats] = field(default_factory=dict, init=False)

    @staticmethod
    def drawn(
        order: list[Expr], constraints: tuple[Constraint, ...], integers: frozenset[Expr]
    ) -> Cloud:
        point = dict(draw(tuple(order), constraints, integers))
        return Cloud(order, constraints, integers, point, TAME[: len(point[order[0]])])

    def __len__(self) -> int:
        return len(self.tame)

    def restricted(self, relation: Rel) -> Cloud:
        constraints = (*self.constraints, Constraint(relation))
        kept = np.broadcast_to(satisfied(relation, self.point), len(self))
        if kept.sum() < ENOUGH:
            fresh = Cloud.drawn(self.order, constraints, self.integers)
            if len(fresh):
                return fresh
        point = {leaf: values[kept] for leaf, values in self.point.items()}
        return replace(self, constraints=constraints, point=point, tame=self.tame[kept])

    def values(self, expr: Expr) -> Floats:
        if expr not in self._columns:
            value, size = measure(expr, self.point)
            # A logarithm of what should be 1 must not get a sign from rounding.
            zero = abs(value) < 10 * ROUNDING * size
            # Nor may one that cancellation has spoilt rule a goal out.
            value = np.where(zero, 0.0, np.where(size > MOST_LOSS * abs(value), np.nan, value))
            self._columns[expr] = np.broadcast_to(value, len(self))
        return self._columns[expr]

    def share(self, relation: Rel) -> float:
        """The share of the points at which the relation holds."""
        return float(np.mean(satisfied(relation, self.point))) if len(self) else 1.0

    def is_covered(self, cases: Iterable[Iterable[Rel]]) -> bool:
        """Whether each point meets all the relations of some case."""
        left = np.ones(len(self), dtype=bool)
        for case in cases:
            left &= ~reduce(np.logical_and, (satisfied(r, self.point) for r in case), left)
        return not left.any()

    def failure(self, relation: Rel) -> dict[Expr, float] | None:
        """The least extreme point at which the relation clearly fails."""
        failing = np.flatnonzero(np.broadcast_to(violated(relation, self.point), len(self)))
        if not len(failing):
            return None
        columns = np.array([values[failing] for values in self.point.values()])
        chosen = failing[abs(np.log(np.where(columns == 0, 1, abs(columns)))).sum(axis=0).argmin()]
        return {leaf: float(values[chosen]) for leaf, values in self.point.items()}

    def allows(self, ring: Ring, poly: Poly, strict: bool = False) -> bool:
        """Whether the polynomial is non-negative, or positive, at every point."""
        lowest, _, vanishes = self._range(ring, poly)
        if strict and vanishes and any(rank[0] == CONSTANT for rank in ring.ranks):
            # A long decimal may differ from a constant such as π by less than doubles can show.
            vanishes = all(c.height_bits() < LONG_BITS for c in poly.coeffs())
        return lowest >= CLEARLY_NEGATIVE and not (strict and vanishes)

    def changes_sign(self, ring: Ring, poly: Poly) -> bool:
        return not (self.allows(ring, poly) or self.allows(ring, -poly))

    def where_tightest(self, ring: Ring, poly: Poly, expr: Expr) -> float:
        """The value of a formula at the point where the polynomial is nearest to failing."""
        shares, defined = self._shares(ring, poly, str(poly))
        return float(self.values(expr)[defined][shares.argmin()]) if len(shares) else math.nan

    def _range(self, ring: Ring, poly: Poly) -> tuple[float, float, bool]:
        """Its extreme values, as a share of the size of its terms, and whether it hits 0."""
        if poly.is_constant():
            sign = 0 if poly.is_zero() else 1 if poly.leading_coefficient() > 0 else -1
            return sign, sign, not sign
        if poly.leading_coefficient() < 0:
            lowest, highest, vanishes = self._range(ring, -poly)
            return -highest, -lowest, vanishes
        key = str(poly)
        if key not in self._ranges:
            shares, defined = self._shares(ring, poly, key)
            # Only at a tame point does a tiny share mean zero rather than cancellation.
            vanishes = bool((abs(shares[self.tame[defined]]) <= LOOKS_ZERO).any())
            self._ranges[key] = shares.min(initial=np.inf), shares.max(initial=-np.inf), vanishes
        return self._ranges[key]

    def _shares(self, ring: Ring, poly: Poly, key: str) -> tuple[Floats, Floats]:
        used, exponents, coefficients = ring.table(poly, key)
        values = np.array([self.values(ring.meanings[x]) for x in used])
        defined = np.isfinite(values).all(axis=0)
        values = values[:, defined]
        # In logarithms, so that high degrees neither overflow nor underflow.
        scales = [math.log(abs(int(c.p))) - math.log(int(c.q)) for c in coefficients]
        logs = np.array(exponents, dtype=np.float64) @ np.where(
            values == 0, -1e6, np.log(abs(values))
        )
        logs += np.array(scales)[:, None]
        sizes = np.exp(np.maximum(logs - np.maximum(logs.max(axis=0), -1e5), -700)) * (logs > -1e5)
        signs = np.array([1.0 if c > 0 else -1.0 for c in coefficients])[:, None]
        if (values < 0).any():
            signs = signs * (1 - 2 * ((exponents @ (values < 0)).astype(np.int64) & 1))
        shares = (sizes * signs).sum(axis=0) / np.maximum(sizes.sum(axis=0), 1e-300)
        return shares, defined
