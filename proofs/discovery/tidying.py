"""Remove the ones, zeros and stacked fractions that filling in a formula leaves behind.

The rest stays as its author wrote it, which SymPy's forms would not.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from proofs.formula.tree import (
    LONGEST_CHAIN,
    ONE,
    ZERO,
    Expr,
    Node,
    Num,
    Op,
    Sym,
    call,
    fold,
    lift,
    rewrite,
)


def neat(node: Node) -> Node:
    return rewrite(node, _simplified)


def _simplified(expr: Expr) -> Expr:
    match expr:
        case Op("neg", (Num(a),)):
            return Num(-a)
        case Op("+", (Num(a), Num(b))):
            return Num(a + b)
        case Op("+", (kept, Num(a)) | (Num(a), kept)) if a == 0:
            return kept
        case Op("+", (Op("+", (kept, Num(a))), Num(b))):
            return _simplified(kept + (a + b))
        case Op("+", (first, Op("+", rest))) if len(rest) <= LONGEST_CHAIN:
            return reduce(lambda total, summand: _simplified(total + summand), rest, first)
        case Op("*" | "/"):
            return _one_fraction(expr)
        case Op("^", (base, exponent)) if exponent == ONE:
            return base
        case Op("^", (base, Num(a))) if a == Fraction(1, 2):
            return call("sqrt", base)
        case Op("^", (base, exponent)) if base == ONE or exponent == ZERO:
            return ONE
        case Op("^", (Op("/", (top, bottom)), exponent)) if top == ONE:
            return 1 / bottom**exponent
        case Op("exp", (exponent,)) if exponent == ZERO:
            return ONE
    return expr


def factors(expr: Expr, power: int = 1) -> Iterator[tuple[Expr, int]]:
    """The factors of a product or a quotient, with the powers 1 and −1."""
    match expr:
        case Op("*" | "/" as name, args):
            for place, arg in enumerate(args):
                yield from factors(arg, -power if name == "/" and place else power)
        case Op("neg", (operand,)):
            yield from ((lift(-1), 1), *factors(operand, power))
        case _:
            yield expr, power


def _one_fraction(expr: Expr) -> Expr:
    number, parts = Fraction(1), {1: list[Expr](), -1: list[Expr]()}
    for factor, power in factors(expr):
        if (factor, power) == (ZERO, -1):
            return expr
        if isinstance(factor, Num):
            number *= factor.value**power
        else:
            parts[power].append(factor)
    for name in [factor for factor in parts[1] if isinstance(factor, Sym)]:
        if name in parts[-1]:
            parts[1].remove(name)
            parts[-1].remove(name)
    if number == 0 or not any(parts.values()):
        return Num(number)
    top, bottom = _product(abs(number.numerator), parts[1]), _product(number.denominator, parts[-1])
    quotient = top if bottom == ONE else top / bottom
    return quotient if number > 0 else -quotient


def _product(number: int, parts: list[Expr]) -> Expr:
    return fold(Expr.__mul__, [lift(number)] * (number != 1 or not parts) + parts)
