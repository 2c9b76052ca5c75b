"""The update rules. Each gives the next value of w, and of whatever else it remembers."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from numerics.simulation.machine.cells import Cell
from numerics.simulation.methods import adagrad, adam, heavy_ball, nesterov, rmsprop, sgd
from numerics.simulation.oracle import Oracle
from proofs.formula.tree import Expr

UPDATES: dict[str, Callable[[Oracle], Mapping[Cell, Expr]]] = {
    "sgd": sgd.update,
    "heavy-ball": heavy_ball.update,
    "nesterov": nesterov.update,
    "adagrad": adagrad.update,
    "rmsprop": rmsprop.update,
    "adam": adam.update,
}
