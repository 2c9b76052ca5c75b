"""What the terms of sums or products must satisfy for a relation between those to hold."""

from .formulas import ONE, ZERO, Aggregation, Application, Formula, FreeVariable, Relation, show
from .syntax import Rejected


def between_terms(claim: Relation, over: Aggregation, k: FreeVariable) -> list[Relation]:
    """Relations that give the claim if they hold at each k in the range of `over`.

    A strict claim also needs the range not to be empty.
    """
    term_of = _summand if over.op == "sum" else _factor
    left, right = term_of(claim.left, over, k), term_of(claim.right, over, k)
    if over.op == "prod" and claim.left == ZERO and claim.op != "==" and right is not None:
        return [Relation(claim.op, ZERO, right)]
    if left is None or right is None:
        raise Rejected(f"{show(claim)} does not compare a {over.op} term by term")
    ordered_products = over.op == "prod" and claim.op != "=="
    return [Relation("<=", ZERO, left)] * ordered_products + [Relation(claim.op, left, right)]


def _own_term(formula: Formula, over: Aggregation, k: FreeVariable) -> Formula | None:
    if isinstance(formula, Aggregation):
        alike = (formula.op, formula.low, formula.high) == (over.op, over.low, over.high)
        return formula.term(k) if alike else None
    return None


def _factor(formula: Formula, over: Aggregation, k: FreeVariable) -> Formula | None:
    """A formula in k whose product over the range is this one."""
    return ONE if formula == ONE else _own_term(formula, over, k)


def _summand(formula: Formula, over: Aggregation, k: FreeVariable) -> Formula | None:
    """A formula in k whose sum over the range is this one."""
    match formula:
        case Application("+" | "neg" as op, args):
            terms = [term for part in args if (term := _summand(part, over, k)) is not None]
            return Application(op, tuple(terms)) if len(terms) == len(args) else None
        case Application("*", (*coefficients, last)):
            term = _summand(last, over, k)
            return None if term is None else Application("*", (*coefficients, term))
    return ZERO if formula == ZERO else _own_term(formula, over, k)
