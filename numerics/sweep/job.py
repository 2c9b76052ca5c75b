"""What a sweep is to check, in a form that can be sent to a worker, and the limits on its size."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil, inf, log2

from numerics.arithmetic.formula import Formula, Undefined
from numerics.arithmetic.values import Assumptions, values_text
from numerics.orbit.iteration import Iteration
from numerics.sweep.grid import Grid
from numerics.sweep.judge import REACH
from proofs.errors import InputError, argument
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, Rel, terms

DEFAULT_DIGITS, SHOWN_DIGITS, MAX_DIGITS = 50, 15, 2000
MAX_POINTS = 10**6
MAX_STEPS = 10**10
MAX_COMPARISONS = {"fast": 10**12, "mpmath": 10**8, "far": 10**7}
CLUSTER_FACTOR = 100
"""How many times more comparisons a job may have on an executor that the user brings."""


@dataclass(frozen=True)
class Job:
    iteration: Iteration
    statement: tuple[Rel, ...]
    when: tuple[Rel, ...]
    """Selects the t to compare."""
    conditions: tuple[Rel, ...]
    """Select the points."""
    integers: tuple[str, ...]
    grid: Grid
    times: Sequence[int]
    """A range from the first index, or for the engine `far` any rising indices."""
    engine: str = "fast"
    digits: int | None = None
    index: str = "t"
    # The repr is the fingerprint of stored sweeps, and version 1 had neither of these.
    stand_in: bool = field(default=False, repr=False)
    """Whether the iteration follows one step rule, although the claim is about any."""
    least: str | None = field(default=None, repr=False)
    """The sequence that no other rule makes smaller, if only it ties the claim to the rule."""
    horizon: Expr | None = field(default=None, repr=False)
    """The one index at which each point is compared. `when` says so too."""
    partial: bool = field(default=False, repr=False)
    """Whether the step of a running sum may exclude sequences for which the claim is undefined."""
    written: tuple[Rel, ...] = field(default=(), repr=False)
    """The statement with its sums."""

    def up_to(self, horizon: int) -> Job:
        """The job for the points that have this horizon."""
        if self.iteration.chosen or self.engine == "far":
            return replace(self, times=(horizon,), engine="far")
        return replace(self, times=range(self.iteration.start, horizon + 1))

    def horizons(self, points: Mapping[int, Mapping[str, Fraction]]) -> dict[int, list[int]]:
        """The places of the points, by their horizon."""
        formula, found = Formula(self.horizon or ZERO), defaultdict(list)
        for place, values in points.items():
            try:
                horizon = formula.exact(values)
            except Undefined:
                horizon = None
            if horizon is None:
                shown = text(self.horizon or ZERO)
                raise InputError(f"the index {shown} has no value at {values_text(values)}")
            found[int(horizon)].append(place)
        return found

    @property
    def shown_digits(self) -> int:
        return self.digits or SHOWN_DIGITS

    @property
    def reach(self) -> dict[int, float]:
        """The precisions for close calls, each with the most steps that it is used for."""
        # An orbit may give up half of its bits.
        digits = self.digits or (DEFAULT_DIGITS if self.engine == "mpmath" else SHOWN_DIGITS)
        first = max(min(REACH), 2 * ceil(digits * log2(10)) + 32)
        higher = {bits: steps for bits, steps in REACH.items() if bits > first}
        if self.engine == "far":
            return dict.fromkeys((first, *(bits for bits in higher if bits <= 4096)), inf)
        return {first: REACH[min(REACH)] if self.engine == "fast" else inf, **higher}

    @property
    def assumptions(self) -> Assumptions:
        """What a point must meet. Conditions on terms that may range restrict those instead."""
        settled = [r for r in self.conditions if all(map(self.iteration.is_settled, terms(r)))]
        return Assumptions(settled, self.integers, self.iteration.meaning, self.index)


def check_size(engine: str, points: int, times: int, *, cluster: bool) -> None:
    if points > MAX_POINTS:
        message = f"the grid has {points:,} points and the limit is {MAX_POINTS:,}. Use fewer"
        raise InputError(message, key=argument("grid"))
    if times > MAX_STEPS + 1:
        advice = f"Use {argument('at')} to reach further, as in {argument('at', '1e18')}"
        message = f"the limit is {MAX_STEPS:,} steps. {advice}"
        raise InputError(message, key=argument("steps"))
    limit = MAX_COMPARISONS[engine] * (CLUSTER_FACTOR if cluster else 1)
    if points * times > limit:
        larger = f", or a cluster ({argument('scheduler')}) for {CLUSTER_FACTOR} times more"
        advice = "" if cluster else larger
        raise InputError(
            f"{points:,} points at {times:,} indices are {points * times:,} comparisons, and the "
            f"limit is {limit:,}. Use fewer points or steps{advice}",
            key=argument("grid"),
        )
