"""`compare`: how much each method gains over SGD on a study's problem."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from numerics.executors import Progress
from numerics.simulation.entrants import RUNNING_MEAN, hogwild_step
from numerics.simulation.plan import MOST_RUNS, MOST_STEPS
from numerics.simulation.runs import open_workers
from numerics.simulation.tuner import TuningBudget
from proofs.claims.readings import require_one_reading
from proofs.errors import InputError, argument
from proofs.study.model import Algorithm
from rateproof.api.compare import files
from rateproof.api.compare.bounds import BoundCurve, hogwild_bounds, lower_bounds
from rateproof.api.compare.contest import Contest, MethodCurve
from rateproof.api.compare.result import MethodComparison
from rateproof.api.simulate.bench import Choices, bench_of
from rateproof.arguments.arrays import Arrays
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.conventions import DEFAULT_STUDY
from rateproof.report import folder
from rateproof.studies import StudyLike, load_without_let

TUNING_RUNS = 128
MOST_TRIALS = 5000
TIMES_SHOWN = 40


def compare(
    study: StudyLike = DEFAULT_STUDY,
    *,
    values: Settings = None,
    out: str | os.PathLike[str] | None = None,
    steps: NumberLike = 1000,
    runs: NumberLike = 4000,
    trials: NumberLike = 200,
    dim: NumberLike | None = None,
    seed: NumberLike = 0,
    covariance: Arrays = None,
    vectors: Arrays = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> MethodComparison:
    """Tune each method for the error at `steps`, and run it on other samples beside the bounds.

    With `out`, the table, the curves and the figure are written to that folder.
    """
    last = read_integer(steps, argument("steps"), 2, MOST_STEPS)
    budget = TuningBudget(
        last, read_integer(trials, argument("trials"), 1, MOST_TRIALS), TUNING_RUNS
    )
    count, seed = (
        read_integer(runs, argument("runs"), 2, MOST_RUNS),
        read_integer(seed, argument("seed")),
    )
    times = tuple(sorted({round(last ** (k / TIMES_SHOWN)) for k in range(TIMES_SHOWN + 1)}))
    study = load_without_let(study, "compare")
    require_one_reading(study)
    bench = bench_of(study, Choices(values, dim, covariance, vectors))
    if out is not None:
        folder.refuse_conflicts(Path(out), files.NAMES)
        Path(out).mkdir(parents=True, exist_ok=True)  # Better to fail now than after the runs.
    floors, left_out = lower_bounds(bench, times)
    notes = [*bench.study.warnings, *left_out]
    with open_workers(executor, scheduler, workers) as pool:
        contest = Contest(bench, times, count, seed, pool)
        tuned = contest.tuned(budget, progress)
        curves, ceilings = _beside(tuned, contest, notes)
    notes += [f"{curve.name}: {caution}" for curve in curves for caution in curve.cautions]
    result = MethodComparison(
        budget,
        tuple(curves),
        (*floors, *ceilings),
        study=study.origin,
        parameters=bench.parameters,
        dimension=bench.space.dimension,
        runs=count,
        seed=seed,
        notes=tuple(notes),
    )
    return result if out is None else replace(result, files=files.write(result, Path(out)))


def _beside(
    tuned: list[MethodCurve], contest: Contest, notes: list[str]
) -> tuple[list[MethodCurve], list[BoundCurve]]:
    """The tuned curves among those that need no tuning, as far as the problem has them."""

    @contextmanager
    def optional(name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            notes.append(f"{name} is left out: {error.message.rstrip('.')}.")

    ceilings: list[BoundCurve] = []
    curves, own = list(tuned), contest.bench.study.algorithm or Algorithm()
    with optional("Optimal SGD"):
        curves.insert(0, contest.optimal())
    with optional("The schedule 2/(mu*t + 4*L)"):
        step = hogwild_step(contest.bench.space, *contest.bench.blueprint.curvatures())
        curves.append(contest.fixed("SGD, 2/(mu*t + 4*L)", Algorithm(step)))
        with optional("The upper bound"):
            ceilings.extend(hogwild_bounds(contest.bench, contest.times))
    with optional("The running-mean rule"):
        curves.append(contest.fixed("running-mean rule", Algorithm(RUNNING_MEAN)))
    if own not in (Algorithm("optimal"), Algorithm("any")):
        with optional("The study's own algorithm"):
            curves.append(contest.fixed("the study's own", own))
    return curves, ceilings
