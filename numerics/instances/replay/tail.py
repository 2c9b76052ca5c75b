"""The steps from some t on, all at once: t is a ray, and earlier terms lie anywhere in a box.

If every line is then defined, every hypothesis holds and the new terms lie in the box again, the
run goes on for ever, by induction. Terms are numbered as they are at the first such step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from flint import fmpq

from numerics.arithmetic.exact import rational
from numerics.arithmetic.intervals import INFINITY, Interval
from numerics.instances.replay.agenda import offset_of
from numerics.instances.replay.enclosure import (
    ONE,
    RIGOROUS,
    ZERO,
    anywhere,
    range_of,
    variable,
)
from numerics.instances.replay.interpreter import Scalar, Spot, Terms, Value, each
from numerics.instances.replay.run import (
    ExactRun,
    Outcomes,
    RigorousInterpreter,
    TermIsRandom,
    needed,
    spanning,
)
from numerics.refutation.replay.ranges import Unsure
from proofs.certificate.instance import Side
from proofs.checker.syntax import require
from proofs.formula.integers import fractional_part
from proofs.formula.tree import BoundVariable, Expr, Over, Term, TermAt

Box = Mapping[str, Sequence[Interval]]
Result = TypeVar("Result")
MOST_AHEAD = 8


def interval_of(side: Side) -> Interval:
    low = -INFINITY if side.low is None else rational(side.low)
    high = INFINITY if side.high is None else rational(side.high)
    opens = (end is None or (side.strict and end == 0) for end in (side.low, side.high))
    return Interval(low, high, *opens)


def sides_of(value: Value) -> list[Interval]:
    return [range_of(x) for x in (value if isinstance(value, tuple) else (value,))]


class LaterSteps(RigorousInterpreter):
    def __init__(self, run: ExactRun, first: int, box: Box, integers: frozenset[str]) -> None:
        super().__init__(run.agenda, RIGOROUS, run.cast)
        self.run, self.first, self.box, self.integers = run, first, box, integers
        self.parameters, self.budget = run.parameters, run.budget
        self.leads = {name: line.term.offset for name, line in run.agenda.steps.items()}
        self.leads |= {name: lead for name, (lead, _) in run.rules.items()}
        self.oldest: dict[str, int] = {}
        """For each sequence that was looked up in the box, the least index."""
        self._t = variable(Interval(fmpq(first), INFINITY, False, True))
        self.consulted: set[str] = set()
        self._outcomes: Outcomes = [(ONE, {})]
        self._steps = 0

    def new_terms(self) -> dict[str, list[Interval]]:
        """Where one step puts the terms of the sequences in the box."""
        self._advance()
        found: dict[str, list[Interval]] = {}
        for name, lead in self.leads.items():
            with needed(f"{name} at every later step"):
                spots = (Spot(self.first, terms) for _, terms in self._outcomes)
                values = [self.term(name, self.first + lead, spot) for spot in spots]
                found |= {name: sides_of(spanning(values))} if name in self.box else {}
        return found

    def old_terms(self) -> Iterator[tuple[str, list[Interval]]]:
        """The terms of the run itself for which the box has stood in."""
        for name, oldest in self.oldest.items():
            for index in range(oldest, self.first + self.leads[name]):
                with needed(f"{name}[{index}]"):
                    yield name, sides_of(self._exactly(name, index))

    def everywhere(self, read: Callable[[Terms], Result]) -> list[Result]:
        while True:
            try:
                return [read(terms) for _, terms in self._outcomes]
            except TermIsRandom:
                require(self._steps < MOST_AHEAD, "a hypothesis looks too far ahead")
                self._advance()

    def index(self, spot: Spot) -> Scalar:
        return self._t + (spot.t - self.first)

    def mean(self, body: Expr, spot: Spot) -> Value:
        """It lies among the values that the formula may take."""
        bound = {x: value for x, value in spot.bound.items() if isinstance(x, BoundVariable)}
        spots = (Spot(spot.t, terms, bound) for _, terms in self._outcomes)
        return spanning([self.over_draws(body, there) for there in spots])

    def term(self, name: str, index: int, spot: Spot) -> Value:
        key = name, index
        if key in spot.terms:
            return spot.terms[key]
        if name not in self.leads:
            raise Unsure
        if key not in self.known:
            t = index - self.leads[name]
            if t < self.first:
                self.oldest[name] = min(index, self.oldest.get(name, index))
                self.known[key] = self._in_box(name, variable)
            elif name in self.run.rules:
                self.known[key] = self.value(self.run.rules[name][1], Spot(t))
            else:
                raise TermIsRandom(t)
        return self.known[key]

    def value(self, node: Expr, spot: Spot) -> Value:
        match node:
            case Term(name, offset, True):
                return self._exactly(name, offset)
            case TermAt(name, index):
                if (ahead := offset_of(node)) is not None:
                    return self.term(name, spot.t + ahead, spot)
                if isinstance(place := self._whole(index, spot), fmpq):
                    return self._exactly(name, self.integer(place))
                return self._any_term(name, range_of(place))
            case Over(_, _, _, low, high):
                ends = self._whole(low, spot), self._whole(high, spot)
                if not all(isinstance(end, fmpq) for end in ends):
                    return self._any_range(node, *ends, spot)
        return super().value(node, spot)

    def _advance(self) -> None:
        for line in self.agenda.steps.values():
            try:
                self._outcomes = self.after(self._outcomes, line, self.first + self._steps)
            except TermIsRandom:
                require(False, "a term is used before it is assigned")
        self._steps += 1

    def _whole(self, index: Expr, spot: Spot) -> Scalar:
        if fractional_part(index, self.integers):
            raise Unsure
        return self.value(index, spot)

    def _in_box(self, name: str, number: Callable[[Interval], Scalar]) -> Value:
        if name not in self.box:
            raise Unsure
        self.consulted.add(name)
        numbers = tuple(map(number, self.box[name]))
        return numbers if name in self.agenda.setting.vector_sequences else numbers[0]

    def _exactly(self, name: str, index: int) -> Value:
        return spanning([value for _, value in self.run.all_of(name, index)])

    def _any_term(self, name: str, indices: Interval) -> Value:
        """Each term is one of those before the first step, or lies in the box."""
        if name not in self.leads or indices.low < self.agenda.start:
            raise Unsure
        earlier = range(int(indices.low.floor()), self.first + self.leads[name])
        return spanning([self._in_box(name, anywhere), *(self._exactly(name, k) for k in earlier)])

    def _any_range(self, over: Over, low: Scalar, high: Scalar, spot: Spot) -> Value:
        count = RIGOROUS.maximum(high - low + 1, ZERO)
        indices = anywhere(range_of(low).hull(range_of(high)))
        there = spot._replace(bound={**spot.bound, over.variable: indices})
        part = spanning([self.value(over.body, there)])
        if over.name == "sum":
            return each(lambda x: count * x, part)
        if over.name != "prod":
            return self.provided(RIGOROUS.positive(count), part)
        return RIGOROUS.power(self.provided(RIGOROUS.positive(part), part), count)
