"""Vector algebra without coordinates.

A vector is a linear combination of named vectors. A scalar depends on them only through the symbols
`norm(a)` and `dot(a, b)`, so that nothing here knows the dimension. Where w is a number, each
vector is a multiple of `UNIT`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations

import sympy

from proofs.errors import InputError
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Node,
    Num,
    Op,
    Rel,
    Sym,
    call,
    fold,
    gram,
    gram_entries,
    lift,
    rewrite,
)
from proofs.symbolic import Scalar, from_sympy, gram_symbols, simplest, to_sympy

MAX_VECTORS = 5
UNIT = "unit vector"


@dataclass(frozen=True)
class Vector:
    parts: Mapping[str, Scalar] = field(default_factory=dict)
    """The coefficient of each named vector."""

    @staticmethod
    def named(name: str) -> Vector:
        return Vector({name: sympy.S.One})

    @staticmethod
    def on_line(coordinate: Scalar) -> Vector:
        return Vector.named(UNIT).times(coordinate)

    def __add__(self, other: Vector) -> Vector:
        names = {**self.parts, **other.parts}
        return Vector({name: self.along(name) + other.along(name) for name in names})

    def __sub__(self, other: Vector) -> Vector:
        return self + other.times(-1)

    def times(self, factor: Scalar) -> Vector:
        return self.map(lambda coefficient: coefficient * factor)

    def along(self, name: str) -> Scalar:
        return self.parts.get(name, sympy.S.Zero)

    def map(self, change: Callable[[Scalar], Scalar]) -> Vector:
        changed = {name: change(coefficient) for name, coefficient in self.parts.items()}
        return Vector({name: value for name, value in changed.items() if value != 0})

    def put(self, vectors: Mapping[str, Vector]) -> Vector:
        """Replace named vectors, all at once."""
        return total(
            vectors.get(name, Vector.named(name)).times(put(coefficient, vectors))
            for name, coefficient in self.parts.items()
        )

    def formula(self) -> Expr:
        """The vector in the formula language."""
        if self.parts.keys() == {UNIT}:
            return from_sympy(simplest(self.along(UNIT)))
        pieces = [multiple(value, Sym(name)) for name, value in self.map(simplest).parts.items()]
        pieces.sort(key=lambda piece: isinstance(piece, Op) and piece.name == "neg")
        return fold(Expr.__add__, pieces) if pieces else ZERO


def multiple(coefficient: Scalar, item: Expr) -> Expr:
    """coefficient·item, with the sign in front and the denominator behind."""

    def times(factor: Expr) -> Expr:
        match factor:
            case Op("neg", (operand,)):
                return -times(operand)
            case Op("/", (top, bottom)):
                return times(top) / bottom
            case Num(value) if value < 0:
                return -times(Num(-value))
            case Num(value) if value.denominator > 1:
                return times(lift(value.numerator)) / value.denominator
        return item if factor == ONE else factor * item

    return times(from_sympy(coefficient))


def total(vectors: Iterable[Vector]) -> Vector:
    return reduce(Vector.__add__, vectors, Vector())


def inner(a: str, b: str) -> Scalar:
    """⟨a, b⟩ for two named vectors."""
    if a == b == UNIT:
        return sympy.S.One
    return to_sympy(gram(a, b)) ** (2 if a == b else 1)


def dot(u: Vector, v: Vector) -> Scalar:
    pairs = ((a, x, b, y) for a, x in u.parts.items() for b, y in v.parts.items())
    return sympy.Add(*(x * y * inner(a, b) for a, x, b, y in pairs))


def products(scalar: Scalar, *names: str) -> dict[Scalar, tuple[str, str]]:
    """The norms and inner products in a scalar that involve one of these vectors."""
    entries = gram_symbols(scalar).items()
    return {item: entry.vectors for item, entry in entries if set(entry.vectors) & set(names)}


def gradient(scalar: Scalar, name: str) -> Vector:
    """The chain rule, with ∇‖w‖ = w/‖w‖ and ∇⟨a, w⟩ = a."""
    return total(
        Vector({name: sympy.expand_mul(scalar.diff(item) / item, deep=False)})
        if a == b
        else Vector({a if b == name else b: scalar.diff(item)})
        for item, (a, b) in products(scalar, name).items()
    )


def put(scalar: Scalar, vectors: Mapping[str, Vector]) -> Scalar:
    """Replace named vectors in a scalar, all at once."""

    def value(a: str, b: str) -> Scalar:
        product = dot(vectors.get(a, Vector.named(a)), vectors.get(b, Vector.named(b)))
        return sympy.sqrt(product) if a == b else product

    return scalar.xreplace(
        {item: value(*pair) for item, pair in products(scalar, *vectors).items()}
    )


def without_products(node: Node) -> Node:
    """The same formula, if its vectors are numbers."""

    def rule(part: Expr) -> Expr:
        match part:
            case Op("dot", (left, right)):
                return left * right
            case Op("norm", (argument,)):
                return call("abs", argument)
            case Op("^", (Op("abs", (argument,)), Num(power))) if power % 2 == 0:
                return argument**power
        return part

    return rewrite(node, rule)


def gram_conditions(*nodes: Expr | Rel) -> tuple[Rel, ...]:
    """What makes the norms and inner products in these formulas those of actual vectors.

    A symmetric matrix is a Gram matrix exactly when all of its principal minors are non-negative.
    """
    pairs = {entry.vectors for entry in gram_entries(*nodes)}
    names = sorted({name for pair in pairs for name in pair})
    linked = sorted({name for a, b in pairs if a != b for name in (a, b)})
    if len(linked) > MAX_VECTORS:
        raise InputError(
            f"{len(linked)} constant vectors meet in inner products: at most {MAX_VECTORS} may"
        )
    signs = (Rel(">=", gram(name, name), ZERO) for name in names)
    sizes = range(2, len(linked) + 1)
    minors = (gram_determinant(group) for size in sizes for group in combinations(linked, size))
    return (*signs, *(Rel(">=", minor, ZERO) for minor in minors))


def gram_determinant(names: tuple[str, ...]) -> Expr:
    matrix = sympy.Matrix([[inner(a, b) for b in names] for a in names])
    return from_sympy(sympy.expand(matrix.det(method="berkowitz")))
