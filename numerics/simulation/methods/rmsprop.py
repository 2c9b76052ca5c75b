"""RMSprop: each coordinate is scaled by a moving average of its squared gradients."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell
from numerics.simulation.methods.scaling import normalised
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import ZERO, Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w, squares, decay = oracle.w, oracle.remember(ZERO), oracle.setting("decay")
    eta, g = oracle.query(w)
    new_squares = decay * squares + (1 - decay) * g * g
    return {w: w - eta * normalised(oracle, g, new_squares), squares: new_squares}
