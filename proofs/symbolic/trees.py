"""From SymPy to formula trees, in the form and order in which a person would write them."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

import sympy

from proofs.errors import InputError
from proofs.formula.tree import (
    AGGREGATES,
    ONE,
    PI,
    BoundVariable,
    Expr,
    If,
    Num,
    Over,
    Rel,
    T,
    call,
    fold,
    parameter,
    term_at,
)
from proofs.symbolic.expressions import FUNCTIONS, INDEX, RANGES, Counter, Scalar

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi omega"
)


def from_sympy(value: Scalar, names: Mapping[str, Expr] | None = None) -> Expr:
    """The formula as a person would order it. `names` says what some symbols stand for."""
    return _Writer(names or {}).write(sympy.S(value))


class _Writer:
    def __init__(self, names: Mapping[str, Expr]) -> None:
        self.names = names

    def write(self, value: Scalar) -> Expr:
        if value.is_Rational:
            return Num(Fraction(int(value.p), int(value.q)))
        if isinstance(value, sympy.Indexed):
            return term_at(value.base.name, self.write(value.indices[0]))
        if isinstance(value, Counter):
            return BoundVariable(value.name)
        if over := self.over(value):
            return over
        if value.is_Symbol:
            return T if value == INDEX else self.names.get(value.name, parameter(value.name))
        if value.is_Add:
            return fold(Expr.__add__, map(self.summand, _summands(value)))
        if value.is_Mul or value.is_Pow:
            return self.product(value)
        if value is sympy.pi:
            return PI
        if value is sympy.E:
            return call("exp", 1)
        if isinstance(value, sympy.Piecewise) and value.args[-1].cond == sympy.true:
            written = self.write(value.args[-1].expr)
            for branch, condition in reversed(value.args[:-1]):
                written = self.choice(condition, self.write(branch), written)
            return written
        for name, function in FUNCTIONS.items():
            if isinstance(value, function):
                args = sympy.ordered(value.args) if name in ("min", "max") else value.args
                return call(name, *map(self.write, args))
        if value in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
            raise InputError("a formula has no real value: look for a division by zero or the like")
        raise InputError(f"the result needs `{value}`, which the formula language cannot express")

    def over(self, value: Scalar) -> Expr | None:
        """A sum, a product or an extremum that `to_sympy` made."""
        for name in AGGREGATES:
            if type(value) is RANGES.get(name):
                *inner, (variable, low, high) = value.limits
                body = value.func(value.function, *inner) if inner else value.function
                if isinstance(high, sympy.Max) and low - 1 in high.args:
                    high = sympy.Max(*(arg for arg in high.args if arg != low - 1))
                elif not (high - low + 1).is_nonnegative:
                    return None
            elif type(value).__name__ == name:
                function, low, high = value.args
                (variable,), body = function.args
            else:
                continue
            if isinstance(variable, Counter):
                bound = BoundVariable(variable.name)
                return Over(name, self.write(body), bound, self.write(low), self.write(high))
        return None

    def choice(self, condition: Scalar, then: Expr, otherwise: Expr) -> Expr:
        if isinstance(condition, sympy.Ne):
            return self.choice(~condition, otherwise, then)
        if isinstance(condition, sympy.And):
            return reduce(lambda rest, c: self.choice(c, rest, otherwise), condition.args, then)
        if isinstance(condition, sympy.Or):
            return reduce(lambda rest, c: self.choice(c, then, rest), condition.args, otherwise)
        if condition.rhs.has(INDEX) and not condition.lhs.has(INDEX):
            condition = condition.reversed
        sides = self.write(condition.lhs), self.write(condition.rhs)
        return If(Rel(condition.rel_op, *sides), then, otherwise)

    def summand(self, value: Scalar) -> Expr:
        return -self.write(-value) if _negative(value) else self.write(value)

    def product(self, value: Scalar) -> Expr:
        number, factors = _signed_factors(value)
        top = [self.power(base, power) for base, power in factors if not _negative(power)]
        bottom = [self.power(base, -power) for base, power in factors if _negative(power)]
        quotient = _scaled(abs(number.p), top)
        if bottom or number.q != 1:
            quotient /= _scaled(number.q, bottom)
        return -quotient if number < 0 else quotient

    def power(self, base: Scalar, exponent: Scalar) -> Expr:
        if exponent == 1:
            return self.write(base)
        if exponent == sympy.S.Half:
            return call("sqrt", self.write(base))
        return self.write(base) ** self.write(exponent)


def _negative(value: Scalar) -> bool:
    return bool(value.as_coeff_Mul(rational=True)[0] < 0)


def _scaled(number: int, factors: list[Expr]) -> Expr:
    leading: list[Expr] = [] if number == 1 else [Num(Fraction(int(number)))]
    return fold(Expr.__mul__, leading + factors) if leading or factors else ONE


def _signed_factors(value: Scalar) -> tuple[Scalar, list[tuple[Scalar, Scalar]]]:
    """The rational coefficient and the (base, exponent) pairs. -(a - 1) becomes 1 - a."""
    number, rest = value.as_coeff_Mul(rational=True)
    factors = []
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if base.is_Add and exponent.is_Integer:
            content, base = base.primitive()
            sign = -1 if base.as_coeff_Add()[0] == -1 else 1
            base, number = sign * base, number * (sign * content) ** exponent
        factors.append((base, exponent))
    for place, (base, exponent) in enumerate(factors):
        if number < 0 and base.is_Add and exponent.is_odd and any(map(_negative, base.args)):
            factors[place], number = (-base, exponent), -number
    return number, sorted(factors, key=lambda factor: _factor_order(factor[0]))


def _factor_order(base: Scalar) -> tuple[int, bool, str]:
    """Greek constants, Latin constants, the index, brackets, then sequence terms: μL²t(…)ηY."""
    name = str(base)
    latin = name.partition("[")[0].partition("_")[0] not in _GREEK.split()
    if isinstance(base, sympy.Indexed):
        return 5, latin, name
    if base.is_Symbol:
        # A symbol may stand for a norm, an inner product or a whole bracket, and then comes late.
        return 2 if base == INDEX else 4 if "(" in name else 1, latin, name
    return 0 if base.is_number else 3, latin, name


def _summands(value: Scalar) -> list[Scalar]:
    """Terms in t first and numbers last, as in μt + L + 1, but never a leading minus."""
    ordered = sorted(value.as_ordered_terms(), key=lambda term: not term.has(INDEX))
    if max(map(_degree_in_terms, ordered)) > 1:  # a polynomial in a step size: 1 - 2μη + Sη²
        ordered.sort(key=_degree_in_terms)
    first = next((term for term in ordered if not _negative(term)), ordered[0])
    return [first, *(term for term in ordered if term is not first)]


def _degree_in_terms(product: Scalar) -> int:
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(product))
    return sum(int(k) for base, k in powers if isinstance(base, sympy.Indexed) and k.is_Integer)
