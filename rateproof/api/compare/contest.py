"""Tune every method, then run each on fresh samples."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass

from numerics.executors import Progress
from numerics.simulation.entrants import ENTRANTS
from numerics.simulation.experiment import Experiment
from numerics.simulation.plan import plan
from numerics.simulation.runs import run
from numerics.simulation.tally import Estimate, cautions
from numerics.simulation.tuner import Scales, TuningBudget, tune
from proofs.errors import InputError
from proofs.study.methods import METHODS
from proofs.study.model import Algorithm
from proofs.views import Part
from rateproof.api.simulate.bench import Bench
from rateproof.api.simulate.optimizer import optimizer_of
from rateproof.api.simulate.result import described


@dataclass(frozen=True, repr=False)
class MethodCurve(Part):
    """One algorithm's Y_t. `simulate` repeats it, given the method, step and settings."""

    name: str
    kind: str
    """`tuned` or `fixed` if it is simulated, and otherwise `exact`."""
    method: str
    step: str
    settings: Mapping[str, str]
    values: tuple[Estimate, ...]
    cautions: tuple[str, ...]


@dataclass(frozen=True)
class Contest:
    bench: Bench
    times: tuple[int, ...]
    runs: int
    seed: int
    executor: Executor | None

    def tuned(self, budget: TuningBudget, progress: Progress | None) -> list[MethodCurve]:
        objective, scales = self.bench.objective, Scales.of(self.bench.solution, budget.steps)
        defaults = {name: method.settings for name, method in METHODS.items()}
        winners = tune(
            objective, ENTRANTS, defaults, scales, budget, self.seed, self.executor, progress
        )
        plans = [plan(Experiment(objective, w, self.times, self.runs, self.seed)) for w in winners]
        return [
            self._curve(
                e.label, "tuned", Algorithm(w.step, w.method, w.settings), p.experiment, found
            )
            for e, w, p, found in zip(
                ENTRANTS, winners, plans, run(plans, self.executor), strict=True
            )
        ]

    def fixed(self, name: str, algorithm: Algorithm) -> MethodCurve:
        experiment = self._experiment(algorithm, self.runs)
        (values,) = run([plan(experiment)], self.executor)
        return self._curve(name, "fixed", algorithm, experiment, values)

    def optimal(self) -> MethodCurve:
        """SGD under the best deterministic steps, from the exact recurrence."""
        if self.bench.blueprint.closed_form is None:
            raise InputError("this problem has no exact recurrence")
        algorithm = Algorithm("optimal")
        experiment = self._experiment(algorithm, 2)
        (found,) = run([plan(experiment)])
        values = tuple(Estimate(e.t, e.exact or 0.0, 0.0, 0, 0.0, e.exact) for e in found)
        return self._curve("optimal SGD", "exact", algorithm, experiment, values)

    def _experiment(self, algorithm: Algorithm, runs: int) -> Experiment:
        optimizer = optimizer_of(self.bench, algorithm)
        return Experiment(self.bench.objective, optimizer, self.times, runs, self.seed)

    def _curve(
        self,
        name: str,
        kind: str,
        algorithm: Algorithm,
        experiment: Experiment,
        values: tuple[Estimate, ...],
    ) -> MethodCurve:
        step, settings = described(self.bench.study, algorithm)
        warnings = tuple(cautions(experiment, values))
        return MethodCurve(name, kind, algorithm.method, step, settings, values, warnings)
