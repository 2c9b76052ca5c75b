"""What the scalar prover is told about the frozen numbers, to prove the signs of the weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofs.budget import Budget
from proofs.certificate.vector_proof import ByCombination, BySplit, Citation, Link, ListedFact
from proofs.checker.formulas import show
from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, Term, TermAt, call, walk
from proofs.one_step.demand import Demand
from proofs.one_step.premises import HERE, Premises, Unproved, settled
from proofs.one_step.question import LemmaQuestion
from proofs.one_step.summands import Summand
from proofs.one_step.translation import formula_of, tree_of


def frozen_bounds(question: LemmaQuestion, premises: Premises, budget: Budget) -> list[Citation]:
    """The facts about them alone, and that the lines do not divide by zero."""
    return _Bounds(question, premises, budget).citations() if question.frame.frozen else []


class _Bounds:
    def __init__(self, question: LemmaQuestion, premises: Premises, budget: Budget) -> None:
        self.question, self.premises, self.budget = question, premises, budget
        self.frame, self.when, self.setting = (
            question.frame,
            question.demand.when,
            question.bench.setting,
        )

    def citations(self) -> list[Citation]:
        facts = {}
        for bound in self.question.bounds:
            gap = self.frame.formula(bound.expanded.columns[()])
            facts[Rel(bound.expanded.op, ZERO, gap)] = Summand(ONE, bound.fact)
        found = [self._cited(Demand(relation, self.when), term) for relation, term in facts.items()]
        assigned = [
            call("norm", part) if self.setting.is_vector(part) else part
            for part in dict.fromkeys(walk(self.question.demand.relation))
            if isinstance(part, Term | TermAt) and self.frame.line(part)
        ]
        exist = tuple(self._cited(Demand(Rel("==", part, part), self.when)) for part in assigned)
        for bottom in self._denominators(assigned):
            rule = ByCombination(((),), exist, self.question.depth)
            defined = Link(self.when, (Rel("==", 1 / bottom, 1 / bottom),), rule)
            with suppress(Unproved):
                found.append(self._positive(bottom, Citation(defined, 0, HERE), found))
        return found

    def _cited(self, demand: Demand, *terms: Summand) -> Citation:
        link = self.premises.combination(demand, terms, self.budget, self.question.depth)
        return Citation(link, 0, HERE)

    def _denominators(self, formulas: Sequence[Expr]) -> Iterator[Expr]:
        """Those in the lines that the formulas rest on."""
        here = self.premises.expansion(self.when, self.question.depth)
        for formula in formulas:
            here.value(formula_of(formula))
        for part in sorted(here.defined, key=show):
            match tree_of(part, self.frame.timeline):
                case Op("/", (top, bottom)) if top == ONE and not self.setting.is_plain(bottom):
                    yield bottom

    def _positive(self, bottom: Expr, defined: Citation, known: Sequence[Citation]) -> Citation:
        """A denominator that is not negative: were it 0, then 1 = bottom · (1/bottom) would be."""
        written = self.frame.written(self.frame.value(bottom))
        claim, on = Rel("<", ZERO, written), Rel("<=", written, ZERO)
        is_zero = Demand(Rel("==", ZERO, written), (*self.when, on))
        zero = settled(self.premises.by_scalars(is_zero, known, self.budget))
        weak = self._cited(
            Demand(claim, is_zero.when, (defined,)),
            Summand(ONE, ListedFact("one")),
            Summand(-ONE, ListedFact("quotient", (bottom,))),
            Summand(1 - 1 / bottom, Citation(zero, 0, HERE)),
        )
        as_given = Summand(ONE, Citation("when", len(self.when)))
        strict = self._cited(Demand(claim, (*self.when, claim)), as_given)
        assert isinstance(weak.source, Link) and isinstance(strict.source, Link)
        return Citation(
            Link(self.when, (claim,), BySplit(on, (weak.source, strict.source))), 0, HERE
        )
