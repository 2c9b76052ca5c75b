"""Which names are vectors, and a formula as a scalar or a vector of the dimension-free algebra.

A `[problem]` does not declare its vectors: their place in a formula tells.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import sympy

from proofs.derivation.sample import Sample
from proofs.derivation.vectors import UNIT, Vector, dot, total
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    BoundVariable,
    Expr,
    If,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    children,
    walk,
)
from proofs.symbolic import Scalar, apply, compare, to_sympy


@dataclass(frozen=True)
class Scope:
    vectors: frozenset[str]
    scalars: frozenset[str]
    """Names that are known not to be vectors."""
    meanings: Mapping[str, Vector | Scalar] = field(default_factory=dict)
    sample: Sample | None = None
    """What `mean` averages over."""
    averaged: Scope | None = None
    """The scope inside `mean`, if it is another one."""
    on_line: bool = False
    """Whether w is a number. Then no name is a vector, and a number may stand for one."""

    def seeing(self, *nodes: Expr | Rel) -> Scope:
        """This scope, with the new vectors that these formulas take norms and products of."""
        if self.on_line:
            return self
        scalars = self.scalars | (names_outside_products(*nodes) - self.vectors)
        vectors = infer_vectors(product_arguments(*nodes), self.vectors, scalars)
        return replace(self, vectors=vectors)

    def meaning(self, **meanings: Vector | Scalar) -> Scope:
        if self.on_line:
            meanings = {
                n: x.along(UNIT) if isinstance(x, Vector) else x for n, x in meanings.items()
            }
        return replace(self, meanings={**self.meanings, **meanings})

    def is_vector(self, formula: Expr) -> bool:
        return is_vector(formula, self.vectors)

    def scalar(self, formula: Expr) -> Scalar:
        match formula:
            case Sym(name) if name in self.vectors:
                raise InputError(
                    f"`{name}` is a vector, and a scalar is needed here: "
                    f"use `norm({name})^2` or `dot({name}, v)`"
                )
            case Sym(name) if name in self.meanings:
                return self.meanings[name]
            case Named(_, body):
                return self.scalar(body)
            case If(condition, then, otherwise):
                return self._choice(condition, self.scalar(then), self.scalar(otherwise))
            case Over() | TermAt() | BoundVariable():
                raise InputError(
                    f"`{text(formula)}` cannot stand here: a [problem] takes sums and their "
                    "variables only outside `mean`, `norm` and `dot`"
                )
            case Op("norm", (argument,)):
                return sympy.sqrt(dot(self.vector(argument), self.vector(argument)))
            case Op("dot", (left, right)):
                return dot(self.vector(left), self.vector(right))
            case Op("mean", (argument,)) if self.sample:
                return self.sample.mean((self.averaged or self).scalar(argument))
            case Op(name, _):
                return apply(name, *(self.scalar(argument) for argument in formula.args))
        return to_sympy(formula)

    def vector(self, formula: Expr) -> Vector:
        if self.on_line:
            return Vector.on_line(self.scalar(formula))
        match formula:
            case Sym(name) if name in self.vectors:
                return self.meanings.get(name, Vector.named(name))
            case Named(_, body):
                return self.vector(body)
            case If(condition, then, otherwise):
                taken = self._choice(condition, 1, 0)
                return self.vector(then).times(taken) + self.vector(otherwise).times(1 - taken)
            case Op("+", args):
                return total(map(self.vector, args))
            case Op("neg", (operand,)):
                return self.vector(operand).times(-1)
            case Op("/", (top, bottom)):
                return self.vector(top).times(1 / self.scalar(bottom))
            case Op("*", args) if self.is_vector(formula):
                first, *rest = sorted(args, key=self.is_vector, reverse=True)
                return self.vector(first).times(sympy.Mul(*map(self.scalar, rest)))
            case Op("mean", (argument,)) if self.sample:
                return self.sample.mean_vector((self.averaged or self).vector(argument))
        if formula == ZERO:
            return Vector()
        if isinstance(formula, Term) and formula.name == "w":
            raise InputError("a claim sees the iterates through `Y[t]`, which is E‖w_t − w*‖²")
        unclear = ", and mention each scalar factor in `assume`" if children(formula) else ""
        raise InputError(
            f"`{text(formula)}` stands where a vector is needed: "
            f"write a sum of scalars times named vectors{unclear}"
        )

    def _choice(self, condition: Rel, then: Scalar, otherwise: Scalar) -> Scalar:
        test = compare(condition.op, self.scalar(condition.left), self.scalar(condition.right))
        return sympy.Piecewise((then, test), (otherwise, True))


PRODUCTS = ("norm", "dot")


def is_vector(formula: Expr, vectors: Collection[str]) -> bool:
    return any(name in vectors for name in _carriers(formula))


def names_outside_products(*nodes: Expr | Rel) -> set[str]:
    """The names that stand outside every `norm` and `dot`."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, Sym):
            found.add(node.name)
        elif not (isinstance(node, Op) and node.name in PRODUCTS):
            found |= names_outside_products(*children(node))
    return found


def product_arguments(*nodes: Expr | Rel) -> list[Expr]:
    calls = (node for node in walk(*nodes) if isinstance(node, Op) and node.name in PRODUCTS)
    return [argument for node in calls for argument in node.args]


def infer_vectors(
    formulas: Collection[Expr], vectors: Iterable[str], scalars: Collection[str]
) -> frozenset[str]:
    """The known vectors, with the names that have to be vectors for these formulas to be."""
    known = frozenset(vectors)
    while True:
        forced = {name for formula in formulas for name in _forced(formula, known, scalars)}
        if forced <= known:
            return known
        known |= forced


def _linear_in(formula: Expr) -> tuple[Expr, ...]:
    """The operands whose being a vector makes the formula one."""
    match formula:
        case Op("+" | "*" | "neg" | "mean", args):
            return args
        case Op("/", (top, _)) | Named(_, top):
            return (top,)
        case If(_, then, otherwise):
            return (then, otherwise)
    return ()


def _carriers(formula: Expr) -> Iterator[str]:
    if isinstance(formula, Sym):
        yield formula.name
    for operand in _linear_in(formula):
        yield from _carriers(operand)


def _forced(formula: Expr, vectors: Collection[str], scalars: Collection[str]) -> Iterator[str]:
    operands = _linear_in(formula)
    if isinstance(formula, Sym) and formula.name not in scalars:
        yield formula.name
    if isinstance(formula, Op) and formula.name == "*":
        # Exactly one factor is the vector: a known one, or else the only one that can be.
        sure = [factor for factor in operands if is_vector(factor, vectors)]
        possible = [f for f in operands if any(name not in scalars for name in _carriers(f))]
        operands = tuple(sure or (possible if len(possible) == 1 else ()))
    for operand in operands:
        yield from _forced(operand, vectors, scalars)
