"""`rateproof derive`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY
from rateproof.terminal.options import JsonOption, StudyArgument
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    latex: Annotated[bool, typer.Option("--latex", help="Print the formulas as LaTeX.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Derive F, N, W, the exact recurrence and the optimal step from a study's definitions."""
    from rateproof.api.derive.function import derive
    from rateproof.api.derive.view import as_latex, full

    result = derive(study)
    for warning in result.study.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if as_json:
        print_json(result.to_json())
    elif latex:
        typer.echo(as_latex(result))
    else:
        console().print(full(result))
