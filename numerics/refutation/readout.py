"""What the replay computed, as text: the sides of the relation that fails, and the head."""

from __future__ import annotations

from flint import fmpq

from numerics.arithmetic.balls import precision
from numerics.arithmetic.formula import Undefined
from numerics.refutation.replay import Replayed
from numerics.refutation.replay.ranges import enclose
from numerics.refutation.replay.valuation import Real, Valuation
from proofs.certificate.counterexample import Counterexample
from proofs.formula.tree import Expr


def sides(found: Counterexample, replayed: Replayed) -> tuple[str, str, str]:
    """The left side, the right side, and whether they are `exact` or from `arb`."""
    formulas = found.relation.left, found.relation.right
    with precision(found.bits):
        if replayed.box is not None:
            left, right = (str(enclose(formula, replayed.box)) for formula in formulas)
            return left, right, "arb"
        values = [_value(replayed.point, formula, found.index) for formula in formulas]
        left, right = (value.text(_digits(values)) if value else "undefined" for value in values)
    exact = all(value is None or isinstance(value.form, fmpq) for value in values)
    return left, right, "exact" if exact else "arb"


def head_values(found: Counterexample, replayed: Replayed) -> dict[Expr, str]:
    """The parameters and first terms: exact if they are short, and otherwise confirmed digits."""
    with precision(found.bits):
        return {choice.leaf: replayed.point.get(choice.leaf, 0).text(30) for choice in found.head}


def _value(point: Valuation, formula: Expr, t: int) -> Real | None:
    try:
        ball = point.enclose(formula, t)
    except Undefined:
        return None
    return point.value(formula, t, closed=True) or Real(ball)


def _digits(values: list[Real | None]) -> int:
    """Enough to tell the sides apart."""
    known = [value.ball for value in values if value]
    if len(known) == 2 and not (gap := known[0] - known[1]).contains(0) and gap.is_finite():
        lost = (abs(known[0]) + abs(known[1])) / abs(gap)
        return max(12, int(float(lost.log().mid()) / 2.3) + 4)
    return 12
