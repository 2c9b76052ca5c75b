"""The checker's listed facts, as instances of the lemmas of theory/facts.v."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from proofs.checker.formulas import (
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
)
from proofs.checker.vectors.averages import weight_and_vector
from proofs.checker.vectors.facts import instance, tangent
from proofs.coq.vectors.points import BY_RING, ProvedPoints
from proofs.coq.vectors.printer import ANY_POINT, SPACE, Unrendered

UNCONDITIONAL = [
    "one",
    "square",
    "norm_square",
    "norm_sign",
    "norm_product",
    "norm_scale",
    "cauchy_schwarz",
    "triangle",
]
BY_PROPERTY = {
    "smooth_above": "smooth",
    "smooth_below": "smooth",
    "smooth_gradient": "smooth",
    "lipschitz": "lipschitz",
    "lipschitz_operator": "lipschitz",
    "monotone": "monotone",
    "strongly_monotone": "strongly_monotone",
    "cocoercive": "cocoercive",
}
"""Facts about two points, and the one property that each needs."""


def listed_fact(here: ProvedPoints, name: str, args: Sequence[Formula]) -> tuple[Relation, str]:
    """The relation is the checker's, so Coq compares its lemma with the checker's list."""
    relation = instance(here.checker, name, args)
    if name == "jensen":
        arguments: Sequence[Formula | str] = _jensen(here, relation, *args)
    elif name in UNCONDITIONAL:
        arguments = args
    elif isinstance(args[0], Declared):
        arguments = _arguments(here, name, args[0].name, args[1:])
    else:
        raise Unrendered
    words = (a if isinstance(a, str) else here.printer.term(a) for a in arguments)
    proof = " ".join([f"listed_{name}", *words])
    return relation, here.asserted(here.printer.claim(relation), f"exact ({proof})")


def _arguments(
    here: ProvedPoints, fact: str, f: str, args: Sequence[Formula]
) -> list[Formula | str]:
    declared = here.declarations

    def below(a: Formula, b: Formula, op: str = "<=") -> str:
        return here.need(Relation(op, a, b))

    def smooth(constant: Formula) -> list[str]:
        return [here.smooth(f, constant), below(ZERO, constant, "<")]

    match fact, args:
        case _, (*constants, a, b) if fact in BY_PROPERTY:
            return [a, b, declared.listed(f, BY_PROPERTY[fact], *constants)]
        case "convex" | "normal", (p, b):
            return [b, here.tangent(f, p), here.inside(f, b)]
        case "strongly_convex", (mu, p, b):
            return [b, declared.listed(f, fact, mu), here.tangent(f, p), here.inside(f, b)]
        case "chord", (w, a, b):
            ends = [here.inside(f, a), here.inside(f, b)]
            return [w, a, b, declared.convex(f), below(ZERO, w), below(w, ONE), *ends]
        case "segment", (w, a, b):
            return [w, a, b, f"(proj1 {declared.convex(f)})", below(ZERO, w), below(w, ONE)]
        case "smooth_interpolation", (constant, a, b):
            return [a, b, *smooth(constant)]
        case "smooth_convex", (constant, a, b):
            return [a, b, declared.convex(f), *smooth(constant)]
        case "interpolation", (mu, constant, a, b):
            strongly = declared.listed(f, "strongly_convex", mu)
            return [a, b, strongly, here.smooth(f, constant), below(mu, constant, "<")]
        case "bounded_slope", (constant, p):
            return [declared.listed(f, "lipschitz", constant), _resting(here, f, p)]
        case "bounded_below", (bound, a):
            return [a, declared.listed(f, fact, bound), here.inside(f, a)]
        case "smooth_bounded_below", (constant, bound, a):
            is_smooth, positive = smooth(constant)
            return [a, is_smooth, declared.listed(f, "bounded_below", bound), positive]
        case "smooth_minimal", (constant, Declared(least), a):
            is_smooth, positive = smooth(constant)
            return [a, is_smooth, declared.label("point", least), positive]
        case "pl", (mu, a, b):
            return [a, b, declared.listed(f, fact, mu), below(ZERO, mu)]
        case "minimal", (b,):
            each = [here.inside(member, b) for member in declared.bounded_members(f)]
            each = each or [f"(anywhere {here.printer.term(b)})"]
            inside = reduce(lambda rest, first: f"(conj {first} {rest})", reversed(each))
            return [b, declared.label("point", f), inside]
        case "diameter", (constant, a, b):
            return [a, b, declared.listed(f, fact, constant), here.inside(f, a), here.inside(f, b)]
        case "outside_sign", (a,):
            return [here.printer.domain(f), a]
    raise Unrendered


def _resting(here: ProvedPoints, f: str, p: Formula) -> str:
    """A smooth function has a slope, although it need not be convex."""
    found = tangent(here.checker, Declared(f), p)
    if not (found and here.declarations.has(f, "smooth")):
        return f"(subgradient_rests {here.tangent(f, p)})"
    point, slope = found
    equal = here.same(slope, apply("grad", Declared(f), point))
    return f"(gradient_rests {here.smooth(f)} {equal})"


def _jensen(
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
    return [
        *map(here.printer.summand, (weight, vector, total.body, bound.body)),
        *(scale, total.low, total.high, point),
        _convexity(here, _anywhere(convex, point)),
        "ltac:(intro; cbv beta; vectors)",
        BY_RING,
        here.same(point, apply("*", scale, total)),
        signs,
        here.need(Relation("==", apply("*", scale, weights), ONE)),
    ]


VARIABLE = Declared(ANY_POINT.name)


def _anywhere(formula: Formula, point: Formula) -> Formula:
    if isinstance(formula, Application) and formula != point:
        return apply(formula.op, *(_anywhere(argument, point) for argument in formula.args))
    return VARIABLE if formula == point else formula


def _convexity(here: ProvedPoints, formula: Formula) -> str:
    """A proof that the formula is convex in `VARIABLE`."""

    def function(body: Formula) -> str:
        printer = here.printer
        return f"(fun {printer.term(VARIABLE)} : {printer.names[SPACE]} => {printer.term(body)})"

    match formula:
        case _ if VARIABLE not in parts(formula):
            pass
        case Application("+", args):
            each = (_convexity(here, argument) for argument in args)
            return reduce(lambda a, b: f"(convex_plus {a} {b})", each)
        case Application("apply", (Declared(f), _)):
            if here.printer.domain(f) != "everywhere":
                raise Unrendered
            return here.declarations.convex(f)
        case Application("norm", (vector,)):
            return f"(convex_norm {function(vector)} ltac:(is_affine))"
        case Application("^", (Application("norm", (vector,)), _)):
            return f"(convex_square {function(vector)} ltac:(is_affine))"
    return f"(convex_affine {function(formula)} ltac:(is_affine))"
