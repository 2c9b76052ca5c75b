"""The steps from some t on, all at once: t is a ray, and earlier terms lie anywhere in a box.

If every line is then defined, every hypothesis holds and the new terms lie in the box again, the
run goes on for ever, by induction. Terms are numbered as they are at the first such step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, product
from typing import TypeVar

from flint import fmpq

from numerics.arithmetic.exact import rational
from numerics.arithmetic.intervals import INFINITY, LINE, Interval, point
from numerics.instances.replay.agenda import offset_of
from numerics.instances.replay.enclosure import (
    ONE,
    RIGOROUS,
    ZERO,
    NoSuchValue,
    anywhere,
    hull,
    range_of,
    variable,
)
from numerics.instances.replay.interpreter import Scalar, Spot, Terms, Value, each
from numerics.instances.replay.run import (
    MAX_OUTCOMES,
    ExactRun,
    Outcomes,
    RigorousInterpreter,
    TermIsRandom,
    needed,
    spanning,
)
from numerics.refutation.replay.ranges import Unsure
from proofs.certificate.instance import Onwards, Side
from proofs.checker import Rejected
from proofs.checker.syntax import require
from proofs.formula.integers import fractional_part
from proofs.formula.tree import BoundVariable, Expr, Over, Term, TermAt, at, sequence_names

Result = TypeVar("Result")
MOST_STEPS, EXACT_SUMMANDS = 4, 3
SIGNS = LINE._replace(high=ZERO), point(ZERO), LINE._replace(low=ZERO)


def interval_of(side: Side) -> Interval:
    low = -INFINITY if side.low is None else rational(side.low)
    high = INFINITY if side.high is None else rational(side.high)
    opens = (end is None or (side.strict and end == 0) for end in (side.low, side.high))
    return Interval(low, high, *opens)


def sides_of(value: Value) -> list[Interval]:
    return [range_of(x) for x in (value if isinstance(value, tuple) else (value,))]


def leads_in(run: ExactRun) -> dict[str, int]:
    """For each sequence X, the k for which step t makes X[t+k]."""
    leads = {name: line.term.offset for name, line in run.agenda.steps.items()}
    return leads | {name: lead for name, (lead, _) in run.rules.items()}


class LaterSteps(RigorousInterpreter):
    def __init__(self, run: ExactRun, tail: Onwards, integers: frozenset[str]) -> None:
        super().__init__(run.agenda, RIGOROUS, run.cast)
        self.run, self.first, self.integers = run, tail.first, integers
        self.parameters, self.budget = run.parameters, run.budget
        self.steps = range(tail.first, tail.first + tail.period)
        self.leads = leads_in(run)
        self.box = {name: list(map(interval_of, sides)) for name, sides in tail.box.items()}
        self.pointwise = False
        """Whether `mean` leaves out all but the independent draws."""
        self._t = variable(Interval(fmpq(tail.first), INFINITY, False, True))
        self._oldest: dict[str, int] = {}
        self._recalled: set[str] = set()
        self._outcomes: Outcomes = [(ONE, {})]
        self._taken = 0
        require(1 <= tail.period <= MOST_STEPS, f"the period is 1 to {MOST_STEPS}")
        for name, sides in self.box.items():
            is_vector = name in self.agenda.setting.vector_sequences
            fits = name in self.leads.keys() - self.cast.members.keys()
            fits &= len(sides) == (self.cast.dimension if is_vector else 1)
            require(fits and not any(x.is_empty for x in sides), f"the box of {name} is not one")
            if tail.split and is_vector:
                self._split(name)
        for t in self.steps:
            self._advance()
            for name in run.rules:
                with needed(f"{name} at every later step"):
                    self.term(name, t + self.leads[name], Spot(t))

    def boxed_terms(self) -> Iterator[tuple[str, list[Interval]]]:
        """Once all is read: the terms that must lie in the box, for it to stand for them."""
        for name in self.box:
            new = self.first + self.leads[name]
            oldest = self._oldest.get(name, new)
            for index in range(oldest, new):
                with needed(f"{name}[{index}]"):
                    yield name, sides_of(self._exactly(name, index))
            needed_from = new if name in self._recalled else max(new, oldest + len(self.steps))
            for index in range(needed_from, new + len(self.steps)):
                for _, terms in self._outcomes:
                    yield name, sides_of(self.term(name, index, Spot(self.first, terms)))

    def everywhere(self, read: Callable[[Terms], Result]) -> list[Result]:
        while True:
            try:
                return [read(terms) for _, terms in self._outcomes]
            except TermIsRandom:
                require(self._taken < 2 * MOST_STEPS, "a hypothesis looks too far ahead")
                self._advance()

    def index(self, spot: Spot) -> Scalar:
        return self._t + (spot.t - self.first)

    def mean(self, body: Expr, spot: Spot) -> Value:
        """It lies among the values that the formula may take."""
        bound = {x: value for x, value in spot.bound.items() if isinstance(x, BoundVariable)}
        if self.pointwise:
            return self.over_draws(body, spot._replace(bound=bound))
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
                self._oldest[name] = min(index, self._oldest.get(name, index))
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
                lead, formula = self.run.rules.get(name, (0, node))
                if not sequence_names(formula) and range_of(place).low >= self.first + lead:
                    return self.value(at(formula, index - lead), spot)
                return self._any_term(name, range_of(place))
            case Over(_, _, _, low, high):
                ends = self._whole(low, spot), self._whole(high, spot)
                if not all(isinstance(end, fmpq) for end in ends):
                    return self._any_range(node, *ends, spot)
        return super().value(node, spot)

    def _advance(self) -> None:
        require(not self.pointwise, "a hypothesis is not shown to hold at every later step")
        for line in self.agenda.steps.values():
            try:
                self._outcomes = self.after(self._outcomes, line, self.first + self._taken)
            except TermIsRandom:
                require(False, "a term is used before it is assigned")
        self._taken += 1

    def _split(self, name: str) -> None:
        index = self._oldest[name] = self.first + self.leads[name] - 1
        parts = ([x for x in map(side.meet, SIGNS) if not x.is_empty] for side in self.box[name])
        cells = [tuple(map(variable, cell)) for cell in product(*parts)]
        require(len(cells) * len(self._outcomes) <= MAX_OUTCOMES, "the box has too many cases")
        self._outcomes = [(p, {**x, (name, index): v}) for p, x in self._outcomes for v in cells]

    def _whole(self, index: Expr, spot: Spot) -> Scalar:
        if fractional_part(index, self.integers):
            raise Unsure
        return self.value(index, spot)

    def _in_box(self, name: str, number: Callable[[Interval], Scalar]) -> Value:
        if name not in self.box:
            raise Unsure
        numbers = tuple(map(number, self.box[name]))
        return numbers if name in self.agenda.setting.vector_sequences else numbers[0]

    def _exactly(self, name: str, index: int) -> Value:
        return spanning([value for _, value in self.run.all_of(name, index)])

    def _any_term(self, name: str, indices: Interval) -> Value:
        """Each term is one of those before the first step, or lies in the box."""
        if name not in self.leads or indices.low < self.agenda.start:
            raise Unsure
        self._recalled.add(name)
        earlier = range(int(indices.low.floor()), self.first + self.leads[name])
        return spanning([self._in_box(name, anywhere), *(self._exactly(name, k) for k in earlier)])

    def _any_range(self, over: Over, low: Scalar, high: Scalar, spot: Spot) -> Value:
        count = RIGOROUS.maximum(high - low + 1, ZERO)
        indices = anywhere(range_of(low).hull(range_of(high)))
        there = spot._replace(bound={**spot.bound, over.variable: indices})
        part = spanning([self.value(over.body, there)])
        if over.name == "sum":
            total = each(lambda x: count * x, part)
            if isinstance(low, fmpq) and self._is_scalar_series(over):
                return anywhere(range_of(total).meet(self._series(over, self.integer(low), spot)))
            return total
        if over.name != "prod":
            return self.provided(RIGOROUS.positive(count), part)
        return RIGOROUS.power(self.provided(RIGOROUS.positive(part), part), count)

    def _is_scalar_series(self, over: Over) -> bool:
        names = set(sequence_names(over.body))
        return names <= self.run.rules.keys() and self.agenda.setting.is_plain(over.body)

    def _series(self, over: Over, low: int, spot: Spot) -> Interval:
        """All partial sums. From n on, the weights 1/(k(k + 1)) add up to at most 1/n."""

        def summand(k: Scalar) -> Scalar:
            return self.value(over.body, spot._replace(bound={**spot.bound, over.variable: k}))

        n = max(low, self.first, 0) + EXACT_SUMMANDS
        try:
            sums = [ZERO, *accumulate(summand(fmpq(k)) for k in range(low, n))]
            k = variable(Interval(fmpq(n), INFINITY, False, True))
            rest = hull([ZERO, summand(k) * (k * (k + 1)) / n])
        except (NoSuchValue, Unsure, Rejected):
            return LINE
        return range_of(hull([*sums, sums[-1] + rest]))
