"""A problem's assumptions and classes in the terminal."""

from __future__ import annotations

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from proofs.classes.definitions import READING
from proofs.classes.membership import Membership
from proofs.formula.text import text

COLOURS = {"met": "green", "fails": "red", "undecided": "yellow"}


def standing(membership: Membership) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for assumption, found in membership.findings.items():
        constants = ", ".join(f"{name} := {text(value)}" for name, value in found.constants.items())
        status = Text(found.status, style=COLOURS[found.status])
        table.add_row(assumption.label, assumption.name, status, constants or found.reason)
    curvature = Text(f"A component's curvature is h = {text(membership.curvature)}.")
    return Group(curvature, table, Text(membership.summary(), "bold"), Text(READING, "dim"))
