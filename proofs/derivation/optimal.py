"""The step size that makes the next error smallest."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from proofs.formula.tree import Expr
from proofs.symbolic import Scalar, factored, from_sympy, grouped


@dataclass(frozen=True)
class Vertex:
    """A quadratic in η, written as least + leading·(η − step)². A minimum if leading > 0."""

    step: Expr
    leading: Expr
    least: Expr


def vertex(following: Scalar, eta: Scalar, names: Mapping[str, Expr]) -> Vertex | None:
    """None unless `following` is a quadratic in `eta`."""
    parts = {part: factored(value) for part, value in grouped(following, [eta]).items()}
    a, b, c = (parts.pop(eta**power, sympy.S.Zero) for power in (2, 1, 0))
    if a == 0 or any(parts.values()):
        return None
    c = sympy.Add(*(p * factored(v) for p, v in grouped(c, c.atoms(sympy.Indexed)).items()))
    values = (factored(-b / (2 * a)), a, c - factored(b**2 / (4 * a)))
    return Vertex(*(from_sympy(value, names) for value in values))
