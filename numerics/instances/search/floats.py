"""Many runs at once, in floats. They steer; they decide nothing.

The last axis of an array is the candidate. Each draw adds an axis in front, for its outcomes.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from typing import Any

import numpy as np

from numerics.instances.replay.agenda import Agenda, made_by
from numerics.instances.replay.enclosure import NoSuchValue
from numerics.instances.replay.interpreter import Interpreter, Scalar, Spot, Value, each
from numerics.instances.search.knobs import Array
from numerics.refutation.replay.ranges import Unsure
from proofs.certificate.instance import Cast, Piecewise, Separable
from proofs.formula.floats import FLOATS
from proofs.formula.tree import Expr, If, Named, Op, Rel, depends_on_index, free_variables

ROUNDING, FLOOR = 1e-9, 1e-6
"""A relative gap that may be rounding alone, and the least size to which a gap is related."""


class TooManyOutcomes(Exception):
    """The run has made as many draws as it may."""


def _power(base: Any, exponent: Any) -> Any:
    return base * base if np.ndim(exponent) == 0 and exponent == 2 else FLOATS.power(base, exponent)


QUICK_FLOATS = replace(FLOATS, number=cache(FLOATS.number), power=_power)


@cache
def _traits(node: Expr) -> tuple[bool, bool]:
    return depends_on_index(node), bool(free_variables(node))


class FloatRun(Interpreter):
    def __init__(self, agenda: Agenda, cast: Cast[Any], size: int, draws: int) -> None:
        super().__init__(agenda, QUICK_FLOATS, cast)
        self.rules: dict[str, tuple[int, Expr]] = {}
        self.valid: Array = np.ones(size, dtype=bool)
        """Where the hypotheses seem to hold so far."""
        self.complete: Array = np.ones(size, dtype=bool)
        """Where no outcome has been left out."""
        self._draws, self._coming = draws, agenda.events()
        self._weights: list[Array] = []
        self._values: dict[Hashable, Value] = {}
        self._busy: set[object] = set()

    def integer(self, value: Scalar) -> int:
        if np.ndim(value) or not float(value).is_integer() or abs(value) > 5000:
            raise Unsure
        return int(value)

    def provided(self, test: Scalar, value: Value) -> Value:
        return np.where(test == 1, value, np.nan)

    def branch(self, node: If, spot: Spot) -> Value:
        condition, then, otherwise = self.truth(node.condition, spot), node.then, node.otherwise
        if np.ndim(condition) == 0 and condition in (0, 1):
            return self.value(then if condition else otherwise, spot)
        both = self.value(then, spot), self.value(otherwise, spot)
        return each(lambda x, y: FLOATS.choose(condition, x, y), *both)

    def value(self, node: Expr, spot: Spot) -> Value:
        if not isinstance(node, Op):
            return super().value(node, spot)
        moves, is_bound = _traits(node)
        bound = (
            x if is_bound and np.isscalar(x) else id(x) * (not np.isscalar(x))
            for x in spot.bound.values()
        )
        key = node, spot.t * moves, *bound
        if key not in self._values:
            self._values[key] = super().value(node, spot)
        return self._values[key]

    def mean(self, body: Expr, spot: Spot) -> Value:
        def average(x: Array) -> Array:
            axes = tuple(range(np.ndim(x) - 1))
            return (x * self._weights[len(axes) - 1]).sum(axis=axes) if axes else x

        return each(average, self.over_draws(body, spot))

    def term(self, name: str, index: int, spot: Spot) -> Value:
        key, known = (name, index), self.known
        if key not in known and name in self.rules and index >= self.agenda.start:
            lead, formula = self.rules[name]
            for place in range(self.agenda.start + lead, index + 1):
                if (name, place) not in known:
                    self._enter((name, place))
                    known[name, place] = self.value(formula, Spot(place - lead))
        while key not in known and self.agenda.gives(*key):
            self._advance()
        if key not in known:
            raise NoSuchValue if index < self.agenda.start else Unsure
        return known[key]

    def excess(self, relation: Rel, spot: Spot) -> Array:
        """By how much it fails on each outcome, relative to its terms. NaN if undefined."""
        ascending = relation.ascending()
        try:
            gap = each(
                np.subtract, *(self.value(x, spot) for x in (ascending.left, ascending.right))
            )
        except NoSuchValue:
            return np.full(1, np.nan)
        parts = (
            self.value(x, spot) for side in (relation.left, relation.right) for x in _sum(side)
        )
        size = sum(map(_length, parts))
        found: Array = (_length(gap) if relation.op == "==" else gap) / (size + FLOOR)
        return found

    def allows(self, relation: Rel, spot: Spot) -> Array:
        return self.excess(relation, spot) < (0 if relation.op in ("<", ">") else ROUNDING)

    def suppose(self, relation: Rel, t: int) -> None:
        for _, spot in self.draws([relation], Spot(t)):
            self.valid &= self.worst(np.where(self.allows(relation, spot), 0.0, 1.0)) == 0

    def worst(self, values: Array) -> Array:
        """The greatest over the outcomes that can happen."""
        if not (axes := tuple(range(np.ndim(values) - 1))):
            return values
        found: Array = np.where(self._weights[len(axes) - 1] > 0, values, -np.inf).max(axis=axes)
        return found

    def _enter(self, task: object) -> None:
        if task in self._busy:
            raise Unsure
        self._busy.add(task)

    def _advance(self) -> None:
        self._enter("line")
        line, t = next(self._coming)
        outcomes = self.outcomes(line, Spot(t))
        chances, values = [p for p, _ in outcomes], [value for _, value in outcomes]
        if len(outcomes) == 1:
            value = values[0]
        elif len(self._weights) < self._draws:
            value = self._joined(values)
            weights = self._stacked(*chances)
            self._weights.append(weights * self._weights[-1] if self._weights else weights)
        elif isinstance(line.value, Op) and line.value.name == "bernoulli":
            value = np.round(chances[0])
            self.complete &= self.worst(np.abs(value - chances[0])) == 0
        else:
            raise TooManyOutcomes
        if not isinstance(value, Separable):
            self.valid &= np.isfinite(self.worst(_length(value) + chances[0]))
        self.known[made_by(line, t)] = value
        self._busy.remove("line")

    def _joined(self, values: Sequence[Value]) -> Value:
        if not isinstance(values[0], Separable):
            return each(self._stacked, *values)
        curves = []
        for versions in zip(*(value.curves for value in values), strict=True):
            columns = zip(*(curve.pieces for curve in versions), strict=True)
            pieces = tuple(each(self._stacked, *column) for column in columns)
            curves.append(Piecewise(pieces, versions[0].knots, versions[0].low, versions[0].high))
        return Separable(tuple(curves), values[0].axes)

    def _stacked(self, *values: Scalar) -> Array:
        stack = np.stack(np.broadcast_arrays(*values))
        between = (1,) * (len(self._weights) + 2 - stack.ndim)
        return stack.reshape(len(values), *between, *stack.shape[1:])


def _length(value: Value) -> Array:
    found: Array = reduce(np.add, map(np.abs, value)) if isinstance(value, tuple) else np.abs(value)
    return found


def _sum(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Op("+" | "neg", args):
            for arg in args:
                yield from _sum(arg)
        case Named(_, body):
            yield from _sum(body)
        case _:
            yield expr
