"""`rateproof sweep`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, Exit
from rateproof.terminal.options import JsonOption, Scheduler, SetOption, StudyArgument, Workers
from rateproof.terminal.output import console, print_json

Claim = Annotated[str | None, typer.Option(metavar="NAME", help="The claim to check.")]
Axes = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME=AXIS",
        help="LOW:HIGH:COUNT, LOW:HIGH:COUNT:log or a,b,c. Several make a product.",
    ),
]
Steps = Annotated[
    str | None, typer.Option(metavar="N", help="Check every t up to N. Default: 1000 steps.")
]
At = Annotated[
    list[str] | None,
    typer.Option(metavar="AXIS", help="Check only these t, such as 1:1e18:19:log or 100,1e18."),
]
Digits = Annotated[
    str | None, typer.Option(metavar="D", help="The digits for mpmath (default 50) and to print.")
]
Engine = Annotated[str, typer.Option(metavar="NAME", help="fast, or mpmath as a reference.")]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Write a CSV row for each point. Run the same command again to resume."
    ),
]
HeatMap = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the margin, as .png, .pdf or .svg.")
]


def command(
    study: StudyArgument = DEFAULT_STUDY,
    claim: Claim = None,
    values: SetOption = None,
    grid: Axes = None,
    steps: Steps = None,
    at: At = None,
    digits: Digits = None,
    engine: Engine = "fast",
    out: Out = None,
    heat_map: HeatMap = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: JsonOption = False,
) -> None:
    """Check a claim at every t over a grid of parameters. This is evidence, not proof."""
    from rateproof.api.sweep.function import sweep
    from rateproof.api.sweep.view import render
    from rateproof.terminal.progress import showing_progress

    try:
        with showing_progress("sweeping") as progress:
            result = sweep(
                study,
                claim,
                values=values,
                grid=grid,
                steps=steps,
                at=",".join(at) if at else None,
                digits=digits,
                engine=engine,
                out=out,
                heat_map=heat_map,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
    except KeyboardInterrupt:
        if out and out.exists():
            typer.echo(f"{out} has the finished points. Run this again to resume.", err=True)
        raise
    if as_json:
        print_json(result.to_json())
    else:
        console().print(render(result))
    if not result.holds:
        raise typer.Exit(Exit.REFUTED if result.violations else Exit.UNDECIDED)
