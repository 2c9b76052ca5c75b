"""Tune every method, then run each on fresh samples."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass

from numerics.executors import Progress
from numerics.simulation.entrants import ENTRANTS
from numerics.simulation.experiment import Experiment
from numerics.simulation.plan import plan
from numerics.simulation.runs import run
from numerics.simulation.tally import Estimate
from numerics.simulation.tuner import Budget, Scales, tune
from proofs.errors import InputError
from proofs.formula.tree import ZERO, If, Rel, Sym, T, call
from proofs.study.methods import METHODS
from proofs.study.model import Algorithm
from rateproof.api.simulate.optimizers import optimizer_of
from rateproof.api.simulate.result import cautions, described
from rateproof.api.simulate.testbed import Stage

_SQUARE = call("norm", Sym("grad_f")) ** 2
RUNNING_MEAN = If(Rel(">", _SQUARE, ZERO), 2 * Sym("f") / ((T + 2) * _SQUARE), ZERO)
"""On s‖w − ξ‖²/2 this step is 1/((t + 2)s), which makes w_t the mean of the samples so far."""


@dataclass(frozen=True)
class Curve:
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
    stage: Stage
    times: tuple[int, ...]
    runs: int
    seed: int
    executor: Executor | None

    def tuned(self, budget: Budget, progress: Progress | None) -> list[Curve]:
        objective, solution = self.stage.objective, self.stage.solution
        squares = solution.noise + solution.convexity**2 * solution.initial_error
        scales = Scales(
            solution.convexity, math.sqrt(squares / objective.dimension) or 1.0, budget.steps
        )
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

    def fixed(self, name: str, algorithm: Algorithm) -> Curve:
        experiment = self._experiment(algorithm, self.runs)
        (values,) = run([plan(experiment)], self.executor)
        return self._curve(name, "fixed", algorithm, experiment, values)

    def optimal(self) -> Curve:
        """SGD under the best deterministic steps, from the exact recurrence."""
        if self.stage.derived is None:
            raise InputError("this problem has no exact recurrence")
        algorithm = Algorithm("optimal")
        experiment = self._experiment(algorithm, 2)
        (found,) = run([plan(experiment)])
        values = tuple(Estimate(e.t, e.exact or 0.0, 0.0, 0, 0.0, e.exact) for e in found)
        return self._curve("optimal SGD", "exact", algorithm, experiment, values)

    def _experiment(self, algorithm: Algorithm, runs: int) -> Experiment:
        optimizer = optimizer_of(self.stage, algorithm)
        return Experiment(self.stage.objective, optimizer, self.times, runs, self.seed)

    def _curve(
        self,
        name: str,
        kind: str,
        algorithm: Algorithm,
        experiment: Experiment,
        values: tuple[Estimate, ...],
    ) -> Curve:
        step, settings = described(self.stage.study, algorithm)
        warnings = tuple(cautions(experiment, values))
        return Curve(name, kind, algorithm.method, step, settings, values, warnings)
