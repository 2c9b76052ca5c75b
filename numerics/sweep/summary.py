"""The totals of a sweep. They do not depend on the order in which points finish."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from math import inf

from flint import arb

from numerics.arithmetic.balls import precision
from numerics.sweep.margins import rank
from numerics.sweep.tally import LEVELS, PointResult, Record


def margin_rank(comparison: Record) -> float:
    with precision(64):
        margin = arb(comparison.margin)
        return rank(margin) if margin.is_finite() else inf


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    decided_by: Counter[str] = field(default_factory=Counter)
    _leaders: dict[str, tuple[float, int, PointResult]] = field(default_factory=dict)

    def add(self, result: PointResult) -> None:
        self.counts.update(
            points=1,
            skipped=int(bool(result.skipped)),
            comparisons=result.comparisons,
            violations=result.violations,
            violating_points=int(result.violations > 0),
            undecided=result.undecided,
            undefined=result.undefined,
            uncovered=result.uncovered,
            ended=int(result.ended is not None),
        )
        self.decided_by.update(dict(zip(LEVELS, result.decided_by, strict=True)))
        keys = {
            "skipped": 0 if result.skipped else None,
            "violation": result.violation.t if result.violation else None,
            "tie": result.tie.t if result.tie else None,
            "closest": margin_rank(result.closest) if result.closest else None,
            "undecided": result.first_undecided,
            "undefined": result.first_undefined,
            "uncovered": result.first_uncovered,
            "ended": result.ended,
        }
        for name, key in keys.items():
            if key is not None and (key, result.point) < self._leaders.get(name, (inf, inf))[:2]:
                self._leaders[name] = (key, result.point, result)

    def leader(self, name: str) -> PointResult | None:
        """The point with the least t or margin for this; of equals, the first in the grid."""
        return self._leaders[name][2] if name in self._leaders else None
