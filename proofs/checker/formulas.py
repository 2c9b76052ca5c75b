"""The checker's own formulas. Two are equal only if they are written alike."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from .names import show_name


@dataclass(frozen=True, slots=True)
class Rational:
    value: Fraction


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str


@dataclass(frozen=True, slots=True)
class IndexVariable:
    """The index t."""


@dataclass(frozen=True, slots=True)
class IndexValue:
    """The index t + offset or, when `fixed`, the index `offset`."""

    offset: int
    fixed: bool = False


@dataclass(frozen=True, slots=True)
class SequenceTerm:
    name: str
    at: IndexValue


@dataclass(frozen=True, slots=True, eq=False)
class Application:
    """An operator or a function with its arguments. The constant π has none."""

    op: str
    args: tuple[Formula, ...]
    _hash: int | None = field(default=None, init=False, repr=False)

    def __eq__(self, other: object) -> bool:
        # Field by field, which needs less stack for a deep formula than a tuple of the fields.
        return isinstance(other, Application) and self.op == other.op and self.args == other.args

    def __hash__(self) -> int:
        # A large formula is looked up again and again.
        if (known := self._hash) is None:
            object.__setattr__(self, "_hash", known := hash((self.op, self.args)))
        return known


@dataclass(frozen=True, slots=True)
class Conditional:
    condition: Relation
    then: Formula
    otherwise: Formula


@dataclass(frozen=True, slots=True)
class Relation:
    op: str
    """One of `<`, `<=` and `==`."""
    left: Formula
    right: Formula


Formula: TypeAlias = Rational | Parameter | IndexVariable | SequenceTerm | Application | Conditional


def integer(value: int) -> Rational:
    return Rational(Fraction(value))


def apply(op: str, *args: Formula) -> Application:
    return Application(op, args)


def minus(first: Formula, second: Formula) -> Application:
    return apply("+", first, apply("neg", second))


ZERO, INDEX, PI = integer(0), IndexVariable(), apply("pi")


def whole_number(formula: Formula) -> int | None:
    """The value of a literal such as 3 or -3."""
    match formula:
        case Rational(value) if value.denominator == 1:
            return value.numerator
        case Application("neg", (Rational(value),)) if value.denominator == 1:
            return -value.numerator
    return None


def children(node: Formula | Relation) -> tuple[Formula | Relation, ...]:
    match node:
        case Application(_, args):
            return args
        case Conditional(condition, then, otherwise):
            return (condition, then, otherwise)
        case Relation(_, left, right):
            return (left, right)
    return ()


def parts(*nodes: Formula | Relation) -> Iterator[Formula | Relation]:
    """The nodes and everything inside them."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        pending += children(node)


def move(relation: Relation, to: IndexValue) -> Relation:
    """The relation with `to` put for t."""

    def moved(formula: Formula) -> Formula:
        match formula:
            case Application(op, args):
                return Application(op, tuple(map(moved, args)))
            case Conditional(condition, then, otherwise):
                return Conditional(move(condition, to), moved(then), moved(otherwise))
            case SequenceTerm(name, IndexValue(offset, fixed=False)):
                return SequenceTerm(name, IndexValue(offset + to.offset, to.fixed))
            case IndexVariable() if to.fixed:
                return integer(to.offset)
            case IndexVariable() if to.offset:
                return apply("+", INDEX, integer(to.offset))
        return formula

    return Relation(relation.op, moved(relation.left), moved(relation.right))


def show(node: Formula | Relation, index: str = "t", binding: int = 0) -> str:
    """As text, in brackets if it binds less tightly than `binding`."""
    match node:
        case Rational(value):
            text, level = str(value), 1 if value < 0 else 4 if value.denominator == 1 else 2
        case Parameter(name):
            text, level = show_name(name), 4
        case IndexVariable():
            text, level = index, 4
        case SequenceTerm(name, IndexValue(offset, fixed)):
            place = offset if fixed else f"{index}{offset:+}" if offset else index
            text, level = f"{show_name(name)}[{place}]", 4
        case Conditional(condition, then, otherwise):
            text = f"{show(then, index, 1)} if {show(condition, index)} else "
            text, level = text + show(otherwise, index), 0
        case Relation(op, left, right):
            text, level = f"{show(left, index, 1)} {op} {show(right, index, 1)}", 0
        case Application("pi"):
            text, level = "π", 4
        case Application("+", args):
            text, level = " + ".join(show(a, index, 1) for a in args).replace(" + -", " - "), 1
        case Application("neg", (operand,)):
            text, level = "-" + show(operand, index, 2), 1
        case Application("*" | "/" as op, (first, *rest)):
            text, level = op.join([show(first, index, 2), *(show(a, index, 3) for a in rest)]), 2
        case Application("^", (base, exponent)):
            text, level = f"{show(base, index, 4)}^{show(exponent, index, 4)}", 3
        case Application(function, args):
            text, level = f"{function}({', '.join(show(a, index) for a in args)})", 4
    return text if level >= binding else f"({text})"
