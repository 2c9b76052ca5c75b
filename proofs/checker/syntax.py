"""What the JSON of a certificate may hold. Whatever else it holds is `Rejected`."""

import re
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, TypeVar

from .formulas import (
    INDEX,
    Application,
    Conditional,
    Formula,
    IndexValue,
    Parameter,
    Rational,
    Relation,
    SequenceTerm,
)
from .names import NAME

Record: TypeAlias = Mapping[str, object]
Item = TypeVar("Item")

ARITY = {"/": 2, "^": 2, "min": 2, "max": 2, "pi": 0}
ARITY |= dict.fromkeys(["neg", "sqrt", "log", "exp", "abs", "floor", "ceil"], 1)
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")


class Rejected(Exception):
    """The certificate does not establish its theorem."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def read_record(data: object, keys: Set[str]) -> Record:
    if not isinstance(data, dict) or set(data) != keys:
        raise Rejected(f"expected an object with exactly the keys {', '.join(sorted(keys))}")
    return data


def read_list(data: object) -> list[object]:
    if not isinstance(data, list):
        raise Rejected(f"expected a list, found {data!r:.60}")
    return data


def read_integer(data: object) -> int:
    if type(data) is not int:
        raise Rejected(f"expected an integer, found {data!r:.60}")
    return data


def read_entry(items: Sequence[Item], data: object) -> Item:
    number = read_integer(data)
    require(0 <= number < len(items), f"there is no entry {number}")
    return items[number]


def read_name(data: object) -> str:
    if not (isinstance(data, str) and NAME.fullmatch(data)):
        raise Rejected(f"expected a name, found {data!a:.60}")
    return data


def read_formula(data: object) -> Formula:
    match data:
        case str():
            return _read_word(data)
        case ["+" | "*" as op, *args] if len(args) >= 2:
            return Application(op, tuple(map(read_formula, args)))
        case [str(op), *args] if ARITY.get(op) == len(args):
            return Application(op, tuple(map(read_formula, args)))
        case ["t"]:
            return INDEX
        case ["shift" | "fixed" as kind, name, offset]:
            return SequenceTerm(read_name(name), IndexValue(read_integer(offset), kind == "fixed"))
        case ["if", condition, then, otherwise]:
            return Conditional(
                read_relation(condition), read_formula(then), read_formula(otherwise)
            )
    raise Rejected(f"not a formula: {data!r:.60}")


@lru_cache(maxsize=1024)  # A certificate repeats a few names and numbers thousands of times.
def _read_word(word: str) -> Rational | Parameter:
    return Rational(Fraction(word)) if NUMBER.fullmatch(word) else Parameter(read_name(word))


def read_relation(data: object) -> Relation:
    match data:
        case ["<" | "<=" | "==" as op, left, right]:
            return Relation(op, read_formula(left), read_formula(right))
        case [">" | ">=" as op, left, right]:
            return Relation(op.replace(">", "<"), read_formula(right), read_formula(left))
    raise Rejected(f"not a relation: {data!r:.60}")


def read_relations(data: object) -> tuple[Relation, ...]:
    return tuple(map(read_relation, read_list(data)))
