"""What the checker reads in a theorem about vectors, asked and answered in ordinary trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

from proofs.certificate.encoding import encode, encode_theorem
from proofs.certificate.vector_proof import ListedFact
from proofs.checker import formulas, read_theorem
from proofs.checker.syntax import read_formula, read_relation
from proofs.checker.vectors import facts
from proofs.checker.vectors.atoms import are_equal
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.timeline import Timeline
from proofs.formula.tree import (
    Aggregate,
    BoundVariable,
    Comparison,
    Expr,
    If,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    expand,
    term_at,
)
from proofs.one_step.scalar_links import least_index
from proofs.study.conjecture import Conjecture

NO_STEPS = -1000
"""As a depth: the lines of no step are put in."""


class CheckerView:
    """At every t at which `when` may hold, with the lines from the step t − depth on put in."""

    def __init__(self, theorem: Conjecture, when: Sequence[Rel] = (), depth: int = 0) -> None:
        assert theorem.setting
        self.theorem, self.setting = theorem, theorem.setting
        self.lowest = least_index(when, theorem.recurrence.start)
        self._timeline = _timeline_of(theorem)
        self._expansion = Expansion(self._timeline, self.lowest, depth)

    @property
    def has_draws(self) -> bool:
        return bool(self._timeline.random)

    def is_random(self, node: Expr | Rel) -> bool:
        sides = (node.left, node.right) if isinstance(node, Rel) else (node,)
        return any(self._timeline.is_random(_checked(side)) for side in sides)

    def exists(self, term: Term) -> bool:
        known = _checked(term)
        assert isinstance(known, formulas.SequenceTerm)
        return self._timeline.exists(known, self.lowest)

    def line(self, term: Expr) -> Expr | None:
        """What its line gives a term, if that line is put in."""
        is_put_in = isinstance(term, Term) and self._expansion.line(_checked(term)) is not None
        value = self.setting.value_of(term) if isinstance(term, Term) and is_put_in else None
        return value and expand(value)

    def are_equal(self, first: Expr, second: Expr) -> bool:
        return are_equal(*(self._expansion.value(_checked(x), True) for x in (first, second)))

    def instance(self, fact: ListedFact) -> Rel:
        found = facts.instance(self._expansion, fact.name, list(map(_checked, fact.args)))
        return self._relation(found)

    def draws_in(self, *relations: Rel) -> list[Expr]:
        """The draws that turn up as the relations are multiplied out, on an unused view."""
        for relation in relations:
            self._expansion.gap(read_relation(encode(expand(relation))), trusted=True)
        drawn = (
            atom.formula
            for atom in self._expansion.table.atoms
            if atom.op in ("unbiased", "bernoulli", "map") and atom.sources
        )
        return [self._tree(formula) for formula in drawn if formula]

    def _relation(self, relation: formulas.Relation, *bound: BoundVariable) -> Rel:
        sides = (self._tree(side, *bound) for side in (relation.left, relation.right))
        return Rel(cast("Comparison", relation.op), *sides)

    def _tree(self, formula: formulas.Formula, *bound: BoundVariable) -> Expr:
        """`bound` are the variables of the sums around it, innermost first."""
        match formula:
            case formulas.Rational(value):
                return Num(value)
            case formulas.Parameter(name):
                return Sym(name)
            case formulas.Declared(name):
                return self.setting.declared[name].symbol
            case formulas.BinderDepth(depth):
                return bound[depth]
            case formulas.SequenceTerm(name, index):
                return term_at(name, self._tree(index, *bound))
            case formulas.Application(name, args):
                return Op(name, tuple(self._tree(argument, *bound) for argument in args))
            case formulas.Conditional(condition, then, otherwise):
                branches = (self._tree(branch, *bound) for branch in (then, otherwise))
                return If(self._relation(condition, *bound), *branches)
            case formulas.Aggregation(name, body, low, high, letter):
                variable = BoundVariable(letter + "1" * (BoundVariable(letter) in bound))
                limits = (self._tree(limit, *bound) for limit in (low, high))
                inner = self._tree(body, variable, *bound)
                return Over(cast("Aggregate", name), inner, variable, *limits)
        return T


@lru_cache(maxsize=8)  # Each link of a proof is read several times.
def _timeline_of(theorem: Conjecture) -> Timeline:
    stated = replace(theorem, statement=theorem.statement or (Rel("==", T, T),))
    checked = read_theorem(encode_theorem(stated))
    assert checked.declared
    return Timeline(checked, checked.declared)


def _checked(formula: Expr) -> formulas.Formula:
    return read_formula(encode(expand(formula)))
