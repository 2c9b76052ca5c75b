"""The workspace of a kernel: named runs of vectors, and balls as they are stored there."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

from flint import arb

from numerics.sweep.kernel.assembly import Mask, Node, load, slot
from numerics.sweep.kernel.reals import Double, Packed


class Layout:
    def __init__(self) -> None:
        self.size = 0
        self._places: dict[Hashable, range] = {}

    def places(self, name: Hashable, count: int = 1) -> range:
        """The rows under this name. The first call reserves them."""
        if name not in self._places:
            self._places[name] = range(self.size, self.size + count)
            self.size += count
        return self._places[name]

    def rows(self, name: Hashable) -> slice:
        places = self._places[name]
        return slice(places.start, places.stop)

    def read(self, name: Hashable) -> Double:
        return Double(load(slot(self.places(name)[0])))

    def read_all(
        self, name: Hashable, kind: type[Packed], count: int, *, varies: bool = True
    ) -> list[Packed]:
        parts = [
            Double(load(slot(p), varies=varies)) for p in self.places(name, count * kind.PARTS)
        ]
        return [kind.join(parts[i : i + kind.PARTS]) for i in range(0, len(parts), kind.PARTS)]

    def write(self, name: Hashable, *values: Packed) -> list[tuple[Node, Node]]:
        parts = [part.node for value in values for part in value.parts()]
        return list(zip(map(slot, self.places(name, len(parts))), parts, strict=True))

    def update(self, name: Hashable, mask: Mask, *values: Packed) -> list[tuple[Node, Node]]:
        """Write in the lanes of the mask only."""
        return [
            (address, Double(new).where(mask, Double(load(address))).node)
            for address, new in self.write(name, *values)
        ]


def pack(kind: type[Packed], value: arb) -> list[float]:
    """The parts of a midpoint and of a radius that enclose the ball."""
    mid = encode(kind, value.mid() if abs(value.mid()) >= kind.TINY else arb(0), upwards=False)
    error = (value - kind.decode(mid)).abs_upper()
    return [*mid, *encode(kind, arb(kind.TINY) if 0 < error < kind.TINY else error, upwards=True)]


def unpack(kind: type[Packed], parts: Sequence[float]) -> list[arb]:
    numbers = [kind.decode(parts[i : i + kind.PARTS]) for i in range(0, len(parts), kind.PARTS)]
    return [mid + arb(0, radius) for mid, radius in zip(numbers[::2], numbers[1::2], strict=True)]


def encode(kind: type[Packed], value: arb, *, upwards: bool) -> tuple[float, ...]:
    """The parts of a ball of radius zero, rounded up or to nearest."""
    if not value.is_finite():
        return kind.encode(math.nan, 0)
    mantissa, exponent = map(int, value.man_exp())
    excess = mantissa.bit_length() - 53
    if excess > 0:
        mantissa = (mantissa + ((1 << excess) - 1 if upwards else 1 << excess - 1)) >> excess
    else:
        mantissa <<= -excess
    return kind.encode(mantissa / 2**52, exponent + excess + 52)
