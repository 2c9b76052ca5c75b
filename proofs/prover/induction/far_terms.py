"""Lemmas that give numbered terms, however far from the start.

Where n steps compose to a short formula, that is a lemma, and two of it make the lemma for 2n.
This covers linear and periodic steps. Other steps are taken singly, on exact values while those
stay short, and then on intervals.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from itertools import islice, product

import numpy as np

from proofs.budget import OutOfWork
from proofs.certificate.proof import ByIndexRange, ByRecall, Fact, Position
from proofs.formula.measures import measure
from proofs.formula.tree import ZERO, Expr, Rel, Sym, T, Term, at, leaves, lift, shift, terms, walk
from proofs.prover.facts.store import UnmetCondition
from proofs.prover.induction.development import Development, Established
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.guesses.solutions import closed_solutions
from proofs.prover.induction.hypotheses import Hypothesis, Sources, instance
from proofs.prover.induction.instances import pinned_terms
from proofs.prover.induction.obligation import Calculation, Stuck
from proofs.prover.induction.opaque import computed
from proofs.prover.induction.state_map import State, StateMap, bits
from proofs.study.model import Hint
from proofs.study.steps import reach

NEAR, MOST_LINKS, MOST_DOUBLINGS, WORK = 6, 2500, 64, 2000
DIGITS, SHORT_BITS = 12, 120
Box = dict[Expr, tuple[Fraction, Fraction]]


def by_far_terms(development: Development, claim: Hint, work: float) -> bool:
    """Prove a claim from the values of the far terms that it and `initial` name."""
    conjecture = development.conjecture
    named = terms(*claim.statement, *claim.when, *conjecture.recurrence.initial)
    named += pinned_terms(claim.statement, claim.when)
    far = [x for x in named if x.fixed and x.offset > development.start + NEAR]
    driven = [x for x in far if (found := StateMap.of(conjecture, [x.name])) and found.is_exact]
    if not (steps := StateMap.of(conjecture, [x.name for x in driven])):
        return False
    count, when = len(development.lemmas), standing_conditions(conjecture)
    for formula in closed_solutions(conjecture, [x.name for x in driven]):
        if development.establish(formula, work) and development.establish(claim, work):
            return True
        del development.lemmas[count:]
    # Denominators need the signs of the terms.
    for x in (x for x in steps.state if not x.offset):
        for sign in (Hint((Rel(op, x, ZERO),), when) for op in (">", "<")):
            if development.seems_true(sign):
                development.establish(sign, work, tries=1)
    with suppress(OutOfWork, Stuck, UnmetCondition):
        _Journey(development, steps).reach(driven)
        if development.establish(claim, work):
            return True
    del development.lemmas[count:]
    return False


@dataclass
class _Journey:
    development: Development
    steps: StateMap
    jumps: dict[int, State] = field(default_factory=dict)
    """For some n, the state at t + n from that at t."""
    numbers: dict[int, int] = field(default_factory=dict)
    """Which lemma says so, for each n but 1."""

    def __post_init__(self) -> None:
        self.when = standing_conditions(self.development.conjecture)
        self.sources = Sources(
            self.development.conjecture, (*self.development.hints, Hint(())), Position(0), None
        )
        self.jumps[1] = self.steps.following
        self.order = reach(self.steps.relations)

    def reach(self, wanted: Sequence[Term]) -> None:
        steps, index = self.steps, self.steps.start
        marks = sorted({x.offset for x in wanted})
        self._double_up_to(marks[-1] - index)
        if (marks[-1] - index) // max(self.jumps) > MOST_LINKS:
            raise OutOfWork
        first = {at(x, index) for x in steps.state}
        initial = [h for h in self.sources.initial() if first >= set(h.terms)]
        state: State | None = steps.first
        box: Box = {}
        facts, kept, known = list[Fact](), list[Fact](), list[Fact]()
        for mark in marks:
            while index < mark:
                length = max(n for n in self.jumps if index + n <= mark) if state else 1
                before = _middles(box, index)
                state, box = self._next(state, box, index, length)
                place, index = Position(index, fixed=True), index + length
                given = [*initial, *self._link(place, length)]
                known = self._prove(
                    given, known, _statement(state, box, index), before | _middles(box, index)
                )
                facts, initial = facts + known, []
            kept += known
        hint = Hint(tuple(dict.fromkeys(fact.claim for fact in kept)), self.when)
        # Each fact is listed, so that laying them out never has far to look back.
        self.development.lemmas.append(Established(hint, [], facts))

    def _double_up_to(self, distance: int) -> None:
        doubles = dict(islice(_doubles(self.steps, distance), MOST_DOUBLINGS))
        index = Hypothesis(Rel("<=", lift(self.steps.start), T), ByIndexRange())
        # A formula that grows with each step is no shortcut.
        with suppress(OutOfWork, Stuck, UnmetCondition):
            for length, jump in doubles.items() if max(doubles, default=0) > NEAR else ():
                goals = [Rel("==", shift(x, length), value) for x, value in jump.items()]
                half = length // 2
                halves = [*self._link(Position(0), half), *self._link(Position(half), half)]
                facts = self._prove([index, *halves], [], goals, {})
                self.jumps[length], self.numbers[length] = jump, len(self.development.lemmas)
                lemma = Established(Hint(tuple(goals), self.when), [], facts, is_private=True)
                self.development.lemmas.append(lemma)

    def _link(self, place: Position, length: int) -> list[Hypothesis]:
        """What leads from the state at this place to the state `length` later."""
        names, found = {x.name for x in self.steps.state}, list[Hypothesis]()
        names |= {x.name for x in terms(*self.steps.relations)}
        for k in range(self.order + 1):
            there = Position(place.offset + k, place.fixed)
            found += self.sources.hypotheses(there, self.order - k)
            found += [] if place.fixed and length == 1 else self.sources.recalled(there, 0)
        found = [h for h in found if not computed(h.relation)]
        found = [h for h in found if names >= {x.name for x in h.terms}]
        found = [h for h in found if set(h.guards) <= set(instance(self.when, place))]
        if length == 1:
            return found
        lemma = self.development.lemmas[self.numbers[length]].hint
        return [h for h in found if not h.is_step] + [
            Hypothesis(
                relation, ByRecall(self.numbers[length], k, place), instance(self.when, place)
            )
            for k, relation in enumerate(instance(lemma.statement, place))
        ]

    def _next(
        self, state: State | None, box: Box, index: int, length: int
    ) -> tuple[State | None, Box]:
        if state is None:
            return None, self._enclosure(box, index)
        numeric = not leaves(*state.values(), *self.jumps[1].values()) - {T, *state}
        statement = self.development.conjecture.statement
        may_round = numeric and len(self.jumps) == 1 and all(r.op != "==" for r in statement)
        if may_round and not _is_short(state):
            return None, self._enclosure({x: _around([_value(v)]) for x, v in state.items()}, index)
        return self.steps.moved(self.jumps[length], state, lift(index)), box

    def _enclosure(self, box: Box, index: int) -> Box:
        """Over so small a box the step is all but linear, and is extreme at the corners."""
        corners = np.array(list(product(*box.values())), dtype=float).T
        point = {**dict(zip(box, corners, strict=True)), T: np.float64(index)}
        return {
            x: box[formula] if formula in box else _around(np.ravel(measure(formula, point)[0]))
            for x, formula in self.jumps[1].items()
        }

    def _prove(
        self,
        given: list[Hypothesis],
        known: list[Fact],
        goals: list[Rel],
        values: dict[Expr, float],
    ) -> list[Fact]:
        conjecture = self.development.conjecture
        integers: frozenset[Expr] = frozenset([T, *map(Sym, conjecture.integers)])
        hypotheses = tuple(dict.fromkeys([*self.sources.standing(self.when), *given]))
        step = Calculation(hypotheses, tuple(goals), integers, tuple(known), values)
        return step.prove(self.development.budget.with_work(WORK))


def _doubles(steps: StateMap, distance: int) -> Iterator[tuple[int, State]]:
    """The state 2, 4, 8, ... steps later, for as long as that is a short formula."""
    length, jump = 1, steps.following
    with suppress(OutOfWork):
        while 2 * length <= distance:
            length, jump = 2 * length, steps.moved(jump, jump, T + length)
            if _size(jump) > 4 * _size(steps.following) + 40:
                return
            yield length, jump


def _statement(state: State | None, box: Box, index: int) -> list[Rel]:
    if state:
        return [Rel("==", at(x, index), value) for x, value in state.items()]
    sides = (
        ((lift(low), at(x, index)), (at(x, index), lift(high))) for x, (low, high) in box.items()
    )
    return [Rel("<=", *side) for pair in sides for side in pair]


def _middles(box: Box, index: int) -> dict[Expr, float]:
    return {T: float(index)} | {
        at(x, index): float(low + high) / 2 for x, (low, high) in box.items()
    }


def _size(state: State) -> int:
    return len(list(walk(*state.values())))


def _is_short(state: State) -> bool:
    return _size(state) <= 6 * len(state) and max(map(bits, walk(*state.values()))) <= SHORT_BITS


def _value(constant: Expr) -> float:
    return float(measure(constant, {})[0])


def _around(values: Sequence[float] | np.ndarray) -> tuple[Fraction, Fraction]:
    """Short decimals on both sides, with room for what rounding did to the values."""
    if not all(map(math.isfinite, values)):
        raise OutOfWork
    low, high, room = float(min(values)), float(max(values)), 10.0**-DIGITS * max(map(abs, values))
    return (
        Fraction(Context(DIGITS, ROUND_FLOOR).create_decimal_from_float(low - room)),
        Fraction(Context(DIGITS, ROUND_CEILING).create_decimal_from_float(high + room)),
    )
