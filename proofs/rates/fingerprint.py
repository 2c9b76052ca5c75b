"""A number for each formula, which two spellings of one formula share. It only guides a search."""

from __future__ import annotations

import math
from collections.abc import Mapping

from proofs.formula.tree import (
    Expr,
    If,
    Index,
    Num,
    Op,
    Over,
    Term,
    TermAt,
    whole_number,
)

PRIME = 2**61 - 1
SOME_INDEX = 0x1F3D_5B79_A2C4_E681 % PRIME


def fingerprint(formula: Expr, bound: Mapping[Expr, int] = {}) -> int:
    """Its value modulo a prime, with hashes for the names and for the functions' values."""

    def of(part: Expr) -> int:
        return fingerprint(part, bound)

    match formula:
        case Num(value):
            return value.numerator * _inverse(value.denominator) % PRIME
        case Index():
            return SOME_INDEX
        case Term(name, offset, fixed):
            return _hashed(name, (offset + (0 if fixed else SOME_INDEX)) % PRIME)
        case TermAt(name, index):
            return _hashed(name, of(index))
        case Over(name, body, variable, low, high):
            inside = fingerprint(body, {**bound, variable: _hashed("bound", len(bound))})
            return _hashed(name, inside, of(low), of(high))
        case If(condition, then, otherwise):
            gap = of(condition.right - condition.left)
            return _hashed(condition.op, gap, of(then), of(otherwise))
        case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
            return pow(of(base) if power >= 0 else _inverse(of(base)), abs(power), PRIME)
        case Op(name, args):
            return _operation(name, [of(argument) for argument in args]) % PRIME
    return bound.get(formula) or _hashed(repr(formula))


def _operation(name: str, values: list[int]) -> int:
    match name:
        case "+":
            return sum(values)
        case "*":
            return math.prod(values)
        case "neg":
            return -values[0]
        case "/":
            return values[0] * _inverse(values[1])
        case "origin":
            return 0
        case "norm":
            return _hashed(name, values[0] ** 2 % PRIME)
        case "dot":
            return _hashed(name, math.prod(values) % PRIME)
    return _hashed(name, *values)


def _inverse(value: int) -> int:
    return pow(value, PRIME - 2, PRIME)


def _hashed(*parts: str | int) -> int:
    # The hash of a tuple is nearly linear in its numbers, and that of a string is not.
    return hash(repr(parts)) % PRIME
