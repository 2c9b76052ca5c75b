"""Just enough algebra to solve a formula for one unknown, with formulas as coefficients."""

from __future__ import annotations

from functools import reduce
from itertools import zip_longest

from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Index,
    Named,
    Num,
    Op,
    Rel,
    Sym,
    Term,
    call,
    lift,
    walk,
)

Polynomial = list[Expr]
"""Coefficients, the constant term first."""

MAX_DEGREE = 4


def leaves(*nodes: Expr | Rel) -> set[Expr]:
    return {node for node in walk(*nodes) if isinstance(node, Sym | Term | Index)}


def difference(relation: Rel) -> Expr:
    """What the relation says is negative, or zero."""
    ascending = relation.ascending()
    return _plus(ascending.left, _negative(ascending.right))


def polynomial(expr: Expr, unknown: Expr) -> Polynomial | None:
    """The coefficients, if the formula is written as a polynomial of low degree."""
    parts = _fraction(expr, unknown)
    return parts[0] if parts and parts[1] == [ONE] else None


def roots(expr: Expr, unknown: Expr) -> list[Expr] | None:
    """Formulas for the zeros, where its numerator has degree one or two.

    Wherever such a formula and `expr` at it are both defined, `expr` is exactly zero.
    """
    match _fraction(expr, unknown):
        case [[_], _]:
            return []
        case [[c, b], _]:
            return [_over(_negative(c), b)]
        case [[c, b, a], _] if c == ZERO:
            return [ZERO, _over(_negative(b), a)]
        case [[c, b, a], _]:
            # With the root of the discriminant signed like b, neither formula cancels digits.
            root = call("sqrt", _plus(_times(b, b), _times(lift(-4), _times(a, c))))
            total = _plus(b, If(Rel(">=", b, ZERO), root, -root))
            return [_over(_times(lift(-2), c), total), _over(total, _times(lift(-2), a))]
    return None


def vertex(expr: Expr, unknown: Expr) -> Expr | None:
    """Where a quadratic is extreme."""
    match polynomial(expr, unknown):
        case [_, b, a]:
            return _over(_negative(b), _times(lift(2), a))
    return None


def _fraction(expr: Expr, unknown: Expr) -> tuple[Polynomial, Polynomial] | None:
    if expr == unknown:
        return [ZERO, ONE], [ONE]
    if isinstance(expr, If):
        return None if unknown in leaves(expr) else ([expr], [ONE])
    args = expr.args if isinstance(expr, Op) else (expr.body,) if isinstance(expr, Named) else ()
    parts = [part for arg in args if (part := _fraction(arg, unknown))]
    if len(parts) < len(args):
        return None
    if all(len(top) == len(bottom) == 1 for top, bottom in parts):
        return [expr], [ONE]
    result = _combine(expr, parts) if isinstance(expr, Op) else parts[0]
    return result if result and max(map(len, result)) <= MAX_DEGREE + 1 else None


def _combine(
    expr: Op, parts: list[tuple[Polynomial, Polynomial]]
) -> tuple[Polynomial, Polynomial] | None:
    top, bottom = parts[0]
    match expr:
        case Op("neg", _):
            return [_negative(c) for c in top], bottom
        case Op("+", _):
            for other_top, other_bottom in parts[1:]:
                pairs = zip_longest(
                    _product(top, other_bottom), _product(other_top, bottom), fillvalue=ZERO
                )
                top, bottom = [_plus(a, b) for a, b in pairs], _product(bottom, other_bottom)
            return top, bottom
        case Op("/", _) if len(parts[1][0]) == 1:
            return [_over(c, parts[1][0][0]) for c in _product(top, parts[1][1])], bottom
        case Op("/", _):
            return _product(top, parts[1][1]), _product(bottom, parts[1][0])
        case Op("^", (_, Num(power))) if power.denominator == 1 and 0 < power <= MAX_DEGREE:
            parts = parts[:1] * int(power)
        case Op(name, _) if name != "*":
            return None
    return reduce(_product, (p[0] for p in parts)), reduce(_product, (p[1] for p in parts))


def _product(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Polynomial = [ZERO] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            result[i + j] = _plus(result[i + j], _times(a, b))
    return result


def _plus(a: Expr, b: Expr) -> Expr:
    if isinstance(a, Num) and isinstance(b, Num):
        return Num(a.value + b.value)
    return b if a == ZERO else a if b == ZERO else a + b


def _times(a: Expr, b: Expr) -> Expr:
    if isinstance(a, Num) and isinstance(b, Num):
        return Num(a.value * b.value)
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else a * b


def _over(a: Expr, b: Expr) -> Expr:
    if isinstance(b, Num) and (abs(b.value) == 1 or (b.value and isinstance(a, Num))):
        return _negative(a) if b.value == -1 else _times(a, Num(1 / b.value))
    return ZERO if a == ZERO else a / b


def _negative(a: Expr) -> Expr:
    match a:
        case Num(value):
            return Num(-value)
        case Op("neg", (inner,)):
            return inner
    return -a
