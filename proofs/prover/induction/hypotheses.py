"""Which instances of the hypotheses and of earlier lemmas bear on a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from proofs.certificate.proof import (
    ByCondition,
    ByHypothesis,
    ByIndexRange,
    ByRecall,
    HypothesisKind,
    Justification,
    Position,
)
from proofs.formula.tree import (
    Expr,
    If,
    Rel,
    T,
    Term,
    depends_on_index,
    expand,
    lift,
    rewrite,
    terms,
)
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import reach

LONGEST_STRETCH = 64


def normal(relation: Rel) -> Rel:
    """The relation as the checker reads it: no abbreviations, and no `>` or `>=`."""

    def rule(expr: Expr) -> Expr:
        return (
            If(expr.condition.ascending(), expr.then, expr.otherwise)
            if isinstance(expr, If)
            else expr
        )

    return rewrite(expand(relation), rule).ascending()


def instance(relations: Sequence[Rel], place: Position) -> tuple[Rel, ...]:
    return tuple(_instance(relation, place) for relation in relations)


@lru_cache(maxsize=4096)
def _instance(relation: Rel, place: Position) -> Rel:
    return place.of(normal(relation))


@dataclass(frozen=True)
class Hypothesis:
    relation: Rel
    rule: Justification
    guards: tuple[Rel, ...] = ()
    """The conditions of a recalled lemma."""

    @property
    def is_step(self) -> bool:
        return isinstance(self.rule, ByHypothesis) and self.rule.source == "step"

    @property
    def constraint(self) -> Constraint:
        return Constraint(self.relation, self.guards)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return terms(self.relation, *self.guards)

    def side_of(self, term: Term) -> Literal["above", "below", "both"] | None:
        """From where it bounds a term that stands alone on one side."""
        left, right = self.relation.left, self.relation.right
        if term not in (left, right) or term in terms(right if term == left else left):
            return None
        return "both" if self.relation.op == "==" else "above" if term == left else "below"

    @cached_property
    def subjects(self) -> tuple[Term, ...]:
        """The terms that it tells something about. A step tells about its newest terms."""
        found = terms(self.relation)
        if not self.is_step or not found:
            return found
        left = self.relation.left
        if (
            self.relation.op == "=="
            and isinstance(left, Term)
            and left not in terms(self.relation.right)
        ):
            newest = max(term.offset for term in found if term.fixed == left.fixed)
            if left.offset == newest:
                return (left,)
        latest = max((not term.fixed, term.offset) for term in found)
        return tuple(term for term in found if (not term.fixed, term.offset) == latest)


def gather(
    conjecture: Conjecture,
    lemmas: Sequence[Hint],
    target: Position,
    lowest: int | None,
    ahead: int = 0,
) -> list[Hypothesis]:
    """What may be used to prove the last of the lemmas at the target, for t ≥ lowest.

    With `ahead`, also what that many later indices demand of the terms at hand.
    """
    own, sources = lemmas[-1], _Sources(conjecture, lemmas, target, lowest)
    goals, guards = instance(own.statement, target), instance(own.when, target)
    chosen = [*_given(conjecture.assume, "assume", None)]
    if lowest is not None:
        chosen.append(Hypothesis(Rel("<=", lift(lowest), T), ByIndexRange()))
    chosen += [Hypothesis(guard, ByCondition()) for guard in guards]
    chosen += _given(conjecture.recurrence.initial, "initial", None)
    named = terms(*goals, *(hypothesis.relation for hypothesis in chosen))
    needed, pool = set(named), sources.around(named)
    while found := [h for h in pool if not h.subjects or needed.intersection(h.subjects)]:
        chosen += found
        needed.update(term for h in found for term in h.terms)
        pool = [h for h in pool if not any(h is taken for taken in found)]
    if ahead:
        later = [h for h in sources.around(named, ahead) if h not in chosen]
        chosen += _restricting(later, needed)
    return chosen


def _restricting(later: list[Hypothesis], needed: set[Term]) -> list[Hypothesis]:
    """Those that may rule out values of the needed terms.

    A new term that is given once, or bounded from one side only, can always be chosen to fit.
    """
    for term in {term for h in later for term in h.terms} - needed:
        about = [h for h in later if term in h.terms]
        sides = {h.side_of(term) for h in about}
        if sides in ({"above"}, {"below"}) or (sides == {"both"} and len(about) == 1):
            return _restricting([h for h in later if term not in h.terms], needed)
    reached = set(needed)
    while new := {t for h in later if reached.intersection(h.terms) for t in h.terms} - reached:
        reached |= new
    return [h for h in later if reached.intersection(h.terms)]


@dataclass(frozen=True)
class _Sources:
    """The hypotheses and lemmas, as seen from the proof of the last lemma at the target."""

    conjecture: Conjecture
    lemmas: Sequence[Hint]
    target: Position
    lowest: int | None

    def around(self, named: Sequence[Term], ahead: int = 0) -> list[Hypothesis]:
        """Their instances at the indices that lead up to these terms, or `ahead` beyond them."""
        recurrence, target, own = self.conjecture.recurrence, self.target, self.lemmas[-1]
        order, found = reach(recurrence.step), list[Hypothesis]()
        moving = not target.fixed and depends_on_index(*own.statement, *own.when)
        asked = {term.offset for term in terms(*own.statement, *own.when) if term.fixed}
        if moving:
            asked.discard(recurrence.start)
        for first, last in self._stretches(named):
            top = last + (0 if moving else ahead)
            for index in range(first, top + 1):
                place = Position(index, fixed=True)
                found += self._hypotheses(place, top - index)
                if target.fixed or any(0 <= other - index <= order for other in asked):
                    found += self._lemmas(place, top - index)
        if self.lowest is not None:
            last = max([term.offset for term in named if not term.fixed] + [target.offset])
            top = last + (ahead if moving else 0)
            first = max(recurrence.start - self.lowest, min(0, target.offset - order))
            for offset in range(first, top + 1):
                found += self._hypotheses(Position(offset), top - offset)
                found += self._lemmas(Position(offset), top - offset)
        return found

    def _stretches(self, named: Sequence[Term]) -> list[tuple[int, int]]:
        """Runs of numbered indices. Far terms are not joined by the steps between them."""
        recurrence = self.conjecture.recurrence
        marks = {term.offset for term in (*named, *terms(*recurrence.relations)) if term.fixed}
        marks |= {self.target.offset} if self.target.fixed else set()
        runs = [(recurrence.start, recurrence.start)]
        for mark in sorted(mark for mark in marks if mark > recurrence.start):
            if mark - runs[-1][0] <= LONGEST_STRETCH:
                runs[-1] = runs[-1][0], mark
            else:
                runs.append((max(mark - reach(recurrence.step), recurrence.start), mark))
        return runs

    def _hypotheses(self, place: Position, room: int) -> Iterator[Hypothesis]:
        recurrence = self.conjecture.recurrence
        sources: dict[HypothesisKind, tuple[Rel, ...]] = {
            "always": recurrence.always,
            "known": recurrence.known,
            "step": recurrence.step,
        }
        for source, relations in sources.items():
            for relation, given in zip(relations, _given(relations, source, place), strict=True):
                if reach([relation]) <= room:
                    yield given

    def _lemmas(self, place: Position, room: int) -> Iterator[Hypothesis]:
        alike = place.fixed == self.target.fixed
        is_earlier = alike and place.offset < self.target.offset
        for number, lemma in enumerate(self.lemmas if is_earlier else self.lemmas[:-1]):
            relations = (*lemma.statement, *lemma.when)
            if reach(relations) <= room and (alike or depends_on_index(*relations)):
                for part, relation in enumerate(instance(lemma.statement, place)):
                    rule = ByRecall(number, part, place)
                    yield Hypothesis(relation, rule, instance(lemma.when, place))


def _given(
    relations: Sequence[Rel], source: HypothesisKind, place: Position | None
) -> Iterator[Hypothesis]:
    for number, relation in enumerate(instance(relations, place or Position(0))):
        yield Hypothesis(relation, ByHypothesis(source, number, place))


def variable_order(hypotheses: Sequence[Hypothesis], goals: Sequence[Rel]) -> list[Expr]:
    """Parameters, the index, then terms by their index, each after what its step depends on."""
    relations = [r for h in hypotheses for r in (h.relation, *h.guards)]
    steps = [h for h in hypotheses if h.is_step]
    depth: dict[Expr, int] = {}
    for _ in range(3):
        for step in steps:
            left = step.relation.left
            subject = left if left in step.subjects else next(iter(step.subjects), left)
            peers = [
                t
                for t in terms(step.relation)
                if isinstance(subject, Term) and t.offset == subject.offset and t != subject
            ]
            depth[subject] = 1 + max((depth.get(peer, 0) for peer in peers), default=0)

    def key(leaf: Expr) -> tuple[int, int, int]:
        if isinstance(leaf, Term):
            return (2 if leaf.fixed else 3, leaf.offset, depth.get(leaf, 0))
        return (1 if leaf == T else 0, 0, 0)

    return sorted(dict.fromkeys([*leaves_of(*relations, *goals), T]), key=key)
