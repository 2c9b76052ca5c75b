"""The checker's own formulas. Two are equal only if they are written alike, but for the names of
bound variables and the place of whole numbers in an index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeAlias

from .names import show_name, vectors_in


@dataclass(frozen=True, slots=True)
class Rational:
    value: Fraction


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str


@dataclass(frozen=True, slots=True)
class Declared:
    """A vector, function, operator or set that the theorem declares."""

    name: str


@dataclass(frozen=True, slots=True)
class IndexVariable:
    """The index t."""


@dataclass(frozen=True, slots=True)
class FreeVariable:
    """An integer that a lemma or a block of facts is about."""

    name: str


@dataclass(frozen=True, slots=True)
class BinderDepth:
    """The variable of the aggregate that lies `depth` others further out (de Bruijn's index).

    It has no name, so no substitution can capture it.
    """

    depth: int


@dataclass(frozen=True, slots=True)
class SequenceTerm:
    """Build it with `term_at`."""

    name: str
    index: Formula


@dataclass(frozen=True, slots=True)
class Aggregation:
    """The sum, product, minimum or maximum of `body` over the integers from `low` to `high`."""

    op: str
    body: Formula
    low: Formula
    high: Formula
    letter: str = field(compare=False)
    """What its variable was called."""

    def term(self, index: Formula) -> Formula:
        """The body with `index` put for the variable."""
        return _put(self.body, lambda leaf, depth: index if leaf == BinderDepth(depth) else leaf)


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


Formula: TypeAlias = (
    Rational
    | Parameter
    | Declared
    | IndexVariable
    | FreeVariable
    | BinderDepth
    | SequenceTerm
    | Application
    | Conditional
    | Aggregation
)
Substitution: TypeAlias = Mapping[Formula, Formula]
"""What to put for t and for free variables, all at once."""
AGGREGATES, EXTREMA = ("sum", "prod", "min_over", "max_over"), ("min_over", "max_over")


def integer(value: int) -> Rational:
    return Rational(Fraction(value))


def apply(op: str, *args: Formula) -> Application:
    return Application(op, args)


def minus(first: Formula, second: Formula) -> Application:
    return apply("+", first, apply("neg", second))


ZERO, ONE, INDEX, PI = integer(0), integer(1), IndexVariable(), apply("pi")


def whole_number(formula: Formula) -> int | None:
    """The value of a literal such as 3 or -3."""
    match formula:
        case Rational(value) if value.denominator == 1:
            return value.numerator
        case Application("neg", (Rational(value),)) if value.denominator == 1:
            return -value.numerator
    return None


def split_offset(index: Formula) -> tuple[Formula | None, int]:
    """An index as the rest of a sum, if there is any, and its whole numbers added up."""
    if (number := whole_number(index)) is not None:
        return None, number
    if not (isinstance(index, Application) and index.op == "+"):
        return index, 0
    pieces = [split_offset(summand) for summand in index.args]
    rest = [base for base, _ in pieces if base is not None]
    offset = sum(number for _, number in pieces)
    return (apply("+", *rest) if len(rest) > 1 else rest[0] if rest else None), offset


def term_at(name: str, index: Formula) -> SequenceTerm:
    """`name[index]`, with the whole numbers of the index added up and put last."""
    base, offset = split_offset(index)
    if base is None:
        return SequenceTerm(name, integer(offset))
    if offset < 0:
        return SequenceTerm(name, minus(base, integer(-offset)))
    return SequenceTerm(name, apply("+", base, integer(offset)) if offset else base)


def children(node: Formula | Relation) -> tuple[Formula | Relation, ...]:
    match node:
        case Application(_, args):
            return args
        case Conditional(condition, then, otherwise):
            return (condition, then, otherwise)
        case Relation(_, left, right):
            return (left, right)
        case SequenceTerm(_, index):
            return (index,)
        case Aggregation(_, body, low, high):
            return (body, low, high)
    return ()


def head(node: Formula | Relation) -> object:
    """All that there is to a node apart from its children."""
    match node:
        case Application(op) | Relation(op) | Aggregation(op):
            return op, len(children(node))
        case SequenceTerm(name):
            return name
        case Conditional():
            return Conditional
    return node


def parts(*nodes: Formula | Relation) -> Iterator[Formula | Relation]:
    """The nodes and everything inside them."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        pending += children(node)


def sequences_in(*nodes: Formula | Relation) -> set[str]:
    return {part.name for part in parts(*nodes) if isinstance(part, SequenceTerm)}


def substitute(formula: Formula, values: Substitution) -> Formula:
    return _put(formula, lambda leaf, _: values.get(leaf, leaf))


def move(relation: Relation, values: Substitution) -> Relation:
    left, right = substitute(relation.left, values), substitute(relation.right, values)
    return Relation(relation.op, left, right)


def put_names(formula: Formula, new: Callable[[Parameter | SequenceTerm], Formula]) -> Formula:
    """Replace each parameter and each term, all at once."""

    def leaf(old: Formula, _: int) -> Formula:
        return new(old) if isinstance(old, Parameter) else old

    return _put(formula, leaf, term=lambda name, index: new(term_at(name, index)))


def _put(
    formula: Formula,
    new: Callable[[Formula, int], Formula],
    depth: int = 0,
    term: Callable[[str, Formula], Formula] = term_at,
) -> Formula:
    """Replace each leaf. `new` is also told in how many bodies the leaf lies."""
    match formula:
        case Application(op, args):
            return Application(op, tuple([_put(argument, new, depth, term) for argument in args]))
        case SequenceTerm(name, index):
            return term(name, _put(index, new, depth, term))
        case Conditional(Relation(op, left, right), then, otherwise):
            a, b, x, y = (_put(part, new, depth, term) for part in (left, right, then, otherwise))
            return Conditional(Relation(op, a, b), x, y)
        case Aggregation(_, body, low, high):
            low, high = _put(low, new, depth, term), _put(high, new, depth, term)
            return replace(formula, body=_put(body, new, depth + 1, term), low=low, high=high)
    return new(formula, depth)


def show(node: Formula | Relation, index: str = "t", binding: int = 0) -> str:
    """As text, in brackets if it binds less tightly than `binding`."""
    match node:
        case Rational(value):
            text, level = str(value), 1 if value < 0 else 4 if value.denominator == 1 else 2
        case Parameter(name) | FreeVariable(name) | Declared(name):
            text, level = show_name(name), 4
        case IndexVariable():
            text, level = index, 4
        case BinderDepth():  # Only in a message about a part of a summand.
            text, level = "·", 4
        case SequenceTerm(name, place):
            base, offset = split_offset(place)
            inside = f"{index}{offset:+}" if base == INDEX and offset else show(place, index)
            text, level = f"{show_name(name)}[{inside}]", 4
        case Aggregation(op, _, low, high):
            variable = _unmistakable(node, index)
            shown = (show(part, index) for part in (node.term(variable), variable, low, high))
            text, level = f"{op}({', '.join(shown)})", 4
        case Conditional(condition, then, otherwise):
            text = f"{show(then, index, 1)} if {show(condition, index)} else "
            text, level = text + show(otherwise, index), 0
        case Relation(op, left, right):
            text, level = f"{show(left, index, 1)} {op} {show(right, index, 1)}", 0
        case Application("pi"):
            text, level = "π", 4
        case Application("origin"):
            text, level = "0", 4
        case Application("apply", (function, point)):
            text, level = f"{show(function, index, 4)}({show(point, index)})", 4
        case Application("+", args):
            text, level = " + ".join(show(a, index, 1) for a in args).replace(" + -", " - "), 1
        case Application("neg", (operand,)):
            text, level = "-" + show(operand, index, 2), 1
        case Application("*" | "/" as op, (first, *rest)):
            text, level = op.join([show(first, index, 2), *(show(a, index, 3) for a in rest)]), 2
        case Application("^", (base, exponent)):
            text, level = f"{show(base, index, 4)}^{show(exponent, index, 4)}", 3
        case Application(name, args):
            text, level = f"{name}({', '.join(show(a, index) for a in args)})", 4
    return text if level >= binding else f"({text})"


def _unmistakable(node: Aggregation, index: str) -> FreeVariable:
    """Its variable, with primes if the body uses that name for something else as well."""
    named = Parameter | Declared | FreeVariable | SequenceTerm
    names = {part.name for part in parts(node.body) if isinstance(part, named)}
    taken = {show_name(word) for name in names for word in (name, *vectors_in(name))}
    taken |= {index} if INDEX in parts(node.body) else set()
    name = node.letter
    while show_name(name) in taken:
        name += "'"
    return FreeVariable(name)
