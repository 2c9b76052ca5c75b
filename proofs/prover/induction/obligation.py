"""One base case or inductive step: take up the hypotheses, split cases, and prove the goals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np

from proofs.budget import Budget, OutOfWork
from proofs.certificate.proof import ABSURD, ByAssumption, ByRecall, Fact
from proofs.formula.constants import negative
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Op,
    Rel,
    Term,
    depends_on_index,
    lift,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.algebra.context import Context
from proofs.prover.facts import integers
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.known import Contradiction, by_cases, two_cases
from proofs.prover.facts.samples import Constraint, leaves_of
from proofs.prover.facts.store import OpenCase, UnmetCondition
from proofs.prover.induction.hypotheses import Hypothesis, defines_parameter, variable_order
from proofs.prover.induction.opaque import Opaque
from proofs.prover.induction.projection import project
from proofs.prover.moves.search import empty_context

MOST_CASES, MOST_ALLOWANCE = 7, 8
Obstacle = Literal["", "effort", "too many cases", "denominator", "domain"]


class Stuck(Exception):
    """A goal that was not proved, and a point at which it seems to be false, if there is one."""

    def __init__(
        self, goal: Rel, point: dict[Expr, float] | None = None, why: Obstacle = ""
    ) -> None:
        self.goal, self.point, self.why = goal, point, why


@dataclass(frozen=True, eq=False)
class Obligation:
    hypotheses: tuple[Hypothesis, ...]
    goals: tuple[Rel, ...]
    integers: frozenset[Expr]
    cases: tuple[Fact, ...] = ()

    @cached_property
    def order(self) -> list[Expr]:
        return variable_order(self.hypotheses, (*self.goals, *(c.claim for c in self.cases)))

    @cached_property
    def cloud(self) -> Cloud:
        return self._cloud(self.hypotheses)

    def _cloud(self, hypotheses: Sequence[Hypothesis]) -> Cloud:
        constraints = [h.constraint for h in hypotheses] + [Constraint(c.claim) for c in self.cases]
        return Cloud.drawn(self.order, tuple(constraints), self.integers)

    @cached_property
    def failure(self) -> dict[Expr, float] | None:
        """A sample point at which a goal is false."""
        return next(filter(None, map(self.cloud.failure, self.goals)), None)

    def admits(self, point: dict[Expr, float]) -> bool:
        """Whether the other variables can be given values that satisfy the hypotheses."""
        values = {leaf: lift(Fraction(value)) for leaf, value in point.items()}
        constraints = tuple(
            Constraint(
                substitute(c.relation, values), tuple(substitute(g, values) for g in c.guards)
            )
            for c in (h.constraint for h in self.hypotheses)
            if not point.keys() >= set(c.leaves)
        )
        others = [leaf for leaf in self.order if leaf not in point]
        return bool(others and len(Cloud.drawn(others, constraints, self.integers)))

    def leaner(self) -> Obligation:
        """Without the steps, if lemmas that span a step, or that give a numbered term of the
        goals, seem to say all that the goals need."""
        recalled = [terms(h.relation) for h in self.hypotheses if isinstance(h.rule, ByRecall)]
        spanning = any(len({term.offset for term in found}) > 1 for found in recalled)
        numbered = set() if depends_on_index(*self.goals) else set(terms(*self.goals))
        if spanning or any(map(numbered.intersection, recalled)):
            lean = replace(self, hypotheses=tuple(filter(self._is_indispensable, self.hypotheses)))
            if len(lean.cloud) and not lean.failure:
                return lean
        return self

    @cached_property
    def stepless(self) -> Obligation | None:
        """With lemmas in place of the steps, which only distract from a last piece of algebra."""
        kept = tuple(h for h in self.hypotheses if not h.is_step)
        if kept == self.hypotheses or not any(isinstance(h.rule, ByRecall) for h in kept):
            return None
        lean = replace(self, hypotheses=kept)
        return lean if len(lean.cloud) and not lean.failure else None

    def _is_indispensable(self, hypothesis: Hypothesis) -> bool:
        """Of the steps, those that give a term of the goals where no lemma's conditions hold."""
        if not hypothesis.is_step:
            return True
        for x in set(hypothesis.subjects).intersection(terms(*self.goals)):
            about = [h for h in self.hypotheses if isinstance(h.rule, ByRecall) and x in h.terms]
            spanning = [h for h in about if len({term.offset for term in h.terms}) > 1]
            if spanning and not self.cloud.is_covered(h.guards for h in spanning):
                return True
        return False

    def screen(self) -> None:
        """Raise `Stuck` if a goal is false at a sample point."""
        for goal in self.goals:
            if point := self.cloud.failure(goal):
                raise Stuck(goal, point)

    def prove(self, budget: Budget) -> list[Fact]:
        """A fact for each goal: the goal itself, or an absurdity."""
        budget.spend(5)
        self.screen()
        try:
            if not len(self.cloud):
                self._look_for_a_contradiction(budget)
            return self._prove_in(*self._context(self.cloud, self._applicable(), budget))
        except Contradiction as impossible:
            return [impossible.fact for _ in self.goals]
        except OpenCase as open_case:
            return self._split(open_case.condition, budget)

    def _applicable(self) -> list[Hypothesis]:
        """Hypotheses whose guards seem to hold. If the goals need another, split on its guard."""
        shares = [[self.cloud.share(guard) for guard in h.guards] for h in self.hypotheses]
        pairs = list(zip(self.hypotheses, shares, strict=True))
        sure = [h for h, share in pairs if min(share, default=1) == 1]
        partial = [(h, share) for h, share in pairs if 0 < min(share, default=1) < 1]
        # Samples may miss that the induction hypothesis is needed, and it nearly always is.
        earlier = [pair for pair in partial if shift(pair[0].relation, 1) in self.goals]
        partial = earlier or partial
        if earlier or (partial and any(map(self._cloud(sure).failure, self.goals))):
            hypothesis, share = max(partial, key=lambda pair: _lemma_number(pair[0]))
            raise OpenCase(self._deciding(hypothesis.guards[share.index(min(share))]))
        return sure

    def _deciding(self, guard: Rel) -> Rel:
        forward, backward = Rel("<=", guard.left, guard.right), Rel("<=", guard.right, guard.left)
        if guard.op == "==":
            return backward if self.cloud.share(forward) == 1 else forward
        return backward if guard.op == "<" else forward

    def _split(self, on: Rel, budget: Budget) -> list[Fact]:
        if len(self.cases) == MOST_CASES or any(on == case.claim for case in self.cases):
            raise Stuck(on, why="too many cases")
        cases = two_cases(on)
        branches = [
            replace(self, cases=(*self.cases, case)).prove(replace(budget)) for case in cases
        ]
        return [
            by_cases(goal, cases, list(results))
            for goal, *results in zip(self.goals, *branches, strict=True)
        ]

    def _context(
        self, cloud: Cloud, hypotheses: Sequence[Hypothesis], budget: Budget
    ) -> tuple[Context, list[UnmetCondition]]:
        """The context of the hypotheses, and why some of them could not be taken up."""
        context = empty_context(cloud, budget)
        pending: list[Hypothesis | Fact] = sorted([*self.cases, *hypotheses], key=self._readiness)
        while True:
            # A hypothesis may need later ones to show that it is defined.
            obstacles = [(item, _take_up(context, item)) for item in pending]
            waiting = [item for item, obstacle in obstacles if obstacle]
            if len(waiting) == len(pending):
                break
            pending = waiting
        for _, obstacle in obstacles:
            if isinstance(obstacle, OpenCase):
                raise obstacle
        return context, [obstacle for _, obstacle in obstacles if obstacle]

    def _readiness(self, item: Hypothesis | Fact) -> tuple[int, int, bool, int]:
        relation = item.claim if isinstance(item, Fact) else item.relation
        nodes = list(walk(relation))
        latest = max(
            ((1 if n.fixed else 2, n.offset) for n in nodes if isinstance(n, Term)), default=(0, 0)
        )
        plain = all(n.name in ("+", "*", "neg") for n in nodes if isinstance(n, Op))
        plain = plain and not any(isinstance(node, If) for node in nodes)
        place = max(map(self.order.index, leaves_of(relation)), default=0)
        return (*latest, not plain, place)

    def _prove_in(self, context: Context, skipped: list[UnmetCondition]) -> list[Fact]:
        try:
            for goal in self.goals:
                context.cleared(goal, [])
            ranges = [_in_range(context, goal) for goal in self.goals]
        except OpenCase:
            raise
        except UnmetCondition as obstacle:
            raise self._domain_failure(obstacle) from None
        project(context, terms(*self.goals))
        context.saturate()
        if all(goal.op == "==" for goal in self.goals):
            self._solve_equations(context)
        integers.tighten(context)
        shown = [self._show(context, goal, skipped) for goal in self.goals]
        return [
            replace(fact, domain=(*domain, *fact.domain)) if domain else fact
            for fact, domain in zip(shown, ranges, strict=True)
        ]

    def _solve_equations(self, context: Context) -> None:
        """Split on the sign of a coefficient for want of which an equation was not solved."""
        ring = context.ring
        rests = [context.reduce(context.cleared(goal, [])[0])[0] for goal in self.goals]
        latest = {x for rest in rests for x in ring.variables(rest)[:1]}
        for poly in (known.poly for known in context.knowns if known.sign == "=="):
            x = ring.variables(poly)[0]
            if x in latest and (
                case := self._sign_case(ring.formula(ring.coefficients(poly, x)[-1]))
            ):
                raise case

    def _sign_case(self, value: Expr) -> OpenCase | None:
        """For a value that seems never to be zero: first by its sign, and then to exclude zero."""
        above, below = (self.cloud.share(Rel("<", ZERO, side)) for side in (value, -value))
        if above + below <= 0.9999:
            return None
        if above and below:
            return OpenCase(Rel("<=", ZERO, value))
        for weak in (case.claim for case in self.cases if case.claim.op == "<="):
            if weak.left == ZERO and weak.right in (value, negative(value)):
                return OpenCase(Rel("<=", weak.right, ZERO))
        return None

    def _show(self, context: Context, goal: Rel, skipped: list[UnmetCondition]) -> Fact:
        try:
            for allowance in range(MOST_ALLOWANCE):
                if fact := context.show(goal, allowance):
                    return fact
        except OutOfWork:
            if not skipped:
                raise Stuck(goal, why="effort") from None
        raise self._domain_failure(skipped[0]) if skipped else Stuck(goal)

    def _domain_failure(self, obstacle: UnmetCondition) -> Exception:
        condition = obstacle.condition
        if obstacle.is_denominator and (case := self._sign_case(condition.right)):
            return case
        why: Obstacle = "denominator" if obstacle.is_denominator else "domain"
        return Stuck(condition, self.cloud.failure(condition), why)

    def _look_for_a_contradiction(self, budget: Budget) -> None:
        """No point was found: disprove the first hypothesis that leaves none, from the others."""
        items: list[Hypothesis | Fact] = [h for h in self.hypotheses if not h.guards]
        items = sorted([*items, *self.cases], key=self._readiness)
        claims = [item.claim if isinstance(item, Fact) else item.relation for item in items]
        cloud = Cloud.drawn(self.order, (), self.integers)
        for count, claim in enumerate(claims):
            smaller = cloud.restricted(claim)
            if not len(smaller):
                earlier = replace(
                    self, cases=tuple(i for i in items[:count] if isinstance(i, Fact))
                )
                context, _ = earlier._context(
                    cloud, [i for i in items[:count] if isinstance(i, Hypothesis)], budget
                )
                _disprove(context, items[count], claim)
                return
            cloud = smaller


