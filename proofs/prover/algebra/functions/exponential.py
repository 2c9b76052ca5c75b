"""`exp`: positive, turns sums into products, and lies above its tangents."""

from __future__ import annotations

from proofs.formula.tree import ONE, ZERO, Op, Rel, call, depends_on_index
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions.constants import add_usual_bounds
from proofs.prover.algebra.functions.power import summands


def rewrite(context: Context, atom: Op) -> bool:
    (x,) = atom.args
    value = context.ratio(x)
    if value.constant == 0:
        return context.use("exp_zero", Rel("==", atom, ONE), Rel("==", x, ZERO), solve_for=atom)
    for other in [other for other in context.atoms if other.name == "exp"]:
        (y,) = other.args
        if value == context.ratio(y):
            return context.use("exp_equal", Rel("==", atom, other), Rel("==", x, y), solve_for=atom)
        if parts := summands(context, x, y):
            total, first, second = parts
            claim = Rel("==", call("exp", total), call("exp", first) * call("exp", second))
            return context.use("exp_sum", claim, Rel("==", total, first + second), solve_for=atom)
    return False


def define(context: Context, atom: Op) -> None:
    context.use("exp_positive", Rel("<", ZERO, atom))


def bound(context: Context, atom: Op) -> None:
    (x,) = atom.args
    context.use("exp_above_line", Rel("<=", 1 + x, atom))
    context.use("exp_below_line", Rel("<=", atom * (1 - x), ONE))
    for simple in (Rel("<=", atom, ONE), Rel("<=", ONE, atom)):
        if fact := context.glance(simple):
            context.learn(fact)
    for other in context.atoms[: context.atoms.index(atom)]:
        if other.name == "exp" and depends_on_index(other) == depends_on_index(atom):
            for a, b in ((atom, other), (other, atom)):
                context.use("exp_tangent", Rel("<=", a * (1 + (b.args[0] - a.args[0])), b))
    add_usual_bounds(context, atom)
