"""`density(formula in x, a, b)`: its distribution function as a table."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.executable import Block, Segment
from numerics.simulation.machine.instructions import Floats
from numerics.simulation.numbers import nearest_double
from proofs.errors import InputError
from proofs.formula.tree import Expr, Sym, substitute

FIRST_CELLS = 4096
MOST_CELLS = 2**18
UNEVENNESS = 1e-8
"""A cell is split while its halves differ by more probability than this."""
NODES, WEIGHTS = np.polynomial.legendre.leggauss(4)


def distribution_table(formula: Expr, low: Expr, high: Expr) -> Floats:
    return _tabulate(formula, _end(low), _end(high))


def _end(end: Expr) -> float:
    infinite = {Sym("inf"): math.inf, -Sym("inf"): -math.inf}
    return infinite.get(end) or nearest_double(end)


def _first_knots(low: float, high: float) -> Floats:
    """Even knots on a bounded interval. Towards an infinite end, knots at every scale."""
    if math.isfinite(high - low):
        return np.linspace(low, high, FIRST_CELLS + 1)
    centre = next((end for end in (low, high) if math.isfinite(end)), 0.0)
    distances = np.geomspace(1e-30, 1e30, 8 * FIRST_CELLS)
    return np.unique(np.clip(centre + np.concatenate([-distances, [0], distances]), low, high))


@lru_cache(maxsize=16)
def _tabulate(formula: Expr, low: float, high: float) -> Floats:
    """The distribution function at knots, and the knots. It is nearly linear between them."""
    knots = _first_knots(low, high)
    while True:
        starts, ends = knots[:-1], knots[1:]
        middles = (starts + ends) / 2
        left, right = _masses(formula, starts, middles), _masses(formula, middles, ends)
        # The last halvings before a pole are left out, so that no node is rounded on to it.
        wide = ends - starts > np.maximum(256 * np.spacing(abs(middles)), 1e-100)
        uneven = wide & (abs(left - right) > UNEVENNESS)
        if not uneven.any() or len(knots) > MOST_CELLS:
            break
        knots = np.union1d(knots, middles[uneven])
    levels = np.concatenate([[0.0], np.cumsum(left + right)])
    if not (abs(levels[-1] - 1) < 1e-5 and (left + right >= -1e-15).all()):
        raise InputError(
            "at these values the density is negative somewhere, or too concentrated to sample "
            f"(its table sums to {levels[-1]:.6g}). Use a named law or a mixture.",
            key="problem.random",
        )
    return np.array([levels / levels[-1], knots])


def _masses(formula: Expr, starts: Floats, ends: Floats) -> Floats:
    """The integral over each cell, by Gauss's rule."""
    radii = (ends - starts)[:, None] / 2
    points = starts[:, None] + radii * (1 + NODES)
    machine = Assembler(1)
    x = machine.vector(np.zeros(1))
    height = machine.variable(substitute(formula, {Sym("x"): x}), Kind.SCALAR)
    program = machine.finish()
    block = Block(program, np.random.SeedSequence(0), points.size)
    block.memory[x.row] = points.ravel()
    block.run(program, Segment.START)
    # Far out, a formula can overflow to ∞/∞. The check of the total shows whether that mattered.
    heights = np.nan_to_num(block.memory[height.row], posinf=0.0).reshape(points.shape)
    return np.asarray((heights * WEIGHTS * radii).sum(1))
