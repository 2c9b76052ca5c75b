"""The requirements as linear equations in numbered quantities.

The quantities are the constant 1, the unknowns, the weights of the premises, and the entries of the
matrices that are left to be sums of squares. Each column of a requirement gives one equation.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from flint import fmpq_mpoly_ctx

from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.interior_point import Floats
from proofs.one_step.multipliers.parameters import Parameters
from proofs.one_step.multipliers.problem import Form, Point, Requirement

Combination = Mapping[int, Ratio]
"""Quantity -> coefficient, with no zeros. As an equation, it says that the sum is zero."""
Block = Sequence[Sequence[int]]
"""A symmetric matrix of quantities."""
Pin = Sequence[Combination]
"""Equations that are tried together."""
UNIT = 0
"""The quantity that is always 1."""


@dataclass(frozen=True)
class Cone:
    """The quantities that are not negative, and the matrices that are positive semidefinite."""

    signs: Sequence[int]
    blocks: Sequence[Block]

    @cached_property
    def entries(self) -> list[int]:
        return [q for block in self.blocks for a, row in enumerate(block) for q in row[a:]]

    @cached_property
    def quantities(self) -> list[int]:
        return [*self.signs, *self.entries]


class Identities:
    def __init__(self, requirements: Sequence[Requirement], points: Sequence[Point]) -> None:
        sample = next((c for form in _forms(requirements) for c in form.values()), None)
        names = ("x", 1 + max(points[0], default=0) if points else 1)
        ring = fmpq_mpoly_ctx.get(names, "lex") if sample is None else sample.top.context()
        self.parameters = Parameters(ring, points)
        self._numbers = count(UNIT + 1)
        keys = dict.fromkeys(key for requirement in requirements for key in requirement.unknowns)
        self.unknowns = {key: next(self._numbers) for key in keys}
        self.weights: list[list[int]] = []
        self.blocks: list[list[Block]] = []
        self.costs: dict[int, int] = {}
        self.equations: list[Combination] = []
        self._signs: list[int] = []
        self._converted: dict[tuple[int, int], Ratio] = {}
        self._given: list[Ratio] = []  # Kept alive, so that no id is used twice.
        for requirement in requirements:
            self._add(requirement)
        self.count = next(self._numbers)
        self.multipliers = [*self.unknowns.values(), *self.costs]
        self.cone = Cone(self._signs, [block for blocks in self.blocks for block in blocks])

    def _add(self, requirement: Requirement) -> None:
        columns: dict[Hashable, dict[int, Ratio]] = defaultdict(dict)

        def enter(quantity: int, form: Form, times: int) -> None:
            for column, coefficient in form.items():
                if not coefficient.is_zero:
                    columns[column][quantity] = self._convert(coefficient, times)

        enter(UNIT, requirement.goal, -1)
        for key, form in requirement.unknowns.items():
            enter(self.unknowns[key], form, -1)
        self.weights.append([next(self._numbers) for _ in requirement.premises])
        for weight, premise in zip(self.weights[-1], requirement.premises, strict=True):
            enter(weight, premise.form, 1)
            self.costs[weight] = premise.cost
            if not premise.is_equation:
                self._signs.append(weight)
        self.blocks.append([])
        for gram in requirement.grams:
            block = [[UNIT] * len(gram) for _ in gram]
            for a, row in enumerate(gram):
                for b in range(a, len(gram)):
                    block[a][b] = block[b][a] = next(self._numbers)
                    enter(block[a][b], row[b], 1 if a == b else 2)
            self.blocks[-1].append(block)
        self.equations += columns.values()

    def _convert(self, coefficient: Ratio, times: int) -> Ratio:
        key = (id(coefficient), times)
        if key not in self._converted:
            self._given.append(coefficient)
            compact = self.parameters.compact(coefficient)
            self._converted[key] = (
                compact if times == 1 else Ratio(times * compact.top, compact.bottom)
            )
        return self._converted[key]

    def table(self, combinations: Sequence[Combination], points: Sequence[int]) -> Floats:
        """The coefficients as (point, combination, quantity)."""
        table = np.zeros((len(combinations), self.count, len(points)))
        rows = [row for row, combination in enumerate(combinations) for _ in combination]
        if rows:
            quantities = [q for combination in combinations for q in combination]
            value = self.parameters.values
            table[rows, quantities] = [value(c, points) for e in combinations for c in e.values()]
        return table.transpose(2, 0, 1)

    @cached_property
    def denominators(self) -> list[Poly]:
        return [c.bottom for c in self._converted.values()]

    @cached_property
    def points(self) -> list[int]:
        """Those at which the problem has no pole, the mildest first."""
        parameters = self.parameters
        return parameters.where_none_vanishes(self.denominators, parameters.mildest_first())


def _forms(requirements: Sequence[Requirement]) -> Iterator[Form]:
    for requirement in requirements:
        yield requirement.goal
        yield from requirement.unknowns.values()
        yield from (premise.form for premise in requirement.premises)
        yield from (entry for gram in requirement.grams for row in gram for entry in row)
