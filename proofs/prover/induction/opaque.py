"""Terms at computed indices, and sums, as variables of which an obligation knows no inside."""

from __future__ import annotations

from dataclasses import dataclass, field

from proofs.formula.tree import (
    Expr,
    Node,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    depends_on_index,
    free_variables,
    lift,
    rewrite,
    split_offset,
    walk,
)
from proofs.study.running_sums import canonical


@dataclass(frozen=True, eq=False)
class Opaque(Term):
    """It is sampled and eliminated like a term. Its name identifies it."""

    meaning: Expr = field(kw_only=True)
    domain: tuple[Rel, ...] = field(kw_only=True)
    """What has to be shown for it to be defined, apart from the terms of a sum."""


def computed(*nodes: Expr | Rel) -> list[TermAt | Over]:
    """The terms at computed indices and the sums, apart from those that vary within a sum."""
    found = (node for node in walk(*nodes) if isinstance(node, TermAt | Over))
    return list(dict.fromkeys(node for node in found if not free_variables(node)))


def masked(relation: Rel, start: int, lowest: int | None) -> Rel:
    """With a variable for each of `computed`, for t ≥ lowest."""

    def rule(expr: Expr) -> Expr:
        if not isinstance(expr, TermAt | Over) or free_variables(expr):
            return expr
        meaning, domain = unmasked(expr), list[Rel]()
        if isinstance(expr, TermAt):
            base, offset = split_offset(expr.index)
            if base == T and lowest is not None and lowest + offset >= start:
                return Term(expr.name, offset)
            domain = [Rel("<=", lift(start), expr.index)]
        elif expr.name in ("min_over", "max_over"):
            domain = [Rel("<=", expr.low, expr.high)]
        fixed, name = not depends_on_index(meaning), repr(canonical(meaning))
        return Opaque(name, start if fixed else 0, fixed, meaning=meaning, domain=tuple(domain))

    return rewrite(relation, rule) if computed(relation) else relation


def unmasked(node: Node) -> Node:
    return rewrite(node, lambda expr: expr.meaning if isinstance(expr, Opaque) else expr)
