"""How results and their parts print."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import Any


def viewed(view: str, *arguments: object) -> Any:
    """What the function `module:name` makes of the arguments.

    A view is found by name when it is first shown: it imports what it shows, and is slow to load.
    """
    return resolve_name(view)(*arguments)


def _pretty(item: object, printer: Any, _: bool) -> None:
    printer.text(str(item))


class Printable:
    """IPython shows its `str`, and not its `repr`."""

    def __init_subclass__(cls) -> None:
        # IPython prefers a class's own `__repr__` to a `_repr_pretty_` that it inherits.
        super().__init_subclass__()
        cls._repr_pretty_ = _pretty  # type: ignore[attr-defined]


class Part(Printable):
    """A dataclass, declared with `repr=False`, that prints its formulas as they are typed."""

    def __repr__(self) -> str:
        return str(viewed("proofs.formula.outline:brief", self))

    def __str__(self) -> str:
        return str(viewed("proofs.formula.outline:outline", self))
