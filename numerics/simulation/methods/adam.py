"""Adam: moving averages of the gradient and its square, corrected for starting at zero."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell, Kind
from numerics.simulation.methods.scaling import normalised
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import ONE, ZERO, Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w, mean, squares = oracle.w, oracle.remember(ZERO), oracle.remember(ZERO)
    beta1, beta2 = oracle.setting("beta1"), oracle.setting("beta2")
    # The weight that each average still gives to its start: β^t when β is constant.
    bias1, bias2 = oracle.remember(ONE, Kind.SHARED), oracle.remember(ONE, Kind.SHARED)
    eta, g = oracle.query(w)
    new_mean = beta1 * mean + (1 - beta1) * g
    new_squares = beta2 * squares + (1 - beta2) * g * g
    direction = normalised(oracle, new_mean, 1 / (1 - beta2 * bias2) * new_squares)
    return {
        w: w - eta / (1 - beta1 * bias1) * direction,
        mean: new_mean,
        squares: new_squares,
        bias1: beta1 * bias1,
        bias2: beta2 * bias2,
    }
