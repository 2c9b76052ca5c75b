"""Formulas as rational functions, with no regard for domains. For guessing invariants only."""

from __future__ import annotations

import operator
from functools import reduce

from proofs.formula.ratio import Ratio, Ring
from proofs.formula.tree import Expr, Num, Op, depends_on_index, whole_number


class Algebra:
    def __init__(self) -> None:
        self.ring = Ring([])

    def ratio(self, expr: Expr) -> Ratio:
        match expr:
            case Num(value):
                return Ratio(self.ring.constant(value), self.ring.one)
            case Op("+" | "*" | "/" as name, args):
                operation = {"+": operator.add, "*": operator.mul, "/": operator.truediv}[name]
                return reduce(operation, map(self.ratio, args))
            case Op("neg", (operand,)):
                return -self.ratio(operand)
            case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
                return self.ratio(base) ** power
        return Ratio(self.ring.poly(expr), self.ring.one)

    def tidy(self, expr: Expr) -> Expr:
        return self.ring.quotient(self.ratio(expr))

    def is_steady(self, expr: Expr) -> bool:
        return not depends_on_index(self.tidy(expr))

    def line(self, expr: Expr, x: Expr) -> tuple[Expr, Expr] | None:
        """(a, b) if the formula is a·x + b."""
        value, variable = self.ratio(expr), self.ring.variable(x)
        if value.bottom.degrees()[variable] > 0 or value.top.degrees()[variable] != 1:
            return None
        b, a = (Ratio.of(c, value.bottom) for c in self.ring.coefficients(value.top, variable))
        return self.ring.quotient(a), self.ring.quotient(b)
