"""The figure of old and new bounds, as data. Matplotlib and pgfplots both draw it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from numerics.arithmetic.formula import Formula
from proofs.classes.bounds import Bound
from proofs.formula.tree import Expr
from rateproof.poster.landscape import DIMENSION
from rateproof.poster.survey import Survey

KEY = "Filled marks and solid lines are proved here; hollow and dashed ones are not."


@dataclass(frozen=True)
class Rung:
    """A bound, at its multiple of N/(μ²t), or a factor, which spans two bounds."""

    label: str
    kind: str
    """`lower`, `upper` or `factor`."""
    low: float
    high: float
    value: Expr
    status: str


def ladder(survey: Survey) -> list[Rung]:
    """From top to bottom. A bound is marked as its strongest entry is."""
    values = {DIMENSION.name: Fraction(survey.dimension)}

    def place(bound: Bound) -> float:
        return float(Formula(bound.constant).enclose(values))

    rungs = []
    for bound in survey.bounds:
        best = bound.entries[0]
        # A lower bound says more of a larger class of algorithms, an upper bound of a smaller.
        algorithms = best.algorithms[-1 if bound.side == "lower" else 0]
        label = f"{bound.name} ({bound.origin}): {best.functions[-1].name}, {algorithms.name}"
        x = place(bound)
        rungs.append(Rung(label, bound.side, x, x, bound.constant, best.basis.status))
    for factor in survey.factors:
        status = factor.basis.status + ", conditional" * factor.basis.is_conditional
        ends = place(factor.smaller), place(factor.larger)
        rungs.append(Rung(factor.name, "factor", *ends, factor.value, status))
    return rungs
