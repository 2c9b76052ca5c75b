"""Which instances of the hypotheses and of earlier lemmas bear on a goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from proofs.certificate.proof import (
    ByCondition,
    ByCongruence,
    ByHypothesis,
    ByIndexRange,
    ByRecall,
    ComputedPosition,
    Fact,
    HypothesisKind,
    Justification,
    Position,
)
from proofs.formula.ratio import Ring, is_arithmetic
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    expand,
    lift,
    rewrite,
    terms,
    walk,
)
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.prover.induction.instances import (
    Indexed,
    coincidences,
    indexed,
    meeting_indices,
    pinned_terms,
)
from proofs.prover.induction.opaque import Opaque, computed, masked
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import reach

LONGEST_STRETCH, MOST_INSTANCES = 64, 24
AT_EVERY_INDEX: tuple[HypothesisKind, ...] = ("always", "known", "step")
UNPINNED = 8
"""So near the start, base cases deal with a condition t == n."""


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
    """The bounds on a computed index, and then the premises of the rule."""
    bounds: int = 0
    """How many of the guards are such bounds."""

    def masked(self, start: int, lowest: int | None) -> Hypothesis:
        if self.is_plain:
            return self
        relation, *guards = (masked(r, start, lowest) for r in (self.relation, *self.guards))
        return replace(self, relation=relation, guards=tuple(guards))

    def reason(self, guards: tuple[Fact, ...]) -> Justification:
        """The rule, citing these proofs of the guards."""
        rule = self.rule
        if isinstance(rule, ByHypothesis | ByRecall) and isinstance(rule.at, ComputedPosition):
            rule = replace(rule, at=replace(rule.at, bounds=guards[: self.bounds]))
        if isinstance(rule, ByRecall | ByCongruence):
            rule = replace(rule, premises=guards[self.bounds :])
        return rule

    @property
    def is_step(self) -> bool:
        return isinstance(self.rule, ByHypothesis) and self.rule.source == "step"

    @property
    def constraint(self) -> Constraint:
        return Constraint(self.relation, self.guards)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return terms(self.relation, *self.guards)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it has no sum and no computed index."""
        return not computed(self.relation, *self.guards)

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
            return () if computed(self.relation) else found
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
    own, sources = lemmas[-1], Sources(conjecture, lemmas, target, lowest)
    goals, chosen = instance(own.statement, target), sources.standing(own.when) + sources.initial()
    pinned = pinned_terms(own.statement, own.when) if lowest is not None else ()
    pinned = tuple(x for x in pinned if x.offset > conjecture.recurrence.start + UNPINNED)
    named = (*terms(*goals), *(x for hypothesis in chosen for x in hypothesis.terms), *pinned)
    needed, pool = set(named), sources.around(named)
    chosen += _led_to(needed, pool)
    if ahead:
        taken = set(chosen)
        chosen += _restricting([h for h in sources.around(named, ahead) if h not in taken], needed)
    if not (pinned or computed(*goals)) and all(h.is_plain for h in chosen):
        return chosen

    def mentioned() -> list[Indexed]:
        return indexed(*goals, *(r for h in chosen for r in (h.relation, *h.guards)))

    # A step at a computed index brings in new terms, so it is taken only once.
    for steps in (True, False):
        found = _unseen(sources.elsewhere(mentioned(), steps), chosen)[:MOST_INSTANCES]
        needed.update(term for hypothesis in found for term in hypothesis.terms)
        chosen += found + _led_to(needed, pool)
    equal = coincidences(mentioned(), bool(pinned))
    return chosen + [Hypothesis(claim, ByCongruence(()), premises) for claim, premises in equal]


def _led_to(needed: set[Term], pool: list[Hypothesis]) -> list[Hypothesis]:
    """Take out of the pool all that tells about needed terms, whose own terms are then needed."""
    taken: list[Hypothesis] = []
    while found := [h for h in pool if not h.subjects or needed.intersection(h.subjects)]:
        pool[:] = [h for h in pool if h.subjects and not needed.intersection(h.subjects)]
        needed.update(term for hypothesis in found for term in hypothesis.terms)
        taken += found
    return taken


