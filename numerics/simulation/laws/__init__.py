"""Samplers. Each takes the assembler and a law's arguments, and gives a formula for one draw."""

from __future__ import annotations

from collections.abc import Callable

from numerics.simulation.laws import density, mixture, named
from numerics.simulation.machine.assembler import Assembler
from proofs.formula.tree import Expr, Op

SAMPLERS: dict[str, Callable[..., Expr]] = {
    "uniform": named.uniform,
    "exponential": named.exponential,
    "gamma": named.gamma,
    "beta": named.beta,
    "normal": named.normal,
    "density": density.sample,
    "mixture": mixture.sample,
}


def draw(machine: Assembler, law: Expr) -> Expr:
    """One draw from a scalar law. A plain formula is a point mass."""
    if not (isinstance(law, Op) and law.name in SAMPLERS):
        return law
    return SAMPLERS[law.name](machine, *(draw(machine, argument) for argument in law.args))
