"""Places in the machine's memory, as leaves of formulas."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from proofs.formula.tree import Expr, Op, Rel, call, children, walk


class Kind(IntEnum):
    """What a value varies with. A result has the largest kind among its operands."""

    CONSTANT = 0
    SHARED = 1
    """It varies with t but not with the run, so only lane 0 holds it."""
    SCALAR = 2
    VECTOR = 3


@dataclass(frozen=True)
class Cell(Expr):
    row: int
    kind: Kind


def is_constant(expr: Expr) -> bool:
    return not any(isinstance(node, Cell) for node in walk(expr))


def is_vector(expr: Expr | Rel) -> bool:
    match expr:
        case Cell(_, kind):
            return kind == Kind.VECTOR
        case Op("norm" | "dot", _):
            return False
    return any(map(is_vector, children(expr)))


def squared_norm(vector: Expr) -> Expr:
    return call("dot", vector, vector)
