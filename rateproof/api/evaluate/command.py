"""`rateproof eval`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.conventions import DEFAULT_STUDY
from rateproof.terminal.options import JsonOption, SetOption, StudyArgument
from rateproof.terminal.output import console, print_json


def command(
    study: StudyArgument = DEFAULT_STUDY,
    values: SetOption = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="T1,T2,...", help="Such as 100,1e18, or 1:1e18:19:log."),
    ] = None,
    digits: Annotated[str, typer.Option(metavar="D", help="Significant digits.")] = "20",
    sequence: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another sequence than the first, like eta.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Evaluate Y_t at any t, printing only digits that a rigorous enclosure confirms."""
    from rateproof.api.evaluate.function import evaluate
    from rateproof.api.evaluate.view import forecasting, render
    from rateproof.terminal.progress import showing_progress

    with showing_progress("iterating") as progress:
        result = evaluate(
            study,
            values=values,
            at=",".join(at) if at else None,
            digits=digits,
            sequence=sequence,
            progress=forecasting(progress),
        )
    if as_json:
        print_json(result.to_json())
    else:
        # Long numbers are left whole, so that they can be copied.
        console().print(render(result), soft_wrap=True)
