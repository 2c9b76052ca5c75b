"""An arg min that is a proximal step, a projection or a linear minimiser in other words."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from proofs.errors import InputError
from proofs.formula.tree import ONE, Expr, Num, Op, Sym, lift, rewrite, walk

UNKNOWN, WHOLE_SPACE = Sym("·"), Sym("ℝ")
ROW_MARKS = (Sym("⊤"), Sym("T_rm"), Sym("T_sf"))
NO_ARG_MIN = (
    "an arg min is read only as \\arg\\min_{s \\in C} \\langle v, s \\rangle, or as "
    "\\arg\\min_u \\{h(u) + \\langle g, u \\rangle + c \\|u - v\\|^2\\} with a set or h; write "
    "prox(h, eta, v) or project(C, v) in a line, or minimizer(f) under [let]"
)


class _Weight(NamedTuple):
    """A product over a product."""

    top: tuple[Expr, ...] = ()
    bottom: tuple[Expr, ...] = ()

    def over_twice(self, other: _Weight) -> Expr:
        top, bottom = [*self.top, *other.bottom], [lift(2), *self.bottom, *other.top]
        number = Fraction(1)
        for factor in (factor for factor in top[:] if isinstance(factor, Num) and factor.value):
            number *= factor.value
            top.remove(factor)
        for factor in (factor for factor in bottom[:] if isinstance(factor, Num) and factor.value):
            number /= factor.value
            bottom.remove(factor)
        above, below = _product(number.numerator, top), _product(number.denominator, bottom)
        return above if below == ONE else above / below


def minimizer(domain: Expr, objective: Expr) -> Expr:
    """The point of the domain at which this formula in `UNKNOWN` is least."""
    found: dict[str, tuple[_Weight, Expr]] = {}
    objective = rewrite(objective, _inner_product)
    for summand in (part for part in _summands(objective) if _varies(part)):
        weight, core = _weighted(summand)
        kind, subject = _kind(core)
        if kind in found:
            raise InputError(NO_ARG_MIN)
        found[kind] = weight, subject
    has_set = domain != WHOLE_SPACE
    if has_set and len(found) == 1 and "square" not in found and "function" not in found:
        ((kind, (weight, vector)),) = found.items()
        if weight == _Weight():
            return Op("project" if kind == "distance" else "linear_minimizer", (domain, vector))
    if "square" not in found or "distance" in found or (has_set and "function" in found):
        raise InputError(NO_ARG_MIN)
    curvature, point = found["square"]
    if "linear" in found:
        step, slope = found["linear"][0].over_twice(curvature), found["linear"][1]
        point = point - (slope if step == ONE else step * slope)
    if "function" in found:
        return Op("prox", (found["function"][1], found["function"][0].over_twice(curvature), point))
    return Op("project", (domain, point)) if has_set else point


def _inner_product(expr: Expr) -> Expr:
    """`c g^⊤ u` as c⟨g, u⟩. A power T of a number never stands before the unknown itself."""
    match expr:
        case Op("*", (*factors, Op("^", (row, mark)), column)) if mark in (*ROW_MARKS, Sym("T")):
            if UNKNOWN in (*_summands(row), *_summands(column)):
                inner = Op("dot", (row, column))
                return Op("*", (*factors, inner)) if factors else inner
    return expr


def _product(number: int, factors: list[Expr]) -> Expr:
    parts = (*(() if number == 1 and factors else (lift(number),)), *factors)
    return parts[0] if len(parts) == 1 else Op("*", parts)


def _varies(expr: Expr) -> bool:
    return UNKNOWN in walk(expr)


def _summands(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Op) and expr.name == "+":
        yield from (summand for part in expr.args for summand in _summands(part))
    else:
        yield expr


def _weighted(expr: Expr) -> tuple[_Weight, Expr]:
    """The constant factors, and the one that varies."""
    match expr:
        case Op("*", factors):
            parts = [_weighted(factor) for factor in factors]
            cores = [core for _, core in parts if core != ONE]
            if len(cores) > 1:
                raise InputError(NO_ARG_MIN)
            top = tuple(own for weight, _ in parts for own in weight.top)
            bottom = tuple(own for weight, _ in parts for own in weight.bottom)
            return _Weight(top, bottom), cores[0] if cores else ONE
        case Op("/", (numerator, denominator)) if not _varies(denominator):
            (above, core), (below, _) = _weighted(numerator), _weighted(denominator)
            return _Weight(above.top + below.bottom, above.bottom + below.top), core
        case Op("neg", _):
            raise InputError(NO_ARG_MIN)
    return (_Weight(), expr) if _varies(expr) else (_Weight((expr,)), ONE)


def _kind(core: Expr) -> tuple[str, Expr]:
    match core:
        case Op("^", (Op("norm", (vector,)), Num(power))) if power == 2:
            return "square", _centre(vector)
        case Op("norm", (vector,)):
            return "distance", _centre(vector)
        case Op("apply", (function, point)) if point == UNKNOWN:
            return "function", function
        case Op("dot", (left, right)) if _varies(left) != _varies(right):
            slope, moving = (right, left) if _varies(left) else (left, right)
            if [part for part in _summands(moving) if _varies(part)] == [UNKNOWN]:
                return "linear", slope
    raise InputError(NO_ARG_MIN)


def _centre(difference: Expr) -> Expr:
    """The v of `u - v` or `v - u`."""
    parts = list(_summands(difference))
    moving, rest = [p for p in parts if _varies(p)], [p for p in parts if not _varies(p)]
    if moving not in ([UNKNOWN], [-UNKNOWN]):
        raise InputError(NO_ARG_MIN)
    if moving == [UNKNOWN]:
        rest = [p.args[0] if isinstance(p, Op) and p.name == "neg" else -p for p in rest]
    return lift(0) if not rest else rest[0] if len(rest) == 1 else Op("+", tuple(rest))
