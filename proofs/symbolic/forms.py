"""Rearrange formulas without changing their value."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import reduce

import sympy

from proofs.errors import InputError
from proofs.formula.tree import (
    Expr,
    Named,
    walk,
)
from proofs.symbolic.expressions import Scalar, gram_symbols, to_sympy
from proofs.symbolic.factors import factored
from proofs.symbolic.trees import from_sympy

MAX_POWER = 12
"""The highest power of a sum that is multiplied out."""


def simplest(value: Scalar) -> Scalar:
    """The shortest of a few forms: factored, split by norms and inner products, or as it is."""
    if value.has(sympy.Piecewise) and isinstance(
        cases := sympy.piecewise_fold(value), sympy.Piecewise
    ):
        return sympy.Piecewise(*((simplest(branch), test) for branch, test in cases.args))
    best = factored(value)
    if products := gram_symbols(best):
        split = sympy.Add(*(p * factored(c) for p, c in grouped(best, products).items()))
        best = min(best, split, key=sympy.count_ops)
    return best if sympy.count_ops(best) <= sympy.count_ops(value) + 2 else value


def grouped(value: Scalar, variables: Collection[Scalar]) -> dict[Scalar, Scalar]:
    """Multiply out in these symbols only: each product of their functions, with its coefficient."""
    if not value.has(*variables):
        return {sympy.S.One: value}
    base, exponent = value.as_base_exp()
    if value.is_Add:
        return _merged(pair for term in value.args for pair in grouped(term, variables).items())
    if value.is_Mul:
        return reduce(_convolved, (grouped(factor, variables) for factor in value.args))
    if base.is_Add and exponent.is_Integer and exponent > 0:
        if exponent > MAX_POWER:
            raise InputError(f"a sum is raised to the power {exponent}: at most {MAX_POWER} works")
        return reduce(_convolved, [grouped(base, variables)] * int(exponent))
    return {value: sympy.S.One}


def _convolved(left: dict[Scalar, Scalar], right: dict[Scalar, Scalar]) -> dict[Scalar, Scalar]:
    return _merged((a * b, x * y) for a, x in left.items() for b, y in right.items())


def _merged(pairs: Iterable[tuple[Scalar, Scalar]]) -> dict[Scalar, Scalar]:
    summands = defaultdict(list)
    for product, coefficient in pairs:
        summands[product].append(coefficient)
    return {product: sympy.Add(*coefficients) for product, coefficients in summands.items()}


def tidy(expr: Expr) -> Expr:
    """A short form of the formula. Abbreviations are kept: `expand` first to see through them."""
    names = {node.name: node for node in walk(expr) if isinstance(node, Named)}
    return from_sympy(simplest(to_sympy(expr, keep_names=True)), names)
