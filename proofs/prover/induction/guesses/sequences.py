"""What every kind of guess reads from a conjecture."""

from __future__ import annotations

from proofs.formula.tree import Expr, Rel, Term, at, depends_on_index, terms
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture


def advanced(conjecture: Conjecture) -> list[Term]:
    """The sequences that a step advances, at t."""
    names = [
        term.name for term in terms(*conjecture.recurrence.step) if term.offset and not term.fixed
    ]
    return [Term(name) for name in dict.fromkeys(names)]


def first_bounds(conjecture: Conjecture, x: Term) -> tuple[list[Expr], list[Expr]]:
    """Lower and upper bounds for the first term, ending with that term itself."""
    first = at(x, conjecture.recurrence.start)
    lower: list[Expr] = []
    upper: list[Expr] = []
    for relation in map(normal, conjecture.recurrence.initial):
        if relation.op == "==" and first in (relation.left, relation.right):
            value = relation.right if relation.left == first else relation.left
            return [value], [value]
        lower += [relation.left] if relation.right == first else []
        upper += [relation.right] if relation.left == first else []
    return [*lower, first], [*upper, first]


def standing_conditions(conjecture: Conjecture) -> tuple[Rel, ...]:
    """The claim's conditions on the parameters, which its auxiliary statements share."""
    return tuple(guard for guard in conjecture.when if not depends_on_index(guard))
