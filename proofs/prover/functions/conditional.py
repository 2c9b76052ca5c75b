"""`a if condition else b`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from proofs.formula.tree import Expr, If, Rel
from proofs.prover.facts.known import Fact, lemma
from proofs.prover.functions.domain import Undecided

if TYPE_CHECKING:
    from proofs.prover.context import Context


def decide(context: Context, expr: If) -> tuple[Expr, Fact, Fact]:
    """The branch taken, the fact that it is the value, and the fact that decides it."""
    op, a, b = expr.condition.op, expr.condition.left, expr.condition.right
    outcomes = {
        "<=": [("if_le_true", expr.condition), ("if_le_false", Rel("<", b, a))],
        "<": [("if_lt_true", expr.condition), ("if_lt_false", Rel("<=", b, a))],
        "==": [
            ("if_eq_true", expr.condition),
            ("if_eq_below", Rel("<", a, b)),
            ("if_eq_above", Rel("<", b, a)),
        ],
    }
    for name, relation in outcomes[op]:
        if condition := context.glance(relation):
            branch = expr.then if name.endswith("true") else expr.otherwise
            return branch, lemma(name, Rel("==", expr, branch), condition), condition
    reverse = op == "<" or (op == "==" and context.glance(Rel("<=", a, b)))
    raise Undecided(Rel("<=", b, a) if reverse else Rel("<=", a, b))
