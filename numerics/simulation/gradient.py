"""The gradient of a component, by the chain rule. It shares nothing with the derivation."""

from __future__ import annotations

from operator import add

from numerics.simulation.machine.cells import Cell, is_vector, squared_norm
from proofs.errors import InputError
from proofs.formula.tree import ONE, ZERO, Expr, If, Num, Op, call, fold, walk


def gradient(value: Expr, w: Cell) -> Expr:
    """∇ of the scalar `value` with respect to the vector `w`."""
    return _pull_back(value, ONE, w)


def _pull_back(expr: Expr, weight: Expr, w: Cell) -> Expr:
    """∇⟨weight, expr⟩ with `weight` held fixed. It is a vector exactly when `expr` is one."""
    if expr == w:
        return weight
    if isinstance(expr, If):
        branches = (_pull_back(e, weight, w) for e in (expr.then, expr.otherwise))
        return If(expr.condition, *branches)
    if not isinstance(expr, Op) or w not in walk(expr):
        return ZERO
    parts = (_pull_back(e, inner, w) for e, inner in _chain(expr, weight) if w in walk(e))
    return fold(add, parts)


def _chain(op: Op, weight: Expr) -> list[tuple[Expr, Expr]]:
    """Each operand, with the weight that it inherits."""
    match op.name, op.args:
        case "+", terms:
            return [(term, weight) for term in terms]
        case "neg", (a,):
            return [(a, -weight)]
        case "*", (a, *rest):
            b = rest[0] if len(rest) == 1 else Op("*", tuple(rest))
            return [(a, _product(weight, b)), (b, _product(weight, a))]
        case "/", (a, b):
            return [(a, weight / b), (b, -_product(weight, a) / b**2)]
        case "dot", (u, v):
            return [(u, weight * v), (v, weight * u)]
        case "^", (Op("norm", (v,)), Num(power)) if power == 2:
            return [(v, 2 * weight * v)]
        case "^", (a, power):
            return [(a, weight * power * a ** _one_less(power))]
        case "norm", (v,):
            return [(call("sqrt", squared_norm(v)), weight)]
        case "sqrt", (a,):
            return [(a, weight / (2 * op))]
    raise InputError(
        f"`{op.name}` of w is not quadratic. Build it from norm(v)^2, dot(u, v) and scalars.",
        key="problem.component",
    )


def _product(a: Expr, b: Expr) -> Expr:
    return call("dot", a, b) if is_vector(a) and is_vector(b) else a * b


def _one_less(power: Expr) -> Expr:
    return Num(power.value - 1) if isinstance(power, Num) else power - 1
