"""From a bound on a square to the bound itself."""

from __future__ import annotations

from collections.abc import Sequence

from proofs.certificate.vector_proof import Citation, Link
from proofs.formula.tree import ZERO, Expr, Op, Over, Rel, walk
from proofs.rates.argument import HERE, Argument, Stage, VectorGoal
from proofs.rates.forms import QuantityForms, is_call
from proofs.rates.target import constant_measures


def square_of(bound: Expr) -> Expr:
    """Taken factor by factor."""
    match bound:
        case Op("sqrt", (inner,)):
            return inner
        case Op("*" | "/" as name, args):
            return Op(name, tuple(map(square_of, args)))
    return bound**2


def rooted(
    argument: Argument, goal: VectorGoal, square: Link, more: Sequence[Citation] = ()
) -> Link | None:
    """`square` bounds the square of the left side, or with `more` something above that."""
    left, right = goal.relation.left, goal.relation.right
    forms = QuantityForms(argument.theorem, goal.relation)
    constants = [q for m in constant_measures(goal.relation) for q in forms.of(m).quantities]
    signed = (q for q in dict.fromkeys(constants) if not is_call(q, "apply", "dot"))
    signs = [*filter(None, (argument.promise(Rel("<=", ZERO, q), goal.steady) for q in signed))]
    # The less of their form the scalar prover sees, the sooner it takes the root.
    opaque = [left] if any(isinstance(part, Over) for part in walk(left)) else []
    if square.statement[0].right == right**2:
        sign = argument.scalars([Rel("<=", ZERO, right)], goal.when, signs, least_rounds=1)
        if sign is None:
            return None
        opaque, signs = [*opaque, right], [Citation(sign, 0, HERE)]
    return argument.scalars(
        [goal.relation],
        goal.when,
        [Citation(square, 0, HERE), *more, *signs],
        quantities=argument.names(opaque, "AB"),
        start=argument.lowest(goal.when),
        stage=Stage.LEMMA,
        least_rounds=1,
    )
