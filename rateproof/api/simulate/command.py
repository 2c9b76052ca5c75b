"""`rateproof simulate`."""

from __future__ import annotations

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
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="T1,T2,...", help="The times to report. Default: 10,100,1000."),
    ] = None,
    runs: Runs = "10000",
    dim: Dimension = None,
    seed: Seed = "0",
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another method, such as adam or heavy-ball.")
    ] = None,
    step: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="Another step rule, or `optimal`.")
    ] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FORMULA", help="A setting, such as momentum=0.5 or batch=8."),
    ] = None,
    covariance: Covariance = None,
    vector: Vector = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate Y_t by running the algorithm on real samples. This is evidence, not proof."""
    from rateproof.api.simulate.function import DEFAULT_TIMES, simulate
    from rateproof.api.simulate.view import render
    from rateproof.terminal.progress import showing_progress

    with showing_progress("simulating") as progress:
        result = simulate(
            study,
            values=values,
            at=",".join(at) if at else DEFAULT_TIMES,
            runs=runs,
            dim=dim,
            seed=seed,
            method=method,
            step=step,
            settings=setting,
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
