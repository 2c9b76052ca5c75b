"""Formulas as immutable trees.

Nothing here simplifies: `x/x` keeps its denominator, so side conditions are never lost.

All values are real. `operators.py` says what each operator means and where it is defined.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import reduce
from operator import attrgetter
from typing import Any, Literal, TypeAlias, TypeVar, cast, dataclass_transform, get_args

from proofs.views import Printable, viewed

Operand: TypeAlias = "Expr | int | Fraction"
Comparison = Literal["<", "<=", "==", ">=", ">"]
Aggregate = Literal["sum", "prod", "min_over", "max_over"]
AGGREGATES: tuple[Aggregate, ...] = get_args(Aggregate)
Class = TypeVar("Class", bound=type)


@dataclass_transform(frozen_default=True)
def _node(cls: Class) -> Class:
    """A frozen dataclass that keeps its hash, since computing one walks the whole tree."""
    made: Any = dataclass(frozen=True)(cls)
    names = [part.name for part in fields(made)]
    parts = attrgetter(*names)

    def remembered(self: Any) -> int:
        if (known := self._hash) is None:
            known = self.__dict__["_hash"] = hash(parts(self))
        return known  # type: ignore[no-any-return]

    made._hash, made.__hash__ = None, remembered
    # The hash of a string differs between processes, so it must not be pickled.
    made.__reduce__ = lambda self: (cls, tuple(getattr(self, name) for name in names))
    return cls


class _Typeset(Printable):
    """The `repr` stays the whole tree: stored sweeps are recognised by it."""

    def __str__(self) -> str:
        return str(viewed("proofs.formula.text:text", self))

    def _repr_latex_(self) -> str:
        return str(viewed("proofs.latex.cells:formula_cell", self))


class Expr(_Typeset):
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


@_node
class Num(Expr):
    """An exact rational of either sign."""

    value: Fraction


@dataclass(frozen=True, eq=False)
class Sym(Expr):
    """A real parameter. Its name identifies it, here and in every table of values."""

    name: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sym) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, order=True)
class VectorName(Expr):
    """A constant vector, in any dimension."""

    name: str


@dataclass(frozen=True)
class MapName(Expr):
    """A function, operator or set that `[let]` declares."""

    name: str


@dataclass(frozen=True, eq=False)
class Gram(Sym):
    """⟨left, right⟩, or the norm where the two are one vector. Build it with `gram`.

    A scalar formula sees constant vectors only through these, and to it they are parameters.
    """

    left: VectorName = field(kw_only=True)
    right: VectorName = field(kw_only=True)

    @property
    def is_norm(self) -> bool:
        return self.left == self.right

    @property
    def vectors(self) -> tuple[str, str]:
        return self.left.name, self.right.name


@dataclass(frozen=True)
class Index(Expr):
    """The index t, whichever letter the study writes it with."""


@_node
class Term(Expr):
    """`name[t + offset]` with offset ≥ 0 or, when `fixed`, `name[offset]`."""

    name: str
    offset: int = 0
    fixed: bool = False


@_node
class TermAt(Expr):
    """`name[index]` at any other index, such as T or a bound variable. Build it with `term_at`."""

    name: str
    index: Expr


@dataclass(frozen=True)
class BoundVariable(Expr):
    """The integer that the nearest enclosing `Over` of this name runs through."""

    name: str


@_node
class Over(Expr):
    """The sum, product, minimum or maximum of `body` over the integers low ≤ variable ≤ high.

    The limits lie outside the variable's scope. An empty sum is 0 and an empty product 1; an empty
    minimum or maximum is undefined.
    """

    name: Aggregate
    body: Expr
    variable: BoundVariable
    low: Expr
    high: Expr


@_node
class Op(Expr):
    """An operator or function with its arguments.

    `OPERATORS` lists them. `a - b` is `a + neg(b)`. The functions of a `[problem]` (`norm`, `dot`,
    `mean`, the laws) are Ops as well, until the derivation replaces them.
    """

    name: str
    args: tuple[Expr, ...]


@_node
class If(Expr):
    """`then if condition else otherwise`. Only the branch taken has to be defined."""

    condition: Rel
    then: Expr
    otherwise: Expr


@_node
class Named(Expr):
    """An abbreviation or a derived name: it prints as `name` and means `body`."""

    name: str
    body: Expr


@_node
class Rel(_Typeset):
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


def gram(a: str, b: str) -> Gram:
    left, right = sorted((a, b))
    name = f"norm({a})" if a == b else f"dot({left}, {right})"
    return Gram(name, left=VectorName(left), right=VectorName(right))


def parameter(name: str) -> Sym:
    """The parameter that a name stands for in a certificate, in SymPy or in a table of values."""
    found = re.fullmatch(r"norm\(([^,]+)\)|dot\(([^,]+), ([^,]+)\)", name)
    entry = gram(found[1] or found[2], found[1] or found[3]) if found else None
    return entry if entry and entry.name == name else Sym(name)


def term_at(name: str, index: Expr) -> Expr:
    """`name[index]`, as a `Term` wherever it is one."""
    base, offset = split_offset(index)
    if base is None or (base == T and offset >= 0):
        return Term(name, offset, fixed=base is None)
    return TermAt(name, offset_by(base, offset))


def index_of(term: Term | TermAt) -> Expr:
    if isinstance(term, TermAt):
        return term.index
    return lift(term.offset) if term.fixed else offset_by(T, term.offset)


def split_offset(index: Expr) -> tuple[Expr | None, int]:
    """An index as the rest of a sum, if there is any, and its whole numbers added up."""
    if (number := whole_number(index)) is not None:
        return None, number
    if not (isinstance(index, Op) and index.name == "+"):
        return index, 0
    parts = [split_offset(summand) for summand in index.args]
    rest = tuple(base for base, _ in parts if base is not None)
    offset = sum(number for _, number in parts)
    return (Op("+", rest) if len(rest) > 1 else rest[0] if rest else None), offset


def offset_by(base: Expr, offset: int) -> Expr:
    return base + offset if offset > 0 else base - -offset if offset else base


def guarded(relation: Rel, conditions: Sequence[Rel]) -> Rel:
    """A relation that says nothing where a condition fails, and need not be defined there."""
    left, right = relation.left, relation.right
    for condition in reversed(conditions):
        left = If(condition, left, ONE if relation.op == ">" else ZERO)
        right = If(condition, right, ONE if relation.op == "<" else ZERO)
    return Rel(relation.op, left, right)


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
        case TermAt(_, index):
            return (index,)
        case Over(_, body, _, low, high):
            return (body, low, high)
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
            case TermAt(name, index):
                # A `Term` that arises here has had its index rewritten, and must not be again.
                term = term_at(name, formula(index))
                return rule(term) if isinstance(term, TermAt) else term
            case Over(name, body, variable, low, high):
                return rule(Over(name, formula(body), variable, formula(low), formula(high)))
        return rule(expr)

    rebuilt: Any = relation(node) if isinstance(node, Rel) else formula(node)
    return cast("Node", rebuilt)


def substitute(node: Node, replacements: Mapping[Expr, Expr]) -> Node:
    """Replace leaves (names, terms, the index, π, free variables) all at once."""

    binds = False

    def rule(expr: Expr) -> Expr:
        nonlocal binds
        binds |= isinstance(expr, Over)
        return expr if children(expr) else replacements.get(expr, expr)

    result = rewrite(node, rule)
    return rewrite(_apart(node, *replacements, *replacements.values()), rule) if binds else result


def free_variables(*nodes: Expr | Rel) -> frozenset[BoundVariable]:
    """The bound variables whose `Over` lies outside these formulas."""
    found: set[BoundVariable] = set()
    pending = list(nodes)
    while pending:
        match pending.pop():
            case BoundVariable() as variable:
                found.add(variable)
            case Over(_, body, variable, low, high):
                found |= free_variables(body) - {variable}
                pending += (low, high)
            case other:
                pending += children(other)
    return frozenset(found)


def _apart(node: Node, *others: Expr) -> Node:
    """Rename the variables that `node` binds and that are free in the others, against capture."""
    clashes: frozenset[BoundVariable] = free_variables(*others)
    if not clashes:
        return node
    taken = {*clashes, *(part for part in walk(node) if isinstance(part, BoundVariable))}

    def rename(expr: Expr) -> Expr:
        if not (isinstance(expr, Over) and expr.variable in clashes):
            return expr
        numbered = (BoundVariable(f"{expr.variable.name}{n}") for n in range(1, len(taken) + 2))
        taken.add(fresh := next(variable for variable in numbered if variable not in taken))
        body = rewrite(expr.body, lambda leaf: fresh if leaf == expr.variable else leaf)
        return Over(expr.name, body, fresh, expr.low, expr.high)

    return rewrite(node, rename)


def bind(name: Aggregate, body: Expr, letter: Expr, low: Expr, high: Expr, index: str) -> Over:
    """The `Over` that runs through what `body` has as a parameter, or as the index."""
    variable = BoundVariable(letter.name if isinstance(letter, Sym) else index)
    inner = at(body, variable) if letter == T else substitute(body, {letter: variable})
    return Over(name, inner, variable, low, high)


def unshadowed(over: Over, index: str) -> Over:
    """The same, with a variable that is not named like anything else in its body."""
    parts = [part for part in walk(over.body) if part != over.variable]
    taken = {p.name for p in parts if isinstance(p, Sym | Named | Term | TermAt | BoundVariable)}
    taken |= {index} if depends_on_index(over.body) else set()
    if over.variable.name not in taken:
        return over
    names = (*"kjilmns", *(f"k{n}" for n in range(len(taken) + 1)))
    fresh = BoundVariable(next(name for name in names if name not in {*taken, index}))
    body = substitute(over.body, {over.variable: fresh})
    return Over(over.name, body, fresh, over.low, over.high)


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

    def term(name: str, offset: int) -> Expr:
        return Term(name, offset + steps)

    return node if steps == 0 else _move(node, T + steps, term)


def at(node: Node, index: Operand) -> Node:
    """The formula at any index. Abbreviations that depend on t are written out."""
    place = lift(index)
    return _move(_apart(node, place), place, lambda name, offset: term_at(name, place + offset))


def _move(node: Node, index: Expr, term: Callable[[str, int], Expr]) -> Node:
    def open_abbreviation(expr: Expr) -> Expr:
        return expr.body if isinstance(expr, Named) and depends_on_index(expr) else expr

    def move(expr: Expr) -> Expr:
        if isinstance(expr, Term) and not expr.fixed:
            return term(expr.name, expr.offset)
        return index if isinstance(expr, Index) else expr

    return rewrite(rewrite(node, open_abbreviation), move)


def symbols(*nodes: Expr | Rel) -> tuple[str, ...]:
    """The names that occur, in order of first appearance."""
    return tuple(dict.fromkeys(node.name for node in walk(*nodes) if isinstance(node, Sym)))


def gram_entries(*nodes: Expr | Rel) -> tuple[Gram, ...]:
    """The norms and inner products of constant vectors, in order of first appearance."""
    return tuple(dict.fromkeys(node for node in walk(*nodes) if isinstance(node, Gram)))


def terms(*nodes: Expr | Rel) -> tuple[Term, ...]:
    """The sequence terms that occur, in order of first appearance."""
    return tuple(dict.fromkeys(node for node in walk(*nodes) if isinstance(node, Term)))


def sequence_names(*nodes: Expr | Rel) -> tuple[str, ...]:
    """The sequences that occur at any index, in order of first appearance."""
    return tuple(dict.fromkeys(n.name for n in walk(*nodes) if isinstance(n, Term | TermAt)))


def leaves(*nodes: Expr | Rel) -> set[Expr]:
    """The names and terms that occur, and the index if it does."""
    return {node for node in walk(*nodes) if isinstance(node, Sym | Term | Index)}


def depends_on_index(*nodes: Expr | Rel) -> bool:
    return any(
        isinstance(node, Index) or (isinstance(node, Term) and not node.fixed)
        for node in walk(*nodes)
    )


def has_moving_term(*nodes: Expr | Rel) -> bool:
    """Whether some term of a sequence changes with t, as x[t - 1] or in a sum up to t."""
    parts = (part for part in walk(*nodes) if isinstance(part, Term | TermAt | Over))
    return any(depends_on_index(part) and sequence_names(part) for part in parts)
