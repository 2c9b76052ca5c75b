"""Read a formula as a scalar or as a vector of the dimension-free algebra."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import sympy

from proofs.derivation.kinds import (
    infer_vectors,
    is_vector,
    names_outside_products,
    product_arguments,
)
from proofs.derivation.sample import Sample
from proofs.derivation.vectors import Vector, dot, total
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, If, Named, Op, Rel, Sym, Term, children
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

    def seeing(self, *nodes: Expr | Rel) -> Scope:
        """This scope, with the new vectors that these formulas take norms and products of."""
        scalars = self.scalars | (names_outside_products(*nodes) - self.vectors)
        vectors = infer_vectors(product_arguments(*nodes), self.vectors, scalars)
        return replace(self, vectors=vectors)

    def meaning(self, **meanings: Vector | Scalar) -> Scope:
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
