"""Which way a formula moves with one of its names, judged on sample points."""

from __future__ import annotations

import numpy as np

from proofs.discovery.asymptotics.region import CLEAR, Region
from proofs.formula.tree import Expr, call, substitute


def tendencies(expr: Expr, leaf: Expr, region: Region) -> set[int]:
    """1 if the formula rises anywhere as the leaf grows from 0, and −1 if it falls anywhere."""
    size = call("abs", leaf)
    rises = region.shares(substitute(expr, {leaf: size * 2}) - substitute(expr, {leaf: size}))
    return {sign for sign in (1, -1) if np.any(sign * rises > CLEAR)}


def falls(expr: Expr, leaf: Expr, region: Region) -> bool:
    return tendencies(expr, leaf, region) == {-1}
