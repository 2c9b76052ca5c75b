"""Conditions that Coq needs and the certificate does not state, such as that `L` is not 0.

The checker knows that whatever a hypothesis or a line holds is defined. In Coq 1 / 0 is a number.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from proofs.budget import Budget
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import ByCombination, Citation, Link
from proofs.checker.formulas import Relation
from proofs.checker.theorem import Statement
from proofs.coq.vectors.printer import VectorPrinter, relation_of
from proofs.formula.tree import Op, Rel
from proofs.one_step.scalar_links import by_scalars
from proofs.one_step.search import Demand, LemmaSearch
from proofs.prover import Open
from proofs.study.conjecture import Conjecture, Recurrence

SECONDS, ROUNDS = 30, 2
"""The rounds end the search, so that the file does not depend on the machine's speed."""


@dataclass(frozen=True)
class SideConditions:
    theorem: Conjecture
    printer: VectorPrinter
    assumed: dict[Link, Relation] = field(default_factory=dict)
    unproved: set[Link] = field(default_factory=set)
    """Those assumed that are side conditions."""
    _found: dict[object, tuple[Relation, Link]] = field(default_factory=dict)

    def statement(self, link: Link) -> Statement:
        """Of any link. The checker has no `<>`, which one that is assumed here may have."""
        when = tuple(map(relation_of, link.when))
        if link in self.assumed:
            return Statement(when, (self.assumed[link],))
        return Statement(when, tuple(map(relation_of, link.statement)))

    def supply(
        self,
        holding: Sequence[Relation],
        conditions: Sequence[Relation],
        otherwise: Relation,
        premises: Sequence[Citation],
    ) -> tuple[Relation, Citation]:
        """A link for one of the conditions, or else one that assumes `otherwise`."""
        when = tuple(map(self.printer.comparison, holding))
        if (key := (when, otherwise)) not in self._found:
            self._found[key] = self._link(when, conditions, otherwise, premises)
        relation, link = self._found[key]
        return relation, Citation(link, 0, Position(0))

    def _link(
        self,
        when: tuple[Rel, ...],
        conditions: Sequence[Relation],
        otherwise: Relation,
        premises: Sequence[Citation],
    ) -> tuple[Relation, Link]:
        known = tuple(premise for premise in premises if premise.source != "when")
        for condition in conditions:
            for found in self._attempts(self.printer.comparison(condition), when, known):
                if isinstance(found, Link):
                    return condition, found
        self.unproved.add(link := self.assuming(when, otherwise))
        return otherwise, link

    def assuming(self, when: tuple[Rel, ...], relation: Relation) -> Link:
        link = Link(when, (self.printer.comparison(relation),), ByCombination(()))
        self.assumed[link] = relation
        return link

    def _attempts(
        self, goal: Rel, when: tuple[Rel, ...], known: tuple[Citation, ...]
    ) -> Iterator[Link | Open]:
        if isinstance(goal.left, Op) and goal.left.name == "outside":
            yield LemmaSearch(self.theorem).prove(Demand(goal, when), Budget.of(SECONDS))
        # Most are about parameters, and are found much sooner without the sequences.
        bare = replace(self.theorem, recurrence=Recurrence(self.theorem.recurrence.start))
        for theorem, cited in dict.fromkeys(
            [(bare, ()), (self.theorem, ()), (self.theorem, known)]
        ):
            yield by_scalars(theorem, [goal], when, cited, seconds=SECONDS, rounds=ROUNDS)
