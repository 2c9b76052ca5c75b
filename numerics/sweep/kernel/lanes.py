"""Run a compiled kernel on a handful of grid points at once, one in each vector lane."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import NDArray

from numerics.arithmetic.balls import precision
from numerics.arithmetic.evaluator import Evaluator, Routine
from numerics.orbit.checklist import Checklist
from numerics.sweep.kernel.assembly import BLOCK, STRIDE
from numerics.sweep.kernel.compiler import load_library
from numerics.sweep.kernel.functions import CONSTANT_BITS
from numerics.sweep.kernel.layout import encode, pack, unpack
from numerics.sweep.kernel.reals import Packed
from numerics.sweep.kernel.source import RECORDS, Source
from numerics.sweep.kernel.state import pairs

OFFSETS = np.arange(STRIDE, dtype=float)


class Kernel:
    """A checklist compiled for one number format and vector width, for one thread at a time."""

    def __init__(self, checklist: Checklist, kind: type[Packed], width: int) -> None:
        self.source = source = Source(checklist, kind, width)
        self._library = load_library(source.text)
        self._steps, self._tabulate = map(self._library.function, ("steps", "tabulate"))
        self._table = _aligned(source.registers.columns, STRIDE)
        self._tabulated: tuple[int, int] | None = None
        stepper = checklist.stepper
        self.setup = Routine(stepper.program, [*source.registers.constants, *stepper.first])

    def run(self, work: NDArray[np.float64], t: int, count: int) -> None:
        arguments = work.ctypes.data, self._table.ctypes.data, count
        if self._tabulated != (t, count):
            padded = count + self.source.width
            np.add(OFFSETS[:padded], t, out=self._table[0, :padded])
            self._tabulate(*arguments)
            self._tabulated = t, count
        self._steps(*arguments)


class Lanes:
    """The states and the tallies of up to `width` points, all at the same index `t`."""

    def __init__(self, kernel: Kernel, points: Sequence[Mapping[str, Fraction]]) -> None:
        self._kernel, self._source = kernel, kernel.source
        self._work = _aligned(self._source.layout.size, self._source.width)
        self._stepper = self._source.checklist.stepper
        self.t = self._stepper.start
        for name in ("ended", *((record, "key") for record in RECORDS)):
            self._rows(name)[:] = np.inf
        with precision(CONSTANT_BITS):
            for lane, values in enumerate(points):
                balls = Evaluator(kernel.setup, kernel.setup.constants(values)).balls
                for register in self._source.registers.constants:
                    self._put(("constant", register), lane, [balls[register]])
                self.seed(lane, [balls[register] for register in self._stepper.first])
        self._work[:, len(points) :] = self._work[:, :1]
        self._before = self._work[self._source.tally].copy()

    def run(self, start: int, stop: int) -> None:
        """Tally the steps from start to stop, at most BLOCK. Any before start are only iterated."""
        self._before[:] = self._work[self._source.tally]
        while self.t < start:
            self._kernel.run(self._work, self.t, count := min(BLOCK, start - self.t))
            self.t += count
            self._work[self._source.tally] = self._before
        self._kernel.run(self._work, start, stop - start)
        self.t = stop

    def take_back(self, lane: int) -> None:
        """Forget the lane's tally of the last run."""
        self._work[self._source.tally, lane] = self._before[:, lane]

    def count(self, name: Hashable) -> list[float]:
        values: list[float] = self._rows(name)[0].tolist()
        return values

    def added(self, name: str) -> list[float]:
        """What the last run added to a count."""
        rows = self._source.layout.rows(name)
        values: list[float] = (self._work[rows] - self._before[rows])[0].tolist()
        return values

    def state(self, lane: int, name: Hashable = "state") -> list[arb]:
        """The enclosure of the state now, or the one kept under (record, "state")."""
        with precision(CONSTANT_BITS):
            return unpack(self._source.kind, self._rows(name)[:, lane].tolist())

    def seed(self, lane: int, state: Sequence[arb]) -> None:
        """Go on from this enclosure of the state."""
        kind = self._source.kind
        with precision(CONSTANT_BITS):
            self._put("state", lane, [x + arb(0, kind.TINY) for x in state])
            if self._stepper.coupled:
                self._seed_ellipsoid(lane)

    def _seed_ellipsoid(self, lane: int) -> None:
        """Start from an ellipsoid around the box, and widen the box to one around that."""
        kind = self._source.kind
        box = self._rows("state")[:, lane].reshape(-1, 2, kind.PARTS).copy()
        size = len(box)
        radii = [kind.decode(radius) for radius in box[:, 1].tolist()]
        box[:, 1] = [encode(kind, radius * size, upwards=True) for radius in radii]
        self._rows("state")[:, lane] = box.ravel()
        entries = (radii[i] ** 2 * size * (i == j) for i, j in pairs(size))
        shape = [encode(kind, entry.upper(), upwards=True) for entry in entries]
        self._rows("ellipsoid")[:, lane] = np.ravel(shape)

    def _put(self, name: Hashable, lane: int, balls: Sequence[arb]) -> None:
        self._rows(name)[:, lane] = [part for x in balls for part in pack(self._source.kind, x)]

    def _rows(self, name: Hashable) -> NDArray[np.float64]:
        return self._work[self._source.layout.rows(name)]


def _aligned(rows: int, columns: int) -> NDArray[np.float64]:
    """Zeros that begin at a cache line."""
    memory = np.zeros(rows * columns + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + rows * columns].reshape(rows, columns)
