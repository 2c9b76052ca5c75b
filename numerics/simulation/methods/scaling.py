"""What the adaptive methods share."""

from __future__ import annotations

import sys
from fractions import Fraction

from numerics.simulation.oracle import Oracle
from proofs.formula.tree import Expr, call

TINY = Fraction(sys.float_info.min)


def normalised(oracle: Oracle, direction: Expr, squares: Expr) -> Expr:
    """direction/(√squares + ε) in each coordinate. TINY makes it 0/0 = 0 when ε is 0."""
    return direction / (call("sqrt", squares) + (oracle.setting("epsilon") + TINY))
