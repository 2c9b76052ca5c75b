"""What the checker reads in a theorem about vectors, asked and answered in ordinary trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from proofs.certificate.vector_proof import ListedFact
from proofs.checker.formulas import SequenceTerm
from proofs.checker.vectors import facts
from proofs.checker.vectors.atoms import are_equal
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.timeline import Timeline
from proofs.formula.tree import Expr, Rel, T, Term
from proofs.one_step.scalar_links import least_index
from proofs.one_step.translation import formula_of, rel_of, relation_of, timeline_of, tree_of
from proofs.study.conjecture import Conjecture

NO_STEPS = -1000
"""As a depth: the lines of no step are put in."""


class CheckerView:
    """At every t at which `when` may hold, with the lines from the step t − depth on put in."""

    def __init__(self, theorem: Conjecture, when: Sequence[Rel] = (), depth: int = 0) -> None:
        assert theorem.setting
        self.theorem, self.setting, self.when = theorem, theorem.setting, tuple(when)
        self.lowest = least_index(when, theorem.recurrence.start)
        self._timeline = _timeline(theorem)
        self._expansion = Expansion(self._timeline, self.lowest, depth)

    @property
    def has_draws(self) -> bool:
        return bool(self._timeline.random)

    def is_random(self, node: Expr | Rel) -> bool:
        read = relation_of(node) if isinstance(node, Rel) else formula_of(node)
        return self._timeline.is_random(read)

    def exists(self, term: Term) -> bool:
        read = formula_of(term)
        assert isinstance(read, SequenceTerm)
        return self._timeline.exists(read, self.lowest)

    def line(self, term: Expr) -> Expr | None:
        """What its line gives a term, if that line is put in."""
        value = self._expansion.line(formula_of(term))
        return None if value is None else tree_of(value, self._timeline)

    def are_equal(self, first: Expr, second: Expr) -> bool:
        return are_equal(*(self._expansion.value(formula_of(x), True) for x in (first, second)))

    def instance(self, fact: ListedFact) -> Rel:
        found = facts.instance(self._expansion, fact.name, list(map(formula_of, fact.args)))
        return rel_of(found, self._timeline)

    def draws_in(self, *relations: Rel) -> list[Expr]:
        """The draws that turn up as the relations are multiplied out, on an unused view."""
        for relation in relations:
            self._expansion.gap(relation_of(relation), trusted=True)
        atoms = self._expansion.table.atoms
        drawn = (a for a in atoms if a.op in ("unbiased", "bernoulli", "map") and a.sources)
        return [tree_of(atom.formula, self._timeline) for atom in drawn if atom.formula]


@lru_cache(maxsize=8)  # Each link of a proof is read several times.
def _timeline(theorem: Conjecture) -> Timeline:
    # A study's setting is described with no claim, but the checker reads only whole theorems.
    return timeline_of(replace(theorem, statement=theorem.statement or (Rel("==", T, T),)))
