"""Relations that bound a norm, with both sides squared."""

from __future__ import annotations

from functools import reduce
from itertools import combinations
from operator import mul

from proofs.formula.tree import Expr, Num, Op, Rel, walk
from proofs.one_step.quantities import MEASURES


def squared(relation: Rel) -> Rel | None:
    """None unless a multiple of one norm is the left side, or is bounded below by a number."""
    is_number = not any(isinstance(p, Op) and p.name in MEASURES for p in walk(relation.left))
    if not _is_multiple_of_norm(relation.right if is_number else relation.left):
        return None
    return Rel(relation.op, _square(relation.left), _square(relation.right))


def norms_in(relation: Rel) -> list[Expr]:
    """The vectors whose norms occur."""
    found = (p.args[0] for p in walk(relation) if isinstance(p, Op) and p.name == "norm")
    return list(dict.fromkeys(found))


def _is_multiple_of_norm(formula: Expr) -> bool:
    match formula:
        case Op("*", factors):
            return sum(map(_is_multiple_of_norm, factors)) == 1
        case Op("/", (top, _)):
            return _is_multiple_of_norm(top)
    return isinstance(formula, Op) and formula.name == "norm"


def _square(formula: Expr) -> Expr:
    """Written so that each norm is squared by itself."""
    match formula:
        case Op("*", factors):
            return reduce(mul, map(_square, factors))
        case Op("/", (top, bottom)):
            return _square(top) / _square(bottom)
        case Op("neg", (operand,)):
            return _square(operand)
        case Op("sqrt", (radicand,)):
            return radicand
        case Op("+", summands) if any(
            isinstance(p, Op) and p.name == "norm" for p in walk(formula)
        ):
            mixed = (2 * a * b for a, b in combinations(summands, 2))
            return Op("+", (*map(_square, summands), *mixed))
    return Num(formula.value**2) if isinstance(formula, Num) else formula**2
