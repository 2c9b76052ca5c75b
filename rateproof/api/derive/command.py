"""`rateproof derive`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY, FIND_TIMEOUT
from rateproof.terminal.options import JsonOption, StudyArgument
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    latex: Annotated[bool, typer.Option("--latex", help="Print the formulas as LaTeX.")] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The most time for the steps of a method.")
    ] = FIND_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Derive F, N, W, the recurrence and the optimal step, or a method's one-step inequality."""
    from rateproof.api.derive.function import derive
    from rateproof.api.derive.result import Derived
    from rateproof.api.derive.view import as_latex, full
    from rateproof.terminal.progress import showing_progress

    with showing_progress("searching") as progress:
        result = derive(study, timeout=timeout, progress=progress)
    for warning in result.study.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if as_json:
        print_json(result.to_json())
    elif not isinstance(result, Derived):
        from rateproof.api.derive.steps_view import show_steps, steps_as_latex

        if latex:
            typer.echo(steps_as_latex(result))
        else:
            show_steps(result, console())
    elif latex:
        typer.echo(as_latex(result))
    else:
        console().print(full(result))
    if not isinstance(result, Derived):
        raise typer.Exit(result.status)
