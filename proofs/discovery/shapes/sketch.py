"""What a shape of bound is fitted to: an expansion, and the first terms of the sequence."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import sympy

from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.asymptotics.expansion import GrowthExpansion
from proofs.discovery.asymptotics.motion import Motion, first_terms
from proofs.discovery.asymptotics.region import TIME, Region
from proofs.discovery.asymptotics.series import CONSTANT, ZERO, Expander, Monomial, Scale
from proofs.formula.constants import neat
from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    If,
    Op,
    Rel,
    T,
    at,
    call,
    depends_on_index,
    lift,
    rewrite,
    substitute,
)
from proofs.study.conjecture import Recurrence
from proofs.symbolic import Scalar

MOST_SHIFTS = 5


def _piece(update: Expr, place: int) -> Expr:
    """The step with the first, or the last, branch of each choice that depends on t."""

    def chosen(node: Expr) -> Expr:
        match node:
            case If(_, then, otherwise) if depends_on_index(node):
                return (then, otherwise)[place]
            case Op("min" | "max", args) if depends_on_index(node):
                return args[place]
        return node

    return rewrite(update, chosen)


@dataclass(frozen=True)
class Guess:
    statement: Rel
    first: int
    """The index from which it is meant."""


@dataclass(frozen=True, eq=False)
class Sketch:
    motion: Motion
    run: Recurrence
    region: Region
    expansion: GrowthExpansion

    def is_explicit(self, coefficient: Scalar) -> bool:
        return not arbitrary_constants(self.region.written(coefficient))

    @cached_property
    def level(self) -> Scalar:
        """The limit, if the parameters determine one, and else 0."""
        coefficient, scale = self.expansion.terms[0]
        return coefficient if scale == CONSTANT and self.is_explicit(coefficient) else ZERO

    @cached_property
    def deviation(self) -> Monomial | None:
        """The leading term of the distance from the level."""
        return next(iter(self.expansion.terms[self.level != 0 :]), None)

    @cached_property
    def firsts(self) -> dict[int, list[Scalar]]:
        """For each of the first indices, the values whose extreme bounds the term."""
        bounds = enumerate(first_terms(self.motion, self.run, self.region), self.run.start)
        return {index: list(map(self.region.scalar, values)) for index, values in bounds}

    @cached_property
    def _shifts(self) -> list[Scalar]:
        update = Expander(self.region).eventually(self.motion.update)
        bases = sorted({p.base for p in update.atoms(sympy.Pow) if p.base.has(TIME)}, key=str)
        lines = [base for base in bases if not base.diff(TIME).has(TIME)]
        poles = [self.region.tidy(line.subs(TIME, 0) / line.diff(TIME)) for line in lines]
        own = [pole + distance for distance in (0, 1, -1) for pole in poles]
        usual = [sympy.Integer(first - self.run.start) for first in (1, 2, 0)]
        return list(dict.fromkeys([*own, *usual]))[:MOST_SHIFTS] + list(self._burn_ins())

    def _burn_ins(self) -> Iterator[Scalar]:
        """While a piecewise step has a constant factor a, 1/(t + t0) must fall more slowly."""
        region, pieces = self.region, {_piece(self.motion.update, place) for place in (0, -1)}
        for piece in sorted(pieces - {self.motion.update}, key=text):
            factor = region.scalar(piece).diff(region.scalar(self.motion.now))
            if not depends_on_index(region.written(factor)) and region.signs(1 - factor) == {1}:
                yield region.tidy(2 / (1 - factor) - self.run.start)

    def clocks(self, index: int) -> Iterator[Scalar]:
        """Choices of t + t0 that are positive from this index on. The step's own come first."""
        for shift in self._shifts:
            if self.region.signs(shift + index) == {1}:
                yield TIME + shift

    def step_from_zero(self, index: int) -> list[Scalar]:
        motion = self.motion
        if motion.implicit or motion.inputs:
            return []
        return [self.region.scalar(at(substitute(motion.update, {motion.now: lift(0)}), index))]

    def weakened(self, coefficient: Scalar, slack: int) -> Scalar:
        positive = -1 not in self.region.signs(coefficient)
        return (
            coefficient * slack if positive == (self.motion.side == "<=") else coefficient / slack
        )

    def extreme(self, values: list[Scalar]) -> Expr:
        return self.region.extreme(map(self.region.formula, values), self.motion.extreme)

    def decay(self, scale: Scale, clock: Scalar, index: int) -> Expr:
        """The scale, as a share of what it is at this index."""
        formula, then = self.region.formula, clock.subs(TIME, index)
        power = scale.power
        stretch = scale.stretch.subs(TIME, clock) - scale.stretch.subs(TIME, then)
        slow = formula(then / clock) ** formula(-power)
        if 1 in self.region.signs(power):
            slow = formula(clock / then) ** formula(power)
        return formula(scale.rate) ** (T - index) * slow * call("exp", self.region.written(stretch))

    def guess(self, bound: Expr, index: int) -> Guess:
        return Guess(Rel(self.motion.side, self.motion.now, neat(bound)), index)

    def above_level(self, deviation: Expr, index: int) -> Guess:
        return self.guess(self.region.formula(self.level) + deviation, index)
