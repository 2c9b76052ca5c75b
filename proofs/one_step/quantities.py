"""Names for the norms, values and means in relations, which turn them into scalar ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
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
    free_variables,
    index_of,
    lift,
    offset_by,
    rewrite,
    shift,
    split_offset,
    substitute,
    term_at,
    walk,
)

MEASURES = ("norm", "dot", "mean", "apply", "outside")
"""The operations that take vectors, or random terms, to a number."""


class QuantityNames:
    """A formula that moves with t becomes a sequence, at whichever index it stands."""

    def __init__(
        self, relations: Iterable[Rel], taken: Iterable[str], given: Mapping[str, Expr]
    ) -> None:
        """The relations are expanded. `given` are the caller's own names, for any formulas."""
        relations, self.formulas = list(relations), dict(given)
        self._taken = {*taken, *given}
        nodes = list(walk(*relations))
        norms = [node for node in nodes if isinstance(node, Op) and node.name == "norm"]
        squares = [
            node.args[0] for node in nodes if _is_squared_norm(node) and isinstance(node, Op)
        ]
        self._roots = {norm for norm in norms if norms.count(norm) > squares.count(norm)}
        # Those that move come first, so that a first term is seen to belong to its sequence.
        for measure in sorted(self._measures(*relations), key=lambda m: _base(m) is None):
            if self._term_for(measure) is None:
                self._add(measure)

    def _measures(self, *nodes: Expr | Rel) -> Iterator[Expr]:
        for node in nodes:
            if isinstance(node, Expr) and self._is_measure(node):
                yield node
            elif isinstance(node, Rel) or self._term_for(node) is None:
                yield from self._measures(*children(node))

    def _is_measure(self, node: Expr) -> bool:
        if isinstance(node, Op) and _is_squared_norm(node):
            return node.args[0] not in self._roots
        return isinstance(node, Op) and node.name in MEASURES

    def _add(self, measure: Expr) -> None:
        name = next(name for n in count(1) if (name := f"q{n}") not in self._taken)
        self._taken.add(name)
        self.formulas[name] = next(
            (formula for formula in _in_t(measure) if _place(formula, measure)), measure
        )

    def _term_for(self, node: Expr) -> Expr | None:
        for name, formula in self.formulas.items():
            if not depends_on_index(formula):
                if formula == node:
                    return Sym(name)
            elif type(formula) is type(node) and (index := _place(formula, node)):
                return term_at(name, index)
        return None

    def relation(self, relation: Rel) -> Rel:
        return Rel(relation.op, self.named(relation.left), self.named(relation.right))

    def named(self, node: Expr) -> Expr:
        """The formula with names in place of the quantities."""
        if term := self._term_for(node):
            return term
        match node:
            case Op(name, args):
                return Op(name, tuple(map(self.named, args)))
            case If(condition, then, otherwise):
                return If(self.relation(condition), self.named(then), self.named(otherwise))
            case Over(name, body, variable, low, high):
                return Over(name, self.named(body), variable, self.named(low), self.named(high))
        return node


def restored(node: Node, quantities: Mapping[str, Expr]) -> Node:
    """The formula or relation with each name replaced by its quantity."""

    def meaning(expr: Expr) -> Expr:
        if not (isinstance(expr, Sym | Term | TermAt) and expr.name in quantities):
            return expr
        formula = quantities[expr.name]
        return formula if isinstance(expr, Sym) else _moved(formula, index_of(expr))

    return rewrite(node, meaning)


def _is_squared_norm(node: Expr | Rel) -> bool:
    match node:
        case Op("^", (Op("norm"), exponent)):
            return exponent == lift(2)
    return False


def _moved(formula: Expr, index: Expr) -> Expr:
    base, offset = split_offset(index)
    return shift(formula, offset) if base == T and offset >= 0 else at(formula, index)


def _places(node: Expr) -> list[tuple[Expr | None, int]]:
    """The indices in it, each as a base and an offset, other than those of its own sums."""
    own = {part.variable for part in walk(node) if isinstance(part, Over)}
    indices = (index_of(part) for part in walk(node) if isinstance(part, Term | TermAt))
    limits = (part.high for part in walk(node) if isinstance(part, Over))
    return [split_offset(e) for e in (*indices, *limits) if not own & free_variables(e)]


def _base(node: Expr) -> Expr | None:
    """What it moves with: t, the variable of a sum around it, or a horizon."""
    bases = (base for base, _ in _places(node) if base is not None)
    return next(iter(free_variables(node)), T if depends_on_index(node) else next(bases, None))


def _in_t(measure: Expr) -> Iterator[Expr]:
    """Formulas in t of which it may be an instance, the one that begins at t first."""
    if (base := _base(measure)) is None:
        return
    least = min((offset for own, offset in _places(measure) if own == base), default=0)

    def moved(expr: Expr) -> Expr:
        if isinstance(expr, Term | TermAt) and (place := split_offset(index_of(expr)))[0] == base:
            return Term(expr.name, place[1] - least)
        return expr

    yield rewrite(measure, moved)
    if isinstance(base, BoundVariable | Sym):
        yield substitute(measure, {base: T})


def _place(formula: Expr, node: Expr) -> Expr | None:
    """The index at which the formula in t is the node, if there is one."""
    if formula == node:
        return T
    offsets = {offset for base, offset in _places(formula) if base == T}
    for base, offset in dict.fromkeys(_places(node) if offsets else ()):
        step = offset - min(offsets)
        index = lift(step) if base is None else offset_by(base, step)
        if _moved(formula, index) == node:
            return index
    return None
