"""One way to write each sum: by its letter if the proof names it, and with plain limits if not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from proofs.certificate.proof import SequenceDefinition
from proofs.formula.constants import folded
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Named,
    Node,
    Op,
    Over,
    T,
    Term,
    TermAt,
    at,
    expand,
    rewrite,
    split_offset,
    substitute,
    term_at,
    walk,
)
from proofs.latex.indexed import on_sides


class SumNotation:
    def __init__(self, definitions: Sequence[SequenceDefinition], names: Mapping[str, str]) -> None:
        """`names` says what the text calls each sequence that the proof defines."""
        self._definitions, self.names = definitions, names
        self._written: dict[Expr, Expr] = {}

    def of(self, node: Node) -> Node:
        """An abbreviation for one of the named sums gives way to it."""
        return on_sides(node, self._formula)

    def _formula(self, expr: Expr) -> Expr:
        match expr:
            case Term(name) | TermAt(name) if name in self.names:
                return _plain(replace(expr, name=self.names[name]))
            case TermAt():
                return _plain(expr)
            case Over():
                if (key := shape(expr)) not in self._written:
                    self._written[key] = self._term(expr) or _plain(expand(expr))
                return self._written[key]
            case Op(name, args):
                return Op(name, tuple(map(self._formula, args)))
            case If(condition, then, otherwise):
                return If(self.of(condition), self._formula(then), self._formula(otherwise))
            case Named(name, body):
                new = self._formula(body)
                return new if new != body and isinstance(new, Term | TermAt) else Named(name, new)
        return expr

    def _term(self, total: Over) -> Expr | None:
        for definition in self._definitions:
            if isinstance(own := definition.formula, Over):
                start, lag = split_offset(_last(own))
                index = folded(_last(total) - lag)
                if start == T and shape(at(own, index)) == shape(total):
                    return term_at(self.names[definition.name], index)
        return None


def shape(formula: Expr) -> Expr:
    """The same for sums that differ only in their variables and in arithmetic on numbers."""

    def rule(part: Expr) -> Expr:
        if not isinstance(part, Over):
            return part
        variable = BoundVariable(str(sum(isinstance(node, Over) for node in walk(part.body))))
        body = substitute(part.body, {part.variable: variable})
        return Over(part.name, body, variable, part.low, _last(part))

    return rewrite(folded(expand(formula)), rule)


def _last(total: Over) -> Expr:
    """A running extremum stands at its first term until its range begins."""
    match total.high:
        case Op("max", (low, high)) if low == total.low and total.name not in ("sum", "prod"):
            return folded(high)
    return folded(total.high)


def _plain(formula: Expr) -> Expr:
    def rule(part: Expr) -> Expr:
        if isinstance(part, TermAt):
            return term_at(part.name, folded(expand(part.index)))
        if isinstance(part, Over):
            return replace(part, low=folded(part.low), high=folded(part.high))
        return part

    return rewrite(formula, rule)
