"""Reading, moving and printing the formulas of a certificate.

A formula is a Fraction, a name, or a tuple of an operator and its arguments. A relation is a
tuple `(op, left, right)` with op one of `<`, `<=` and `==`.
"""

import re
from fractions import Fraction
from typing import Any

from .names import NAME, show_name

Formula = Any
Relation = tuple[str, Formula, Formula]
Place = tuple[str, int]  # ("shift", k) is the index t + k, and ("fixed", k) is the index k

ZERO, INDEX, PI = Fraction(0), ("t",), ("pi",)
ARITY = {"/": 2, "^": 2, "min": 2, "max": 2, "pi": 0}
ARITY |= dict.fromkeys(["neg", "sqrt", "log", "exp", "abs", "floor", "ceil"], 1)
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")


class Rejected(Exception):
    """The certificate does not establish its theorem."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def read_list(data: object) -> list[Any]:
    if not isinstance(data, list):
        raise Rejected(f"expected a list, found {data!r:.60}")
    return data


def read_integer(data: object) -> int:
    if type(data) is not int:
        raise Rejected(f"expected an integer, found {data!r:.60}")
    return data


def read_name(data: object) -> str:
    if not (isinstance(data, str) and NAME.fullmatch(data)):
        raise Rejected(f"expected a name, found {data!a:.60}")
    return data


def read_formula(data: object) -> Formula:
    match data:
        case str():
            return Fraction(data) if NUMBER.fullmatch(data) else read_name(data)
        case ["t"]:
            return INDEX
        case ["shift" | "fixed" as kind, name, offset]:
            return (kind, read_name(name), read_integer(offset))
        case ["if", condition, then, otherwise]:
            return ("if", read_relation(condition), read_formula(then), read_formula(otherwise))
        case ["+" | "*" as op, *args] if len(args) >= 2:
            return (op, *map(read_formula, args))
        case [str(op), *args] if ARITY.get(op) == len(args):
            return (op, *map(read_formula, args))
    raise Rejected(f"not a formula: {data!r:.60}")


def read_relation(data: object) -> Relation:
    match data:
        case ["<" | "<=" | "==" as op, left, right]:
            return (op, read_formula(left), read_formula(right))
        case [">" | ">=" as op, left, right]:
            return (op.replace(">", "<"), read_formula(right), read_formula(left))
    raise Rejected(f"not a relation: {data!r:.60}")


def parts(formula: Formula) -> list[Formula]:
    """The formula or relation and everything inside it."""
    if not isinstance(formula, tuple) or formula[0] in ("shift", "fixed"):
        return [formula]
    return [formula, *(part for argument in formula[1:] for part in parts(argument))]


def move(formula: Formula, place: Place) -> Formula:
    """The formula or relation with `place` put for t."""
    kind, k = place
    match formula:
        case ("t",):
            return Fraction(k) if kind == "fixed" else ("+", INDEX, Fraction(k)) if k else INDEX
        case ("shift", name, offset):
            return (kind, name, offset + k)
        case (op, *args) if op != "fixed":
            return (op, *(move(argument, place) for argument in args))
    return formula


def whole_number(formula: Formula) -> int | None:
    """The value of a literal such as 3 or -3."""
    match formula:
        case Fraction(denominator=1):
            return int(formula)
        case ("neg", Fraction(denominator=1) as number):
            return -int(number)
    return None


def show(formula: Formula, index: str = "t", binding: int = 0) -> str:
    """The formula or relation as text, in brackets if it binds less tightly than `binding`."""
    match formula:
        case Fraction():
            text, level = str(formula), 1 if formula < 0 else 4 if formula.denominator == 1 else 2
        case str():
            text, level = show_name(formula), 4
        case ("t",):
            text, level = index, 4
        case ("pi",):
            text, level = "π", 4
        case ("shift", name, offset):
            text, level = show_name(name) + (f"[{index}{offset:+}]" if offset else f"[{index}]"), 4
        case ("fixed", name, offset):
            text, level = f"{show_name(name)}[{offset}]", 4
        case ("if", condition, then, otherwise):
            text = f"{show(then, index, 1)} if {show(condition, index)} else "
            text, level = text + show(otherwise, index), 0
        case ("<" | "<=" | "==" as op, left, right):
            text, level = f"{show(left, index, 1)} {op} {show(right, index, 1)}", 0
        case ("+", *args):
            text, level = " + ".join(show(a, index, 1) for a in args).replace(" + -", " - "), 1
        case ("neg", operand):
            text, level = "-" + show(operand, index, 2), 1
        case ("*" | "/" as op, first, *rest):
            text, level = op.join([show(first, index, 2), *(show(a, index, 3) for a in rest)]), 2
        case ("^", base, exponent):
            text, level = f"{show(base, index, 4)}^{show(exponent, index, 4)}", 3
        case _:
            text, level = f"{formula[0]}({', '.join(show(a, index) for a in formula[1:])})", 4
    return text if level >= binding else f"({text})"
