"""Nesterov's momentum, with w₋₁ = w₀: the gradient is taken after the momentum has acted."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w, previous = oracle.w, oracle.remember(oracle.w)
    ahead = oracle.machine.compute(w + oracle.setting("momentum") * (w - previous))
    eta, g = oracle.query(ahead)
    return {w: ahead - eta * g, previous: w}
