"""`rateproof examples`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.terminal.options import JsonOption
from rateproof.terminal.output import console, print_json


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The study to print.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the bundled studies, or print one to start from."""
    from rateproof.api.examples.function import examples
    from rateproof.api.examples.view import listed

    if as_json:
        print_json(examples(name).to_json())
    elif name is not None:
        # Bytes, so that the redirected file is UTF-8 whatever the terminal's encoding.
        typer.echo(examples(name).text.encode(), nl=False)
    else:
        out = console()
        out.print(listed(examples()))
        out.print("Check one:       rateproof check NAME")
        out.print("Start from one:  rateproof examples NAME > mine.toml")
