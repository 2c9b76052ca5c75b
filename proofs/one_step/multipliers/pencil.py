"""The solutions of the linear equations in floating point, at a few parameter points.

Quantities are rescaled at each point so that the logarithms of the coefficients are as near to zero
as least squares can bring them. The yes/no tests then do not depend on the units of the parameters.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from proofs.budget import Budget
from proofs.one_step.multipliers.identity import UNIT, Cone, Identities
from proofs.one_step.multipliers.interior_point import (
    STRICT,
    Flags,
    Floats,
    Tolerance,
    all_in_runs,
    may_hold,
    minimiser,
)

NEGLIGIBLE, INCONSISTENT = 1e-11, 1e-8


@dataclass(frozen=True)
class Pencil:
    """At each point, quantities = scales · (span[0] + Σ z_j · span[j]).

    Within the cone's quantities, the directions are orthonormal or zero, and span[0] is orthogonal
    to them.
    """

    cone: Cone
    span: Floats
    scales: Floats
    is_consistent: Flags

    @staticmethod
    def solving(identities: Identities, points: Sequence[int]) -> Pencil:
        return Pencil.of_table(identities.table(identities.equations, points), identities.cone)

    @staticmethod
    def of_table(equations: Floats, cone: Cone) -> Pencil:
        """From equations as (point, equation, quantity)."""
        scales, scaled = _balanced(equations, cone)
        inside, (count, _, width) = cone.quantities, equations.shape
        free = sorted(set(range(UNIT + 1, width)) - set(inside))
        # Free quantities absorb what they can. The rest of each equation binds the cone.
        absorb = np.linalg.pinv(scaled[:, :, free], NEGLIGIBLE)
        bound = scaled[:, :, [UNIT, *inside]]
        absorbed = absorb @ bound
        solved, is_consistent = _kernel(bound - scaled[:, :, free] @ absorbed)
        span = np.zeros((count, solved.shape[1], width))
        span[:, :, [UNIT, *inside]] = solved
        span[:, :, free] = -solved @ absorbed.mT
        return Pencil(cone, span, scales / scales[:, :1], is_consistent)._normalised()

    @staticmethod
    def spanned(span: Floats, cone: Cone) -> Pencil:
        """From a constant term and independent directions, as (point, 1 + direction, quantity)."""
        inside = cone.quantities
        seen = np.zeros_like(span)
        seen[:, :, inside] = span[:, :, inside]
        scales, _ = _balanced(seen, cone)
        span = span * scales[:, None]
        lengths = np.linalg.norm(span[:, :, inside], axis=2, keepdims=True)
        lengths[lengths == 0] = 1
        span, scales = span / lengths, lengths[:, 0] / scales
        span[:, 0, UNIT], scales[:, UNIT] = 1, 1
        if span.shape[1] > 1:
            left, values, _ = np.linalg.svd(span[:, 1:, inside], full_matrices=False)
            stretch = (values > 1e-14) / np.maximum(values, 1e-14)
            span[:, 1:] = stretch[..., None] * left.mT @ span[:, 1:]
            overlap = span[:, :1, inside] @ span[:, 1:, inside].mT
            span[:, :1] -= overlap @ span[:, 1:]
        return Pencil(cone, span, scales, np.ones(len(span), dtype=bool))._normalised()

    def _normalised(self) -> Pencil:
        """With a constant term of length one, unless it is so short that rounding would show."""
        length = np.linalg.norm(self.span[:, 0, self.cone.quantities], axis=1, keepdims=True)
        return self.shrunk(np.where(length < NEGLIGIBLE, 1, np.maximum(length, 1e-3)))

    def shrunk(self, length: Floats | float) -> Pencil:
        """The same solutions, in a unit that is `length` times as long."""
        span, scales = self.span.copy(), self.scales * length
        span[:, 0] /= length
        span[:, 0, UNIT], scales[:, UNIT] = 1, 1
        return replace(self, span=span, scales=scales)

    def at(self, points: Sequence[int] | slice) -> Pencil:
        return Pencil(self.cone, self.span[points], self.scales[points], self.is_consistent[points])

    def restricted(self, equations: Floats) -> Pencil:
        """One pencil for each choice and point, from (choice, point, equation, quantity)."""
        rows = equations * self.scales[:, None]
        rows /= np.maximum(np.abs(rows).max(3, keepdims=True), 1e-300)
        choices, count, size = len(equations), *self.span.shape[:2]
        on_span = rows @ self.span.mT
        solved, is_consistent = _kernel(on_span.reshape(choices * count, -1, size))
        span = solved.reshape(choices, count, -1, size) @ self.span
        return Pencil(
            self.cone,
            span.reshape(choices * count, *span.shape[2:]),
            np.tile(self.scales, (choices, 1)),
            is_consistent & np.tile(self.is_consistent, choices),
        )._normalised()

    def without(self, choices: Sequence[Sequence[int]]) -> Pencil:
        """One pencil for each choice and point, in which the chosen quantities are zero."""
        equations = np.zeros((len(choices), 1, max(1, *map(len, choices)), self.span.shape[2]))
        for place, quantities in enumerate(choices):
            equations[place, 0, range(len(quantities)), list(quantities)] = 1
        return self.restricted(equations)

    def passes(
        self, budget: Budget, run: int | None = None, tolerance: Tolerance = STRICT
    ) -> Flags:
        """For each run of points, whether the pencil meets the cone at all of them."""
        run = run or len(self.span)
        passing = all_in_runs(self.is_consistent, run)
        if passing.any():
            signs, matrices = self._inequalities(self.span[np.repeat(passing, run)])
            passing[passing] = may_hold(signs, matrices, tolerance, run, budget)
        return passing

    def solution(self, budget: Budget, gap: float, cost: Floats | None = None) -> Floats:
        """Scaled quantities, as (point, quantity), that minimise the violation plus the cost."""
        slopes = None if cost is None else (self.span[:, 1:] @ cost[..., None])[..., 0]
        z = minimiser(*self._inequalities(self.span), slopes, gap, budget)
        found: Floats = self.span[:, 0] + (z[:, None] @ self.span[:, 1:])[:, 0]
        return found

    def _inequalities(self, span: Floats) -> tuple[Floats, Floats]:
        """The signs and one block-diagonal matrix. What is always zero would leave no interior."""
        signs = span[:, :, list(self.cone.signs)]
        is_zero = np.abs(signs).max(1) < NEGLIGIBLE
        signs[:, 0] += is_zero
        order = max(1, sum(map(len, self.cone.blocks)))
        matrices, start = np.zeros((*span.shape[:2], order, order)), 0
        for block in filter(None, self.cone.blocks):
            end = start + len(block)
            matrices[:, :, start:end, start:end], start = span[:, :, np.array(block)], end
        matrices[:, 0] += np.eye(order) * (np.abs(matrices).max((1, 2)) < NEGLIGIBLE)[:, None]
        return signs[:, :, ~is_zero.all(0)], matrices


def _kernel(equations: Floats) -> tuple[Floats, Flags]:
    """The shortest solution whose first coordinate is 1, then orthonormal directions or zeros."""
    count, height, width = equations.shape
    left, values, right = np.linalg.svd(equations[:, :, 1:])
    counted, most = values > NEGLIGIBLE, min(height, width - 1)
    along = (equations[:, None, :, 0] @ left)[:, 0]
    shortest = (
        -(along[:, :most] * counted / np.maximum(values, NEGLIGIBLE))[:, None] @ right[:, :most]
    )
    along[:, :most] *= ~counted
    right[:, :most] *= ~counted[..., None]
    directions = right[:, counted.sum(1).min() :]
    solved = np.zeros((count, 1 + directions.shape[1], width))
    solved[:, 0, 0], solved[:, :1, 1:], solved[:, 1:, 1:] = 1, shortest, directions
    return solved, np.abs(along).max(1, initial=0) < INCONSISTENT


def _balanced(table: Floats, cone: Cone) -> tuple[Floats, Floats]:
    """A factor for each quantity, and the table with these and with rows of largest entry 1.

    The factor of a matrix entry is a product of factors for its row and its column.
    """
    width = table.shape[2]
    incidence = np.eye(width)
    for block in cone.blocks:
        for a, row in enumerate(block):
            for b in range(a):
                incidence[row[b], [row[b], row[a], block[b][b]]] = 0, 0.5, 0.5
    present = (table != 0).astype(float)
    incidence = incidence[:, (present.any((0, 1)) @ incidence) > 0]
    logs = np.log(np.abs(table) + (1 - present))
    counts = np.maximum(present.sum(2, keepdims=True), 1)
    shared = present @ incidence
    normal = (incidence.T * present.sum(1)[:, None]) @ incidence
    normal += 1e-7 * np.eye(incidence.shape[1]) - shared.mT @ (shared / counts)
    excess = (logs - present * logs.sum(2, keepdims=True) / counts).sum(1) @ incidence
    scales = np.exp(-np.linalg.solve(normal, excess[..., None])[..., 0] @ incidence.T)
    scaled = table * scales[:, None]
    return scales, scaled / np.maximum(np.abs(scaled).max(2, keepdims=True), 1e-300)
