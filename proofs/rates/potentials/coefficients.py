"""Arithmetic on the coefficients of a potential: linear parts, and values one step later."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import prod
from operator import itemgetter

from proofs.formula.constants import folded, joined, neat, signed_factors, summands, times
from proofs.formula.ratio import Ratio, Ring, variables
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Num,
    Op,
    Over,
    T,
    at,
    call,
    depends_on_index,
    lift,
    shift,
    split_offset,
    substitute,
)
from proofs.rates.forms import unrolled

Combination = Mapping[Expr, Expr]
"""Measure or vector -> its coefficient. The measure of a constant term is 1."""


def simplified(formula: Expr) -> Expr:
    ring = Ring()
    return _written(ring, ring.ratio(folded(formula)))


def _written(ring: Ring, ratio: Ratio) -> Expr:
    """As a paper has it: 1/(1 - x) and (1 - x)^2, not -1/(x - 1) and (x - 1)^2."""
    parts: list[tuple[Expr, int]] = []
    for factor, side in signed_factors(ring.quotient(ratio)):
        match factor:
            case Op("^", (Op("+") as base, Num(power))) if power.denominator == 1:
                parts.append((base, side * int(power)))
            case _:
                parts.append((factor, side))
    sign = prod(-1 for factor, _ in parts if isinstance(factor, Num) and factor.value < 0)
    turned = [n for n, (factor, _) in enumerate(parts) if _ends_in_minus_number(factor)]
    if sign * prod(-1 for n in turned if parts[n][1] % 2) < 0:
        odd = [n for n, (f, k) in enumerate(parts) if k % 2 and len({*dict(summands(f))}) == 2]
        turned = sorted({*turned} ^ {*sorted(odd, key=turned.__contains__)[:1]})
    for n in turned:
        signed = sorted(summands(parts[n][0]), reverse=True, key=itemgetter(0))
        parts[n] = joined("+", [t if s == "-" else -t for s, t in signed]), parts[n][1]
    minus = prod(-1 for n in turned if parts[n][1] % 2)
    powers = [f ** abs(k) if k > 0 else 1 / f ** abs(k) for f, k in parts]
    return neat(joined("*", [lift(minus), *powers]))


def _ends_in_minus_number(factor: Expr) -> bool:
    *others, (sign, last) = summands(factor)
    return bool(others) and sign == "-" and isinstance(last, Num) and not depends_on_index(factor)


def linear_parts(formula: Expr, is_atom: Callable[[Expr], bool]) -> dict[Expr, Expr] | None:
    """The coefficient of each product of the atoms. None if one stands in a denominator."""
    ring = Ring()
    whole = ring.ratio(formula)
    if any(is_atom(ring.meanings[x]) for x in variables(whole.bottom)):
        return None
    parts: dict[Expr, Ratio] = {ONE: whole}
    for x in (x for x in variables(whole.top) if is_atom(ring.meanings[x])):
        parts = {
            times(product, folded(ring.meanings[x] ** power)): coefficient
            for product, part in parts.items()
            for power, coefficient in enumerate(part.coefficients(x))
        }
    return {product: _written(ring, part) for product, part in parts.items() if not part.is_zero}


def combined(*parts: tuple[Expr | int, Combination]) -> dict[Expr, Expr]:
    """The sum of these multiples of combinations."""
    total: dict[Expr, Expr] = {}
    for factor, combination in parts:
        for key, coefficient in combination.items():
            total[key] = simplified(total.get(key, ZERO) + lift(factor) * coefficient)
    return {key: coefficient for key, coefficient in total.items() if coefficient != ZERO}


def following(formula: Expr) -> Expr:
    """The formula at t + 1, in terms of its own powers, sums and products at t."""
    match formula:
        case Op("^", (base, exponent)) if depends_on_index(exponent):
            if not depends_on_index(base, slope := increment(exponent)):
                return formula * folded(base**slope)
        case Op("exp", (exponent,)) if not depends_on_index(slope := increment(exponent)):
            return formula * folded(call("exp", slope))
        case Op(name, args):
            return Op(name, tuple(map(following, args)))
        case Over("sum" | "prod" as name, body, variable, low, high):
            if split_offset(high)[0] == T and not depends_on_index(body, low):
                last = folded(substitute(body, {variable: high + 1}))
                return formula + last if name == "sum" else formula * last
    return folded(shift(formula, 1))


def increment(formula: Expr) -> Expr:
    return simplified(following(formula) - formula)


def growth(formula: Expr) -> Expr:
    return simplified(following(formula) / formula)


def value_at(formula: Expr, index: int) -> Expr:
    return simplified(unrolled(at(formula, index)))
