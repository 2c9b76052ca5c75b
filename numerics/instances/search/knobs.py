"""The free numbers of a family of instances. Whatever they are, the equalities of a class hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
LARGEST = 300.0
DENOMINATORS = (2, 3, 4, 5, 8, 10, 16, 20, 32, 50, 100, 300, 1000, 10**4, 10**6)


@dataclass(frozen=True)
class KnobRange:
    low: float
    high: float
    simple: tuple[Fraction, ...]
    """The simplest first. The first three are the corners, where most counterexamples are."""

    @staticmethod
    def of(low: float, high: float, simple: str) -> KnobRange:
        return KnobRange(low, high, tuple(map(Fraction, simple.split())))

    @cached_property
    def floats(self) -> Array:
        return np.array(self.simple, dtype=float)

    def preferring(self, value: int | Fraction) -> KnobRange:
        return replace(self, simple=tuple(dict.fromkeys([Fraction(value), *self.simple])))

    def sample(self, random: np.random.Generator, plainness: Array) -> Array:
        """`plainness` is each candidate's chance of a simple value."""
        size = len(plainness)
        dice, normal = random.random((3, size)), random.standard_normal(size)
        if self.high == inf:
            values = np.exp(1.5 * normal) * np.where((self.low < 0) & (dice[0] < 0.35), -1, 1)
        else:
            share = np.where(dice[0] < 0.5, dice[1], 1 / (1 + np.exp(3 * normal)))
            values = self.low + (self.high - self.low) * share
        ranks = np.minimum(random.geometric(0.45, size) - 1, len(self.simple) - 1)
        return np.where(dice[2] < plainness, self.floats[ranks], self.clipped(values))

    def moved(self, values: Array, steps: Array) -> Array:
        """By steps that are relative to the distance from the nearest end, or from zero."""
        if self.high == inf:
            off_zero = (steps if self.low < 0 else np.abs(steps)) / 4
            return self.clipped(np.where(values == 0, off_zero, values * np.exp(steps)))
        room = np.minimum(values - self.low, self.high - values)
        return self.clipped(values + steps * np.where(room == 0, 0.25, room))

    def clipped(self, values: Array) -> Array:
        return np.clip(values, max(self.low, -LARGEST), min(self.high, LARGEST))

    def exactly(self, value: float) -> Fraction:
        return next((x for x in self.simple if float(x) == value), Fraction(float(value)))

    def near(self, value: float) -> list[Fraction]:
        """Rationals to put in a value's place, the simplest first."""
        exactly = Fraction(value)
        rounded = (exactly.limit_denominator(limit) for limit in DENOMINATORS)
        options = dict.fromkeys([*self.simple, Fraction(round(value)), *rounded])
        return [x for x in options if self.low <= x <= self.high]


SHARE = KnobRange.of(0, 1, "1 0 1/2 1/4 3/4 1/3 2/3 3/5 4/5 1/8 1/10 9/10")
CHANCE = KnobRange.of(1e-3, 1 - 1e-3, "1/2 1/4 3/4 1/3 2/3 1/10 9/10")
BALANCE = KnobRange.of(-1, 1, "0 1 -1 1/2 -1/2")
LENGTH = KnobRange.of(1e-4, inf, "1 2 1/2 3 4 1/4 1/3 5 10 1/10")
SIZE = KnobRange.of(0, inf, "0 1 2 1/2 3 4 1/4 5 10")
SIGNED = KnobRange.of(-inf, inf, "0 1 -1 2 1/2 -2 -1/2 3 4 10")
ZERO_FIRST, HALF_FIRST = SHARE.preferring(0), SHARE.preferring(Fraction(1, 2))
ONE_FIRST = SIGNED.preferring(1)


class Knobs(Protocol):
    def __call__(self, name: str, scale: KnobRange) -> Any: ...


class KnobTable:
    """A column for each candidate. A knob that is new is drawn at random."""

    def __init__(
        self,
        random: np.random.Generator,
        size: int,
        rows: Mapping[str, Array] | None = None,
        *,
        plain: bool = False,
    ) -> None:
        self.random, self.size, self.rows = random, size, dict(rows or {})
        self.scales: dict[str, KnobRange] = {}
        self._plainness = random.uniform(1 if plain else 0.2, 1, size)

    def __call__(self, name: str, scale: KnobRange) -> Array:
        self.scales[name] = scale
        if name not in self.rows:
            self.rows[name] = scale.sample(self.random, self._plainness)
            self.rows[name][0] = scale.floats[0]
        return self.rows[name]

    @staticmethod
    def joined(tables: Sequence[KnobTable]) -> KnobTable:
        first = tables[0]
        rows = {name: np.hstack([table.rows[name] for table in tables]) for name in first.rows}
        whole = KnobTable(first.random, first.size * len(tables), rows)
        whole.scales = first.scales
        return whole

    def oddness(self) -> Array:
        """For each candidate, about how much a reader has to take in."""
        total = np.zeros(self.size)
        for name, scale in self.scales.items():
            matches = self.rows[name] == scale.floats[:, None]
            total += np.where(matches.any(axis=0), np.sqrt(matches.argmax(axis=0)), 6)
        return total

    def bred(self, parents: Array, brood: int) -> KnobTable:
        """So many children of each of these columns, of which the first is a copy."""
        size, random, parents = len(parents) * brood, self.random, parents.repeat(brood)
        child = KnobTable(random, size)
        rate = random.choice([1.2, 2.5, len(self.rows)], size) / max(len(self.rows), 1)
        rate[::brood] = 0
        reach = np.exp(random.uniform(-4, 0.7, size))
        for name, scale in self.scales.items():
            values, dice = self.rows[name][parents], random.random(size)
            moved = scale.moved(values, reach * random.standard_normal(size))
            afresh = scale.sample(random, child._plainness)
            changed = np.where(dice < np.minimum(rate / 4, 0.15), afresh, moved)
            child.rows[name] = np.where(dice < rate, changed, values)
        return child
