"""Further tangents of `log` and `exp`, which would only clutter most proofs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from proofs.formula.tree import ONE, Expr, Op, Rel, call, lift
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import logarithm
from proofs.prover.moves.goal import Goal, Move
from proofs.prover.moves.logarithms import in_extension


def against_a_power(goal: Goal, x: int) -> Iterator[Move]:
    """e·log(a) is log(a^e), so it is at most a^e − 1."""
    meanings = goal.ring.meanings
    match meanings[x]:
        case Op("log", (a,)):
            for atom in (meanings[y] for y in goal.variables):
                if isinstance(atom, Op) and atom.name in ("^", "sqrt") and atom.args[0] == a:
                    extend = partial(logarithm.compare, a=ONE, b=atom, sharp=True)
                    yield from _once(goal, (meanings[x], atom), extend)


def where_tightest(goal: Goal, x: int) -> Iterator[Move]:
    """Take the tangent at a short decimal near the point where the goal has least to spare."""
    context, atom = goal.context, goal.ring.meanings[x]
    if not (isinstance(atom, Op) and atom.name in ("log", "exp")):
        return
    (argument,) = atom.args
    values = context.cloud.values(argument)
    value = context.cloud.where_tightest(goal.ring, goal.poly, argument)
    if math.isfinite(value) and 0.01 < abs(value) < 100 and values.min() != values.max():
        point = lift(Fraction(f"{value:.1e}"))
        yield from _once(goal, atom, partial(_add_tangent, atom=atom, point=point))


def _add_tangent(context: Context, atom: Op, point: Expr) -> None:
    (x,) = atom.args
    if atom.name == "log":
        logarithm.compare(context, point, x, sharp=False)
    else:
        context.use("exp_tangent", Rel("<=", call("exp", point) * (1 + (x - point)), atom))


def _once(goal: Goal, key: object, extend: Callable[[Context], object]) -> Iterator[Move]:
    if ("tangent", key) not in goal.context.cases:
        yield Move(1, partial(in_extension, goal, ("tangent", key), extend))
