"""A view that was made for the terminal, as HTML with real tables."""

from __future__ import annotations

from base64 import b64encode
from html import escape

from rich.console import Group
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

_COLOURS = {"red": "#d55e00", "green": "#009e73", "yellow": "#b8860b", "cyan": "#0072b2"}
"""They can be read on a light page and on a dark one."""


def html(view: object, png: bytes | None = None) -> str:
    """The classes keep both generations of MathJax from reading a user's text as mathematics."""
    source = f"data:image/png;base64,{b64encode(png).decode()}" if png else ""
    picture = source and f'<img style="max-width: 100%" src="{source}">'
    return f'<div class="tex2jax_ignore mathjax_ignore">{_element(view)}{picture}</div>'


def _element(view: object) -> str:
    if isinstance(view, Group):
        return "".join(map(_element, view.renderables))
    if isinstance(view, Padding):
        return f'<div style="margin-left: {view.left}ch">{_element(view.renderable)}</div>'
    if isinstance(view, Table):
        return _table(view)
    text = view if isinstance(view, Text) else Text(str(view))
    style = Style.parse(text.style) if isinstance(text.style, str) else text.style
    rules = ["white-space: pre-wrap", "min-height: 1em"]
    rules += ["font-weight: bold"] * bool(style.bold) + ["opacity: 0.7"] * bool(style.dim)
    if style.color:
        rules.append(f"color: {_COLOURS.get(style.color.name, 'inherit')}")
    return f'<div style="{"; ".join(rules)}">{escape(text.plain)}</div>'


def _table(table: Table) -> str:
    def row(tag: str, cells: tuple[object, ...]) -> str:
        parts = (
            f'<{tag} style="text-align: {column.justify}">{_element(cell)}</{tag}>'
            for column, cell in zip(table.columns, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    head = row("th", tuple(column.header for column in table.columns)) * table.show_header
    rows = zip(*(column.cells for column in table.columns), strict=True)
    return (
        f"<table><thead>{head}</thead><tbody>{''.join(row('td', x) for x in rows)}</tbody></table>"
    )
