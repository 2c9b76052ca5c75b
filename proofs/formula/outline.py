"""A dataclass as text, with its formulas as they are typed and without its empty fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from textwrap import indent, shorten
from typing import Any

from proofs.formula.text import text
from proofs.formula.tree import Expr, Rel

_LINE = 100


def brief(item: object) -> str:
    """On one line."""
    return f"<{shorten(f'{type(item).__name__} {_flat(item)[1:-1]}', _LINE, placeholder=' ...')}>"


def outline(item: object) -> str:
    """A line for each field, and for the fields of those that are too long."""
    lines = []
    for label, part in _entries(item):
        is_short = len(flat := _flat(part)) + len(label) < _LINE or _is_leaf(part)
        shown = f" {flat}" if is_short else f"\n{indent(outline(part), '  ')}"
        lines.append(f"{label}:{shown}" if label else f"-{shown.replace(chr(10) + ' ', '', 1)}")
    return "\n".join(lines)


def _is_leaf(item: object) -> bool:
    has_parts = is_dataclass(item) or isinstance(item, Mapping | tuple | list | frozenset)
    return isinstance(item, Expr | Rel) or not has_parts


def _flat(item: object) -> str:
    if _is_leaf(item):
        return text(item) if isinstance(item, Expr | Rel) else str(item)
    parts = (f"{label}: {_flat(x)}" if label else _flat(x) for label, x in _entries(item))
    return f"({', '.join(parts)})"


def _entries(item: Any) -> Iterator[tuple[str, object]]:
    if isinstance(item, Mapping):
        yield from ((_label(key), value) for key, value in item.items())
    elif is_dataclass(item):
        for field in fields(item):
            value = getattr(item, field.name)
            is_empty = value in (None, "", (), {}, set()) or (value is field.default is False)
            if field.repr and not is_empty:
                yield field.name, value
    else:
        yield from (("", x) for x in (sorted(item) if isinstance(item, frozenset) else item))


def _label(key: Any) -> str:
    return _flat(key) if _is_leaf(key) else getattr(key, "name", None) or _flat(key)
