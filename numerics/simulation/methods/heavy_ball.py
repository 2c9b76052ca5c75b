"""Polyak's heavy ball, with w₋₁ = w₀."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w, previous = oracle.w, oracle.remember(oracle.w)
    eta, g = oracle.query(w)
    return {w: w - eta * g + oracle.setting("momentum") * (w - previous), previous: w}
