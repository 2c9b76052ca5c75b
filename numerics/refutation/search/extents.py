"""Aggregates in floats, for many candidates at once, and how far their ranges extend.

Each bound variable adds an axis in front. A range is accumulated along that axis and read at its
upper limit, so a running sum costs one addition a step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from numerics.refutation.replay.aggregates import aggregates
from numerics.refutation.search.floats import Array, Sheet
from proofs.formula.program import Program
from proofs.formula.tree import (
    Expr,
    Over,
    Rel,
    T,
    TermAt,
    depends_on_index,
    free_variables,
    sequence_names,
    substitute,
    walk,
)

ACCUMULATIONS: Mapping[str, tuple[np.ufunc, float, float]] = {
    "sum": (np.add, 0, 0),
    "prod": (np.multiply, 1, 1),
    "min_over": (np.minimum, np.inf, np.nan),
    "max_over": (np.maximum, -np.inf, np.nan),
}
"""The operation, its neutral element, and the value of an empty range."""


@dataclass(frozen=True)
class Totals:
    program: Program
    terms: Mapping[str, Array]
    """A row for each index from `start`, and a column for each candidate."""
    start: int
    span: tuple[int, int]
    """A range that leaves these indices has no value."""

    def reader(self, leaf: Callable[[Expr], Array], axes: int = 2) -> Callable[[Expr], Array]:
        """`leaf`, extended to aggregates. Its values have at most this many axes."""

        def read(node: Expr) -> Array:
            if not isinstance(node, Over | TermAt):
                return leaf(node)
            frame = Sheet(self.program, self.reader(leaf, axes))
            if isinstance(node, TermAt):
                return self._term(node.name, np.asarray(frame(node.index)))
            return self._over(node, frame, leaf, axes)

        return read

    def _term(self, name: str, index: Array) -> Array:
        rows, place = self.terms[name], index - self.start
        exists = (place >= 0) & (place < len(rows))
        values = rows[np.where(exists, place, 0).astype(int), np.arange(rows.shape[1])]
        return values if exists.all() else np.where(exists, values, np.nan)

    def _over(self, over: Over, frame: Sheet, leaf: Callable[[Expr], Array], axes: int) -> Array:
        operation, neutral, empty = ACCUMULATIONS[over.name]
        low, high = np.asarray(frame(over.low)), np.asarray(frame(over.high))
        first = int(np.min(low, where=low >= self.span[0], initial=self.span[1]))
        last = int(np.max(high, where=high <= self.span[1], initial=first))
        k = np.arange(first, last + 1, dtype=float).reshape(-1, *[1] * axes)
        inside = self.reader(lambda node: k if node == over.variable else leaf(node), axes + 1)
        summands = np.where(k >= low, Sheet(self.program, inside)(over.body), neutral)
        reached = (high >= first) & (high <= last)
        place = np.where(reached, high - first, 0).astype(int)
        place = place.reshape((1,) * (axes + 1 - place.ndim) + place.shape)
        values = np.take_along_axis(operation.accumulate(summands, axis=0), place, axis=0)
        values = np.where(high < low, empty, np.where(reached & (low >= first), values, np.nan))
        while values.ndim > 1 and len(values) == 1:
            values = values[0]
        return values


def demands(*nodes: Expr | Rel) -> Iterator[tuple[str | None, Expr]]:
    """The computed indices at the ends of the ranges, with their sequences, and the limits."""
    for x in aggregates(*nodes):
        found: list[tuple[str | None, Expr]] = []
        if isinstance(x, TermAt):
            found.append((x.name, x.index))
        else:
            found += [(None, x.low), (None, x.high)]
            for name, index in demands(x.body):
                # An index that is the variable plus something else is largest at the upper limit.
                rising = x.variable in (index, *getattr(index, "args", ())[:1])
                ends = (x.high,) if rising and name else (x.low, x.high)
                found += [(name, substitute(index, {x.variable: end})) for end in ends]
        plain = (entry for entry in found if not aggregates(entry[1]))
        yield from dict.fromkeys(entry for entry in plain if not sequence_names(entry[1]))


def dimension(claim: Sequence[Rel], stage: Sequence[Rel]) -> int:
    """The power of a run's length that the work on its sums grows with."""

    def axes(over: Over) -> int:
        varying: set[Expr] = {over.variable, *free_variables(over.body, over.low)}
        return len(varying | ({T} if depends_on_index(over.body, over.low) else set()))

    # A stage adds up its sums anew.
    own = [axes(x) for x in walk(*claim) if isinstance(x, Over)]
    return max([1, *own, *(max(axes(x), 2) for x in walk(*stage) if isinstance(x, Over))])
