"""What the JSON of a certificate may hold. Whatever else it holds is `Rejected`."""

import re
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias, TypeVar

from .formulas import (
    AGGREGATES,
    INDEX,
    Aggregation,
    Application,
    BinderDepth,
    Conditional,
    Declared,
    Formula,
    FreeVariable,
    Parameter,
    Rational,
    Relation,
    SequenceTerm,
    apply,
    integer,
    term_at,
)
from .names import NAME

Record: TypeAlias = Mapping[str, object]
Item = TypeVar("Item")

ARITY = {"/": 2, "^": 2, "min": 2, "max": 2, "binomial": 2, "pi": 0}
ARITY |= dict.fromkeys(["neg", "sqrt", "log", "exp", "abs", "floor", "ceil", "factorial"], 1)
VECTOR_ARITY = {"origin": 0, "norm": 1, "mean": 1, "bernoulli": 1, "prox": 3, "resolvent": 3}
VECTOR_ARITY |= dict.fromkeys(["dot", "apply", "grad", "slope", "share", "outside", "project"], 2)
VECTOR_ARITY |= dict.fromkeys(["subgradient", "linear_minimizer", "unbiased", "near"], 2)
ANY_ARITY = ARITY | VECTOR_ARITY
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999})?")


class Rejected(Exception):
    """The certificate does not establish its theorem."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def read_record(data: object, keys: Set[str], optional: str | None = None) -> Record:
    """The `optional` key holds a list, which may be left out when it is empty."""
    if not isinstance(data, dict) or set(data) - {optional} != keys:
        raise Rejected(f"expected an object with exactly the keys {', '.join(sorted(keys))}")
    return {optional: [], **data} if optional else data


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


def read_formula(data: object, free: Sequence[str] = (), bound: tuple[str, ...] = ()) -> Formula:
    """It may use the variables `free`, and those `bound` around it, innermost first."""
    if isinstance(data, str):
        return _read_word(data)
    match data:
        case [str(op), *args] if _takes(op, len(args)):
            return Application(op, tuple([read_formula(part, free, bound) for part in args]))
        case ["t"]:
            return INDEX
        case ["vector" | "map", name]:
            return Declared(read_name(name))
        case ["shift" | "fixed" as kind, name, offset]:
            return _read_term(kind, read_name(name), read_integer(offset))
        case ["at", name, index]:
            return term_at(read_name(name), read_formula(index, free, bound))
        case ["var", str(name)] if name in bound:
            return BinderDepth(bound.index(name))
        case ["var", str(name)]:
            require(name in free, f"there is no variable {name!a:.60} here")
            return FreeVariable(name)
        case ["if", condition, then, otherwise]:
            branches = (read_formula(part, free, bound) for part in (then, otherwise))
            return Conditional(read_relation(condition, free, bound), *branches)
        case [str(op), body, name, first, last] if op in AGGREGATES:
            low, high = read_formula(first, free, bound), read_formula(last, free, bound)
            letter = read_name(name)
            return Aggregation(op, read_formula(body, free, (letter, *bound)), low, high, letter)
    raise Rejected(f"not a formula: {data!r:.60}")


def _takes(op: str, count: int) -> bool:
    return count >= 2 if op in ("+", "*") else ANY_ARITY.get(op) == count


@lru_cache(maxsize=1024)
def _read_term(kind: str, name: str, offset: int) -> SequenceTerm:
    return term_at(name, apply("+", INDEX, integer(offset)) if kind == "shift" else integer(offset))


@lru_cache(maxsize=1024)  # A certificate repeats a few names and numbers thousands of times.
def _read_word(word: str) -> Rational | Parameter:
    return Rational(Fraction(word)) if NUMBER.fullmatch(word) else Parameter(read_name(word))


def read_relation(data: object, free: Sequence[str] = (), bound: tuple[str, ...] = ()) -> Relation:
    match data:
        case ["<" | "<=" | "==" | ">=" | ">" as op, first, second]:
            left, right = read_formula(first, free, bound), read_formula(second, free, bound)
            if op in (">", ">="):
                return Relation(op.replace(">", "<"), right, left)
            return Relation(op, left, right)
    raise Rejected(f"not a relation: {data!r:.60}")


def read_relations(data: object, free: Sequence[str] = ()) -> tuple[Relation, ...]:
    return tuple(read_relation(item, free) for item in read_list(data))
