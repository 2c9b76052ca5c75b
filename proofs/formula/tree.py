"""Formulas as immutable trees.

Nothing here simplifies: `x/x` keeps its denominator, so side conditions are never lost.

All values are real. `a/b` needs b ≠ 0, `log` a positive argument and `sqrt` a non-negative one.
`a^b` needs a > 0, or a = 0 and b ≥ 0 (0^0 is 1), or a < 0 and an integer b.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, Literal, TypeAlias, TypeVar, cast

Operand: TypeAlias = "Expr | int | Fraction"
Comparison = Literal["<", "<=", "==", ">=", ">"]


class Expr:
    """A formula. Arithmetic on it builds a larger tree."""

    def __add__(self, other: Operand) -> Expr:
        return Op("+", (self, lift(other)))

    def __radd__(self, other: Operand) -> Expr:
        return lift(other) + self

    def __sub__(self, other: Operand) -> Expr:
        return self + -lift(other)

    def __rsub__(self, other: Operand) -> Expr:
        return lift(other) - self

    def __mul__(self, other: Operand) -> Expr:
        return Op("*", (self, lift(other)))

    def __rmul__(self, other: Operand) -> Expr:
        return lift(other) * self

    def __truediv__(self, other: Operand) -> Expr:
        return Op("/", (self, lift(other)))

    def __rtruediv__(self, other: Operand) -> Expr:
        return lift(other) / self

    def __pow__(self, other: Operand) -> Expr:
        return Op("^", (self, lift(other)))

    def __neg__(self) -> Expr:
        return Op("neg", (self,))


@dataclass(frozen=True)
class Num(Expr):
    """An exact rational of either sign."""

    value: Fraction


@dataclass(frozen=True)
class Sym(Expr):
    """A name. Scalars made of constant vectors are names too: `norm(m)` and `dot(a, m)`."""

    name: str


@dataclass(frozen=True)
class Index(Expr):
    """The index t, whichever letter the study writes it with."""


@dataclass(frozen=True)
class Term(Expr):
    """`name[t + offset]` with offset ≥ 0 or, when `fixed`, `name[offset]`."""

    name: str
    offset: int = 0
    fixed: bool = False


@dataclass(frozen=True)
class Op(Expr):
    """An operator or function with its arguments.

    Two or more: `+ * min max`. Two: `/ ^`. One: `neg sqrt log exp abs ceil floor`.
    None: `pi`. `a - b` is `a + neg(b)`. The functions of a `[problem]` (`norm`, `dot`, `mean`, the
    laws) are Ops as well, until the derivation replaces them.
    """

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True)
class If(Expr):
    """`then if condition else otherwise`. Only the branch taken has to be defined."""

    condition: Rel
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Named(Expr):
    """An abbreviation or a derived name: it prints as `name` and means `body`."""

    name: str
    body: Expr


@dataclass(frozen=True)
class Rel:
    """One comparison. A chain such as `0 < a < 1` is a tuple of these."""

    op: Comparison
    left: Expr
    right: Expr

    def ascending(self) -> Rel:
        """The same relation written with `<`, `<=` or `==`."""
        if self.op in (">", ">="):
            return Rel("<" if self.op == ">" else "<=", self.right, self.left)
        return self


Node = TypeVar("Node", Expr, Rel)
Item = TypeVar("Item")
LONGEST_CHAIN = 48
T = Index()
ZERO, ONE = Num(Fraction(0)), Num(Fraction(1))
PI = Op("pi", ())
"""The constant π. `Sym("pi")` is a parameter like any other."""


def lift(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else Num(Fraction(value))


def call(name: str, *args: Operand) -> Expr:
    return Op(name, tuple(lift(arg) for arg in args))


def fold(combine: Callable[[Item, Item], Item], items: Iterable[Item]) -> Item:
    """`reduce` for an associative operation that builds a tree. A long row is split in halves,
    since a tree as deep as the row is long could not be walked."""
    row = list(items)
    if len(row) <= LONGEST_CHAIN:
        return reduce(combine, row)
    return combine(fold(combine, row[: len(row) // 2]), fold(combine, row[len(row) // 2 :]))


def whole_number(expr: Expr) -> int | None:
    """The value of a literal such as 3 or -3."""
    match expr:
        case Num(Fraction(denominator=1) as value):
            return int(value)
        case Op("neg", (Num(Fraction(denominator=1) as value),)):
            return -int(value)
    return None


def children(node: Expr | Rel) -> tuple[Expr | Rel, ...]:
    match node:
        case Op(_, args):
            return args
        case If(condition, then, otherwise):
            return (condition, then, otherwise)
        case Named(_, body):
            return (body,)
        case Rel(_, left, right):
            return (left, right)
    return ()


def walk(*nodes: Expr | Rel) -> Iterator[Expr | Rel]:
    """Every node, parents first, the bodies of abbreviations included."""
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def rewrite(node: Node, rule: Callable[[Expr], Expr]) -> Node:
    """Rebuild a tree from the leaves up, passing each rebuilt node through `rule`."""

    def relation(rel: Rel) -> Rel:
        return Rel(rel.op, formula(rel.left), formula(rel.right))

    def formula(expr: Expr) -> Expr:
        match expr:
            case Op(name, args):
                return rule(Op(name, tuple(map(formula, args))))
            case If(condition, then, otherwise):
                return rule(If(relation(condition), formula(then), formula(otherwise)))
            case Named(name, body):
                return rule(Named(name, formula(body)))
        return rule(expr)

    rebuilt: Any = relation(node) if isinstance(node, Rel) else formula(node)
    return cast("Node", rebuilt)


def substitute(node: Node, replacements: Mapping[Expr, Expr]) -> Node:
    """Replace leaves (names, terms, the index, π) all at once."""

    def rule(expr: Expr) -> Expr:
        return expr if children(expr) else replacements.get(expr, expr)

    return rewrite(node, rule)


def expand(node: Node) -> Node:
    """Write abbreviations out, and give every `min` and `max` two arguments."""

    def rule(expr: Expr) -> Expr:
        match expr:
            case Named(_, body):
                return body
            case Op("min" | "max" as name, args):
                return fold(lambda left, right: Op(name, (left, right)), args)
        return expr

    return rewrite(node, rule)


def shift(node: Node, steps: int) -> Node:
    """The formula at t + steps. Abbreviations that depend on t are written out."""
    return node if steps == 0 else _move(node, T + steps, steps, fixed=False)


def at(node: Node, index: int) -> Node:
    """The formula at one index. Abbreviations that depend on t are written out."""
    return _move(node, lift(index), index, fixed=True)


def _move(node: Node, index: Expr, steps: int, *, fixed: bool) -> Node:
    def open_abbreviation(expr: Expr) -> Expr:
        return expr.body if isinstance(expr, Named) and depends_on_index(expr) else expr

    def move(expr: Expr) -> Expr:
        if isinstance(expr, Term) and not expr.fixed:
            return Term(expr.name, expr.offset + steps, fixed)
        return index if isinstance(expr, Index) else expr

    return rewrite(rewrite(node, open_abbreviation), move)


def symbols(*nodes: Expr | Rel) -> tuple[str, ...]:
    """The names that occur, in order of first appearance."""
    return tuple(dict.fromkeys(node.name for node in walk(*nodes) if isinstance(node, Sym)))


def terms(*nodes: Expr | Rel) -> tuple[Term, ...]:
    """The sequence terms that occur, in order of first appearance."""
    return tuple(dict.fromkeys(node for node in walk(*nodes) if isinstance(node, Term)))


def depends_on_index(*nodes: Expr | Rel) -> bool:
    return any(
        isinstance(node, Index) or (isinstance(node, Term) and not node.fixed)
        for node in walk(*nodes)
    )
