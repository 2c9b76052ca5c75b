"""From exact formulas to doubles."""

from __future__ import annotations

import math

from numerics.arithmetic.formula import Formula, Undefined
from proofs.formula.tree import Expr, Num

BITS = 512


def nearest_double(constant: Expr) -> float:
    """A formula of numbers, rounded once. NaN if it is undefined: its branch may never be taken."""
    if isinstance(constant, Num) and abs(constant.value) < 2**1023:
        return float(constant.value)
    try:
        return float(Formula(constant).enclose({}, bits=BITS))
    except Undefined:
        return math.nan
