"""`exp`: positive, turns sums into products, and lies above its tangents."""

from __future__ import annotations

from proofs.certificate.proof import Scaled, SumOf
from proofs.formula.tree import ONE, ZERO, Op, Rel, call, depends_on_index, lift
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions.constants import (
    bound_logarithm,
    nearby_rationals,
    rational_beside,
)
from proofs.prover.algebra.functions.power import summands
from proofs.prover.facts.known import algebra, lemma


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
    _enclose(context, atom)


def _enclose(context: Context, atom: Op) -> None:
    """r ≤ exp(c) because log(r) ≤ c, and likewise from above."""
    (x,) = atom.args
    for pair in nearby_rationals(context, atom):
        for end, is_lower in zip(pair, (True, False), strict=True):
            near = rational_beside(context, x, below=is_lower)
            if not (near and end > 0 and (fact := bound_logarithm(end, near[0]))):
                continue
            if (fact.claim.right == lift(near[0])) != is_lower:
                continue
            inverse = lemma("log_exp", Rel("==", call("log", atom), x))
            signs = [algebra(Rel("<", ZERO, lift(end)), end), context.require(Rel("<", ZERO, atom))]
            sides, signs = (
                ((lift(end), atom), signs) if is_lower else ((atom, lift(end)), signs[::-1])
            )
            term = SumOf((fact, near[1], Scaled(lift(-1 if is_lower else 1), inverse)))
            logarithms = algebra(Rel("<=", *(call("log", side) for side in sides)), term)
            context.learn(lemma("log_cancel_le", Rel("<=", *sides), *signs, logarithms))
