"""A derivation, as it is shown and exported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from proofs.formula.tree import Expr, Rel
from proofs.laws.conditions import Condition


@dataclass(frozen=True)
class Step:
    title: str
    chains: tuple[tuple[Expr, ...], ...]
    """In each chain, every formula equals the next."""
    note: str = ""


@dataclass(frozen=True)
class Derivation:
    formulas: Mapping[str, Expr | tuple[Rel, ...]]
    """F, w_star, mu_F (the strong convexity), Y0, N, W, initial, recurrence, eta_optimal and eta
    (the study's own step rule), as far as they exist."""
    steps: tuple[Step, ...] = ()
    conditions: tuple[Condition, ...] = ()
    """What the laws and the method need. All of it was proved from `assume`."""
    notes: tuple[str, ...] = ()
