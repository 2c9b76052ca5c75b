"""How near many candidates come to a relation, in floats. They steer; they decide nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numerics.refutation.replay.aggregates import SealedProgram
from proofs.formula.floats import FLOATS
from proofs.formula.program import Frame, Needs, Program, usual_needs
from proofs.formula.tree import Expr, Op, Over, Rel, Term, TermAt

Array: TypeAlias = NDArray[Any]

NOISE = 1e-10
"""Relative margins below this may be rounding alone."""


def staged_program() -> Program:
    """A program in which only what involves some X[t], or an aggregate, counts as state."""

    def needs(leaf: Expr) -> Needs:
        if isinstance(leaf, Over | TermAt):
            return Needs.STATE
        return Needs.PARAMETERS if isinstance(leaf, Term) and leaf.fixed else usual_needs(leaf)

    return SealedProgram(needs=needs)


class Recipe(NamedTuple):
    """How every stage computes one register."""

    columns: list[tuple[int, Array]]
    """The registers that it reads from the table."""
    steps: list[tuple[int, Callable[..., Array] | None, tuple[int, ...]]]
    """Those that involve some X[t], with their operations and arguments. A leaf has none."""


class Sheet(Frame[Array]):
    """Values of formulas, with a column for each candidate."""

    def __init__(self, program: Program, leaf: Callable[[Expr], Array]) -> None:
        super().__init__(program, FLOATS, leaf)

    def margin(self, relation: Rel) -> Array:
        """By how much it holds, relative to the terms compared. NaN where it is undefined."""
        ascending = relation.ascending()
        left, right = self(ascending.left), self(ascending.right)
        size = sum(np.abs(self(x)) for side in (relation.left, relation.right) for x in _sum(side))
        gap = right - left
        margin = np.where(np.isinf(size), np.nan_to_num(np.sign(gap)), gap / (size + 1e-280))
        margin = np.where(np.isnan(left) | np.isnan(right), np.nan, margin)
        return -np.abs(margin) if relation.op == "==" else margin

    def allows(self, relation: Rel) -> Array:
        """Where a hypothesis seems to hold."""
        return self.margin(relation) > (0 if relation.op in ("<", ">") else -NOISE)


class AllStages(Sheet):
    """All stages at once, with a row for each."""

    def __init__(self, program: Program, leaf: Callable[[Expr], Array]) -> None:
        super().__init__(program, leaf)
        self._recipes: dict[int, Recipe] = {}

    def recipe(self, output: int) -> Recipe:
        if output not in self._recipes:
            program = self.program
            moving = [r for r in program.needed([output]) if Needs.STATE in program[r].needs]
            read = {output, *(arg for r in moving for arg in program[r].args)}.difference(moving)
            # NumPy combines an array with a 0-dimensional one faster than with a scalar.
            columns = [(register, np.asarray(self.value(register))) for register in read]
            steps = [(r, FLOATS.operations.get(program[r].op), program[r].args) for r in moving]
            self._recipes[output] = Recipe(columns, steps)
        return self._recipes[output]


class Row(Sheet):
    """One stage. What involves no X[t] is read from the table."""

    def __init__(self, table: AllStages, row: int, leaf: Callable[[Expr], Array]) -> None:
        super().__init__(table.program, leaf)
        self.table, self.row = table, row

    def compute(self, register: int) -> Array:
        known, (columns, steps) = self._values, self.table.recipe(register)
        for out, values in columns:
            if out not in known:
                known[out] = values[self.row] if values.ndim == 2 else values
        fetch = known.__getitem__
        for out, operation, args in steps:
            if out not in known:
                known[out] = operation(*map(fetch, args)) if operation else super().compute(out)
        return known[register]


def zero_of(function: Callable[[Array], Array], guess: Array, low: Array, high: Array) -> Array:
    """A change of sign between the guess and one of the ends, or NaN."""
    low, high = np.maximum(low, -1e60), np.minimum(high, 1e60)
    near = np.clip(guess, low, high)
    sign = np.sign(function(near))
    far = np.where(sign == 0, near, np.nan)
    for end in (low, np.clip(0.0, low, high), high):
        far = np.where(np.sign(function(end)) * sign < 0, end, far)
    # Doubles of one sign are ordered like their bits, so halving those is geometric bisection.
    a, b = _bits(near), _bits(np.where(np.isnan(far), near, far))
    for _ in range(54):
        middle = (a >> 1) + (b >> 1)
        same = function(_doubles(middle)) * sign > 0
        a, b = np.where(same, middle, a), np.where(same, b, middle)
    return np.where(np.isnan(far), np.nan, _doubles(b))


def _bits(x: Array) -> Array:
    bits = np.abs(x).view(np.int64)
    return np.where(x < 0, -bits, bits)


def _doubles(bits: Array) -> Array:
    result: Array = np.copysign(np.abs(bits).view(np.float64), bits)
    return result


def _sum(expr: Expr) -> Iterator[Expr]:
    match expr:
        case Op("+" | "neg", args):
            for arg in args:
                yield from _sum(arg)
        case _:
            yield expr
