"""Formulas in floating point, over arrays. This only steers the search; it proves nothing."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from proofs.formula.tree import ZERO, Expr, If, Node, Num, Op, Rel, children, rewrite

Floats: TypeAlias = Any  # an array with one entry for each sample, or a number that broadcasts
Point = Mapping[Expr, Floats]
ROUNDING = 1e-12
TINY, HUGE = 1e-120, 1e120


@dataclass(frozen=True, eq=False)
class Measured(Expr):
    value: Floats
    size: Floats


def _in_range(value: Floats, truly_zero: Floats) -> Floats:
    """Underflow would make a positive value look like zero, so it counts as unknown."""
    return np.where(truly_zero | ((abs(value) > TINY) & (abs(value) < HUGE)), value, np.nan)


# A power with a huge exponent counts as unknown too: it magnifies the rounding of its base.
OPERATIONS: dict[str, Callable[..., Floats]] = {
    "+": lambda *args: reduce(np.add, args),
    "*": lambda *args: reduce(np.multiply, args),
    "/": lambda a, b: np.divide(a, np.where(b == 0, np.nan, b)),
    "^": lambda a, b: _in_range(
        np.power(a, np.where(abs(b) < 1e5, b, np.nan)), (a == 0) & (b >= 0)
    ),
    "neg": np.negative,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "log": lambda x: np.log(np.where(x == 0, np.nan, x)),
    "exp": lambda x: _in_range(np.exp(x), False),
    "pi": lambda: np.float64(np.pi),
    "floor": lambda x: np.floor(x + ROUNDING * abs(x)),
    "ceil": lambda x: np.ceil(x - ROUNDING * abs(x)),
}


def value_of(expr: Expr, point: Point) -> Floats:
    if isinstance(expr, Op):
        return OPERATIONS[expr.name](*(value_of(arg, point) for arg in expr.args))
    return measure(expr, point)[0]


def measure(expr: Expr, point: Point) -> tuple[Floats, Floats]:
    """The value, and the size that it would have without cancellation."""
    match expr:
        case Num(number):
            value = _float(number)
        case If(condition, then, otherwise):
            branches = zip(measure(then, point), measure(otherwise, point), strict=True)
            taken = satisfied(condition, point)
            value, size = (np.where(taken, first, second) for first, second in branches)
            return value, size
        case Op(name, ()):
            value = OPERATIONS[name]()
        case Op(name, args):
            values, sizes = zip(*(measure(arg, point) for arg in args), strict=True)
            value = OPERATIONS[name](*values)
            if name == "+":
                size = OPERATIONS[name](*sizes)
                return np.where(abs(value) < 4e-16 * size, 0.0, value), size
            if name in ("neg", "abs"):
                return value, sizes[0]
            if name in ("*", "/"):
                loss = reduce(np.maximum, map(_loss, values, sizes))
                return value, np.where(value == 0, OPERATIONS[name](*sizes), abs(value) * loss)
            if name in ("^", "sqrt"):
                return value, abs(value) * _loss(values[0], sizes[0])
            if name in ("min", "max"):
                return value, np.where(value == values[0], *sizes)
            if name == "log":
                return value, abs(value) + _loss(values[0], sizes[0])
        case Measured(value, size):
            return value, size
        case _:
            value = point[expr]
    return value, abs(value)


def _loss(value: Floats, size: Floats) -> Floats:
    """How much cancellation has magnified the relative error."""
    return np.where(value == 0, 1.0, size / abs(value))


def with_only(node: Node, x: Expr, point: Point) -> Node:
    """The formula with every part that does not depend on x worked out."""

    def rule(expr: Expr) -> Expr:
        parts = [side for part in children(expr) for side in _sides(part)]
        if expr == x or not all(isinstance(part, Measured) for part in parts):
            return expr
        return Measured(*measure(expr, point))

    return rewrite(node, rule)


def _sides(node: Expr | Rel) -> tuple[Expr, ...]:
    return (node.left, node.right) if isinstance(node, Rel) else (node,)


def _float(number: Fraction) -> Floats:
    return np.float64(number) if abs(number) < 10**300 else np.float64(np.nan)


def margin(relation: Rel, point: Point) -> Floats:
    """right − left as a share of their size, between −1 and 1; NaN where undefined."""
    left, left_size = measure(relation.left, point)
    right, right_size = measure(relation.right, point)
    return (right - left) / np.maximum(left_size + right_size, 1e-300)


def satisfied(relation: Rel, point: Point) -> Floats:
    gap = margin(relation, point)
    if relation.op == "==":
        return abs(gap) <= ROUNDING
    return gap > ROUNDING if relation.op == "<" else gap >= -ROUNDING


def violated(relation: Rel, point: Point) -> Floats:
    """Where the relation fails by more than rounding can explain."""
    gap = margin(relation, point)
    tied = (gap == 0) & (relation.op == "<" and ZERO in (relation.left, relation.right))
    return tied | ((abs(gap) if relation.op == "==" else -gap) > 1e-8)
