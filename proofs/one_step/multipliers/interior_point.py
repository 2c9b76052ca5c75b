"""A dense primal-dual interior-point method for a batch of small linear matrix inequalities.

Each problem is: minimise ε + cost·z, subject to signs(z) + ε >= 0 and matrix(z) + εI ⪰ 0. Any z is
feasible with a large ε, so there is no first phase. Steps are Mehrotra's, in Nesterov-Todd scaling.
The data are rescaled at each step so that the slack and the dual are one diagonal matrix. This
keeps the accuracy on tight lemmas, whose feasible set has no interior.

`signs` is (problem, 1 + variable, row) and `matrices` is (problem, 1 + variable, row, column), with
the constant term first.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from proofs.budget import Budget

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

LARGEST_TRACE = 2e4
"""Keeps z from running off along a combination of premises that is identically zero."""
ROOM_PER_VIOLATION = 1e-4
"""Too little to be worth buying. It lets the row of ε show how the bound has been rescaled."""
MOST_STEPS, STEP_TO_BOUNDARY, LEAST_GAP = 45, 0.97, 1e-13


@dataclass(frozen=True)
class Tolerance:
    violation: float
    """The largest ε that counts as zero."""
    beyond: float
    """A no must still hold if the trace may exceed its bound by this many times."""


STRICT = Tolerance(2e-8, 0)
"""For choosing: it refuses what holds only in the limit of infinite weights."""
LENIENT = Tolerance(1e-6, 1e6)
"""For giving up: at an extreme point, the weights are large and rounding shows."""


def all_in_runs(flags: Flags, length: int) -> Flags:
    return np.asarray(flags.reshape(-1, length).all(1))


def may_hold(
    signs: Floats, matrices: Floats, tolerance: Tolerance, run: int, budget: Budget
) -> Flags:
    """For each run of problems, whether ε may be below the tolerance in all of them.

    Only the dual bound says no: on a tight lemma the primal ε falls slowly.
    """
    if signs.shape[1] == 1:
        return all_in_runs(_lowest(signs, matrices) > -tolerance.violation, run)
    verdicts = np.ones(len(signs) // run, dtype=bool)
    for path in _CentralPath(signs, matrices, None).followed(budget):
        fails = path.least_violation(tolerance.beyond) > tolerance.violation / 2
        verdicts[path.active[fails] // run] = False
        path.stop((path.y[:, 0] < tolerance.violation) | ~verdicts[path.active // run])
    return verdicts


def minimiser(
    signs: Floats, matrices: Floats, cost: Floats | None, gap: float, budget: Budget
) -> Floats:
    """z, near the middle of the optimal face. With a cost, ε is kept from going below zero."""
    found = np.zeros(signs.shape[:2])
    if signs.shape[1] > 1:
        for path in _CentralPath(signs, matrices, cost).followed(budget):
            found[path.active] = path.y
            path.stop((path.gap < gap) & ((path.doubt < 10 * gap) | (path.gap < gap / 100)))
    return found[:, 1:]


def _lowest(signs: Floats, matrices: Floats) -> Floats:
    eigenvalues = np.linalg.eigvalsh(matrices[:, 0])
    return np.asarray(np.minimum(eigenvalues[:, 0], signs[:, 0].min(1, initial=1)))


class _CentralPath:
    """The variables y are ε, then z. `point` is the diagonal of the matrix, then the rows."""

    def __init__(self, signs: Floats, matrices: Floats, cost: Floats | None) -> None:
        count, size, self.order = *signs.shape[:2], matrices.shape[-1]
        self.active, self.eye = np.arange(count), np.eye(self.order)
        self.y, self.objective = np.zeros((count, size)), np.zeros((count, size))
        self.y[:, 0], self.objective[:, 0] = 1 - np.minimum(_lowest(signs, matrices), 0), 1
        if cost is not None:
            self.objective[:, 1:] = cost
        # Two more rows bound ε from below, and the trace from above.
        floor = np.zeros((count, size))
        room = -(signs.sum(2) + np.trace(matrices, axis1=2, axis2=3)) / LARGEST_TRACE
        floor[:, 0], room[:, 0] = cost is None, room[:, 0] + 1
        self.rows = np.concatenate([signs, floor[..., None], room[..., None]], axis=2)
        self.blocks = matrices.copy()
        of_violation = np.append(np.ones(self.rows.shape[2] - 1), ROOM_PER_VIOLATION)
        slack = self.rows[:, 0] + self.y[:, :1] * of_violation
        spectrum, basis = np.linalg.eigh(matrices[:, 0] + self.y[:, 0, None, None] * self.eye)
        self.rows[:, 0], self.blocks[:, 0] = of_violation, self.eye
        # The dual starts as a multiple of the inverse of the slack, which is on the path.
        self.degree = self.order + self.rows.shape[2]
        start = self.degree**-0.5
        point = np.full((count, self.degree), start)
        self._rescale(basis * np.sqrt(start / spectrum)[:, None], start / slack, point)

    def followed(self, budget: Budget) -> Iterator[_CentralPath]:
        """Itself after each step, until all problems are stopped or rounding ends the progress."""
        for _ in range(MOST_STEPS):
            budget.check_time()
            yield self
            self.stop(self.gap < LEAST_GAP)
            if not len(self.active) or not self._tries_step():
                return

    def least_violation(self, beyond: float) -> Floats:
        """The dual's lower bound on ε, when there is no cost."""
        price_of_room = self.rows[:, 0, -1] / ROOM_PER_VIOLATION * self.point[:, -1]
        doubt = np.where(self.gap < LEAST_GAP, self.gap, self.doubt)
        return np.asarray(self.y[:, 0] - doubt - beyond * price_of_room)

    def stop(self, done: Flags) -> None:
        if done.any():
            for name in ("active", "y", "objective", "point", "gap", "doubt", "blocks", "rows"):
                setattr(self, name, getattr(self, name)[~done])

    def _rescale(self, turn: Floats, stretch: Floats, point: Floats) -> None:
        self.blocks = turn.mT[:, None] @ self.blocks @ turn[:, None]
        self.rows, self.point = self.rows * stretch[:, None], point
        diagonals = np.concatenate([self.blocks.diagonal(0, 2, 3), self.rows], axis=2)
        residual = np.abs(self.objective - (diagonals @ point[..., None])[..., 0]).max(1)
        self.gap = (point * point).sum(1)
        self.doubt = self.gap + residual * (100 + 10 * np.abs(self.y).sum(1))

    def _tries_step(self) -> bool:
        with (
            suppress(np.linalg.LinAlgError, FloatingPointError),
            np.errstate(over="raise", divide="raise", invalid="raise"),
        ):
            self._step()
            return True
        return False

    def _step(self) -> None:
        order, rows, (count, size) = self.order, self.rows, self.y.shape
        flat = self.blocks.reshape(count, size, -1)
        normal = flat @ flat.mT + rows @ rows.mT
        lengths = normal.diagonal(0, 1, 2)
        normal += np.eye(size) * (5e-15 * lengths + (lengths == 0))[:, None]
        spectrum, linear = self.point[:, :order, None], self.point[:, order:]
        roots, here = np.sqrt(spectrum), spectrum * self.eye
        outer = roots * roots.mT

        def change(pull: Floats | float) -> tuple[Floats, Floats, Floats]:
            move = np.asarray(np.linalg.solve(normal, pull - self.objective[..., None]).mT)
            return move[:, 0], (move @ flat).reshape(here.shape), (move @ rows)[:, 0]

        # The predictor. The changes of the slack and of the dual add up to minus the point.
        _, block, row = change(0)
        rates = np.concatenate([np.linalg.eigvalsh(block / outer), row / linear], axis=1)
        reach = 1 / np.maximum(np.maximum(-rates.min(1), 1 + rates.max(1)), 1)
        target = (np.maximum((1 - reach) ** 2, 1e-4) * self.gap / self.degree)[:, None]

        # The corrector. The changes add up to the aim minus the point.
        product = block @ (here + block)
        aim = (product + product.mT + 2 * target[..., None] * self.eye) / (spectrum + spectrum.mT)
        row_aim = (target + row * (linear + row)) / linear
        move, block, row = change(flat @ aim.reshape(count, -1, 1) + rows @ row_aim[..., None])
        values, vectors = np.linalg.eigh(np.array([block, aim - here - block]) / outer)
        rates = np.concatenate([values, np.array([row, row_aim - linear - row]) / linear], axis=2)
        length = 1 / np.maximum(-rates.min(2, keepdims=True) / STEP_TO_BOUNDARY, 1)
        self.y = self.y + length[0] * move

        # The scaling in which the new slack and the new dual are equal and diagonal.
        growth = np.sqrt(1 + length * rates)
        slack, dual = roots * vectors * growth[:, :, None, :order]
        cross = dual.mT @ slack
        squared, basis = np.linalg.eigh(cross.mT @ cross)
        middle = np.sqrt(np.maximum(squared, 1e-16 * squared[:, -1:]))
        turn = vectors[0] / (roots * growth[0, :, None, :order]) @ basis * np.sqrt(middle)[:, None]
        of_slack, of_dual = growth[:, :, order:]
        point = np.concatenate([middle, linear * of_slack * of_dual], axis=1)
        self._rescale(turn, of_dual / of_slack, point)
