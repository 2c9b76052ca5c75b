"""Solve a relation, taken as an equation, for a term that occurs in it linearly."""

from __future__ import annotations

from math import prod

from proofs.formula.tree import ONE, ZERO, Expr, Named, Op, Rel, Term, substitute, walk


def solve(relation: Rel, term: Term) -> Expr | None:
    """What the term equals when both sides are equal; None if it is absent or not linear."""
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        if side == term and term not in walk(other):
            return other
    difference = relation.left - relation.right
    slope = _coefficient(difference, term) if term in walk(difference) else None
    return None if slope is None else -substitute(difference, {term: ZERO}) / slope


def _coefficient(expr: Expr, term: Term) -> Expr | None:
    """The coefficient of a term that does occur in the formula."""
    if expr == term:
        return ONE
    if isinstance(expr, Named):
        return _coefficient(expr.body, term)
    if not isinstance(expr, Op):
        return None
    others = [arg for arg in expr.args if term not in walk(arg)]
    found = [_coefficient(arg, term) for arg in expr.args if term in walk(arg)]
    slopes = [slope for slope in found if slope is not None]
    if len(slopes) < len(found):
        return None
    match expr.name, slopes:
        case "+", [first, *rest]:
            return sum(rest, first)
        case "neg", [slope]:
            return -slope
        case "*", [slope]:
            return prod(others, start=slope)
        case "/", [slope] if others == [expr.args[1]]:
            return slope / expr.args[1]
    return None
