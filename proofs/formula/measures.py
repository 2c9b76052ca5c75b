"""Floats that carry the size which they would have without cancellation.

That tells a true zero or sign from one that rounding made. It steers the prover and `find`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from proofs.formula.floats import FLOATS, HUGE, Floats
from proofs.formula.operators import Arithmetic
from proofs.formula.program import Frame, Needs, Program, usual_needs
from proofs.formula.tree import ZERO, Expr, If, Op, Rel

Point: TypeAlias = Mapping[Expr, Floats]
ROUNDING = 1e-12
SMALLEST, LARGEST = 1e-120, 1e120


@dataclass(eq=False)
class Measured(Expr):
    """A value, which can also stand in a formula as a leaf."""

    value: Floats
    gross: Floats | None = None
    """Its size without cancellation, or None if there was none."""

    @property
    def size(self) -> Floats:
        return abs(self.value) if self.gross is None else self.gross

    @property
    def loss(self) -> Floats:
        """How much cancellation has magnified the relative error."""
        if self.gross is None:
            return 1.0
        return np.where(self.value == 0, 1.0, self.gross / abs(self.value))

    @property
    def share(self) -> Floats:
        """The value over its size: between −1 and 1, and NaN where it is undefined."""
        return self.value / np.maximum(self.size, 1e-300)


def _in_range(value: Floats, truly_zero: Floats) -> Floats:
    """Underflow would make a positive value look like zero, so it counts as unknown."""
    size = abs(value)
    return np.where(truly_zero | ((size > SMALLEST) & (size < LARGEST)), value, np.nan)


def _cautious_power(base: Floats, exponent: Floats) -> Floats:
    """A huge exponent makes the value unknown too: it magnifies the rounding of the base."""
    value = np.where(abs(exponent) < 1e5, np.power(base, exponent), np.nan)
    return _in_range(value, (base == 0) & (exponent >= 0))


def _cautious_number(value: Fraction) -> Floats:
    rounded = FLOATS.number(value)
    return rounded if abs(rounded) < _HUGE else np.float64(np.nan)


_HUGE = float(HUGE)
CAUTIOUS = replace(
    FLOATS,
    number=_cautious_number,
    power=_cautious_power,
    exp=lambda x: _in_range(np.exp(x), False),
    factorial=lambda n: _in_range(FLOATS.factorial(n), False),
    binomial=lambda n, k: _in_range(value := FLOATS.binomial(n, k), value == 0),
    floor=lambda x: np.floor(x + ROUNDING * abs(x)),
)
"""The values alone. NaN also stands for what doubles cannot be trusted with."""


def _negate(x: Measured) -> Measured:
    return Measured(-x.value, x.gross)


def _add(x: Measured, y: Measured) -> Measured:
    value, size = x.value + y.value, x.size + y.size
    return Measured(np.where(abs(value) < 4e-16 * size, 0.0, value), size)


def _scaling(operation: Callable[[Floats, Floats], Floats]) -> Callable[..., Measured]:
    """A product or quotient is as accurate as the worse of its arguments."""

    def apply(x: Measured, y: Measured) -> Measured:
        value = operation(x.value, y.value)
        if y.gross is None:
            return Measured(value, None if x.gross is None else operation(x.gross, y.size))
        size = abs(value) * np.maximum(x.loss, y.loss)
        return Measured(value, np.where(value == 0, operation(x.size, y.size), size))

    return apply


def _raised(base: Measured, value: Floats) -> Measured:
    return Measured(value, None if base.gross is None else abs(value) * base.loss)


def _log(x: Measured) -> Measured:
    value = CAUTIOUS.log(x.value)
    return Measured(value, abs(value) + x.loss)


def _extreme(operation: Callable[[Floats, Floats], Floats]) -> Callable[..., Measured]:
    def apply(x: Measured, y: Measured) -> Measured:
        value = operation(x.value, y.value)
        return Measured(value, np.where(value == x.value, x.size, y.size))

    return apply


def _afresh(operation: Callable[[Floats], Floats]) -> Callable[[Measured], Measured]:
    return lambda x: Measured(operation(x.value))


def _holds(op: str, share: Floats) -> Floats:
    if op == "==":
        return abs(share) <= ROUNDING
    return share > ROUNDING if op == "<" else share >= -ROUNDING


def _test(op: str) -> Callable[[Measured], Measured]:
    return lambda gap: Measured(np.where(np.isnan(gap.value), np.nan, _holds(op, gap.share)))


def _choose(condition: Measured, then: Measured, otherwise: Measured) -> Measured:
    value = FLOATS.choose(condition.value, then.value, otherwise.value)
    return Measured(value, np.where(condition.value == 1, then.size, otherwise.size))


MEASURES = Arithmetic[Measured](
    number=lambda value: Measured(CAUTIOUS.number(value)),
    add=_add,
    subtract=lambda x, y: Measured(x.value - y.value, x.size + y.size),
    negate=_negate,
    multiply=_scaling(CAUTIOUS.multiply),
    divide=_scaling(CAUTIOUS.divide),
    power=lambda x, y: _raised(x, CAUTIOUS.power(x.value, y.value)),
    sqrt=lambda x: _raised(x, CAUTIOUS.sqrt(x.value)),
    log=_log,
    exp=_afresh(CAUTIOUS.exp),
    absolute=lambda x: Measured(abs(x.value), x.gross),
    minimum=_extreme(CAUTIOUS.minimum),
    maximum=_extreme(CAUTIOUS.maximum),
    floor=_afresh(CAUTIOUS.floor),
    factorial=_afresh(CAUTIOUS.factorial),
    binomial=lambda n, k: Measured(CAUTIOUS.binomial(n.value, k.value)),
    times_pi=_afresh(CAUTIOUS.times_pi),
    vanish=_afresh(CAUTIOUS.vanish),
    positive=_test("<"),
    nonnegative=_test("<="),
    zero=_test("=="),
    choose=_choose,
)


def _frame(point: Point, needs: Callable[[Expr], Needs] = usual_needs) -> Frame[Measured]:
    def leaf(expr: Expr) -> Measured:
        return expr if isinstance(expr, Measured) else Measured(point[expr])

    return Frame(Program(needs=needs, products=False), MEASURES, leaf)


def measure(expr: Expr, point: Point) -> tuple[Floats, Floats]:
    """The value, and the size that it would have without cancellation."""
    found = _frame(point)(expr)
    return found.value, found.size


def function_of(x: Expr, expr: Expr) -> Callable[[Floats], Floats]:
    """The values of a formula whose only unknown is x, compiled once."""

    def leaf(known: Expr) -> Floats:
        return known.value if isinstance(known, Measured) else np.float64(np.nan)

    return Frame(Program(products=False), CAUTIOUS, leaf).function(expr, x)


def with_only(relation: Rel, x: Expr, point: Point) -> Rel:
    """The relation with every part that does not depend on x worked out."""
    frame = _frame(point, lambda leaf: Needs.STATE if leaf == x else Needs.NOTHING)

    def sides(rel: Rel) -> Rel:
        return Rel(rel.op, part(rel.left), part(rel.right))

    def part(expr: Expr) -> Expr:
        register = frame.program.add(expr)
        if not frame.program[register].needs:
            return frame.value(register)
        match expr:
            case Op(name, args):
                return Op(name, tuple(map(part, args)))
            case If(condition, then, otherwise):
                return If(sides(condition), part(then), part(otherwise))
        return expr

    return sides(relation)


def margin(relation: Rel, point: Point) -> Floats:
    """right − left as a share of their size, between −1 and 1; NaN where undefined."""
    frame = _frame(point)
    return MEASURES.subtract(frame(relation.right), frame(relation.left)).share


def satisfied(relation: Rel, point: Point) -> Floats:
    return _holds(relation.op, margin(relation, point))


def violated(relation: Rel, point: Point) -> Floats:
    """Where the relation fails by more than rounding can explain."""
    gap = margin(relation, point)
    tied = (gap == 0) & (relation.op == "<" and ZERO in (relation.left, relation.right))
    return tied | ((abs(gap) if relation.op == "==" else -gap) > 1e-8)
