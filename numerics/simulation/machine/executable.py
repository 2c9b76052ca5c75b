"""An assembled program, and a block of runs that executes it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from numerics.simulation.machine.cells import Cell
from numerics.simulation.machine.instructions import Code, Floats
from numerics.simulation.machine.kernel import FINISHED, execute
from numerics.simulation.machine.random import generators
from proofs.errors import InputError

Entry = TypeVar("Entry", np.float64, np.uint64)
CACHE_LINE = 64


class Segment(Enum):
    START = "once, before the first step"
    STEP = "from t to t + 1"
    MEASURE = "at each t that is reported"


@dataclass(frozen=True)
class Executable:
    code: Mapping[Segment, Code]
    constants: Floats
    """What each row of memory holds at first."""
    tables: Floats
    requirements: Mapping[tuple[Segment, int], tuple[str, str]]
    """The study's key and the complaint, for each REQUIRE instruction."""
    t: Cell


class Block:
    """Runs that advance together. Their whole state is here, so any worker can take them on."""

    def __init__(self, program: Executable, seed: np.random.SeedSequence, lanes: int) -> None:
        self.memory = _aligned(np.repeat(program.constants[:, None], lanes, axis=1))
        self.generators = _aligned(generators(seed, lanes))

    def run(self, program: Executable, segment: Segment, times: int = 1) -> None:
        place = execute(program.code[segment], times, self.memory, self.generators, program.tables)
        if place != FINISHED:
            key, complaint = program.requirements[segment, place]
            raise InputError(f"at t = {self.memory[program.t.row, 0]:.0f}, {complaint}", key=key)


def _aligned(array: NDArray[Entry]) -> NDArray[Entry]:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    room = np.empty(array.size + CACHE_LINE, array.dtype)
    first = -room.ctypes.data % CACHE_LINE // array.itemsize
    room[first : first + array.size] = array.ravel()
    return room[first : first + array.size].reshape(array.shape)
