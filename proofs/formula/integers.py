"""Formulas that are integers by their form, as every index and limit must be."""

from __future__ import annotations

from collections.abc import Set

from proofs.formula.tree import BoundVariable, Expr, If, Index, Named, Op, Sym, whole_number


def fractional_part(expr: Expr, integers: Set[str]) -> Expr | None:
    """The part that keeps a formula from being an integer by its form."""
    match expr:
        case Index() | BoundVariable() | Op("floor" | "ceil", _):
            return None
        case Sym(name) if name in integers:
            return None
        case Op("+" | "*" | "neg" | "min" | "max" | "abs", parts):
            pass
        case If(_, then, otherwise):
            parts = (then, otherwise)
        case Named(_, body):
            parts = (body,)
        case _:
            return expr if whole_number(expr) is None else None
    return next(filter(None, (fractional_part(part, integers) for part in parts)), None)