@dataclass(frozen=True, eq=False)
class Calculation(Obligation):
    """An obligation whose numbers are too long or too close for samples to be drawn."""

    values: Mapping[Expr, float] = field(default_factory=dict)
    """Roughly what the variables are. If all are there, they steer the search for signs."""

    def _cloud(self, hypotheses: Sequence[Hypothesis]) -> Cloud:
        count = int(self.values.keys() >= set(self.order))
        point = {leaf: np.full(count, self.values.get(leaf, 0.0)) for leaf in self.order}
        return Cloud(self.order, (Constraint(ABSURD),), self.integers, point, np.full(count, False))

    def _applicable(self) -> list[Hypothesis]:
        return list(self.hypotheses)

    def _look_for_a_contradiction(self, budget: Budget) -> None:
        pass


def _lemma_number(hypothesis: Hypothesis) -> int:
    return hypothesis.rule.lemma if isinstance(hypothesis.rule, ByRecall) else -1


def _take_up(context: Context, item: Hypothesis | Fact) -> UnmetCondition | None:
    try:
        fact = item if isinstance(item, Fact) else _cite(context, item)
        left = fact.claim.left
        context.learn(
            fact, left if isinstance(left, Term) or defines_parameter(fact.claim) else None
        )
    except UnmetCondition as obstacle:
        return obstacle
    if not isinstance(fact.rule, ByAssumption):
        context.shown.setdefault(fact.claim, fact)
    return None


