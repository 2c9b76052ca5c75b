"""From formula trees to SymPy."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import sympy

from proofs.errors import InputError
from proofs.formula.operators import OPERATORS
from proofs.formula.tree import (
    BoundVariable,
    Comparison,
    Expr,
    Gram,
    If,
    Index,
    Named,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    parameter,
    unshadowed,
)

Scalar: TypeAlias = Any
"""A SymPy expression. SymPy ships no types."""

INDEX: Scalar = sympy.Symbol("t", integer=True)
"""The index. It differs from a parameter called `t`, which is merely real."""

_MEANINGS: Mapping[str, Any] = {
    name: getattr(sympy if hasattr(sympy, row.sympy) else operator, row.sympy)
    for name, row in OPERATORS.items()
}
FUNCTIONS: Mapping[str, Any] = {
    name: meaning
    for name, meaning in _MEANINGS.items()
    if OPERATORS[name].is_function and isinstance(meaning, type)
}
"""The functions that stay in a SymPy expression as such. A root becomes a power."""
_RELATIONS: Mapping[Comparison, Any] = {
    "<": sympy.Lt,
    "<=": sympy.Le,
    "==": sympy.Eq,
    ">=": sympy.Ge,
    ">": sympy.Gt,
}


RANGES: Mapping[str, Any] = {"sum": sympy.Sum, "prod": sympy.Product}
"""SymPy has no extremum over a range: that is an undefined function of a `Lambda` and limits."""


class Counter(sympy.Symbol):  # type: ignore[misc]
    """A bound variable. It differs from the index and from a parameter of its name."""


def symbol(name: str) -> Scalar:
    """The one SymPy symbol for a name: SymPy tells apart symbols whose assumptions differ."""
    if isinstance(entry := parameter(name), Gram) and entry.is_norm:
        return sympy.Symbol(name, nonnegative=True)
    return sympy.Symbol(name, real=True)


def gram_symbols(value: Scalar) -> dict[Scalar, Gram]:
    """The symbols that stand for norms and inner products."""
    meanings = {item: parameter(item.name) for item in sympy.ordered(value.atoms(sympy.Symbol))}
    return {item: entry for item, entry in meanings.items() if isinstance(entry, Gram)}


def apply(name: str, *args: Scalar) -> Scalar:
    """An operator or function of the formula language, on SymPy arguments."""
    if name not in OPERATORS:
        raise InputError(f"`{name}(...)` cannot be used here: a plain number is needed")
    try:
        return _MEANINGS[name](*args) if args else _MEANINGS[name]
    except ValueError:
        raise InputError(f"an argument of `{name}` is not a real number") from None


def compare(op: Comparison, left: Scalar, right: Scalar, *, evaluate: bool = True) -> Scalar:
    try:
        return _RELATIONS[op](left, right, evaluate=evaluate)
    except TypeError:
        raise InputError(f"a side of `{op}` is not a real number") from None


def _over(name: str, body: Scalar, variable: Scalar, low: Scalar, high: Scalar) -> Scalar:
    if name not in RANGES:
        return sympy.Function(name)(sympy.Lambda(variable, body), low, high)
    # Over limits that cross by more than one, SymPy's sum is the negative of the reversed one.
    return RANGES[name](body, (variable, low, sympy.Max(high, low - 1)))


def to_sympy(node: Expr | Rel, *, keep_names: bool = False) -> Scalar:
    """The formula in SymPy. Abbreviations are written out, or with `keep_names` become symbols."""

    def convert(part: Expr | Rel) -> Scalar:
        match part:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Sym(name):
                return symbol(name)
            case Index():
                return INDEX
            case Term(name, offset, fixed):
                return sympy.IndexedBase(name, real=True)[offset if fixed else INDEX + offset]
            case TermAt(name, index):
                return sympy.IndexedBase(name, real=True)[convert(index)]
            case BoundVariable(name):
                return Counter(name, integer=True)
            case Over():
                over = unshadowed(part, INDEX.name)
                return _over(
                    over.name, *map(convert, (over.body, over.variable, over.low, over.high))
                )
            case Named(name, body):
                return symbol(name) if keep_names else convert(body)
            case If(condition, then, otherwise):
                test = convert(condition)
                if test in (sympy.true, sympy.false):  # The other branch may be undefined.
                    return convert(then if test else otherwise)
                return sympy.Piecewise((convert(then), test), (convert(otherwise), True))
            case Op(name, args):
                return apply(name, *map(convert, args))
            case Rel(op, left, right):
                return compare(op, convert(left), convert(right))
        raise TypeError(f"not a formula: {part!r}")

    return convert(node)
