"""What the derivation needs to know of an optimization method."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from proofs.formula.tree import Expr

if TYPE_CHECKING:
    from proofs.derivation.vectors import Vector

Descent: TypeAlias = "Callable[[Vector], Vector]"
"""v ↦ η∇f(v; ξ)."""


@dataclass(frozen=True)
class Method:
    name: str
    settings: Mapping[str, Expr] = field(default_factory=dict)
    """The method's own settings, with their defaults."""
    update: Callable[[Vector, Vector, Descent], Vector] | None = None
    """The next iterate from w, β(w − w_previous) and the descent; None unless that is linear."""

    @property
    def exact(self) -> bool:
        """Whether the second moments obey a closed recurrence."""
        return self.update is not None
