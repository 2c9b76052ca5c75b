"""Formulas as the SymPy objects that users get: in symbols that assume nothing."""

from __future__ import annotations

import sympy

from proofs.formula.tree import Expr, Rel
from proofs.symbolic import Scalar, compare, to_sympy


def plain_formula(formula: Expr) -> Scalar:
    """A user's own `Symbol("mu")` is the same symbol as this formula's."""
    value = to_sympy(formula)
    bases = {base: sympy.IndexedBase(base.name) for base in value.atoms(sympy.IndexedBase)}
    return value.xreplace({s: sympy.Symbol(s.name) for s in value.atoms(sympy.Symbol)} | bases)


def plain_relation(relation: Rel) -> Scalar:
    """It is left unevaluated."""
    left, right = plain_formula(relation.left), plain_formula(relation.right)
    return compare(relation.op, left, right, evaluate=False)
