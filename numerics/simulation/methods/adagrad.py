"""AdaGrad: each coordinate is scaled by the sum of its squared gradients."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell
from numerics.simulation.methods.scaling import normalised
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import ZERO, Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w, squares = oracle.w, oracle.remember(ZERO)
    eta, g = oracle.query(w)
    new_squares = squares + g * g
    return {w: w - eta * normalised(oracle, g, new_squares), squares: new_squares}
