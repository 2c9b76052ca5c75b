"""The values of one parameter for which an inequality, or a shape of step, has multipliers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from proofs.formula.floats import Floats
from proofs.formula.tree import Expr, Sym, symbols
from proofs.rates.potentials.coefficients import simplified
from proofs.rates.potentials.ranges import Ranges
from proofs.rates.potentials.step import Aim

GRID = 10 ** np.linspace(-4, 4, 25)
BISECTIONS, LOOSE_FORMULAS = 17, 3


class Threshold:
    """At each sample point, an interval of positive values, found by bisection."""

    def __init__(self, ranges: Ranges, name: Sym, constants: list[Expr]) -> None:
        self.ranges, self.name = ranges, name
        self.monomials = ranges.monomials([c for c in constants if name.name not in symbols(c)])
        count = len(ranges.points)
        self.low, self.high, self.exists = np.zeros(count), np.full(count, np.inf), False
        # A large problem that fails at the first point is not worth the others.
        glance = GRID[::6] if ranges.is_large else GRID
        if not count or not any(ranges.allow_each(name, [value])[0] for value in glance):
            return
        passing = np.array([ranges.allow_each(name, np.full(count, value)) for value in GRID])
        self.exists = bool(passing.any(0).all())
        if self.exists:
            self.low = self._edge(passing.argmax(0), -1, 0)
            self.high = self._edge(len(GRID) - 1 - passing[::-1].argmax(0), 1, np.inf)

    def _edge(self, last: Floats, outward: int, unbounded: float) -> Floats:
        beyond = np.clip(last + outward, 0, len(GRID) - 1)
        good, bad = GRID[last], GRID[beyond]
        for _ in range(BISECTIONS if (beyond != last).any() else 0):
            passes = self.ranges.allow_each(self.name, middle := np.sqrt(good * bad))
            good, bad = np.where(passes, middle, good), np.where(passes, bad, middle)
        return np.where(beyond == last, unbounded, good)

    @property
    def aim(self) -> Aim:
        """Where both ends are limited, no value is best."""
        has_least, has_largest = (self.low > 0).mean() > 0.5, np.isfinite(self.high).mean() > 0.5
        return "simplest" if has_least == has_largest else "least" if has_least else "largest"

    def formulas(self, aim: Aim) -> Iterator[Expr]:
        """The edge itself, and then simple values near it."""
        low, high, monomials = self.low, self.high, self.monomials
        edges = {"least": [low], "largest": [high], "simplest": [low, high]}[aim]
        exact = chain.from_iterable(islice(monomials.through(edge), 1) for edge in edges)
        near = islice(monomials.between(low, high, aim), LOOSE_FORMULAS)
        yield from chain(near, exact) if aim == "simplest" else exact
        if aim == "least" and (low <= 1).all():
            gains = monomials.between(np.zeros_like(low), 1 - low, "largest")
            yield from (simplified(1 - gain) for gain in islice(gains, 1))
        yield from near
