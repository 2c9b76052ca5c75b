"""A formula solved for one unknown. The answers differ in how far they can be trusted.

- `solve` is trusted by evaluation and sweeps. It keeps every side condition: its answer is defined
  only where the equation is, and is then the only solution.
- `difference`, `polynomial`, `roots` and `vertex` fold constants. They are exact wherever the
  formula and the answer are both defined, so the caller still evaluates the formula there.
- `guess_solution` and `guess_line` cancel factors and choose branches. They only propose.
"""

from __future__ import annotations

from functools import reduce
from itertools import zip_longest
from math import prod
from typing import TYPE_CHECKING

from proofs.budget import OutOfWork
from proofs.formula.constants import negative, over, plus, times
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Num,
    Op,
    Rel,
    Term,
    call,
    expand,
    lift,
    substitute,
    walk,
)

if TYPE_CHECKING:
    from proofs.formula.ratio import Ring

Coefficients = list[Expr]
"""Of a polynomial in the unknown, the constant term first."""

MAX_DEGREE = 4


def solve(relation: Rel, term: Term) -> Expr | None:
    """What the term equals when both sides are equal; None if it is absent or not linear."""
    for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
        if side == term and term not in walk(other):
            return other
    # Stored sweeps are recognised by this very formula.
    gap = relation.left - relation.right
    slope = _slope(gap, term) if term in walk(gap) else None
    return None if slope is None else -substitute(gap, {term: ZERO}) / slope


def _slope(expr: Expr, term: Term) -> Expr | None:
    """The coefficient of a term that does occur in the formula."""
    if expr == term:
        return ONE
    if isinstance(expr, Named):
        return _slope(expr.body, term)
    if not isinstance(expr, Op):
        return None
    others = [arg for arg in expr.args if term not in walk(arg)]
    found = [_slope(arg, term) for arg in expr.args if term in walk(arg)]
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


def difference(relation: Rel) -> Expr:
    """What the relation says is negative, or zero."""
    ascending = relation.ascending()
    return plus(ascending.left, negative(ascending.right))


def polynomial(expr: Expr, unknown: Expr) -> Coefficients | None:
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
            return [over(negative(c), b)]
        case [[c, b, a], _] if c == ZERO:
            return [ZERO, over(negative(b), a)]
        case [[c, b, a], _]:
            # With the root of the discriminant signed like b, neither formula cancels digits.
            root = call("sqrt", plus(times(b, b), times(lift(-4), times(a, c))))
            total = plus(b, If(Rel(">=", b, ZERO), root, -root))
            return [over(times(lift(-2), c), total), over(total, times(lift(-2), a))]
    return None


def vertex(expr: Expr, unknown: Expr) -> Expr | None:
    """Where a quadratic is extreme."""
    match polynomial(expr, unknown):
        case [_, b, a]:
            return over(negative(b), times(lift(2), a))
    return None


def _fraction(expr: Expr, unknown: Expr) -> tuple[Coefficients, Coefficients] | None:
    if expr == unknown:
        return [ZERO, ONE], [ONE]
    if isinstance(expr, If):
        return None if unknown in walk(expr) else ([expr], [ONE])
    args = expr.args if isinstance(expr, Op) else (expr.body,) if isinstance(expr, Named) else ()
    parts = [part for arg in args if (part := _fraction(arg, unknown))]
    if len(parts) < len(args):
        return None
    if all(len(top) == len(bottom) == 1 for top, bottom in parts):
        return [expr], [ONE]
    result = _combine(expr, parts) if isinstance(expr, Op) else parts[0]
    return result if result and max(map(len, result)) <= MAX_DEGREE + 1 else None


def _combine(
    expr: Op, parts: list[tuple[Coefficients, Coefficients]]
) -> tuple[Coefficients, Coefficients] | None:
    top, bottom = parts[0]
    match expr:
        case Op("neg", _):
            return [negative(c) for c in top], bottom
        case Op("+", _):
            for other_top, other_bottom in parts[1:]:
                pairs = zip_longest(
                    _product(top, other_bottom), _product(other_top, bottom), fillvalue=ZERO
                )
                top, bottom = [plus(a, b) for a, b in pairs], _product(bottom, other_bottom)
            return top, bottom
        case Op("/", _) if len(parts[1][0]) == 1:
            return [over(c, parts[1][0][0]) for c in _product(top, parts[1][1])], bottom
        case Op("/", _):
            return _product(top, parts[1][1]), _product(bottom, parts[1][0])
        case Op("^", (_, Num(power))) if power.denominator == 1 and 0 < power <= MAX_DEGREE:
            parts = parts[:1] * int(power)
        case Op(name, _) if name != "*":
            return None
    return reduce(_product, (p[0] for p in parts)), reduce(_product, (p[1] for p in parts))


def _product(left: Coefficients, right: Coefficients) -> Coefficients:
    result: Coefficients = [ZERO] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            result[i + j] = plus(result[i + j], times(a, b))
    return result


def guess_line(ring: Ring, expr: Expr, unknown: Expr) -> tuple[Expr, Expr] | None:
    """(a, b) if the formula cancels to a·unknown + b. Function values count as constants."""
    match ring.ratio(expr).coefficients(ring.variable(unknown)):
        case [b, a]:
            return ring.quotient(a), ring.quotient(b)
    return None


def guess_solution(equation: Rel, unknown: Expr) -> Expr | None:
    """The value that makes both sides equal, if the unknown occurs once or the equation is linear.

    Where there is a choice, roots are positive and a `min` or `max` takes the unknown's branch.
    """
    from proofs.formula.ratio import Ring  # FLINT, which reading a study does not need

    left, right = equation.left, equation.right
    counts = [sum(node == unknown for node in walk(side)) for side in (left, right)]
    if sum(counts) == 0:
        return None
    if sum(counts) == 1:
        return _peeled(left, right, unknown) if counts[0] else _peeled(right, left, unknown)
    try:
        ring = Ring()
        gap = ring.tidy(expand(left - right))
        top = gap.args[0] if isinstance(gap, Op) and gap.name == "/" else gap
        line = guess_line(ring, top, unknown)
    except OutOfWork:
        return None
    return -line[1] / line[0] if line and unknown not in walk(*line) else None


def _peeled(side: Expr, value: Expr, unknown: Expr) -> Expr | None:
    if side == unknown:
        return value
    if not isinstance(side, Op):
        opened = expand(side)
        return None if opened == side else _peeled(opened, value, unknown)
    place = next(k for k, arg in enumerate(side.args) if unknown in walk(arg))
    others = side.args[:place] + side.args[place + 1 :]
    rest = Op(side.name, others) if len(others) != 1 else others[0]
    inverses = {
        "+": value - rest,
        "*": value / rest,
        "/": rest / value if place else value * rest,
        "^": call("log", value) / call("log", rest) if place else value ** (1 / rest),
        "neg": -value,
        "sqrt": value**2,
        "exp": call("log", value),
        "log": call("exp", value),
    }
    return _peeled(side.args[place], inverses.get(side.name, value), unknown)
