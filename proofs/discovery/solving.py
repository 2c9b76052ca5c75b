"""Solve an equation for one name, and see which way a formula moves with it."""

from __future__ import annotations

import numpy as np

from proofs.budget import OutOfWork
from proofs.discovery.region import CLEAR, Region
from proofs.formula.tree import Expr, Op, Rel, call, expand, substitute, walk
from proofs.prover.algebra import Algebra


def isolate(equation: Rel, unknown: Expr) -> Expr | None:
    """The value that makes both sides equal, if the unknown occurs once or the equation is linear.

    Where there is a choice, roots are positive and a `min` or `max` takes the unknown's branch.
    """
    left, right = equation.left, equation.right
    counts = [sum(node == unknown for node in walk(side)) for side in (left, right)]
    if sum(counts) == 0:
        return None
    if sum(counts) == 1:
        return _peeled(left, right, unknown) if counts[0] else _peeled(right, left, unknown)
    try:
        algebra = Algebra()
        gap = algebra.tidy(expand(left - right))
        top = gap.args[0] if isinstance(gap, Op) and gap.name == "/" else gap
        line = algebra.line(top, unknown)
    except (OutOfWork, ZeroDivisionError):
        return None
    return -line[1] / line[0] if line and unknown not in walk(*line) else None


def _peeled(side: Expr, value: Expr, unknown: Expr) -> Expr | None:
    if side == unknown:
        return value
    if not isinstance(side, Op):
        opened = expand(side)
        return None if opened == side else _peeled(opened, value, unknown)
    place = next(k for k, arg in enumerate(side.args) if unknown in walk(arg))
    others = side.args[:place] + side.args[place + 1 :]
    rest = Op(side.name, others) if len(others) != 1 else others[0]
    inverses = {
        "+": value - rest,
        "*": value / rest,
        "/": rest / value if place else value * rest,
        "^": call("log", value) / call("log", rest) if place else value ** (1 / rest),
        "neg": -value,
        "sqrt": value**2,
        "exp": call("log", value),
        "log": call("exp", value),
    }
    return _peeled(side.args[place], inverses.get(side.name, value), unknown)


def tendencies(expr: Expr, leaf: Expr, region: Region) -> set[int]:
    """1 if the formula rises anywhere as the leaf grows from 0, and −1 if it falls anywhere."""
    size = call("abs", leaf)
    rises = region.shares(substitute(expr, {leaf: size * 2}) - substitute(expr, {leaf: size}))
    return {sign for sign in (1, -1) if np.any(sign * rises > CLEAR)}


def falls(expr: Expr, leaf: Expr, region: Region) -> bool:
    return tendencies(expr, leaf, region) == {-1}
