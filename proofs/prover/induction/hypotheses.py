"""Which instances of the hypotheses and of earlier lemmas bear on a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    expand,
    lift,
    rewrite,
    terms,
)
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import reach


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
    conjecture: Conjecture, lemmas: Sequence[Hint], target: Position, lowest: int | None
) -> list[Hypothesis]:
    """What may be used to prove the last of the lemmas at the target, for t ≥ lowest."""
    own = lemmas[-1]
    goals, guards = instance(own.statement, target), instance(own.when, target)
    chosen = [*_given(conjecture.assume, "assume", None)]
    if lowest is not None:
        chosen.append(Hypothesis(Rel("<=", lift(lowest), T), ByIndexRange()))
    chosen += [Hypothesis(guard, ByCondition()) for guard in guards]
    chosen += _given(conjecture.recurrence.initial, "initial", None)
    needed = set(terms(*goals, *(hypothesis.relation for hypothesis in chosen)))
    pool = [
        h
        for place, top in _places(conjecture, needed, target, lowest)
        for h in _at(conjecture, lemmas, place, top, target, lowest)
    ]
    while found := [h for h in pool if not h.subjects or needed.intersection(h.subjects)]:
        chosen += found
        needed.update(terms(*(h.relation for h in found), *(g for h in found for g in h.guards)))
        pool = [h for h in pool if not any(h is taken for taken in found)]
    return chosen


def _places(
    conjecture: Conjecture, needed: set[Term], target: Position, lowest: int | None
) -> Iterator[tuple[Position, int]]:
    """The indices to look at, each with the last index that a hypothesis there may mention."""
    recurrence = conjecture.recurrence
    fixed = [term.offset for term in (*needed, *terms(*recurrence.relations)) if term.fixed]
    top = max([*fixed, target.offset if lowest is None else recurrence.start])
    for index in range(max(recurrence.start, top - 64), top + 1):
        yield Position(index, fixed=True), top
    if lowest is not None:
        top = max([term.offset for term in needed if not term.fixed] + [target.offset])
        first = max(recurrence.start - lowest, min(0, target.offset - reach(recurrence.step)))
        for offset in range(first, top + 1):
            yield Position(offset), top


def _at(
    conjecture: Conjecture,
    lemmas: Sequence[Hint],
    place: Position,
    top: int,
    target: Position,
    lowest: int | None,
) -> Iterator[Hypothesis]:
    recurrence, room = conjecture.recurrence, top - place.offset
    sources: dict[HypothesisKind, tuple[Rel, ...]] = {
        "always": recurrence.always,
        "known": recurrence.known,
        "step": recurrence.step,
    }
    for source, relations in sources.items():
        for relation, hypothesis in zip(relations, _given(relations, source, place), strict=True):
            if reach([relation]) <= room:
                yield hypothesis
    if place.fixed != target.fixed:
        return
    for number, lemma in enumerate(lemmas):
        usable = number < len(lemmas) - 1 or place.offset < target.offset
        if usable and reach([*lemma.statement, *lemma.when]) <= room:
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
