"""The result of `simulate`, and what that of `compare` shares with it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from numerics.arithmetic.values import number_text, values_text
from numerics.simulation.tally import Estimate
from proofs.formula.text import text
from proofs.formula.tree import ONE, Expr, Num, Sym, rewrite
from proofs.study.methods import settings_of
from proofs.study.model import Algorithm, Study
from rateproof.report.shown import Tabled


@dataclass(frozen=True, kw_only=True)
class Simulated:
    """What was run. Whatever comes of it is evidence, never a proof."""

    study: str
    parameters: Mapping[str, Fraction]
    dimension: int
    runs: int
    seed: int
    notes: tuple[str, ...]

    @property
    def place(self) -> str:
        shown = values_text(self.parameters), f"dimension {self.dimension:,}"
        return ", ".join(filter(None, shown))

    def to_json(self) -> dict[str, object]:
        return {
            "kind": "simulation",
            "study": self.study,
            "parameters": {name: number_text(value) for name, value in self.parameters.items()},
            "dimension": self.dimension,
            "runs": self.runs,
            "seed": self.seed,
            "notes": list(self.notes),
        }


@dataclass(frozen=True, repr=False)
class Simulation(Tabled, Simulated):
    """Estimates of Y_t = E‖w_t − w*‖²."""

    method: str
    step: str
    settings: Mapping[str, str]
    values: tuple[Estimate, ...]

    @property
    def diverged(self) -> bool:
        return any(value.diverged for value in self.values)

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "method": self.method,
            "step": self.step,
            "settings": dict(self.settings),
            "values": [estimate_json(value) for value in self.values],
            "diverged": self.diverged,
        }

    _view = "rateproof.api.simulate.view:render"
    _chart = "rateproof.api.simulate.view:chart"

    def _gist(self) -> str:
        return f"of {self.study}: {self.method}, {self.runs:,} runs"


def rule_text(formula: Expr, index: str) -> str:
    """A step or a setting as one would type it, with 0.999 for 999/1000."""

    def decimal(node: Expr) -> Expr:
        if not isinstance(node, Num) or node.value.denominator == 1 or node.value < 0:
            return node
        return Sym(f"{Decimal(shown):g}") if "." in (shown := number_text(node.value)) else node

    return text(rewrite(formula, decimal), index)


def described(study: Study, algorithm: Algorithm) -> tuple[str, dict[str, str]]:
    """The step and the settings as text. A batch of one goes without saying."""
    index, settings = study.index, settings_of(replace(study, algorithm=algorithm))
    step = "optimal" if isinstance(algorithm.step, str) else rule_text(algorithm.step, index)
    return step, {n: rule_text(e, index) for n, e in settings.items() if (n, e) != ("batch", ONE)}


def algorithm_text(step: str, settings: Mapping[str, str]) -> str:
    return ", ".join([step, *(f"{name} {value}" for name, value in settings.items())])


def estimate_json(estimate: Estimate) -> dict[str, object]:
    return {
        "t": estimate.t,
        "mean": repr(estimate.mean),
        "standard_error": repr(estimate.standard_error),
        "diverged": estimate.diverged,
        "exact": None if estimate.exact is None else repr(estimate.exact),
    }
