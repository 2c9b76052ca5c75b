from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT, Exit
from rateproof.terminal.options import JsonOption, SetOption, StudyArgument, Timeout
from rateproof.terminal.output import console, print_json


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the files.")],
    study: StudyArgument = DEFAULT_STUDY,
    format: Annotated[
        str, typer.Option(metavar="LIST", help="latex, coq, or latex,coq.")
    ] = "latex",
    check: Annotated[
        bool, typer.Option("--check", help="Only verify what is stored; exit with 1 if stale.")
    ] = False,
    values: SetOption = None,
    steps: Annotated[str, typer.Option(metavar="N", help="How far the figures go.")] = "1e4",
    width: Annotated[
        int, typer.Option(metavar="POINTS", help="The paper's text width, for line breaks.")
    ] = 345,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Write theorems, proofs, formulas and figures for a paper."""
    from rateproof.api.export.function import export
    from rateproof.api.export.view import summary
    from rateproof.terminal.progress import showing_progress

    with showing_progress("checking") as progress:
        result = export(
            study,
            out=out,
            format=format,
            check=check,
            values=values,
            steps=steps,
            width=width,
            timeout=timeout,
            progress=progress,
        )
    if as_json:
        print_json(result.to_json())
    else:
        console().print(summary(result), soft_wrap=True)
    raise typer.Exit(Exit.REFUTED if result.stale else Exit.OK)
