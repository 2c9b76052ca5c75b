"""Arithmetic on the numbers in a formula: t + 1 + 1, μ·0, x^1. The rest stays as it was written.

A result has the value of the original wherever that is defined. It may be defined in more places,
as 0·log(x) becomes 0, so a claim or a hypothesis is never folded before it is decided.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import prod

from proofs.formula.tree import ONE, ZERO, Expr, Node, Num, Op, Sym, call, fold, lift, rewrite


def folded(node: Node) -> Node:
    """With the arithmetic on numbers done, and without needless zeros and ones."""
    return rewrite(node, _fold)


def neat(node: Node) -> Node:
    """Folded, with each product as a single fraction and x^(1/2) as a root."""
    return rewrite(node, _neaten)


def plus(a: Expr, b: Expr) -> Expr:
    if isinstance(a, Num) and isinstance(b, Num):
        return Num(a.value + b.value)
    return b if a == ZERO else a if b == ZERO else a + b


def times(a: Expr, b: Expr) -> Expr:
    if isinstance(a, Num) and isinstance(b, Num):
        return Num(a.value * b.value)
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else a * b


def over(a: Expr, b: Expr) -> Expr:
    if isinstance(b, Num) and (abs(b.value) == 1 or (b.value and isinstance(a, Num))):
        return negative(a) if b.value == -1 else times(a, Num(1 / b.value))
    return ZERO if a == ZERO else a / b


def negative(a: Expr) -> Expr:
    match a:
        case Num(value):
            return Num(-value)
        case Op("neg", (inner,)):
            return inner
    return -a


def negated(expr: Expr) -> Expr | None:
    """x, if the formula is written as -x."""
    match expr:
        case Op("neg", (operand,)):
            return operand
        case Num(value) if value < 0:
            return Num(-value)
        case Op("*" | "/" as name, (first, *rest)) if (positive := negated(first)) is not None:
            return Op(name, (positive, *rest))
    return None


def summands(expr: Expr) -> list[tuple[str, Expr]]:
    """The terms of a sum, each with its sign."""
    if isinstance(expr, Op) and expr.name == "+":
        return [term for arg in expr.args for term in summands(arg)]
    positive = negated(expr)
    return [("+", expr) if positive is None else ("-", positive)]


def factors(expr: Expr) -> list[Expr]:
    if isinstance(expr, Op) and expr.name == "*":
        return [factor for arg in expr.args for factor in factors(arg)]
    return [expr]


def signed_factors(expr: Expr, power: int = 1) -> Iterator[tuple[Expr, int]]:
    """The factors of a product or a quotient, with the powers 1 and −1."""
    match expr:
        case Op("*" | "/" as name, args):
            for place, arg in enumerate(args):
                yield from signed_factors(arg, -power if name == "/" and place else power)
        case Op("neg", (operand,)):
            yield from ((lift(-1), 1), *signed_factors(operand, power))
        case _:
            yield expr, power


def joined(op: str, parts: list[Expr]) -> Expr:
    """The sum or product of any number of parts."""
    if len(parts) > 1:
        return Op(op, tuple(parts))
    return parts[0] if parts else ZERO if op == "+" else ONE


def _fold(expr: Expr) -> Expr:
    match expr:
        case Op("+", _):
            return _fold_sum(expr)
        case Op("neg", (operand,)):
            return negative(operand)
        case Op("*", _):
            return _fold_product(factors(expr))
        case Op("/", (Num(top), Num(bottom))) if bottom:
            return Num(top / bottom)
        case Op("/", (top, bottom)) if top == ZERO or bottom == ONE:
            return top
        case Op("/", (Op("*", (Num(top), *rest)), Num(bottom))) if bottom and top % bottom == 0:
            return _fold_product([Num(top / bottom), *rest])
        case Op("^", (base, exponent)) if ONE in (base, exponent):
            return base
        case Op("^", (Op("sqrt", (radicand,)), Num(value))) if value == 2:
            return radicand
        case Op("^", (Op("^", (base, Num(root))), Num(n))) if root.denominator > 1 and n > 0:
            return _fold(base ** Num(root * n))
        case Op("^", (_, exponent)) if exponent == ZERO:
            return ONE
        case Op("^", (Num(base), Num(Fraction(denominator=1) as n))) if 0 < n <= 8:
            return Num(base ** int(n))
        case Op("min" | "max" as name, (Num(a), Num(b))):
            return Num(min(a, b) if name == "min" else max(a, b))
        case Op("log", (argument,)) if argument == ONE:
            return ZERO
        case Op("exp", (argument,)) if argument == ZERO:
            return ONE
    return expr


def _fold_sum(expr: Expr) -> Expr:
    parts = [term if sign == "+" else _fold(-term) for sign, term in summands(expr)]
    numbers = [k for k, part in enumerate(parts) if isinstance(part, Num)]
    total = sum((part.value for part in parts if isinstance(part, Num)), Fraction(0))
    kept = [Num(total) if k in numbers else p for k, p in enumerate(parts) if k not in numbers[1:]]
    return joined("+", [part for part in kept if part != ZERO])


def _fold_product(parts: list[Expr]) -> Expr:
    number = prod((part.value for part in parts if isinstance(part, Num)), start=Fraction(1))
    others = [part for part in parts if not isinstance(part, Num)]
    if not number or not others:
        return Num(number)
    product = joined("*", others if abs(number) == 1 else [Num(abs(number)), *others])
    return product if number > 0 else negated(product) or -product


def _neaten(expr: Expr) -> Expr:
    match expr:
        case Op("*" | "/"):
            return _one_fraction(expr)
        case Op("^", (base, Num(power))) if power == Fraction(1, 2):
            return call("sqrt", base)
        case Op("^", (Op("/", (top, bottom)), power)) if top == ONE and power not in (ZERO, ONE):
            return 1 / bottom**power
    return _fold(expr)


def _one_fraction(expr: Expr) -> Expr:
    number, parts = Fraction(1), {1: list[Expr](), -1: list[Expr]()}
    for factor, power in signed_factors(expr):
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
