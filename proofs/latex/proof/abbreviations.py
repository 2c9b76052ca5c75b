"""The study's abbreviations, put back into the formulas of a proof, which has them written out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    If,
    Index,
    Named,
    Node,
    Op,
    Over,
    Rel,
    T,
    Term,
    children,
    depends_on_index,
    expand,
    lift,
    rewrite,
    walk,
)
from proofs.latex.indexed import Indexed


@lru_cache(maxsize=4096)  # Each block and each link asks again, for every part of a formula.
def written_out(formula: Expr) -> Expr:
    return expand(formula)


def moved(node: Node, offset: int, *, fixed: bool, index: str) -> Node:
    """At t + offset, or at that very index. An abbreviation B becomes `B[t+1]` or `B[0]`."""
    if not (offset or fixed):
        return node
    varying = {n.name for n in walk(node) if isinstance(n, Named) and depends_on_index(n)}

    def rule(expr: Expr) -> Expr:
        match expr:
            case Index():
                return lift(offset) if fixed else T + offset
            case Term(name, k, False):
                return Term(name, k + offset, fixed)
            case Named(name, body) if name in varying:
                label = text(Term(name, offset, fixed), index)
                return Named(label, body) if name.isidentifier() else body
        return expr

    return rewrite(node, rule)


class Restorer:
    """Puts abbreviations back wherever a part of the given formulas occurs written out."""

    def __init__(self, formulas: Iterable[Expr | Rel], indexed: Indexed) -> None:
        self._indexed = indexed
        self._written: dict[Expr | Rel, Expr | Rel] = {}
        for node in dict.fromkeys(walk(*formulas)):
            plain = expand(node.ascending()) if isinstance(node, Rel) else written_out(node)
            if children(plain):
                self._written.setdefault(plain, node)

    @property
    def parts(self) -> list[Expr]:
        return [node for node in self._written.values() if isinstance(node, Expr)]

    def formula(self, expr: Expr) -> Expr:
        def restored(part: Expr) -> Expr | None:
            found = self._written.get(part)
            if isinstance(found, Expr):
                return found
            return (
                self._indexed.restored(part)
                if isinstance(part, Over)
                else self._indexed.label(part)
            )

        return from_the_top(expr, restored)

    def relation(self, relation: Rel) -> Rel:
        found = self._written.get(relation)
        if isinstance(found, Rel):
            return found.ascending()
        return Rel(relation.op, self.formula(relation.left), self.formula(relation.right))


def from_the_top(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Replace the largest parts for which the rule gives something."""
    if (replacement := rule(expr)) is not None:
        return replacement
    match expr:
        case Op(name, args):
            return Op(name, tuple(from_the_top(arg, rule) for arg in args))
        case If(Rel(op, left, right), then, otherwise):
            a, b, c, d = (from_the_top(part, rule) for part in (left, right, then, otherwise))
            return If(Rel(op, a, b), c, d)
    return expr
