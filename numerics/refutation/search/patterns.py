"""A formula in t for terms that follow a pattern: a polynomial, or a geometric progression."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from proofs.formula.ratio import Ring
from proofs.formula.tree import ONE, ZERO, Expr, Num, T

MAX_DEGREE = 4


def pattern(values: Sequence[Fraction], first: int) -> Expr | None:
    """What gives these values at t = first, first + 1, ..."""
    row, total, falling = list(values), ZERO + 0, ONE + 0
    for order in range(MAX_DEGREE + 1):
        # Newton's series, whose coefficients are the forward differences.
        total += Num(row[0]) * falling
        row, falling = (
            [b - a for a, b in pairwise(row)],
            falling * (T - first - order) / (order + 1),
        )
        if not any(row):
            return Ring().tidy(total)
    if all(values) and len(ratios := {b / a for a, b in pairwise(values)}) == 1:
        return Num(values[0]) * Num(ratios.pop()) ** (T - first)
    return None
