"""Turn formulas into instructions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial

import numpy as np

from numerics.simulation.machine.cells import Cell, Kind, is_constant, is_vector, squared_norm
from numerics.simulation.machine.executable import Executable, Segment
from numerics.simulation.machine.instructions import Do, Floats
from numerics.simulation.numbers import nearest_double
from proofs.formula.tree import ONE, ZERO, Expr, If, Num, Op, Rel, call, fold, lift

OPERATIONS = {
    "+": Do.ADD,
    "*": Do.MULTIPLY,
    "/": Do.DIVIDE,
    "^": Do.POWER,
    "sqrt": Do.SQRT,
    "log": Do.LOG,
    "exp": Do.EXP,
    "abs": Do.ABS,
    "floor": Do.FLOOR,
    "min": Do.MIN,
    "max": Do.MAX,
}
COMPARISONS = {"<": Do.LESS, "<=": Do.AT_MOST, "==": Do.EQUAL}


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
        self._computed: dict[object, Cell] = {}
        self.t = self._allocate(Kind.SHARED)

    def finish(self) -> Executable:
        code = {s: np.array(rows, np.int64).reshape(-1, 10) for s, rows in self._code.items()}
        tables = np.concatenate([np.zeros(0), *self._tables])
        return Executable(code, np.array(self._rows), tables, self._requirements, self.t)

    @contextmanager
    def segment(self, segment: Segment) -> Iterator[None]:
        outer, self._segment, self._computed = self._segment, segment, {}
        yield
        self._segment, self._computed = outer, {}

    @contextmanager
    def repeat(self, times: Expr) -> Iterator[None]:
        done = self.variable(ZERO, Kind.SHARED)
        first, self._computed = len(self._code[self._segment]), {}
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
        self._computed = {}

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
        if isinstance(node, Cell):
            return node
        if node not in self._computed:
            self._computed[node] = self._lower(node)
        return self._computed[node]

    def _lower(self, node: Expr | Rel) -> Cell:
        match node:
            case Rel():
                node = node.ascending()
                return self._apply(COMPARISONS[node.op], node.left, node.right)
            case _ if is_constant(node):
                cell = self._allocate(Kind.CONSTANT)
                self._rows[cell.row] = nearest_double(node)
                return cell
            case If(condition, then, otherwise):
                return self._apply(Do.SELECT, condition, then, otherwise)
            case Op("dot", (u, v)) if is_vector(u) and is_vector(v):
                return self.emit(Do.DOT, Kind.SCALAR, self.compute(u), self.compute(v))
            case Op("+", (c, Op("neg", (Op("*", (a, b)),)))) if is_vector(b) and not is_vector(a):
                return self.compute(c + _scaled(-a, b))
            case Op("+", (a, Op("neg", (b,)))):
                return self._apply(Do.SUBTRACT, a, b)
            case Op("+", (c, Op("*", (a, b))) | (Op("*", (a, b)), c)) if is_vector(a * b):
                return self._apply(Do.MULTIPLY_ADD, a, b, c)
            case Op() if (simpler := _simpler(node)) is not None:
                return self.compute(simpler)
            case Op(name, args):
                return self._apply(OPERATIONS[name], *args)
        raise TypeError(f"not a formula of cells: {node!r}")

    def _apply(self, do: Do, *operands: Expr | Rel) -> Cell:
        cells = [self.compute(operand) for operand in operands]
        return self.emit(do, max(Kind.SHARED, *(cell.kind for cell in cells)), *cells)

    def _spread(self, cell: Cell, needed: Kind) -> Cell:
        if cell.kind != Kind.SHARED or needed == Kind.SHARED:
            return cell
        if (Do.SPREAD, cell) not in self._computed:
            self._computed[Do.SPREAD, cell] = self._allocate(Kind.SCALAR)
            self._append(Do.SPREAD, self._computed[Do.SPREAD, cell], cell)
        return self._computed[Do.SPREAD, cell]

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


def _simpler(op: Op) -> Expr | None:
    """The same value in terms of the machine's own operations, where those are not used yet."""
    match op.name, op.args:
        case name, args if len(args) > 2:
            return fold(partial(call, name), args)
        case "dot", _:
            # One side is the zero vector, written as the number 0.
            return ZERO
        case "norm", (v,):
            return call("sqrt", squared_norm(v))
        case "neg", (a,):
            return -1 * a
        case "ceil", (a,):
            return -call("floor", -a)
        case "*", (Num(q), a) | (a, Num(q)) if 1 < q.denominator < 2**53 and not is_vector(a):
            # One rounding keeps ties such as 0.1*t == 0.3 at t = 3.
            return q.numerator * a / q.denominator
        case "^", (a, Num(q)) if q == Fraction(1, 2):
            return call("sqrt", a)
        case "^", (Op("norm", (v,)), Num(q)) if q % 2 == 0:
            return squared_norm(v) ** (q / 2)
        case "^", (a, Num(q)) if q in (1, 2, 3, 4):
            return a if q == 1 else a ** lift(q - 1) * a
        case "^", (a, Op("neg", (Num(q),))):
            return ONE / a**q
    return None


def _scaled(scalar: Expr, vector: Expr) -> Expr:
    """The product, with the scalar factors gathered so that the vector is multiplied once."""
    match vector:
        case Op("*", (a, b)) if not is_vector(a):
            return _scaled(scalar * a, b)
    return scalar * vector
