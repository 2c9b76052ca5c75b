"""`rateproof examples`."""

from __future__ import annotations

from typing import Annotated

import typer

from rateproof.terminal.options import JsonOption
from rateproof.terminal.output import console, print_json

_HEADINGS = {
    "let": "Whole theorems, from the assumptions on f to the rate",
    "problem": "Problems, whose recurrence is derived",
    "recurrence": "Lemmas about a given recurrence",
    "parameters": "Claims about parameters alone",
}


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The study to print.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the bundled studies, or print one to start from."""
    from rich.table import Table

    from rateproof.api.examples.function import examples

    if as_json:
        print_json(examples(name).to_json())
    elif name is not None:
        # Bytes, so that the redirected file is UTF-8 whatever the terminal's encoding.
        typer.echo(examples(name).text.encode(), nl=False)
    else:
        out, studies = console(), examples().studies
        width = max(len(example.name) for example in studies)
        for kind, heading in _HEADINGS.items():
            table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
            table.add_column(style="cyan", no_wrap=True)
            for example in studies:
                if example.kind == kind:
                    table.add_row(example.name.ljust(width), example.title)
            if table.row_count:
                out.print(heading, style="bold")
                out.print(table, "")
        out.print("Check one:       rateproof check NAME")
        out.print("Start from one:  rateproof examples NAME > mine.toml")
