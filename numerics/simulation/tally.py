"""Means and standard errors, merged block by block."""

from __future__ import annotations

import math
from dataclasses import dataclass

from numerics.simulation.machine.instructions import Floats

OVERFLOW = 1e140
"""A squared error above this counts as infinite, since sums of its square may not be doubles."""
CONFIDENCE = 1.96


@dataclass(frozen=True)
class Estimate:
    """The simulated Y_t. The mean is over all runs, those that diverged included."""

    t: int
    mean: float
    standard_error: float
    diverged: int
    largest_share: float
    """How much of the mean is due to one run. When it is large, the standard error is too low."""
    exact: float | None
    """Y_t by the exact recurrence, iterated in doubles, where there is one."""

    @property
    def margin(self) -> float:
        """Half the width of a 95% confidence interval."""
        return CONFIDENCE * self.standard_error


@dataclass(frozen=True)
class Tally:
    """Independent observations of the squared error at one time."""

    count: int
    mean: float
    scatter: float
    """The sum of squared deviations from the mean."""
    largest: float
    diverged: int
    exact: float | None

    @staticmethod
    def of(errors: Floats, far: float, exact: float | None, *, cohort: bool) -> Tally:
        """The runs of a cohort depend on each other, so together they are one observation."""
        count = 1 if cohort else len(errors)
        diverged = int((~(errors <= min(far, OVERFLOW))).sum())
        if not (errors <= OVERFLOW).all():
            return Tally(count, math.inf, math.inf, math.inf, diverged, exact)
        mean = float(errors.mean())
        scatter = 0.0 if cohort else float(((errors - mean) ** 2).sum())
        return Tally(count, mean, scatter, float(errors.max()), diverged, exact)

    def merged(self, other: Tally) -> Tally:
        count, gap = self.count + other.count, other.mean - self.mean
        mean = self.mean + gap * other.count / count
        scatter = self.scatter + other.scatter + gap * gap * self.count * other.count / count
        if not math.isfinite(gap):
            mean = scatter = math.inf
        largest, diverged = max(self.largest, other.largest), self.diverged + other.diverged
        return Tally(count, mean, scatter, largest, diverged, self.exact)

    def estimate(self, t: int, runs: int) -> Estimate:
        standard_error = math.sqrt(self.scatter / (self.count - 1) / self.count)
        share = self.largest / (runs * self.mean) if 0 < self.mean < math.inf else 0.0
        return Estimate(t, self.mean, standard_error, self.diverged, share, self.exact)
