"""The values that settings may take. They are formulas in t, so each step checks them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from proofs.formula.tree import ONE, ZERO, Expr, If, Rel, call, lift

LARGEST_BATCH = 1_000_000


@dataclass(frozen=True)
class SettingRange:
    words: str
    conditions: Callable[[Expr], tuple[Rel, ...]]

    def guard(self, value: Expr) -> Expr:
        """The value where it is allowed, and 0/0 elsewhere."""
        for condition in self.conditions(value):
            value = If(condition, value, ZERO / ZERO)
        return value


REAL = SettingRange("a finite number", lambda x: ())
NON_NEGATIVE = SettingRange("a finite number that is at least 0", lambda x: (Rel(">=", x, ZERO),))
RATE = SettingRange("at least 0 and below 1", lambda x: (Rel(">=", x, ZERO), Rel("<", x, ONE)))
COUNT = SettingRange(
    f"a whole number from 1 to {LARGEST_BATCH:,}",
    lambda x: (Rel(">=", x, ONE), Rel("<=", x, lift(LARGEST_BATCH)), Rel("==", x, call("ceil", x))),
)

RANGES = {
    "momentum": REAL,
    "batch": COUNT,
    "average": NON_NEGATIVE,
    "epsilon": NON_NEGATIVE,
    "decay": RATE,
    "beta1": RATE,
    "beta2": RATE,
}
