"""`rateproof classes`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT
from rateproof.terminal.options import JsonOption, StudyArgument, Timeout
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the figure and certificates here.")
    ] = None,
    dim: Annotated[str, typer.Option(metavar="D", help="The dimension in the figure.")] = "1",
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Find a problem's assumptions and classes, and prove the old and new bounds for them."""
    from rateproof.api.classes.function import classes
    from rateproof.api.classes.view import screen

    result = classes(study, dim=dim, out=out, timeout=timeout)
    for warning in result.study.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if as_json:
        print_json(result.to_json())
    else:
        console().print(screen(result))
    raise typer.Exit(result.status)
