"""`floor` and `ceil`: integers within 1 of their argument."""

from __future__ import annotations

from proofs.formula.tree import Op, Rel
from proofs.prover.algebra.context import Context
from proofs.prover.facts import integers


def rewrite(context: Context, atom: Op) -> bool:
    return any(
        context.use(
            f"{atom.name}_equal",
            Rel("==", atom, other),
            Rel("==", atom.args[0], other.args[0]),
            solve_for=atom,
        )
        for other in context.atoms
        if other.name == atom.name
    )


def define(context: Context, atom: Op) -> None:
    (x,) = atom.args
    if atom.name == "floor":
        context.use("floor_below", Rel("<=", atom, x))
        context.use("floor_above", Rel("<", x, atom + 1))
    else:
        context.use("ceil_above", Rel("<=", x, atom))
        context.use("ceil_below", Rel("<", atom, x + 1))
    integers.tighten(context)


def bound(context: Context, atom: Op) -> None:
    """Both bounds are there from the start."""
