"""Formulas in double precision, over many candidates at once. They steer; they decide nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from proofs.formula.tree import Expr, If, Named, Num, Op, Rel, Term, fold

Array: TypeAlias = NDArray[Any]

NOISE = 1e-10
"""Relative margins below this may be rounding alone."""
HUGE = Fraction(10) ** 300


def _power(base: Array, exponent: Array) -> Array:
    return np.where((base == 0) & (exponent < 0), np.nan, np.power(base, exponent))


OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "neg": np.negative,
    "sqrt": np.sqrt,
    "log": np.log,
    "exp": np.exp,
    "abs": np.abs,
    "ceil": np.ceil,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    ">=": np.greater_equal,
    ">": np.greater,
    "if": np.where,
    "square": np.square,
    "pi": lambda: np.asarray(np.pi),
    # NaN stands for "undefined", and infinity only for overflow.
    "nonzero": lambda x: np.where(x == 0, np.nan, x),
}


@dataclass(frozen=True, eq=False)
class Cell:
    """One distinct subformula."""

    what: str | Expr
    args: tuple[Cell, ...]
    leaves: frozenset[Expr]
    moving: bool


class Cells:
    """Compiles formulas, so that what they have in common is computed once."""

    def __init__(self) -> None:
        self._by_form: dict[tuple[str | Expr, tuple[Cell, ...]], Cell] = {}
        # Hashing a tree walks all of it. Holding the formula keeps its id from being reused.
        self._by_id: dict[int, tuple[Expr | Rel, Cell]] = {}

    def __call__(self, node: Expr | Rel) -> Cell:
        if id(node) not in self._by_id:
            self._by_id[id(node)] = node, self._compile(node)
        return self._by_id[id(node)][1]

    def _compile(self, node: Expr | Rel) -> Cell:
        match node:
            case Named(_, body):
                return self(body)
            case Rel(op, left, right):
                return self._cell(op, self(left), self(right))
            case If(condition, then, otherwise):
                return self._cell("if", self(condition), self(then), self(otherwise))
            case Op("^", (base, Num(power))) if power == 2:
                return self._cell("square", self(base))
            case Op("/" | "log" as name, (*rest, last)):
                return self._cell(name, *map(self, rest), self._cell("nonzero", self(last)))
            case Op(name, ()):
                return self._cell(name)
            case Op(name, (only,)):
                return self._cell(name, self(only))
            case Op(name, args):
                return fold(lambda a, b: self._cell(name, a, b), map(self, args))
        return self._cell(node)

    def _cell(self, what: str | Expr, *args: Cell) -> Cell:
        if (what, args) not in self._by_form:
            own = [] if isinstance(what, str | Num) else [what]
            leaves = frozenset(own).union(*(arg.leaves for arg in args))
            moving = any(isinstance(leaf, Term) and not leaf.fixed for leaf in leaves)
            self._by_form[what, args] = Cell(what, args, leaves, moving)
        return self._by_form[what, args]


class Frame:
    """Values of formulas, given those of their leaves."""

    def __init__(self, cells: Cells, leaf: Callable[[Expr], Array]) -> None:
        self.cells, self.leaf = cells, leaf
        self.memo: dict[Cell, Array] = {}

    def __call__(self, node: Expr | Rel) -> Array:
        return self.value(self.cells(node))

    def value(self, cell: Cell) -> Array:
        found = self.memo.get(cell)
        if found is None:
            found = self.memo[cell] = self.compute(cell)
        return found

    def compute(self, cell: Cell) -> Array:
        if isinstance(cell.what, str):
            return OPERATIONS[cell.what](*[self.value(arg) for arg in cell.args])
        if isinstance(cell.what, Num):
            return np.asarray(float(max(-HUGE, min(HUGE, cell.what.value))))
        return self.leaf(cell.what)

    def function(self, expr: Expr, unknown: Expr) -> Callable[[Array], Array]:
        """The formula as a function of one leaf."""

        def build(cell: Cell) -> Callable[[Array], Array]:
            if unknown not in cell.leaves:
                constant = self.value(cell)
                return lambda _: constant
            if not isinstance(cell.what, str):
                return lambda x: x
            operation, args = OPERATIONS[cell.what], [build(arg) for arg in cell.args]
            return lambda x: operation(*[arg(x) for arg in args])

        return build(self.cells(expr))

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


class Row(Frame):
    """One stage. What involves no X[t] is read from a table of all stages, computed at once."""

    def __init__(self, table: Frame, row: int, leaf: Callable[[Expr], Array]) -> None:
        super().__init__(table.cells, leaf)
        self.table, self.row = table, row

    def compute(self, cell: Cell) -> Array:
        if cell.moving:
            return super().compute(cell)
        values = self.table.value(cell)
        return values[self.row] if values.ndim == 2 else values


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
