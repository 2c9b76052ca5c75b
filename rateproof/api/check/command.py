from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT
from rateproof.terminal.options import JsonOption, StudyArgument, Timeout
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    claim: Annotated[
        list[str] | None,
        typer.Option("--claim", metavar="NAME", help="Only this claim, in full. May be repeated."),
    ] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    certificates: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write DIR/NAME.json for each settled claim."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Prove or refute each claim, for every t and all parameters."""
    from rateproof.api.check.function import check
    from rateproof.terminal.progress import showing_progress

    with showing_progress("checking") as progress:
        report = check(study, claim, timeout=timeout, certificates=certificates, progress=progress)
    if as_json:
        print_json(report.to_json())
    else:
        from rateproof.api.check.view import screen

        console().print(screen(report))
    raise typer.Exit(report.status)
