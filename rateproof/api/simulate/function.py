"""`simulate`: run a study's algorithm on real samples."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor

from numerics.executors import Progress
from numerics.simulation.experiment import Experiment
from numerics.simulation.plan import BlockPlan, plan
from numerics.simulation.runs import open_workers, run
from numerics.simulation.tally import cautions
from proofs.claims.readings import require_one_reading, without_step_doubts
from proofs.errors import InputError, argument
from proofs.study.model import Algorithm, Study
from rateproof.api.simulate.bench import Choices, bench_of
from rateproof.api.simulate.optimizer import Formulas, optimizer_of, with_algorithm
from rateproof.api.simulate.result import Simulation, described
from rateproof.arguments.arrays import Arrays
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.conventions import DEFAULT_STUDY
from rateproof.studies import StudyLike, load_without_let

DEFAULT_TIMES = (10, 100, 1000)


def simulate(
    study: StudyLike = DEFAULT_STUDY,
    *,
    values: Settings = None,
    at: Iterable[NumberLike] | NumberLike = DEFAULT_TIMES,
    runs: NumberLike = 10_000,
    dim: NumberLike | None = None,
    seed: NumberLike = 0,
    method: str | None = None,
    step: NumberLike | None = None,
    settings: Formulas = None,
    covariance: Arrays = None,
    vectors: Arrays = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Estimate Y_t at the times `at`, from independent runs.

    `method`, `step` and `settings` replace those of the study. The numbers depend on the seed,
    and not on the executor or the number of workers.
    """
    times, count, seed = (
        _times(at),
        read_integer(runs, argument("runs")),
        read_integer(seed, argument("seed")),
    )
    study = load_without_let(study, "simulate")
    require_one_reading(study if step is None else without_step_doubts(study))
    loaded = with_algorithm(study, method, step, settings)
    algorithm = loaded.algorithm or Algorithm()
    if loaded.always and algorithm.step == "any":
        raise InputError(
            "the study allows any steps that keep to `always`, which the optimal ones need not. "
            "Give a formula",
            loaded.origin,
            argument("step"),
        )
    bench = bench_of(loaded, Choices(values, dim, covariance, vectors))
    planned = plan(Experiment(bench.objective, optimizer_of(bench, algorithm), times, count, seed))
    with open_workers(executor, scheduler, workers) as pool:
        (estimates,) = run([planned], pool, progress)
    return Simulation(
        algorithm.method,
        *described(loaded, algorithm),
        estimates,
        study=loaded.origin,
        parameters=bench.parameters,
        dimension=bench.space.dimension,
        runs=count,
        seed=seed,
        notes=(
            *loaded.warnings,
            *_notes(planned, loaded),
            *cautions(planned.experiment, estimates),
        ),
    )


def _times(at: Iterable[NumberLike] | NumberLike) -> tuple[int, ...]:
    items = at.split(",") if isinstance(at, str) else at if isinstance(at, Iterable) else [at]
    times = tuple(sorted({read_integer(item, argument("at")) for item in items}))
    if not times:
        raise InputError("give at least one time, as in 10,200", key=argument("at"))
    return times


def _notes(planned: BlockPlan, study: Study) -> Iterable[str]:
    if study.always:
        yield "The steps ran as given. `always` is a hypothesis of the claims, and limits no run."
    if study.algorithm and study.algorithm.step == "any":
        others = f"{argument('step')} chooses others"
        yield f"The study allows any steps, so the optimal ones ran. {others}."
    if planned.cohorts:
        yield (
            f"The step uses Y[t], which has no exact formula here. Each of {planned.blocks} "
            "independent cohorts of runs used its own mean. The standard error compares cohorts."
        )
