"""Between formulas and polynomials: clear denominators, and prove that everything is defined."""

from __future__ import annotations

import operator
from functools import reduce
from itertools import product
from typing import TYPE_CHECKING, cast

from proofs.formula.ratio import Poly, Ratio, Unwritten, written
from proofs.formula.tree import ZERO, Expr, If, Num, Op, Rel, whole_number
from proofs.prover.facts.known import Fact, Known, Sign, algebra
from proofs.prover.functions import FUNCTIONS, conditional
from proofs.prover.functions.domain import Undefined

if TYPE_CHECKING:
    from proofs.prover.context import Context

DOMAIN_ALLOWANCE = 3


def translate(context: Context, expr: Expr, domain: list[Fact]) -> Ratio:
    """The formula as a quotient. The facts that show it to be defined are added to `domain`."""
    ring = context.ring
    match expr:
        case Num(value):
            return Ratio(ring.constant(value), ring.one)
        case Unwritten(_, poly):
            return Ratio(poly, ring.one)
        case Op("+" | "*" as name, args):
            parts = [translate(context, arg, domain) for arg in args]
            return reduce(operator.add if name == "+" else operator.mul, parts)
        case Op("neg", (operand,)):
            return -translate(context, operand, domain)
        case Op("/", (top, bottom)):
            return translate(context, top, domain) / _divisor(context, bottom, domain)
        case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
            return (translate if power >= 0 else _divisor)(context, base, domain) ** power
        case If() | Op():
            if expr not in context.domains:
                _introduce(context, expr)
            domain.extend(context.domains[expr])
    return Ratio(ring.poly(expr), ring.one)


def _introduce(context: Context, expr: If | Op) -> None:
    if isinstance(expr, If):
        branch, value, condition = conditional.decide(context, expr)
        inner = [condition]
        for part in (expr.condition.left, expr.condition.right, branch):
            translate(context, part, inner)
        context.domains[expr] = tuple(inner)
        context.learn(value, solve_for=expr)
        return
    inner = []
    for arg in expr.args:
        translate(context, arg, inner)
    function = FUNCTIONS[expr.name]
    context.domains[expr] = (*inner, *function.domain(context, expr))
    context.ring.variable(expr)
    if not function.rewrite(context, expr):
        context.atoms.append(expr)
        function.define(context, expr)


def _divisor(context: Context, expr: Expr, domain: list[Fact]) -> Ratio:
    _require_nonzero(context, expr, domain)
    return translate(context, expr, domain)


def _require_nonzero(context: Context, expr: Expr, domain: list[Fact]) -> None:
    match expr:
        case Num(value) if value:
            pass
        case Op("*" | "/" | "neg", args):
            for arg in args:
                _require_nonzero(context, arg, domain)
        case Op("^", (base, exponent)) if whole_number(exponent) is not None:
            _require_nonzero(context, base, domain)
        case _:
            signs = Rel("<", ZERO, expr), Rel("<", expr, ZERO)
            if not (fact := _one_of(context, *signs)):
                raise Undefined(written(signs[0]), is_denominator=True)
            domain.append(fact)


def require(context: Context, relation: Rel) -> Fact:
    if not (fact := _one_of(context, relation)):
        raise Undefined(written(relation))
    return fact


def _one_of(context: Context, *relations: Rel) -> Fact | None:
    if relations[0] in context.shown:
        return context.shown[relations[0]]
    cleared(context, relations[0], [])
    with context.briefly(context.budget.work / 6):
        for allowance, relation in product(range(DOMAIN_ALLOWANCE), relations):
            if fact := show(context, relation, allowance):
                return fact
    return None


def cleared(context: Context, relation: Rel, domain: list[Fact]) -> tuple[Poly, Known]:
    """right − left as a polynomial over a positive denominator."""
    gap = translate(context, relation.right - relation.left, domain)
    for allowance in range(DOMAIN_ALLOWANCE):
        if bottom := context.sign(gap.bottom, allowance):
            return gap.top if bottom.poly == gap.bottom else -gap.top, bottom
    raise Undefined(Rel("<", ZERO, context.ring.formula(gap.bottom)), is_denominator=True)


def known(context: Context, fact: Fact) -> Known:
    """The fact with its denominators cleared."""
    domain: list[Fact] = []
    top, bottom = cleared(context, fact.claim, domain)
    sign = cast("Sign", fact.claim.op)
    if bottom.term == 1 and not domain:
        return Known(top, sign, fact)
    term = fact if bottom.term == 1 else ("*", bottom.term, fact)
    claim = Rel(sign, ZERO, context.ring.later(top))
    return Known(top, sign, algebra(claim, term, domain=tuple(domain)))


def show(context: Context, relation: Rel, allowance: int) -> Fact | None:
    """Prove a relation that is written with `<`, `<=` or `==`."""
    if relation in context.shown:
        return context.shown[relation]
    domain: list[Fact] = []
    top, bottom = cleared(context, relation, domain)
    if allowance == 1 and (chained := _by_transitivity(context, relation, top, domain)):
        context.shown[relation] = chained
        return chained
    if relation.op == "==":
        proof = context.prove_zero(top, allowance)
    else:
        proof = context.prove(top, allowance, relation.op == "<")
    if proof is None:
        return None
    context.shown[relation] = algebra(relation, proof.term, bottom.term, tuple(domain))
    return context.shown[relation]


def _by_transitivity(context: Context, goal: Rel, top: Poly, domain: list[Fact]) -> Fact | None:
    """If a known a ≤ b shares a long side with the goal, compare the two other sides."""
    if goal.op == "==" or not context.allows(top):
        return None
    for known, fact in list(context.shown.items()):
        op: Sign = "<" if goal.op == "<" and known.op != "<" else "<="
        if known.right == goal.right and isinstance(goal.right, Op):
            rest = Rel(op, goal.left, known.left)
        elif known.left == goal.left and isinstance(goal.left, Op):
            rest = Rel(op, known.right, goal.right)
        else:
            continue
        with context.briefly():
            if link := show(context, rest, 0):
                return algebra(goal, ("+", fact, link), domain=tuple(domain))
    return None
