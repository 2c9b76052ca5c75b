"""The checker's listed facts, as instances of the lemmas of theory/facts.v."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from proofs.checker.formulas import (
    ONE,
    ZERO,
    Declared,
    Formula,
    Relation,
    apply,
    integer,
)
from proofs.checker.vectors.facts import instance, tangent
from proofs.coq.vectors.jensen import jensen_arguments
from proofs.coq.vectors.points import ProvedPoints
from proofs.coq.vectors.printer import Unrendered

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
        arguments: Sequence[Formula | str] = jensen_arguments(here, relation, *args)
    elif name in UNCONDITIONAL:
        arguments = args
    elif name == "quotient":
        arguments = [*args, here.nonzero(args[0])]
    elif name == "vanishing":
        square = apply("^", apply("norm", args[0]), integer(2))
        arguments = [*args, here.need(Relation("<=", square, ZERO))]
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
        case "quadratic", (mu, constant, a, b, u):
            strongly = declared.listed(f, "strongly_convex", mu)
            return [a, b, u, strongly, here.smooth(f, constant), below(constant, mu)]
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
