"""`mixture(p1, law1, p2, law2, ...)`: draw from every part, and keep one of the draws."""

from __future__ import annotations

from itertools import accumulate

from numerics.simulation.laws.named import unit
from numerics.simulation.machine.assembler import Assembler
from proofs.formula.tree import Expr, If, Rel


def sample(machine: Assembler, *arguments: Expr) -> Expr:
    weights, draws = arguments[::2], arguments[1::2]
    level, kept = unit(machine), draws[0]
    for passed, draw in zip(accumulate(weights[:-1]), draws[1:], strict=True):
        kept = machine.compute(If(Rel("<", level, passed), kept, draw))
    return kept
