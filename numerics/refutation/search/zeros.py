"""Enclose a zero of a formula by the intermediate value theorem."""

from __future__ import annotations

from fractions import Fraction

from flint import ctx

from numerics.arithmetic.balls import ball
from numerics.refutation.replay.valuation import Real, Valuation
from numerics.refutation.search.picks import simplest
from proofs.formula.tree import Expr, If, Op, leaves, walk

REACH = Fraction(10) ** 60


def jumps(formula: Expr, unknown: Expr) -> bool:
    """Whether the formula may be discontinuous in the unknown where it is defined."""
    for node in walk(formula):
        match node:
            case Op("floor" | "ceil", (inner,)) | If(inner, _, _) if unknown in leaves(inner):
                return True
    return False


def zero_near(
    point: Valuation,
    formula: Expr,
    unknown: Expr,
    t: int,
    guess: Fraction,
    ends: tuple[Fraction | None, Fraction | None],
) -> tuple[Real, bool] | None:
    """Where the sign changes between the guess and an end, and whether that is surely a zero."""

    def sign(x: Fraction) -> int | None:
        point.set(unknown, t, Real.of(x))
        value = point.value(formula, t)
        if value is None or not (value.ball > 0 or value.ball < 0 or value.ball.is_zero()):
            return None
        return (value.ball > 0) - (value.ball < 0)

    low, high = -REACH if ends[0] is None else ends[0], REACH if ends[1] is None else ends[1]
    near, zero = (min(max(x, low), high) for x in (guess, Fraction(0)))
    if not (own := sign(near)):
        return None if own is None else (Real.of(near), True)
    far = next((end for end in (high, zero, low) if sign(end) == -own), None)
    if far is None:
        return next(((Real.of(x), True) for x in (high, zero, low) if sign(x) == 0), None)
    for _ in range(ctx.prec // 4 + 16):
        middle = _middle(near, far)
        if not (found := sign(middle)):
            break
        near, far = (middle, far) if found == own else (near, middle)
    for x in (middle, simplest(min(near, far), max(near, far))):
        if sign(x) == 0:
            return Real.of(x), True
    bracket = Real(ball(near).union(ball(far)))
    point.set(unknown, t, bracket)
    return bracket, point.value(formula, t) is not None and not jumps(formula, unknown)


def _middle(a: Fraction, b: Fraction) -> Fraction:
    """Halfway in order of magnitude first, and then in value."""
    if a * b < 0:
        return Fraction(0)
    small, large = sorted((abs(a), abs(b)))
    if large <= 8 * small:
        return (a + b) / 2
    size = (_size(small) + _size(large)) // 2 if small else max(2 * min(_size(large), 0) - 2, -9999)
    return (1 if a + b > 0 else -1) * min(max(Fraction(2) ** size, 2 * small), large / 2)


def _size(x: Fraction) -> int:
    return x.numerator.bit_length() - x.denominator.bit_length()
