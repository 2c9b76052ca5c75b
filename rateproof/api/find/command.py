"""`rateproof find`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, FIND_TIMEOUT
from rateproof.terminal.options import JsonOption, StudyArgument
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    claim: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The claim to repair, or to find the unknowns of."),
    ] = None,
    unknown: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Find its best value: in the claim (may be repeated), or else in the step size.",
        ),
    ] = None,
    step: Annotated[
        str | None,
        typer.Option(
            metavar="FORMULA", help='A rule for a free step size, as in "c/(mu*t + 4*L)".'
        ),
    ] = None,
    sequence: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The sequence to bound, if there are several."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The most time for the whole search.")
    ] = FIND_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Find a bound, a best constant, a best step size, or repairs for a refuted claim."""
    from rateproof.api.find.function import find
    from rateproof.terminal.progress import showing_progress

    with showing_progress("searching") as progress:
        finding = find(
            study,
            claim,
            unknown or (),
            step=step,
            sequence=sequence,
            timeout=timeout,
            progress=progress,
        )
    from rateproof.api.find.view import show  # Any sooner would delay the worker.

    for warning in finding.study.warnings:
        if not any(f"mentions {name}," in warning for name in finding.unknowns):
            typer.echo(f"warning: {warning}", err=True)
    if as_json:
        print_json(finding.to_json())
    else:
        show(finding, console())
    raise typer.Exit(finding.status)
