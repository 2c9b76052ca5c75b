"""Factor SymPy expressions with FLINT. SymPy's own factoring takes minutes on a dozen symbols."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

_SMALL = 40
_MAX_EXPONENT = 64

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]


def factored(value: Any) -> Any:
    """The value over one denominator, cancelled and factored. It is 0 if the value cancels."""
    value = sympy.S(value)
    leaves = list(sympy.ordered(set(_leaves(value))))
    if not leaves or value.is_Atom:
        return value
    ring = fmpq_mpoly_ctx.get(("x", len(leaves)))
    try:
        top, bottom = _quotient(value, dict(zip(leaves, ring.gens(), strict=True)), ring)
    except ZeroDivisionError:
        return sympy.nan
    (upper, above), (lower, below) = top.factor(), bottom.factor()
    powers = [*above, *((factor, -power) for factor, power in below)]
    product = sympy.Mul(*(_expression(factor, leaves) ** power for factor, power in powers))
    number = _rational(upper / lower)
    if product.is_Add and number not in (0, 1, -1):  # SymPy would multiply this product out.
        return sympy.Mul(number, product, evaluate=False)
    result = number * product
    # To FLINT, exp(2a) and exp(a) are unrelated, and so are sqrt(2) and 2.
    related = not all(leaf.is_Symbol or isinstance(leaf, sympy.Indexed) for leaf in leaves)
    return sympy.factor(result) if related and sympy.count_ops(result) < _SMALL else result


def _is_integer_power(value: Any) -> bool:
    return bool(value.is_Pow and value.exp.is_Integer and abs(value.exp) <= _MAX_EXPONENT)


def _leaves(value: Any) -> Iterator[Any]:
    """The parts of which the value is a rational function."""
    if value.is_Add or value.is_Mul or _is_integer_power(value):
        for argument in value.args:
            yield from _leaves(argument)
    elif not value.is_Rational:
        yield value


def _quotient(value: Any, variables: dict[Any, fmpq_mpoly], ring: fmpq_mpoly_ctx) -> Quotient:
    if value in variables:
        return variables[value], ring.constant(1)
    if value.is_Rational:
        return ring.constant(fmpq(value.p, value.q)), ring.constant(1)
    if value.is_Pow:
        (top, bottom), power = _quotient(value.base, variables, ring), int(value.exp)
        if power < 0 and top.is_zero():
            raise ZeroDivisionError
        return (top**power, bottom**power) if power > 0 else (bottom**-power, top**-power)
    parts = (_quotient(argument, variables, ring) for argument in value.args)
    return reduce(_sum if value.is_Add else _product, parts)


def _sum(a: Quotient, b: Quotient) -> Quotient:
    return _lowest(a[0] * b[1] + b[0] * a[1], a[1] * b[1])


def _product(a: Quotient, b: Quotient) -> Quotient:
    return _lowest(a[0] * b[0], a[1] * b[1])


def _lowest(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
    common = top.gcd(bottom)
    return top / common, bottom / common


def _rational(number: fmpq) -> Any:
    return sympy.Rational(int(number.p), int(number.q))


def _expression(polynomial: fmpq_mpoly, leaves: list[Any]) -> Any:
    def monomial(powers: tuple[int, ...]) -> Any:
        return sympy.Mul(*(leaf ** int(k) for leaf, k in zip(leaves, powers, strict=True) if k))

    return sympy.Add(*(_rational(c) * monomial(powers) for powers, c in polynomial.terms()))
