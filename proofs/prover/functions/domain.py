"""Why a formula could not be taken up."""

from __future__ import annotations

from proofs.formula.tree import Rel


class Undefined(Exception):
    """A condition for a formula to be defined could not be shown."""

    def __init__(self, condition: Rel, is_denominator: bool = False) -> None:
        self.condition, self.is_denominator = condition, is_denominator


class Undecided(Undefined):
    """The value depends on a condition `a <= b`, which holds in some cases only."""
