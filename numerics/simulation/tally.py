"""Means and standard errors, merged block by block, and when to doubt them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from numerics.simulation.experiment import Experiment
from numerics.simulation.machine.instructions import Floats

OVERFLOW = 1e140
"""A squared error above this counts as infinite, since sums of its square may not be doubles."""
CONFIDENCE = 1.96
DOMINANT_SHARE = 0.2
ENOUGH_RUNS = 100
SURPRISE = 5
"""In standard errors."""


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

    def gain_over(self, base: Estimate) -> tuple[float, float]:
        """The other error over this one, with a first-order standard error."""
        if self.mean == base.mean and math.isfinite(self.mean):
            return 1.0, 0.0
        if self.mean in (0, math.inf):
            return (0.0 if self.mean else math.inf), 0.0
        gain = base.mean / self.mean
        return gain, math.hypot(base.standard_error, gain * self.standard_error) / self.mean


@dataclass(frozen=True)
class Observations:
    """Independent observations of the squared error at one time."""

    count: int
    mean: float
    scatter: float
    """The sum of squared deviations from the mean."""
    largest: float
    diverged: int
    exact: float | None

    @staticmethod
    def of(errors: Floats, far: float, exact: float | None, *, cohort: bool) -> Observations:
        """The runs of a cohort depend on each other, so together they are one observation."""
        count = 1 if cohort else len(errors)
        diverged = int((~(errors <= min(far, OVERFLOW))).sum())
        if not (errors <= OVERFLOW).all():
            return Observations(count, math.inf, math.inf, math.inf, diverged, exact)
        mean = float(errors.mean())
        scatter = 0.0 if cohort else float(((errors - mean) ** 2).sum())
        return Observations(count, mean, scatter, float(errors.max()), diverged, exact)

    def merged(self, other: Observations) -> Observations:
        count, gap = self.count + other.count, other.mean - self.mean
        mean = self.mean + gap * other.count / count
        scatter = self.scatter + other.scatter + gap * gap * self.count * other.count / count
        if not math.isfinite(gap):
            mean = scatter = math.inf
        largest, diverged = max(self.largest, other.largest), self.diverged + other.diverged
        return Observations(count, mean, scatter, largest, diverged, self.exact)

    def estimate(self, t: int, runs: int) -> Estimate:
        standard_error = math.sqrt(self.scatter / (self.count - 1) / self.count)
        share = self.largest / (runs * self.mean) if 0 < self.mean < math.inf else 0.0
        return Estimate(t, self.mean, standard_error, self.diverged, share, self.exact)


def cautions(experiment: Experiment, estimates: Sequence[Estimate]) -> Iterator[str]:
    """Why the means should not be taken at face value, if there is a reason."""
    runs, far = experiment.runs, experiment.objective.far
    worst = max(estimates, key=lambda e: e.diverged)
    if worst.diverged:
        yield (
            f"Diverged: at t = {worst.t}, {worst.diverged:,} of {runs:,} runs have a squared "
            f"error above {min(far, OVERFLOW):.3g}. They count in the mean. Try a smaller step."
        )
        return
    for e in estimates:
        if e.exact is not None and not e.exact <= far:
            yield (
                f"Diverges in mean square: the exact Y_t is {e.exact:.3g} at t = {e.t}, because of "
                "runs too rare to have been sampled. Try a smaller step."
            )
            return
    if runs >= ENOUGH_RUNS and (heavy := next(filter(_is_heavy_tailed, estimates), None)):
        yield (
            f"Heavy tails: at t = {heavy.t} the mean rests on rare runs, so it and its standard "
            "error are probably too low. More runs help."
        )


def _is_heavy_tailed(e: Estimate) -> bool:
    missed = e.exact is not None and e.exact * (1 - 1e-6) - e.mean > SURPRISE * e.standard_error
    return missed or e.largest_share > DOMINANT_SHARE
