"""Floating-point values of the parameters, of t and of the scalar sequences, within a case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from proofs.certificate.proof import Position
from proofs.formula.floats import Floats
from proofs.formula.measures import measure, violated
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    depends_on_index,
    lift,
    sequence_names,
    split_offset,
    symbols,
    terms,
    walk,
)
from proofs.one_step.scalar_links import hypotheses
from proofs.prover.facts.samples import Constraint, draw
from proofs.study.conjecture import Conjecture

STEPS, AHEAD = 7, 3
"""Sequences are run from the start: t takes this many values, and terms reach so far past it."""


class ParameterSamples:
    def __init__(self, theorem: Conjecture, conditions: Sequence[Rel], lowest: int) -> None:
        assert theorem.setting
        self.theorem, self.conditions, self.lowest = theorem, tuple(conditions), lowest
        plain = [pair for pair in hypotheses(theorem) if theorem.setting.is_plain(pair[1])]
        self.once = [relation for citation, relation in plain if citation.at is None]
        self.throughout = [relation for citation, relation in plain if citation.at is not None]
        self._opaque: dict[Expr, Floats] = {}

    @cached_property
    def point(self) -> dict[Expr, Floats]:
        start, last = self.theorem.recurrence.start, self.lowest + STEPS - 1
        given = [r for r in (*self.once, *self.conditions) if can_draw(r)]
        constraints = [Constraint(Rel("<=", lift(self.lowest), T))]
        if sequence_names(*self.throughout, *given):
            constraints.append(Constraint(Rel("<=", T, lift(last))))
            throughout = [r for r in self.throughout if can_draw(r)]
            constraints += [
                Constraint(at(r, k)) for k in range(start, last + AHEAD) for r in throughout
            ]
        else:
            given += filter(can_draw, self.throughout)
        for relation in given:
            if sequence_names(relation) and depends_on_index(relation):
                for k in range(self.lowest, last + 1):
                    constraints.append(Constraint(at(relation, k), (Rel("==", T, lift(k)),)))
            else:
                constraints.append(Constraint(relation))
        relations = [constraint.relation for constraint in constraints]
        names = map(Sym, dict.fromkeys((*symbols(*relations), *self.theorem.parameters)))
        order = (*names, T, *sorted(terms(*relations), key=lambda term: term.offset))
        integers = frozenset((T, *map(Sym, self.theorem.integers)))
        with np.errstate(all="ignore"):
            return dict(draw(order, tuple(constraints), integers))

    def __len__(self) -> int:
        return len(self.point[T])

    def values(self, formula: Expr) -> Floats:
        with np.errstate(all="ignore"):
            value, _ = measure(self._over_names(formula), self.point | self._opaque)
        return np.broadcast_to(value, len(self))

    def fails(self, relation: Rel) -> Floats:
        """Where it is clearly false."""
        with np.errstate(all="ignore"):
            failing = violated(self._named_sides(relation), self.point | self._opaque)
        return np.broadcast_to(failing, len(self))

    def allow(self, relation: Rel) -> bool:
        if relation in self.conditions or relation in self.once:
            return True
        is_tied = relation.op == "<" and self.is_equal(relation.left, relation.right).any()
        return not (is_tied or self.fails(relation).any())

    def is_equal(self, first: Expr, second: Expr) -> Floats:
        return np.isclose(self.values(first), self.values(second), rtol=1e-10, atol=0)

    def instances(self, places: Sequence[Position]) -> Iterator[Rel]:
        """The scalar hypotheses, those about sequences at these indices."""
        yield from (*self.once, *self.conditions)
        for place in places:
            index = lift(place.offset) if place.fixed else T + place.offset
            for relation in self.throughout:
                yield at(relation, index) if place != Position(0) else relation

    def _named_sides(self, relation: Rel) -> Rel:
        return Rel(relation.op, self._over_names(relation.left), self._over_names(relation.right))

    def _over_names(self, node: Expr) -> Expr:
        """With a name for each thing that was not drawn as it stands."""
        match node:
            case Op(name, args):
                return Op(name, tuple(map(self._over_names, args)))
            case If(condition, then, otherwise):
                return If(self._named_sides(condition), *map(self._over_names, (then, otherwise)))
            case Sym() | Term() | TermAt() | Over() if node not in self.point:
                stand_in = Sym(repr(node))
                if stand_in not in self._opaque:
                    self._opaque[stand_in] = self._term(node)
                return stand_in
        return node

    def _term(self, term: Expr) -> Floats:
        """Where the hypotheses give it no value, any positive one."""
        random = np.random.default_rng(len(self._opaque))
        values = 10 ** random.uniform(-1, 1, len(self))
        if isinstance(term, Term | TermAt) and (place := position(term)) and not place.fixed:
            for k in range(self.lowest, self.lowest + STEPS):
                drawn = self.point.get(Term(term.name, k + place.offset, fixed=True), values)
                values = np.where(self.point[T] == k, drawn, values)
        return values


def position(term: Term | TermAt) -> Position | None:
    if isinstance(term, Term):
        return Position(term.offset, term.fixed)
    base, offset = split_offset(term.index)
    return Position(offset) if base == T else None


def can_draw(relation: Rel) -> bool:
    return not any(
        isinstance(part, Over) or (isinstance(part, TermAt) and not position(part))
        for part in walk(relation)
    )
