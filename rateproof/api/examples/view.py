"""The bundled studies in the terminal."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from rateproof.api.examples.function import Gallery

_HEADINGS = {
    "let": "Whole theorems, from the assumptions on f to the rate",
    "problem": "Problems, whose recurrence is derived",
    "recurrence": "Lemmas about a given recurrence",
    "parameters": "Claims about parameters alone",
}


def listed(gallery: Gallery) -> RenderableType:
    width = max(len(example.name) for example in gallery.studies)
    parts: list[RenderableType] = []
    for kind, heading in _HEADINGS.items():
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        table.add_column(style="cyan", no_wrap=True)
        for example in gallery.studies:
            if example.kind == kind:
                table.add_row(example.name.ljust(width), example.title)
        if table.row_count:
            parts += [Text(heading, style="bold"), table, ""]
    return Group(*parts)
