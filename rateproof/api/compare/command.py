"""`rateproof compare`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY
from rateproof.terminal.options import (
    Covariance,
    Dimension,
    JsonOption,
    Runs,
    Scheduler,
    Seed,
    SetOption,
    StudyArgument,
    Vector,
    Workers,
)
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    values: SetOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the table and the figure here.")
    ] = None,
    steps: Annotated[
        str, typer.Option(metavar="N", help="The step at which errors are tuned and compared.")
    ] = "1000",
    runs: Runs = "4000",
    trials: Annotated[
        str, typer.Option(metavar="N", help="The number of schedules tried for each method.")
    ] = "200",
    dim: Dimension = None,
    seed: Seed = "0",
    covariance: Covariance = None,
    vector: Vector = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: JsonOption = False,
) -> None:
    """Tune SGD, momentum, AdaGrad, RMSprop and Adam, and set their errors beside the bounds."""
    from rateproof.api.compare.function import compare
    from rateproof.api.compare.view import render
    from rateproof.terminal.progress import showing_progress

    with showing_progress("tuning") as progress:
        result = compare(
            study,
            values=values,
            out=out,
            steps=steps,
            runs=runs,
            trials=trials,
            dim=dim,
            seed=seed,
            covariance=covariance,
            vectors=vector,
            scheduler=scheduler,
            workers=workers,
            progress=progress,
        )
    if as_json:
        print_json(result.to_json())
    else:
        console().print(render(result))
