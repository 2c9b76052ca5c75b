"""An abbreviation at another index, such as w[k] in a sum, which a study holds written out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from proofs.formula.text import text
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Index,
    Named,
    Node,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    children,
    depends_on_index,
    expand,
    leaves,
    offset_by,
    split_offset,
    term_at,
    unshadowed,
    walk,
)


def on_sides(node: Node, change: Callable[[Expr], Expr]) -> Node:
    """A formula changed, or a relation with both of its sides changed."""
    given: Expr | Rel = node
    changed: Any
    if isinstance(given, Rel):
        changed = Rel(given.op, change(given.left), change(given.right))
    else:
        changed = change(given)
    return cast("Node", changed)


@dataclass(frozen=True)
class Indexed:
    varying: Sequence[Named] = ()
    """The abbreviations that depend on t."""
    integers: Collection[str] = ()
    index: str = "t"

    def restored(self, node: Node) -> Node:
        """With a `Named` such as `w[k]` wherever an abbreviation stands written out."""
        return on_sides(node, lambda part: self.label(part) or self._inside(part))

    def label(self, part: Expr) -> Expr | None:
        if isinstance(part, Named) or not children(part):
            return None
        for named in self.varying:
            if (place := self._place(named, expand(part))) is not None:
                name = named.name.removesuffix(f"_{self.index}")
                own = Named(text(term_at(name, place), self.index), part)
                return self._inside(named) if place == T else own
        return None

    def base(self, named: Named) -> Named:
        """The abbreviation of which this is a term, or else itself."""
        stem, bracket, _ = named.name.partition("[")
        found = (n for n in self.varying if bracket and n.name in (stem, f"{stem}_{self.index}"))
        return next((Named(n.name, self._inside(n.body)) for n in found), named)

    def _inside(self, expr: Expr) -> Expr:
        match expr:
            case Named(name, body):
                return Named(name, self._inside(body))
            case Op(name, args):
                return Op(name, tuple(map(self.restored, args)))
            case If(condition, then, otherwise):
                return If(self.restored(condition), self.restored(then), self.restored(otherwise))
            case Over():
                over = unshadowed(expr, self.index)
                return replace(over, body=self.restored(over.body))
        return expr

    def _place(self, named: Named, part: Expr) -> Expr | None:
        """The index at which the abbreviation is this formula. Its first t shows the candidate."""
        body = expand(named)
        if leaves(body) == {T} and sum(1 for _ in walk(body)) <= 4:
            return None  # Not every k + 1 is a weight.
        pairs = zip(walk(body), walk(part), strict=False)
        first = next(((a, b) for a, b in pairs if not children(a) and depends_on_index(a)), None)
        match first:
            case Index(), Expr() as place:
                pass
            case Term(_, own), Term(_, offset, False):
                place = offset_by(T, offset - own)
            case Term(_, own), TermAt(_, index):
                start, offset = split_offset(index)
                place = offset_by(start or T, offset - own)
            case _:
                return None
        start = split_offset(place)[0]
        whole = isinstance(start, Sym) and start.name in self.integers
        usual = whole or isinstance(start, BoundVariable | Index)
        return place if usual and at(body, place) == part else None
