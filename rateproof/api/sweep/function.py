"""Check a claim at every t over a grid of parameters."""

from __future__ import annotations

import os
from concurrent.futures import Executor

from numerics.executors import Progress
from numerics.sweep.run import run_job
from proofs.claims.readings import require_one_reading
from proofs.errors import InputError, argument
from rateproof.api.sweep.outputs import Outputs
from rateproof.api.sweep.request import Options, choose_claim, job_of
from rateproof.api.sweep.result import Sweep
from rateproof.api.sweep.totals import report
from rateproof.arguments.axes import AxisLike, GridLike
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.conventions import DEFAULT_STUDY
from rateproof.studies import StudyLike, load_without_let


def sweep(
    study: StudyLike = DEFAULT_STUDY,
    claim: str | None = None,
    *,
    values: Settings = None,
    grid: GridLike = None,
    steps: NumberLike | None = None,
    at: AxisLike | None = None,
    digits: NumberLike | None = None,
    engine: str = "fast",
    out: str | os.PathLike[str] | None = None,
    heat_map: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    workers: NumberLike | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Compare the sides of a claim at each t up to `steps`, or at the indices `at`, over a grid.

    `grid` maps names to axes such as `"19:1e6:1000:log"` or `[19, 20]`; without it the study's
    `[grid]` is used. `out` is a CSV file with a row for each point: if it holds part of this
    same sweep, only the rest is run. Large jobs use all local cores, unless there is an
    `executor` or the address of a Dask `scheduler`.
    """
    loaded = load_without_let(study, "sweep")
    cluster = executor is not None or scheduler is not None
    try:
        chosen = choose_claim(loaded, claim)
        require_one_reading(loaded, chosen)
        processes = None if workers is None else read_integer(workers, argument("workers"), 1)
        job = job_of(loaded, chosen, Options(values, grid, steps, at, digits, engine, cluster))
        outputs = Outputs(job, out, heat_map)
        places = outputs.unfinished()
        for results in run_job(
            job,
            places,
            executor=executor,
            scheduler=scheduler,
            workers=processes,
            progress=progress,
        ):
            outputs.add(results)
    except InputError as error:
        raise error.at(loaded.origin) from None
    files = outputs.finish(f"{chosen.name} in {loaded.origin}")
    return report(loaded, chosen, job, outputs.summary, job.grid.size - len(places), files)
