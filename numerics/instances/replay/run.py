"""The run of an instance, on every outcome of its draws.

Outcomes that agree in all that later steps read are merged. A formula is read on the outcomes from
the first line whose term it needs to the last, so only a formula that spans many steps pays for it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeAlias, TypeVar

from flint import fmpq

from numerics.arithmetic.exact import rational
from numerics.arithmetic.intervals import LINE, point
from numerics.instances.replay.agenda import Agenda, made_by
from numerics.instances.replay.enclosure import (
    ONE,
    RIGOROUS,
    ZERO,
    Enclosed,
    NoSuchValue,
    Rigorous,
    anywhere,
    brief,
    hull,
    range_of,
)
from numerics.instances.replay.interpreter import (
    Interpreter,
    Scalar,
    Spot,
    Terms,
    Value,
    each,
    in_role,
    weighted,
)
from numerics.refutation.replay.ranges import Unsure
from proofs.budget import Budget
from proofs.certificate.instance import Separable, VectorInstance
from proofs.checker import Rejected
from proofs.checker.syntax import require
from proofs.formula.text import text
from proofs.formula.tree import BoundVariable, Expr, If, MapName, Num, Op, Rel, free_variables
from proofs.study.setting import ORIGIN, Line

Outcomes: TypeAlias = list[tuple[Rigorous, Terms]]
Result = TypeVar("Result")
MAX_OUTCOMES = 20_000


class TermIsRandom(Exception):
    """The outcomes at hand do not reach as far as the line that makes a term."""

    def __init__(self, event: int) -> None:
        self.event = event


class RigorousInterpreter(Interpreter):
    """Each operation is counted against the budget."""

    budget: Budget

    def value(self, node: Expr, spot: Spot) -> Value:
        self.budget.spend()
        is_narrowed = node in spot.bound and not isinstance(node, MapName)
        return spot.bound[node] if is_narrowed else super().value(node, spot)

    def integer(self, value: Scalar) -> int:
        if not (isinstance(value, fmpq) and value.q == 1):
            raise Unsure
        return int(value.p)

    def provided(self, test: Scalar, value: Value) -> Value:
        if test != ONE:
            raise Unsure
        return value

    def branch(self, node: If, spot: Spot) -> Value:
        if not isinstance(test := self.truth(node.condition, spot), Enclosed):
            return self.value(node.then if test == ONE else node.otherwise, spot)
        try:
            then, otherwise = self._cases(node.condition.ascending(), spot)
            return spanning([self.value(node.then, then), self.value(node.otherwise, otherwise)])
        except NoSuchValue:
            raise Unsure from None

    def _cases(self, condition: Rel, spot: Spot) -> tuple[Spot, Spot]:
        """Where it holds and where it fails, so that `1/x if x > 0 else 0` is defined."""
        node, other = condition.left, condition.right
        if other == ORIGIN:
            node, other = Op("norm", (node,)), Num(Fraction(0))
        rising = isinstance(self.value(node, spot), fmpq)
        node, other = (other, node) if rising else (node, other)
        value, limit = self.value(node, spot), self.value(other, spot)
        if free_variables(node) or not (isinstance(value, Enclosed) and isinstance(limit, fmpq)):
            return spot, spot
        is_strict = condition.op == "<"
        if condition.op == "==":
            sides = point(limit), LINE._replace(low=limit) if value.range.low >= limit else LINE
        elif rising:
            sides = (
                LINE._replace(low=limit, low_open=is_strict),
                LINE._replace(high=limit, high_open=not is_strict),
            )
        else:
            sides = (
                LINE._replace(high=limit, high_open=is_strict),
                LINE._replace(low=limit, low_open=not is_strict),
            )
        if any(value.range.meet(side).is_empty for side in sides):
            return spot, spot
        then, otherwise = ({**spot.bound, node: anywhere(value.range.meet(x))} for x in sides)
        return spot._replace(bound=then), spot._replace(bound=otherwise)

    def quadratic(self, piece: tuple[Scalar, Scalar, Scalar], x: Scalar) -> Scalar:
        a, b, c = piece
        if isinstance(x, fmpq) or a == 0:
            return super().quadratic(piece, x)
        # With x in one place only, the interval is the true range.
        return a / 2 * RIGOROUS.power(x + b / a, self.two) + (c - b * b / a / 2)

    def after(self, outcomes: Outcomes, line: Line, t: int) -> Outcomes:
        """The outcomes with one more term. Those of probability zero are left out."""
        made = made_by(line, t)
        found: Outcomes = []
        with needed(f"{made[0]}[{made[1]}]"):
            for chance, terms in outcomes:
                for p, value in self.outcomes(line, Spot(t, terms)):
                    if p != ZERO:
                        kept = value if isinstance(value, Separable) else each(brief, value)
                        found.append((chance * p, {**terms, made: kept}))
        require(len(found) <= MAX_OUTCOMES, f"the run has more than {MAX_OUTCOMES:,} outcomes")
        return found


class ExactRun(RigorousInterpreter):
    def __init__(self, agenda: Agenda, instance: VectorInstance, budget: Budget) -> None:
        super().__init__(agenda, RIGOROUS, in_role(instance.cast.mapped(rational), agenda))
        self.instance, self.budget = instance, budget
        self.rules = {
            term.name: (term.offset, value)
            for term, value in instance.rules.items()
            if term.name not in agenda.steps
        }
        self._coming = agenda.events()
        self._events: list[tuple[Line, int]] = []
        self._made: dict[tuple[str, int], int] = {}
        self._before: list[Outcomes] = [[(ONE, {})]]
        self._means: dict[object, Value] = {}
        self._ruled: dict[str, int] = {}
        self._busy: set[str | None] = set()

    def choose_values(self) -> None:
        for leaf, formula in self.instance.values.items():
            with needed(text(leaf)):
                value = self.sure(formula, self.agenda.start)
            require(isinstance(value, fmpq | Enclosed), f"{text(leaf)} must be a number")
            self.give(leaf, value)

    def sure(self, formula: Expr, t: int) -> Value:
        """The value of a formula that is the same on all outcomes."""
        try:
            return self.value(formula, Spot(t))
        except TermIsRandom:
            raise Unsure from None

    def everywhere(self, read: Callable[[Terms], Result]) -> list[tuple[Rigorous, Result]]:
        """What `read` gives on each outcome, with its probability."""
        outcomes: Outcomes = [(ONE, {})]
        window = range(0)
        while True:
            try:
                return [(chance, read(terms)) for chance, terms in outcomes]
            except TermIsRandom as missing:
                event = missing.event
            if not window or event < window.start:
                outcomes = self._before[event]
                window, ahead = range(event, event), range(event, max(window.stop, event + 1))
            else:
                ahead = range(window.stop, event + 1)
            require(ahead, "a term is used before it is assigned")
            for number in ahead:
                outcomes = self.after(outcomes, *self._events[number])
            window = range(window.start, ahead.stop)

    def all_of(self, name: str, index: int) -> list[tuple[Rigorous, Value]]:
        return self.everywhere(lambda terms: self.term(name, index, Spot(index, terms)))

    def mean(self, body: Expr, spot: Spot) -> Value:
        bound = {x: value for x, value in spot.bound.items() if isinstance(x, BoundVariable)}
        key = body, spot.t, *bound.items()
        if key not in self._means:
            found = self.everywhere(lambda terms: self.over_draws(body, Spot(spot.t, terms, bound)))
            self._means[key] = weighted(found)
        return self._means[key]

    def term(self, name: str, index: int, spot: Spot) -> Value:
        key = name, index
        if key in spot.terms:
            return spot.terms[key]
        if key not in self.known and name in self.rules:
            self._follow_rule(name, index)
        while key not in self.known and key not in self._made and self.agenda.gives(*key):
            self._advance()
        if key in self.known:
            return self.known[key]
        if key in self._made:
            raise TermIsRandom(self._made[key])
        raise NoSuchValue if index < self.agenda.start else Unsure

    @contextmanager
    def _making(self, name: str | None) -> Iterator[None]:
        require(name not in self._busy, "a term is used before it is assigned")
        self._busy.add(name)
        try:
            yield
        finally:
            self._busy.remove(name)

    def _follow_rule(self, name: str, index: int) -> None:
        lead, formula = self.rules[name]
        while (place := self._ruled.setdefault(name, self.agenda.start + lead)) <= index:
            if (name, place) not in self.known:
                with self._making(name), needed(f"{name}[{place}]"):
                    self.known[name, place] = brief(self.sure(formula, place - lead))
            self._ruled[name] += 1

    def _advance(self) -> None:
        with self._making(None):
            line, t = next(self._coming)
            made = made_by(line, t)
            require(made not in self._made, f"{made[0]}[{made[1]}] is assigned twice")
            try:
                outcomes = self.after(self._before[-1], line, t)
            except TermIsRandom:
                raise Rejected(f"the line of {text(line.term)} reads a term too old") from None
        certain = all(range_of(chance).positive for chance, _ in outcomes)
        require(certain, "an outcome is not shown to have a positive probability")
        first = outcomes[0][1][made]
        if all(terms[made] == first for _, terms in outcomes):
            self.known[made] = first
        self._made[made] = len(self._events)
        self._events.append((line, t))
        ends_step = line is next(reversed(self.agenda.steps.values()), None)
        self._before.append(self._merged(outcomes, t + 1) if ends_step else outcomes)

    def _merged(self, outcomes: Outcomes, t: int) -> Outcomes:
        """Intervals are compared by identity, so only what is certainly equal is merged."""
        keys = [x for x in outcomes[0][1] if x not in self.known and self.agenda.keeps(*x, t)]
        chances: dict[tuple[Value, ...], Rigorous] = {}
        for chance, terms in outcomes:
            state = tuple(terms[key] for key in keys)
            chances[state] = chances.get(state, ZERO) + chance
        if len(chances) == 1:
            chances = dict.fromkeys(chances, ONE)
        return [(chance, dict(zip(keys, state, strict=True))) for state, chance in chances.items()]


def spanning(values: list[Value]) -> Value:
    """The least box around scalars, or around vectors."""
    if any(isinstance(value, Separable) for value in values):
        raise Unsure
    return each(lambda *column: hull(column), *values)


@contextmanager
def needed(what: str) -> Iterator[None]:
    """A hypothesis without a value is not met, whereas a claim without one is false."""
    try:
        yield
    except (NoSuchValue, Unsure):
        raise Rejected(f"{what} is not shown to have a value") from None
