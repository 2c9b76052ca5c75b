"""`min`, `max` and `abs`: bounded by their arguments, and equal to one of them in each case."""

from __future__ import annotations

from itertools import permutations
from typing import TypeGuard

from proofs.formula.tree import ZERO, Expr, Op, Rel
from proofs.prover.algebra.context import Context


def is_extremum(expr: Expr) -> TypeGuard[Op]:
    return isinstance(expr, Op) and expr.name in ("min", "max", "abs")


def deciding(atom: Op) -> Rel:
    return Rel("<=", ZERO, *atom.args) if atom.name == "abs" else Rel("<=", *atom.args)


def rewrite(context: Context, atom: Op) -> bool:
    first = deciding(atom)
    second, a, b = Rel("<=", first.right, first.left), first.left, first.right
    values = {
        "abs": [("abs_is_same", b, first), ("abs_is_minus", -b, second)],
        "min": [("min_is_left", a, first), ("min_is_right", b, second)],
        "max": [("max_is_right", b, first), ("max_is_left", a, second)],
    }
    return any(
        context.use(name, Rel("==", atom, value), condition, solve_for=atom)
        for name, value, condition in values[atom.name]
    )


def define(context: Context, atom: Op) -> None:
    if atom.name == "abs":
        context.use("abs_above", Rel("<=", atom.args[0], atom))
        context.use("abs_above_minus", Rel("<=", -atom.args[0], atom))
        return
    for side, argument in zip(("left", "right"), atom.args, strict=True):
        bound = Rel("<=", argument, atom) if atom.name == "max" else Rel("<=", atom, argument)
        context.use(f"{atom.name}_{side}", bound)


def bound(context: Context, atom: Op) -> None:
    """Pass bounds on to the arguments: max(a, b) ≤ c gives a ≤ c and b ≤ c."""
    if rewrite(context, atom):
        return
    # The sign of a minimum takes a case split, which the routine search for signs does not make.
    if atom.name != "abs" and (signed := context.sign(context.ring.poly(atom), 0)):
        context.add(signed)
    ring, x = context.ring, context.ring.variable(atom)
    linear = [
        k for k in context.knowns if k.poly.degrees()[x] == 1 and ring.variables(k.poly)[0] == x
    ]
    for first, second in permutations(linear, 2):
        rising = context.prove(first.poly.derivative(x), 0, strict=True)
        if rising and (falling := context.prove(-second.poly.derivative(x), 0, strict=True)):
            both = falling * first + rising * second
            context.add(both.gives(ring, both.poly))
