"""Jensen's inequality for a formula that is convex by its form: the arguments of its lemma."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from proofs.checker.formulas import (
    INDEX,
    ONE,
    ZERO,
    Aggregation,
    Application,
    BinderDepth,
    Declared,
    Formula,
    Relation,
    apply,
    parts,
    whole_number,
)
from proofs.checker.vectors.averages import weight_and_vector
from proofs.coq.vectors.points import BY_RING, ProvedPoints
from proofs.coq.vectors.printer import ANY_POINT, SPACE, Unrendered

VARIABLE = Declared(ANY_POINT.name)


def jensen_arguments(
    here: ProvedPoints,
    relation: Relation,
    convex: Formula,
    point: Formula,
    scale: Formula,
    total: Formula,
) -> list[Formula | str]:
    assert isinstance(total, Aggregation) and isinstance(relation.right, Application)
    bound = relation.right.args[1]
    assert isinstance(bound, Aggregation)
    weight, vector = weight_and_vector(here.checker, total.body)
    weights = replace(total, body=weight)
    if any(isinstance(part, BinderDepth | Aggregation) for part in parts(weight)):
        signs = here.need(Relation("<=", ZERO, replace(weights, op="min_over")))
    else:
        limits = f"{here.printer.term(total.low)} {here.printer.term(total.high)}"
        signs = f"(constant_weights {limits} {here.need(Relation('<=', ZERO, weight))})"
    formula = _anywhere(convex, point)
    partial = {
        part.name
        for value in parts(formula)
        if isinstance(value, Application) and value.op == "apply" and value.args[1] == VARIABLE
        if isinstance(part := value.args[0], Declared)
        and here.printer.domain(part.name) != "everywhere"
    }
    if len(partial) > 1:
        raise Unrendered
    region = min(partial, default=None)
    return [
        *map(here.printer.summand, (weight, vector, total.body, bound.body)),
        *(scale, total.low, total.high, point),
        _convexity(here, formula, region),
        _terms_inside(here, region, replace(total, body=vector))
        if region
        else "(fun _ => Logic.I)",
        "ltac:(intro; cbv beta; vectors)",
        BY_RING,
        here.same(point, apply("*", scale, total)),
        signs,
        here.need(Relation("==", apply("*", scale, weights), ONE)),
    ]


def _terms_inside(here: ProvedPoints, name: str, points: Aggregation) -> str:
    """A proof that each point lies where the function is finite."""
    low = whole_number(points.low)
    if low is None or low < here.checker.timeline.theorem.start or INDEX in parts(points.body):
        raise Unrendered
    point = points.term(INDEX)
    inside = Relation("<=", apply("outside", Declared(name), point), ZERO)
    each = here.from_index(low, inside)
    claim = f"(fun k'0 => {here.printer.domain(name)} ({here.printer.summand(points.body)} k'0))"
    index = "k'0 whole'0 range'0"
    proof = f"(fun {index} => not_outside ({each} {index}))"
    return f"(at_each_term {claim} (integer_literal ({low})) {proof})"


def _anywhere(formula: Formula, point: Formula) -> Formula:
    if isinstance(formula, Application) and formula != point:
        return apply(formula.op, *(_anywhere(argument, point) for argument in formula.args))
    return VARIABLE if formula == point else formula


def _convexity(here: ProvedPoints, formula: Formula, region: str | None) -> str:
    """A proof that the formula is convex in `VARIABLE`, where the function `region` is finite."""
    match formula:
        case Application("+", args) if VARIABLE in parts(formula):
            each = (_convexity(here, argument, region) for argument in args)
            return reduce(lambda a, b: f"(convex_plus {a} {b})", each)
        case Application("apply", (Declared(f), point)) if f == region and point == VARIABLE:
            return here.declarations.convex(f)
    proof = _convex_everywhere(here, formula)
    return (
        f"(convex_within (proj1 {here.declarations.convex(region)}) {proof})" if region else proof
    )


def _convex_everywhere(here: ProvedPoints, formula: Formula) -> str:
    def function(body: Formula) -> str:
        printer = here.printer
        return f"(fun {printer.term(VARIABLE)} : {printer.names[SPACE]} => {printer.term(body)})"

    match formula:
        case Application("apply", (Declared(f), point)) if point == VARIABLE:
            return here.declarations.convex(f)
        case Application("norm", (vector,)):
            return f"(convex_norm {function(vector)} ltac:(is_affine))"
        case Application("^", (Application("norm", (vector,)), _)) if VARIABLE in parts(vector):
            return f"(convex_square {function(vector)} ltac:(is_affine))"
    return f"(convex_affine {function(formula)} ltac:(is_affine))"
