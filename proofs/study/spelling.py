"""How a paper writes a name, so that what is printed can follow it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Binding = Literal["sum", "product", "power", "atom"]
"""The outermost operation, loosest first. Only an `atom` takes an exponent without brackets."""


@dataclass(frozen=True)
class Spelling:
    template: str
    """Standard LaTeX, in which `{#0}` stands for the term's index and `{#1}` for the next."""
    binding: Binding = "atom"

    def at(self, index: Callable[[int], str]) -> str:
        """The LaTeX of one term, given that of its index plus any whole number."""
        return re.sub(r"#(-?\d+)", lambda slot: index(int(slot[1])), self.template)
