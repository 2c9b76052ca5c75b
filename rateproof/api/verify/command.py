from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from proofs.errors import InputError
from rateproof.conventions import Exit
from rateproof.terminal.options import JsonOption
from rateproof.terminal.output import print_json, refuse


def command(
    certificate: Annotated[Path, typer.Argument(help="A file written by check --certificates.")],
    study: Annotated[
        str | None,
        typer.Option("--study", metavar="STUDY", help="Accept it only for this study's claim."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check a stored proof or counterexample, and print what it proves or refutes."""
    from rateproof.api.verify.function import verify

    try:
        result = verify(certificate, study)
    except (InputError, OSError) as error:
        refuse(error, as_json, accepted=False, kind=None, theorem=None)
    if as_json:
        print_json(result.to_json())
    else:
        typer.echo(str(result))
    raise typer.Exit(Exit.OK if result.accepted else Exit.REFUTED)
