"""`rateproof simulate`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.simulating import options
from rateproof.terminal import (
    DEFAULT_STUDY,
    JsonOption,
    SetOption,
    StudyArgument,
    console,
    print_json,
)


def command(
    study: StudyArgument = DEFAULT_STUDY,
    values: SetOption = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="T1,T2,...", help="The times to report. Default: 10,100,1000."),
    ] = None,
    runs: options.Runs = "10000",
    dim: options.Dimension = None,
    seed: options.Seed = "0",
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
    covariance: options.Covariance = None,
    vector: options.Vector = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate Y_t by running the algorithm on real samples. This is evidence, not proof."""
    from rateproof.api.simulate.function import DEFAULT_TIMES, simulate
    from rateproof.api.simulate.view import render
    from rateproof.progress import showing_progress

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