def _unseen(candidates: Iterable[Hypothesis], chosen: list[Hypothesis]) -> list[Hypothesis]:
    seen = {(h.relation, h.guards) for h in chosen}
    distinct = {(h.relation, h.guards): h for h in candidates if (h.relation, ()) not in seen}
    return [hypothesis for said, hypothesis in distinct.items() if said not in seen]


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
class Sources:
    """The hypotheses and lemmas, as seen from the proof of the last lemma at the target."""

    conjecture: Conjecture
    lemmas: Sequence[Hint]
    target: Position
    lowest: int | None

    def standing(self, when: Sequence[Rel]) -> list[Hypothesis]:
        """The assumptions, the range of t, and the lemma's conditions."""
        found = [h for _, h in _given(self.conjecture.assume, "assume", None)]
        if self.lowest is not None:
            found.append(Hypothesis(Rel("<=", lift(self.lowest), T), ByIndexRange()))
        return found + [Hypothesis(guard, ByCondition()) for guard in instance(when, self.target)]

    def initial(self) -> list[Hypothesis]:
        return [h for _, h in _given(self.conjecture.recurrence.initial, "initial", None)]

    def around(self, named: Sequence[Term], ahead: int = 0) -> list[Hypothesis]:
        """Their instances at the indices that lead up to these terms, or `ahead` beyond them."""
        recurrence, target, own = self.conjecture.recurrence, self.target, self.lemmas[-1]
        order, found = reach(recurrence.step), list[Hypothesis]()
        moving = not target.fixed and depends_on_index(*own.statement, *own.when)
        own_terms = (*terms(*own.statement, *own.when), *pinned_terms(own.statement, own.when))
        asked = {term.offset for term in own_terms if term.fixed}
        if moving:
            asked.discard(recurrence.start)
        for first, last in self._stretches(named):
            top = last + (0 if moving else ahead)
            for index in range(first, top + 1):
                place = Position(index, fixed=True)
                found += self.hypotheses(place, top - index)
                if target.fixed or any(0 <= other - index <= order for other in asked):
                    found += self.recalled(place, top - index)
        if self.lowest is not None:
            last = max([term.offset for term in named if not term.fixed] + [target.offset])
            top = last + (ahead if moving else 0)
            first = max(recurrence.start - self.lowest, min(0, target.offset - order))
            for offset in range(first, top + 1):
                found += self.hypotheses(Position(offset), top - offset)
                found += self.recalled(Position(offset), top - offset)
        return found

    def elsewhere(self, wanted: Sequence[Indexed], steps: bool) -> Iterator[Hypothesis]:
        """Instances at computed indices, which speak of the wanted terms and sums."""
        recurrence, start = self.conjecture.recurrence, lift(self.conjecture.recurrence.start)
        for number, lemma in enumerate(self.lemmas):
            for index in meeting_indices(indexed(*map(normal, lemma.statement)), wanted):
                place, bounds = ComputedPosition(index, ()), [Rel("<=", start, index)]
                if number == len(self.lemmas) - 1:
                    bounds.append(Rel("<", index, self.target.of(T)))
                guards = (*bounds, *(place.of(normal(guard)) for guard in lemma.when))
                for part, relation in enumerate(map(normal, lemma.statement)):
                    rule = ByRecall(number, part, place)
                    if self._may_hold(guards):
                        yield Hypothesis(place.of(relation), rule, guards, len(bounds))
        for source in AT_EVERY_INDEX if steps else AT_EVERY_INDEX[:-1]:
            for number, relation in enumerate(map(normal, getattr(recurrence, source))):
                general = Hypothesis(relation, ByHypothesis(source, number, None))
                patterns = general.subjects if general.is_step else indexed(relation)
                for index in meeting_indices(patterns, wanted):
                    place, bounds = ComputedPosition(index, ()), [Rel("<=", start, index)]
                    if self._may_hold(bounds):
                        given = ByHypothesis(source, number, place)
                        yield Hypothesis(place.of(relation), given, tuple(bounds), 1)

    def _may_hold(self, bounds: Sequence[Rel]) -> bool:
        """Not if a bound is plainly false, or mentions t in a base case."""
        for bound in bounds:
            gap = Ring().ratio(bound.right - bound.left).constant
            if gap is not None and gap < (bound.op == "<"):
                return False
        return self.lowest is not None or not depends_on_index(*bounds)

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

    def hypotheses(self, place: Position, room: int) -> Iterator[Hypothesis]:
        """Those at this place that look no more than `room` beyond it."""
        for source in AT_EVERY_INDEX:
            given = _given(getattr(self.conjecture.recurrence, source), source, place)
            yield from (hypothesis for needs, hypothesis in given if needs <= room)

    def recalled(self, place: Position, room: int) -> Iterator[Hypothesis]:
        alike = place.fixed == self.target.fixed
        is_earlier = alike and place.offset < self.target.offset
        for number, lemma in enumerate(self.lemmas if is_earlier else self.lemmas[:-1]):
            needs, moves = _extent(lemma)
            if needs <= room and (alike or moves):
                yield from _recalled(number, lemma, place)


# The many guesses for one claim share most of their hypotheses.
@lru_cache(maxsize=4096)
def _given(
    relations: tuple[Rel, ...], source: HypothesisKind, place: Position | None
) -> list[tuple[int, Hypothesis]]:
    """Each with how far beyond t it looks."""
    return [
        (
            reach([relation]),
            Hypothesis(
                _instance(relation, place or Position(0)), ByHypothesis(source, number, place)
            ),
        )
        for number, relation in enumerate(relations)
    ]


@lru_cache(maxsize=4096)
def _extent(lemma: Hint) -> tuple[int, bool]:
    relations = (*lemma.statement, *lemma.when)
    return reach(relations), depends_on_index(*relations)


@lru_cache(maxsize=4096)
def _recalled(number: int, lemma: Hint, place: Position) -> list[Hypothesis]:
    return [
        Hypothesis(relation, ByRecall(number, part, place), instance(lemma.when, place))
        for part, relation in enumerate(instance(lemma.statement, place))
    ]


def defines_parameter(relation: Rel) -> bool:
    """As gamma == min(1/L, sqrt(D/T)) does, which can be solved for nothing else."""
    left, nodes = relation.left, list(walk(relation.right))
    if relation.op != "==" or not isinstance(left, Sym) or left in nodes or terms(relation):
        return False
    return any(isinstance(node, Op) and not is_arithmetic(node) for node in nodes)


def variable_order(hypotheses: Sequence[Hypothesis], goals: Sequence[Rel]) -> list[Expr]:
    """Parameters, the index, then terms by their index, each after what its step depends on."""
    relations = [r for h in hypotheses for r in (h.relation, *h.guards)]
    steps = [h for h in hypotheses if h.is_step]
    defined = {relation.left for relation in relations if defines_parameter(relation)}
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

    def key(leaf: Expr) -> tuple[int, int, float]:
        if isinstance(leaf, Term):
            return (
                2 if leaf.fixed else 3,
                leaf.offset,
                depth.get(leaf, isinstance(leaf, Opaque) / 2),
            )
        return (1, 1, 0) if leaf in defined else (1 if leaf == T else 0, 0, 0)

    return sorted(dict.fromkeys([*leaves_of(*relations, *goals), T]), key=key)
