"""The result of `compare`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from numerics.arithmetic.values import number_text
from numerics.simulation.tuner import Budget
from rateproof.api.compare.bounds import Bound
from rateproof.api.compare.contest import Curve
from rateproof.api.simulate.result import estimate_json


@dataclass(frozen=True)
class Comparison:
    """Each method's simulated error beside the bounds. The simulated part is never a proof."""

    study: str
    parameters: Mapping[str, Fraction]
    dimension: int
    runs: int
    seed: int
    budget: Budget
    methods: tuple[Curve, ...]
    """The first is the baseline: optimal SGD or, without an exact recurrence, tuned SGD."""
    bounds: tuple[Bound, ...]
    notes: tuple[str, ...]
    files: tuple[Path, ...] = ()

    def gain(self, curve: Curve) -> tuple[float, float]:
        """The baseline's last error over the curve's, with a first-order standard error."""
        base, last = self.methods[0].values[-1], curve.values[-1]
        if last.mean == base.mean and math.isfinite(last.mean):
            return 1.0, 0.0
        if last.mean in (0, math.inf):
            return (0.0 if last.mean else math.inf), 0.0
        gain = base.mean / last.mean
        return gain, math.hypot(base.standard_error, gain * last.standard_error) / last.mean

    def to_json(self) -> dict[str, object]:
        return {
            "kind": "simulation",
            "study": self.study,
            "parameters": {name: number_text(value) for name, value in self.parameters.items()},
            "dimension": self.dimension,
            "steps": self.budget.steps,
            "runs": self.runs,
            "seed": self.seed,
            "tuning": {"trials": self.budget.trials, "runs": self.budget.runs},
            "baseline": self.methods[0].name,
            "methods": [self._curve_json(curve) for curve in self.methods],
            "bounds": [self._bound_json(bound) for bound in self.bounds],
            "notes": list(self.notes),
            "files": [str(path) for path in self.files],
        }

    def _curve_json(self, curve: Curve) -> dict[str, object]:
        gain, spread = self.gain(curve)
        return {
            "name": curve.name,
            "kind": curve.kind,
            "method": curve.method,
            "step": curve.step,
            "settings": dict(curve.settings),
            **estimate_json(curve.values[-1]),
            "gain": repr(gain),
            "gain_standard_error": repr(spread),
            "values": [estimate_json(value) for value in curve.values],
        }

    def _bound_json(self, bound: Bound) -> dict[str, object]:
        last = bound.values.get(self.budget.steps)
        return {
            "name": bound.name,
            "side": bound.side,
            "status": bound.status,
            "formula": bound.formula,
            "applies_to": bound.applies_to,
            "value": None if last is None else repr(last),
            "values": [{"t": t, "value": repr(value)} for t, value in bound.values.items()],
        }
