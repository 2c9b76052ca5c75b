"""Tune schedules η_t = a/(t + b)^p, with one search and one budget for every method."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

import numpy as np

from numerics.executors import Progress
from numerics.simulation.experiment import Experiment, Optimizer, SampledObjective
from numerics.simulation.machine.instructions import Floats
from numerics.simulation.numbers import nearest_double
from numerics.simulation.plan import BlockPlan, check_work, plan
from numerics.simulation.quadratic import QuadraticOptimum
from numerics.simulation.runs import run
from numerics.simulation.tally import Estimate
from proofs.errors import argument
from proofs.formula.tree import ZERO, Expr, Num, T

SEARCH_STREAM, FINAL_STREAM = 1, 2
ROUNDS = 20
"""The first quarter of them is spent at once, on points spread over the whole range."""
FINALISTS, FINAL_RUNS = 5, 2048
ELITE = 6
COORDINATES = 5
"""The step halfway, b, p, and up to two settings of the method."""


@dataclass(frozen=True)
class Scales:
    """The problem's units, which put the search's range in the right place."""

    convexity: float
    gradient: float
    """A typical coordinate of a sampled gradient."""
    steps: int

    @staticmethod
    def of(solution: QuadraticOptimum, steps: int) -> Scales:
        squares = solution.noise + solution.convexity**2 * solution.initial_error
        gradient = math.sqrt(squares / len(solution.minimizer)) or 1.0
        return Scales(solution.convexity, gradient, steps)


@dataclass(frozen=True)
class Entrant:
    label: str
    method: str
    settings: Mapping[str, Callable[[float], Expr]] = field(default_factory=dict)
    """Each setting that is tuned, as a function of a place in [0, 1]."""
    unit: Callable[[Scales], float] = lambda scales: 1.0
    """The step that moves about as far as a step of 1 does in SGD."""


@dataclass(frozen=True)
class TuningBudget:
    steps: int
    trials: int
    runs: int
    """For each trial. All trials of all methods see the same samples."""


class Evolution:
    """Minimise over the unit cube: a Latin hypercube, then differential evolution."""

    def __init__(self, seed: int, guesses: Floats) -> None:
        self._random, self._guesses = np.random.default_rng(seed), guesses
        self._points, self._scores = guesses[:0], np.zeros(0)
        """What has been tried, best first."""

    def propose(self, count: int) -> Floats:
        random, shape = self._random, (count, self._guesses.shape[1])
        if not len(self._points):
            spread = (random.random(shape).argsort(axis=0) + random.random(shape)) / count
            return np.concatenate([self._guesses[: (count + 1) // 2], spread])[:count]
        elite = self._points[:ELITE]
        a, b = elite[random.integers(len(elite), size=(2, count))]
        jitter = random.normal(size=shape) * 10 ** random.uniform(-2.5, -0.7, shape)
        return np.asarray((elite[0] + 0.6 * (a - b) + jitter).clip(0, 1))

    def record(self, points: Floats, scores: Floats) -> None:
        all_scores = np.concatenate([self._scores, scores])
        order = all_scores.argsort(kind="stable")
        self._points = np.concatenate([self._points, points])[order]
        self._scores = all_scores[order]

    def finalists(self, count: int) -> Floats:
        """Points from the better half, at geometrically spaced ranks: the very best are alike."""
        count = min(count, len(self._points))
        ranks = np.geomspace(1, max(1, len(self._points) // 2 - count), count).astype(int) - 1
        return np.asarray(self._points[ranks + np.arange(count)])


def rounded(value: float, digits: int = 3) -> Num:
    """Short decimals, so that the schedule printed is the very one that ran."""
    return Num(Fraction(f"{value:.{digits}g}"))


def tune(
    objective: SampledObjective,
    entrants: Sequence[Entrant],
    defaults: Mapping[str, Mapping[str, Expr]],
    scales: Scales,
    budget: TuningBudget,
    seed: int,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> list[Optimizer]:
    """For each entrant, the trial with the least error at the last step.

    The best trials of a search meet in a final on new and more samples, so that none wins by luck.
    `defaults` gives, by method, the settings that are not tuned.
    """

    def optimizer(entrant: Entrant, point: Floats) -> Optimizer:
        places = zip(entrant.settings.items(), point[3:], strict=False)
        settings = {name: setting(place) for (name, setting), place in places}
        # Momentum β lengthens every step by 1/(1 − β).
        unit = entrant.unit(scales) * nearest_double(1 - settings.get("momentum", ZERO))
        step = _schedule(point, unit, scales)
        return Optimizer(entrant.method, step, {**defaults[entrant.method], **settings})

    def trial(entrant: Entrant, point: Floats, runs: int, stream: int) -> BlockPlan:
        chosen = optimizer(entrant, point)
        return plan(Experiment(objective, chosen, (budget.steps,), runs, seed, stream))

    def play(points: Sequence[Floats], runs: int, stream: int, spent: int) -> Floats:
        """The scores of each entrant's points. `spent` counts one entrant's runs so far."""
        plans = [
            trial(e, x, runs, stream) for e, xs in zip(entrants, points, strict=True) for x in xs
        ]
        report = progress and _part_of(progress, spent, len(points[0]) * runs, whole)
        scores = [_score(last) for (last,) in run(plans, executor, report)]
        return np.reshape(scores, (len(entrants), -1))

    searched = budget.trials * budget.runs
    whole = searched + min(FINALISTS, budget.trials) * FINAL_RUNS
    check_work(
        trial(entrants[0], np.zeros(COORDINATES), 2, 0).work // 2 * whole * len(entrants),
        f"{argument('steps')}, {argument('trials')} or {argument('dim')}",
    )
    searches = [Evolution(seed, _textbook(scales)) for _ in entrants]
    ends = sorted({-(-budget.trials * k // ROUNDS) for k in range(ROUNDS // 4, ROUNDS + 1)})
    for start, end in pairwise([0, *ends]):
        points = [search.propose(end - start) for search in searches]
        scores = play(points, budget.runs, SEARCH_STREAM, start * budget.runs)
        for search, own_points, own_scores in zip(searches, points, scores, strict=True):
            search.record(own_points, own_scores)
    finalists = [search.finalists(FINALISTS) for search in searches]
    winners = play(finalists, FINAL_RUNS, FINAL_STREAM, searched).argmin(axis=1)
    return [optimizer(e, xs[k]) for e, xs, k in zip(entrants, finalists, winners, strict=True)]


def _score(last: Estimate) -> float:
    """An upper confidence limit, so that a schedule with rare blow-ups does not look good."""
    return last.mean + 2 * last.standard_error


def _textbook(scales: Scales) -> Floats:
    """Places to start from, the same for every method: steps near 1/(μt), several settings."""
    late = math.log(200) / math.log(200 * scales.steps)
    return np.array([(late, b, 2 / 3, x, x) for x in (0, 0.3, 0.6) for b in (0.1, 0.3, 0.5)])


def _schedule(point: Floats, unit: float, scales: Scales) -> Expr:
    # The error depends most on the steps of the second half. With one of them as a coordinate,
    # b and p can move without spoiling it.
    steps = scales.steps
    late = unit / scales.convexity * _between(0.01 / steps, 2, point[0])
    b, p = rounded(_between(1, 10 * steps, point[1]), 2), Fraction(round(30 * point[2]), 20)
    a = rounded(late * math.pow(steps / 2 + b.value, p))
    return a if p == 0 else a / (T + b) if p == 1 else a / (T + b) ** p


def _between(low: float, high: float, place: float) -> float:
    return low * math.pow(high / low, place)


def _part_of(progress: Progress, start: int, length: int, whole: int) -> Progress:
    return lambda done, total: progress(start + length * done // total, whole)