def _cite(context: Context, hypothesis: Hypothesis) -> Fact:
    rule = hypothesis.reason(tuple(map(context.require, hypothesis.guards)))
    domain = _in_range(context, hypothesis.relation)
    context.cleared(hypothesis.relation, domain)
    return Fact(hypothesis.relation, rule, tuple(domain))


def _in_range(context: Context, relation: Rel) -> list[Fact]:
    """The facts that put its computed indices in range. A branch of an `if` may not be taken."""
    branches = [part for e in walk(relation) if isinstance(e, If) for part in (e.then, e.otherwise)]
    facts = [
        context.glance(condition) if x in terms(*branches) else context.require(condition)
        for x in terms(relation)
        if isinstance(x, Opaque)
        for condition in x.domain
    ]
    return [fact for fact in facts if fact]


def _disprove(context: Context, item: Hypothesis | Fact, claim: Rel) -> None:
    """Raises `Contradiction` if the opposite of the claim can be shown."""
    opposites = [Rel("<=" if claim.op == "<" else "<", claim.right, claim.left)]
    if claim.op == "==":
        opposites.append(Rel("<", claim.left, claim.right))
    try:
        known = context.known(item if isinstance(item, Fact) else _cite(context, item))
        context.saturate()
        for allowance in range(4):
            for number, opposite in enumerate(opposites):
                if fact := context.show(opposite, allowance):
                    own = known.negated(context.ring) if number else known
                    context.add(context.known(fact) + own)
    except OpenCase:
        raise
    except UnmetCondition:
        return
