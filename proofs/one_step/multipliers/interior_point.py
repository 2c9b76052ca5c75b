"""A dense primal-dual interior-point method for a batch of small linear matrix inequalities.

Each problem is: minimise ε + cost·z, subject to signs(z) + ε >= 0 and matrix(z) + εI ⪰ 0. Any z is
feasible with a large ε, so there is no first phase. Steps are Mehrotra's, in Nesterov-Todd scaling.
The data are rescaled in place at each step, so that both iterates are one diagonal matrix: this
keeps its accuracy on tight lemmas, whose feasible set has no interior.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from proofs.budget import Budget

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

TOLERANCE = 2e-8
"""The largest ε that counts as zero, for data of norm one."""
LARGEST_TRACE = 1e5
"""Keeps z from running off along a combination of premises that is identically zero."""
MOST_STEPS, STEP_TO_BOUNDARY = 45, 0.97


@dataclass(frozen=True)
class Iterates:
    z: Floats
    is_feasible: Flags


def all_in_runs(flags: Flags, length: int) -> Flags:
    return np.asarray(flags.reshape(-1, length).all(1))


def minimise_violation(
    signs: Floats,
    matrices: Floats,
    budget: Budget,
    *,
    group: int = 1,
    cost: Floats | None = None,
    gap: float | None = None,
) -> Iterates:
    """`signs` is (problem, 1 + unknown, row), `matrices` (problem, 1 + unknown, row, column).

    The constant term is first. With no `gap` to reach, a problem stops once its answer is known,
    and each run of `group` problems stops at its first no. Only the dual bound says no.
    """
    count, size, order = len(signs), signs.shape[1], matrices.shape[-1]
    eye, diagonal, square = np.eye(order), np.arange(order), order * order
    lowest = np.minimum(np.linalg.eigvalsh(matrices[:, 0])[:, 0], signs[:, 0].min(1, initial=1))
    if size == 1:
        return Iterates(np.zeros((count, 0)), lowest > -TOLERANCE)

    # From here on the first variable is ε. Two more rows bound the trace, and ε from below.
    room = -(signs.sum(2) + np.trace(matrices, axis1=2, axis2=3)) / LARGEST_TRACE
    room[:, 0] += 1
    floor = np.zeros((count, size))
    floor[:, 0] = cost is None
    rows = np.concatenate([signs, floor[..., None], room[..., None]], axis=2)
    y, objective = np.zeros((count, size)), np.zeros((count, size))
    y[:, 0], objective[:, 0] = 1 - np.minimum(lowest, 0), 1
    if cost is not None:
        objective[:, 1:] = cost
    slack = rows[:, 0] + y[:, :1]
    rows[:, 0] = 1
    degree = order + rows.shape[2]
    spectrum, basis = np.linalg.eigh(matrices[:, 0] + y[:, 0, None, None] * eye)
    # The dual starts at the inverse of the slack, on the central path.
    start = np.sqrt(1 / degree)
    turn = basis * np.sqrt(start / spectrum)[:, None]
    blocks = matrices.copy()
    blocks[:, 0] = eye
    rows *= (start / slack)[:, None]
    point = np.full((count, degree), start)

    found, verdicts = np.zeros((count, size)), np.ones(count, dtype=bool)
    active, unit = np.arange(count), np.eye(size)
    for step in range(MOST_STEPS + 1):
        budget.check_time()
        blocks = turn.transpose(0, 2, 1)[:, None] @ blocks @ turn[:, None]
        flat = blocks.reshape(len(active), size, square)
        on_diagonal = np.concatenate([flat[:, :, :: order + 1], rows], axis=2)
        apart = (point * point).sum(1)
        residual = np.abs(objective - (on_diagonal @ point[..., None])[..., 0]).max(1)
        doubt = apart + residual * (100 + 10 * np.abs(y).sum(1))
        done = (apart < 1e-13) | (step == MOST_STEPS)
        if gap is None:
            verdicts[active[y[:, 0] - np.where(done, apart, doubt) > TOLERANCE / 2]] = False
            done |= (y[:, 0] < TOLERANCE) | ~all_in_runs(verdicts, group)[active // group]
        else:
            done |= (apart < gap) & ((doubt < 10 * gap) | (apart < gap / 100))
        if done.any():
            found[active[done]] = y[done]
            if done.all():
                break
            active, y, objective, point, apart, blocks, flat, rows, on_diagonal = (
                array[~done]
                for array in (active, y, objective, point, apart, blocks, flat, rows, on_diagonal)
            )

        normal = flat @ flat.transpose(0, 2, 1) + rows @ rows.transpose(0, 2, 1)
        lengths = np.diagonal(normal, axis1=1, axis2=2)
        normal += unit * (1e-15 * lengths + (lengths == 0))[:, None]
        roots, linear = np.sqrt(point[:, :order]), point[:, order:]
        outer = roots[:, :, None] * roots[:, None]
        here = point[:, :order, None] * eye

        # The predictor. The changes of the slack and of the dual add up to minus the point.
        move = np.linalg.solve(normal, -objective[..., None]).transpose(0, 2, 1)
        block, row = (move @ flat).reshape(-1, order, order), (move @ rows)[:, 0]
        rates = np.concatenate([np.linalg.eigvalsh(block / outer), row / linear], axis=1)
        reach = 1 / np.maximum(np.maximum(-rates.min(1), 1 + rates.max(1)), 1)
        target = (np.maximum((1 - reach) ** 2, 1e-4) * apart / degree)[:, None]

        # The corrector.
        product = block @ (here + block)
        aim = (product + product.transpose(0, 2, 1)) / (
            point[:, :order, None] + point[:, None, :order]
        )
        aim[:, diagonal, diagonal] += target / point[:, :order]
        row_aim = (target + row * (linear + row)) / linear
        pull = flat @ aim.reshape(-1, square, 1) + rows @ row_aim[..., None]
        move = np.linalg.solve(normal, pull - objective[..., None]).transpose(0, 2, 1)
        block, row = (move @ flat).reshape(-1, order, order), (move @ rows)[:, 0]
        values, vectors = np.linalg.eigh(np.stack([block, aim - here - block]) / outer)
        rates = np.concatenate([values, np.stack([row, row_aim - linear - row]) / linear], axis=2)
        length = 1 / np.maximum(-rates.min(2, keepdims=True) / STEP_TO_BOUNDARY, 1)
        y = y + length[0] * move[:, 0]

        # The scaling in which the new slack and the new dual are equal and diagonal.
        growth = np.sqrt(1 + length * rates)
        primal, dual = roots[:, :, None] * vectors * growth[:, :, None, :order]
        cross = dual.transpose(0, 2, 1) @ primal
        squared, basis = np.linalg.eigh(cross.transpose(0, 2, 1) @ cross)
        middle = np.sqrt(np.maximum(squared, 1e-16 * squared[:, -1:]))
        inverse = vectors[0] / (roots[:, :, None] * growth[0, :, None, :order])
        turn = inverse @ basis * np.sqrt(middle)[:, None]
        rows = rows * (growth[1, :, order:] / growth[0, :, order:])[:, None]
        point = np.concatenate([middle, linear * growth[0, :, order:] * growth[1, :, order:]], 1)
    return Iterates(found[:, 1:], verdicts)
