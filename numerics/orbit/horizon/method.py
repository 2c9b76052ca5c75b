"""What a far-horizon method offers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from flint import arb

NEVER = 10**60
"""The wait of a method that is not expected to become usable."""


class Unsuitable(Exception):
    """The step is not of the form that a method needs."""


class HorizonMethod(Protocol):
    name: str

    def wait(self, t: int, state: Sequence[arb]) -> int:
        """Roughly how many plain steps must come first. It is 0 exactly when `leap` is valid."""

    def leap(self, t: int, state: Sequence[arb], target: int) -> list[arb]:
        """The state at a later index."""
