"""Stochastic gradient descent."""

from __future__ import annotations

from numerics.simulation.machine.cells import Cell
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import Expr


def update(oracle: Oracle) -> dict[Cell, Expr]:
    w = oracle.w
    eta, g = oracle.query(w)
    return {w: w - eta * g}
