"""Turn formulas into instructions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, cast

import numpy as np

from numerics.simulation.machine.cells import Cell, Kind
from numerics.simulation.machine.executable import Executable, Segment
from numerics.simulation.machine.fusion import FUSED, FixedNumber, fused
from numerics.simulation.machine.instructions import Do, Floats
from numerics.simulation.numbers import nearest_double
from proofs.errors import InputError
from proofs.formula.operators import Arithmetic
from proofs.formula.program import Frame, Program
from proofs.formula.tree import PI, ZERO, Expr, Num, Rel, lift


class Assembler:
    """Formulas given to it have only numbers and cells as leaves.

    Functions act on vectors coordinate by coordinate, except for `dot` and `norm`.
    """

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self._code: dict[Segment, list[tuple[int, ...]]] = {segment: [] for segment in Segment}
        self._segment = Segment.START
        self._rows: list[float] = []
        self._tables: list[Floats] = []
        self._requirements: dict[tuple[Segment, int], tuple[str, str]] = {}
        self._arithmetic = self._instructions()
        self._forget()
        self.t = self._allocate(Kind.SHARED)

    def finish(self) -> Executable:
        code = {s: np.array(rows, np.int64).reshape(-1, 10) for s, rows in self._code.items()}
        tables = np.concatenate([np.zeros(0), *self._tables])
        return Executable(code, np.array(self._rows), tables, self._requirements, self.t)

    @contextmanager
    def segment(self, segment: Segment) -> Iterator[None]:
        outer, self._segment = self._segment, segment
        self._forget()
        yield
        self._segment = outer
        self._forget()

    @contextmanager
    def repeat(self, times: Expr) -> Iterator[None]:
        done = self.variable(ZERO, Kind.SHARED)
        first = len(self._code[self._segment])
        self._forget()
        yield
        self.assign({done: done + 1})
        again = self.compute(Rel("<", done, times))
        self._append(Do.REPEAT, again, again, len(self._code[self._segment]) - first)

    def vector(self, coordinates: Floats) -> Cell:
        cell = self._allocate(Kind.VECTOR)
        self._rows[cell.row :] = coordinates
        return cell

    def table(self, entries: Floats) -> int:
        self._tables.append(entries.ravel())
        return sum(map(len, self._tables[:-1]))

    def variable(self, value: Expr, kind: Kind) -> Cell:
        """A cell that `assign` may change, set to `value` at this point of the program."""
        return self.emit(Do.COPY, kind, self.compute(value))

    def assign(self, values: Mapping[Cell, Expr]) -> None:
        """Set variables all at once: every right side sees the old values."""
        results = {target: self.compute(value) for target, value in values.items()}
        for target, result in results.items():
            if result in values:
                results[target] = self.variable(result, result.kind)
        for target, result in results.items():
            self._append(Do.COPY, target, self._spread(result, target.kind))
        self._forget()

    def require(self, value: Cell, iterate: Cell, key: str, complaint: str) -> None:
        """Refuse the input as soon as `value` is not finite in a run that has not blown up."""
        code = self._code[self._segment]
        self._requirements[self._segment, len(code)] = key, complaint
        shared = value.kind <= Kind.SHARED
        code.append((Do.REQUIRE, 0, self.dimension, shared, value.row, 0, iterate.row, 0, 0, 0))

    def emit(self, do: Do, kind: Kind, *operands: Cell | int) -> Cell:
        """Append one instruction, with a new cell for its result."""
        spread = [self._spread(x, kind) if isinstance(x, Cell) else x for x in operands]
        target = self._allocate(kind)
        self._append(do, target, *spread)
        return target

    def compute(self, node: Expr | Rel) -> Cell:
        """The cell that holds the formula's value. Equal parts are computed once."""
        return self._frame(fused(node))

    def _forget(self) -> None:
        """What was computed so far may be stale from here on."""
        self._frame = _CellFrame(self._arithmetic, self._leaf, self._apply)
        self._spreads: dict[Cell, Cell] = {}

    def _instructions(self) -> Arithmetic[Cell]:
        """The arithmetic whose values are cells: computing in it appends instructions."""
        apply = self._apply

        def scaling(factor: Expr) -> Callable[[Cell], Cell]:
            return lambda x: apply(Do.MULTIPLY, self.compute(factor), x)

        def test(do: Do) -> Callable[[Cell], Cell]:
            return lambda x: apply(do, self.compute(ZERO), x)

        def refuse(*_: Cell) -> NoReturn:
            raise InputError("a factorial or a binomial that changes in a run cannot be simulated")

        return Arithmetic(
            number=lambda value: self.compute(Num(value)),
            add=partial(apply, Do.ADD),
            subtract=partial(apply, Do.SUBTRACT),
            negate=scaling(lift(-1)),
            multiply=partial(apply, Do.MULTIPLY),
            divide=partial(apply, Do.DIVIDE),
            power=partial(apply, Do.POWER),
            sqrt=partial(apply, Do.SQRT),
            log=partial(apply, Do.LOG),
            exp=partial(apply, Do.EXP),
            absolute=partial(apply, Do.ABS),
            minimum=partial(apply, Do.MIN),
            maximum=partial(apply, Do.MAX),
            floor=partial(apply, Do.FLOOR),
            factorial=refuse,
            binomial=refuse,
            times_pi=scaling(PI),
            vanish=scaling(ZERO),
            positive=test(Do.LESS),
            nonnegative=test(Do.AT_MOST),
            zero=test(Do.EQUAL),
            choose=partial(apply, Do.SELECT),
        )

    def _leaf(self, leaf: Expr) -> Cell:
        if not isinstance(leaf, FixedNumber):
            return cast("Cell", leaf)
        cell = self._allocate(Kind.CONSTANT)
        self._rows[cell.row] = nearest_double(leaf.formula)
        return cell

    def _apply(self, do: Do, *cells: Cell) -> Cell:
        kind = Kind.SCALAR if do == Do.DOT else max(Kind.SHARED, *(cell.kind for cell in cells))
        return self.emit(do, kind, *cells)

    def _spread(self, cell: Cell, needed: Kind) -> Cell:
        if cell.kind != Kind.SHARED or needed == Kind.SHARED:
            return cell
        if cell not in self._spreads:
            self._spreads[cell] = self._allocate(Kind.SCALAR)
            self._append(Do.SPREAD, self._spreads[cell], cell)
        return self._spreads[cell]

    def _allocate(self, kind: Kind) -> Cell:
        cell = Cell(len(self._rows), kind)
        self._rows += [0.0] * (self.dimension if kind == Kind.VECTOR else 1)
        return cell

    def _append(self, do: Do, target: Cell, *operands: Cell | int) -> None:
        fields: list[int] = []
        for x in (*operands, operands[0] if operands else 0, 0, 0)[:3]:
            fields += (x.row, x.kind == Kind.VECTOR) if isinstance(x, Cell) else (x, 0)
        rows = self.dimension if target.kind == Kind.VECTOR or do == Do.DOT else 1
        self._code[self._segment].append(
            (do, target.row, rows, target.kind == Kind.SHARED, *fields)
        )


class _CellFrame(Frame[Cell]):
    """It also knows the operations that `fused` writes."""

    def __init__(
        self, arithmetic: Arithmetic[Cell], leaf: Callable[[Expr], Cell], apply: Callable[..., Cell]
    ) -> None:
        super().__init__(Program(products=False), arithmetic, leaf)
        self._apply = apply

    def compute(self, register: int) -> Cell:
        step = self.program[register]
        if step.op in FUSED:
            return self._apply(FUSED[step.op], *map(self.value, step.args))
        return super().compute(register)
