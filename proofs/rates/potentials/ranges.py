"""The values that the unknowns of an ansatz may take, in floats, at a few parameter points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from proofs.budget import Budget
from proofs.formula.floats import Floats
from proofs.formula.ratio import Ratio
from proofs.formula.tree import ZERO, Expr, Sym, T, expand, leaves
from proofs.one_step.multipliers.identity import UNIT, Identities
from proofs.one_step.multipliers.interior_point import LENIENT
from proofs.one_step.multipliers.pencil import Pencil
from proofs.one_step.multipliers.problem import Form, Requirement
from proofs.one_step.program import MultiplierProgram
from proofs.rates.potentials.formulas import Monomials

LATER = (0, 1, 3, 10, 100)
"""A coefficient that is free of t must serve at all these steps after the first."""
MOST_POINTS, MOST_JOINT_POINTS = 14, 4
LARGE = 120
"""Multipliers and matrix entries."""
NOISE, UNBOUNDED = 2e-5, 1e3

Settled = Mapping[Sym, Expr]


class Ranges:
    def __init__(self, program: MultiplierProgram, first: int | None, budget: Budget) -> None:
        """With the `first` index of the step, the unknowns are the same at every t."""
        self.program, self.budget = program, budget
        ring, requirements = program.field.ring, program.requirements
        index, own = ring.variable(T), sorted(program.variables)
        is_joint = first is not None and index in own
        if first is not None and is_joint:
            times = [program.field.ratio(ZERO + (first + later)) for later in LATER]
            requirements = [copy for r in requirements for copy in _at_times(r, index, times)]
            own.remove(index)
        found = {
            tuple(program.region.value(program.field.variable(x), point) for x in own): point
            for point in program.region.points
        }
        self._requirements, self._own = requirements, own
        self._identities = Identities(requirements, [dict(zip(own, k, strict=True)) for k in found])
        usable = sorted(self._identities.points)
        usable = usable[: MOST_JOINT_POINTS if is_joint else MOST_POINTS]
        self.points = [point for n, point in enumerate(found.values()) if n in usable]
        self._equations = self._identities.table(self._identities.equations, usable)

    @property
    def is_large(self) -> bool:
        return self._identities.count > LARGE

    @cached_property
    def _leaves(self) -> set[Expr]:
        meanings = self.program.field.ring.meanings
        return leaves(*(meanings[x] for x in self.program.region.used))

    def monomials(self, constants: Sequence[Expr]) -> Monomials:
        """Of those that the problem holds, and that differ from 1 and from each other."""
        known = {tuple(self.values(c)): c for c in reversed(constants)}
        varying = {values: c for values, c in reversed(known.items()) if set(values) != {1}}
        table = np.array(list(varying)).reshape(len(varying), len(self.points))
        return Monomials(list(varying.values()), table)

    def can_vary(self, parameter: Sym) -> bool:
        """Whether the problem holds it, and no equation ties it to the others."""
        is_tied = (
            self.program.field.ring.variable(parameter) in self.program.region.elimination.values
        )
        meanings = self.program.field.ring.meanings
        return parameter in leaves(*(meanings[x] for x in self._own)) and not is_tied

    def allow_each(self, parameter: Sym, values: Floats) -> Floats:
        """For the first points, whether multipliers seem to exist with these values at them."""
        field, region, moved = self.program.field, self.program.region, []
        for point, value in zip(self.points[: len(values)], values, strict=True):
            derived = {*field.arguments, *region.elimination.values}
            free = {x: v for x, v in point.items() if x not in derived}
            free[field.ring.variable(parameter)] = Fraction(f"{value:.7g}")
            try:
                moved.append({x: region.value(field.variable(x), free) for x in self._own})
            except (ArithmeticError, ValueError):
                return np.zeros(len(values), dtype=bool)
        identities, found = Identities(self._requirements, moved), np.zeros(len(values), dtype=bool)
        if usable := identities.points:
            found[usable] = Pencil.solving(identities, usable).passes(self.budget, 1)
        return found

    def values(self, formula: Expr) -> Floats:
        """NaN where it has none."""
        if not leaves(formula) <= self._leaves:
            return np.full(len(self.points), np.nan)
        ratio, found = self.program.field.ratio(expand(formula)), []
        for point in self.points:
            try:
                found.append(float(self.program.region.value(ratio, point)))
            except (ArithmeticError, ValueError):
                found.append(np.nan)
        return np.array(found)

    def _pencil(self, settled: Settled, points: slice = slice(None)) -> Pencil:
        places = self._identities.unknowns
        rows = np.zeros((len(self.points), len(settled), self._identities.count))
        for row, (name, value) in enumerate(settled.items()):
            if name in places:
                rows[:, row, places[name]] = 1
                rows[:, row, UNIT] = 0 if value == ZERO else -np.nan_to_num(self.values(value))
        equations = np.concatenate([self._equations, rows], axis=1)
        return Pencil.of_table(equations[points], self._identities.cone)

    def allow(self, settled: Settled, briefly: bool = False) -> bool:
        """Whether multipliers seem to exist with these values, at two points or at all."""
        batches = [slice(0, 2), slice(2, None)][: 1 + (len(self.points) > 2 and not briefly)]
        passing = (
            self._pencil(settled, batch).passes(self.budget, tolerance=LENIENT)[0]
            for batch in batches
        )
        return bool(self.points) and all(passing)

    def limits(self, name: Sym, settled: Settled) -> tuple[Floats, Floats]:
        """The least and the largest value of one unknown at each point."""
        if name not in self._identities.unknowns:  # It cancels, so every value serves.
            return np.full(len(self.points), -np.inf), np.full(len(self.points), np.inf)
        pencil, place = self._pencil(settled), self._identities.unknowns[name]
        slopes = np.linalg.norm(pencil.span[:, 1:, place], axis=1)
        cost = np.zeros_like(pencil.scales)
        cost[:, place] = np.where(slopes > 1e-9, 1e-5 / np.maximum(slopes, 1e-9), 0)

        def extreme(sign: int) -> Floats:
            scaled = pencil.solution(self.budget, 1e-12, sign * cost)[:, place]
            scaled = np.where(np.abs(scaled) < NOISE * np.maximum(slopes, 1e-3), 0, scaled)
            is_far = np.abs(scaled - pencil.span[:, 0, place]) > UNBOUNDED * np.maximum(
                slopes, 1e-9
            )
            return np.where(is_far, -sign * np.inf, scaled * pencil.scales[:, place])

        return extreme(1), extreme(-1)


def _at_times(
    requirement: Requirement, index: int, times: Sequence[Ratio]
) -> Iterator[Requirement]:
    """One copy for each value of t, if it mentions t."""
    distinct = {id(c): c for form in requirement.forms for c in form.values()}
    moving = {key: c for key, c in distinct.items() if c.mentions(index)}
    for time in times if moving else times[:1]:
        values = {key: c.at(index, time) for key, c in moving.items()}

        def fixed(form: Form, values: Mapping[int, Ratio] = values) -> Form:
            return {column: values.get(id(c), c) for column, c in form.items()}

        yield Requirement(
            fixed(requirement.goal),
            [replace(premise, form=fixed(premise.form)) for premise in requirement.premises],
            [[[*map(fixed, row)] for row in gram] for gram in requirement.grams],
            {name: fixed(form) for name, form in requirement.unknowns.items()},
        )
