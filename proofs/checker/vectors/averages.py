"""The two listed facts about sums: Jensen's inequality, and a mean taken term by term."""

from dataclasses import replace

from ..formulas import (
    ONE,
    ZERO,
    Aggregation,
    Application,
    BinderDepth,
    Formula,
    Relation,
    apply,
    integer,
    parts,
    show,
)
from ..syntax import Rejected, require
from .atoms import are_equal
from .expansion import Expansion


def mean_over(here: Expansion, over: Formula) -> Relation:
    """A mean goes inside a sum. Inside a minimum it gives more, and inside a maximum less."""
    if not isinstance(over, Aggregation) or over.op == "prod":
        raise Rejected(f"{show(over)} is not a sum, a minimum or a maximum")
    outer, inner = apply("mean", over), replace(over, body=apply("mean", over.body))
    here.value(inner)
    here.defined.add(over)
    if over.op == "max_over":
        return Relation("<=", inner, outer)
    return Relation("==" if over.op == "sum" else "<=", outer, inner)


def jensen(
    here: Expansion, convex: Formula, point: Formula, scale: Formula, total: Formula
) -> Relation:
    """φ(a) <= c*sum(w*φ(p)), for a = c*sum(w*p) and a formula φ(a) that is convex by its form."""
    sorts = [here.declared.sort(formula) for formula in (convex, point, scale, total)]
    is_sum = isinstance(total, Aggregation) and sorts == ["scalar", "vector"] * 2
    if not (is_sum and isinstance(total, Aggregation) and point in parts(convex)):
        raise Rejected("this is not a function of an average")
    weight, vector = weight_and_vector(here, total.body)
    term = _moved(here, convex, point, vector, is_affine=False)
    summand = term if weight == ONE else apply("*", weight, term)
    bound = apply("*", scale, replace(total, body=summand))
    here.value(bound)
    # Whatever is finite at each point is finite at their average.
    values = (p for p in parts(convex) if isinstance(p, Application) and p.op == "apply")
    here.defined |= {total, *(value for value in values if value.args[1] == point)}
    is_average = are_equal(here.value(point), here.value(apply("*", scale, total)))
    require(is_average, f"{show(point)} is not that multiple of that sum")
    weights = replace(total, body=weight)
    varies = BinderDepth(0) in parts(weight) or any(
        isinstance(p, Aggregation) for p in parts(weight)
    )
    here.need(Relation("<=", ZERO, replace(weights, op="min_over") if varies else weight))
    here.need(Relation("<=", ZERO, scale))
    here.need(Relation("==", apply("*", scale, weights), ONE))
    return Relation("<=", convex, bound)


def weight_and_vector(here: Expansion, body: Formula) -> tuple[Formula, Formula]:
    """A product or a quotient as its scalar and its vector."""
    if not (isinstance(body, Application) and body.op in ("*", "/")):
        return ONE, body
    (place,) = (n for n, arg in enumerate(body.args) if here.declared.sort(arg) == "vector")
    inner, vector = weight_and_vector(here, body.args[place])
    args = [*body.args[:place], inner, *body.args[place + 1 :]]
    if body.op == "*" and inner == ONE:
        del args[place]
    return apply(body.op, *args) if len(args) > 1 else args[0], vector


def _moved(
    here: Expansion, formula: Formula, old: Formula, new: Formula, is_affine: bool
) -> Formula:
    """The formula at another point. Raises unless it is convex, or affine, in the point."""
    if formula == old or old not in parts(formula):
        return new if formula == old else formula
    if isinstance(formula, Application):
        op, args = formula.op, formula.args
        moving = [n for n, arg in enumerate(args) if old in parts(arg)]
        is_linear = op == "neg" or (op in ("*", "dot") and len(moving) == 1)
        is_linear |= op == "/" and moving == [0]
        is_convex = op == "norm"
        is_convex |= op == "apply" and args[1] == old and here.declared.has(args[0], "convex")
        if op == "+" or is_linear or (is_convex and not is_affine):
            inside = is_affine or op != "+"
            return apply(op, *(_moved(here, arg, old, new, inside) for arg in args))
    match formula:
        case Application("^", (Application("norm") as norm, two)) if two == integer(2):
            return apply("^", _moved(here, norm, old, new, is_affine), two)
    raise Rejected(f"{show(formula):.200} is not convex by its form")
