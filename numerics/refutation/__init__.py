"""Counterexamples and witnesses: `search` proposes them, and `replay` alone accepts them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from numerics.refutation.search.cases import find_witness, refute

__all__ = ["find_witness", "refute"]


def __getattr__(name: str) -> object:
    # On demand, so that importing the replay loads none of the search.
    if name in __all__:
        from numerics.refutation.search import cases

        return getattr(cases, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
