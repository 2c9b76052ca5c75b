"""The result of `compare`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from numerics.simulation.tuner import TuningBudget
from rateproof.api.compare.bounds import BoundCurve
from rateproof.api.compare.contest import MethodCurve
from rateproof.api.simulate.result import Simulated, estimate_json
from rateproof.report.shown import Tabled


@dataclass(frozen=True, repr=False)
class MethodComparison(Tabled, Simulated):
    """Each method's simulated error beside the bounds. The simulated part is never a proof."""

    budget: TuningBudget
    methods: tuple[MethodCurve, ...]
    """The first is the baseline: optimal SGD or, without an exact recurrence, tuned SGD."""
    bounds: tuple[BoundCurve, ...]
    files: tuple[Path, ...] = ()

    def gain(self, curve: MethodCurve) -> tuple[float, float]:
        """The baseline's last error over the curve's, with a first-order standard error."""
        return curve.values[-1].gain_over(self.methods[0].values[-1])

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "steps": self.budget.steps,
            "tuning": {"trials": self.budget.trials, "runs": self.budget.runs},
            "baseline": self.methods[0].name,
            "methods": [self._curve_json(curve) for curve in self.methods],
            "bounds": [self._bound_json(bound) for bound in self.bounds],
            "files": [str(path) for path in self.files],
        }

    def _curve_json(self, curve: MethodCurve) -> dict[str, object]:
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

    def _bound_json(self, bound: BoundCurve) -> dict[str, object]:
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

    _view = "rateproof.api.compare.view:render"
    _chart = "rateproof.api.compare.files:chart"

    def _gist(self) -> str:
        return f"on {self.study}: {len(self.methods)} methods, {len(self.bounds)} bounds"
