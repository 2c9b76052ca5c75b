"""Exact rational functions, whose variables stand for parameters, t, terms and function values.

Common factors cancel, so a `Ratio` forgets where its formula was undefined: whoever needs the
domain takes it from the formula. The checker has polynomials of its own, on purpose.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from proofs.budget import OutOfWork
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Index,
    Node,
    Num,
    Op,
    Sym,
    Term,
    lift,
    rewrite,
    walk,
    whole_number,
)

Poly: TypeAlias = Any  # FLINT's fmpq_mpoly or fmpz_mpoly, whose stubs lack mixed arithmetic
Rank = tuple[int, int, int, int]
Table = tuple[list[int], list[list[int]], list[Any]]
MOST_VARIABLES, MOST_TERMS, MOST_DEGREE = 96, 6000, 400
LONG_SUM = 16
_ARITHMETIC = {"+": operator.add, "*": operator.mul, "/": operator.truediv}
CONSTANT, PARAMETER, INDEX, FIXED_TERM, MOVING_TERM = range(5)


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def constant_of(poly: Poly) -> Fraction:
    """The value of a constant polynomial."""
    return Fraction(0) if poly.is_zero() else fraction(poly.leading_coefficient())


def degree(poly: Poly, x: int) -> int:
    return int(poly.degrees()[x])


def variables(poly: Poly) -> list[int]:
    return [x for x, power in enumerate(poly.degrees()) if power > 0]


def coefficients(poly: Poly, x: int) -> list[Poly]:
    """The coefficients of 1, x, x², ... The zero polynomial has none."""
    found, variable = [], poly.context().gen(x)
    while not poly.is_zero():
        poly, coefficient = divmod(poly, variable)
        found.append(coefficient)
    return found


@dataclass(frozen=True, eq=False)
class Unwritten(Expr):
    """A polynomial used as a formula. It is written out only if it reaches the certificate."""

    ring: Ring
    poly: Poly


def written(node: Node) -> Node:
    return rewrite(node, lambda e: e.ring.formula(e.poly) if isinstance(e, Unwritten) else e)


@dataclass(frozen=True)
class Ratio:
    """A quotient in lowest terms, so that equal functions compare equal.

    The denominator is monic, or over the integers has a positive leading coefficient.
    Dividing by zero raises `OutOfWork`, as outgrowing `MOST_TERMS` or `MOST_DEGREE` does.
    """

    top: Poly
    bottom: Poly
    limited: bool = field(default=True, compare=False)
    """A search gives up on a large function. Typesetting a finished proof cannot."""

    @staticmethod
    def of(top: Poly, bottom: Poly, limited: bool = True) -> Ratio:
        if bottom.is_zero() or (limited and len(top) + len(bottom) > MOST_TERMS):
            raise OutOfWork
        common, lead = top.gcd(bottom), bottom.leading_coefficient()
        # Over the rationals FLINT's divisor is monic, and over the integers it holds the content.
        common *= lead if isinstance(lead, fmpq) else -1 if lead < 0 else 1
        return Ratio(top / common, bottom / common, limited)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom, self.limited)
        top = self.top * other.bottom + other.top * self.bottom
        return Ratio.of(top, self.bottom * other.bottom, self.limited)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom, self.limited)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom, self.limited)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        if self.limited and abs(exponent) * self.degree > MOST_DEGREE:
            raise OutOfWork
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Ratio.of(top ** abs(exponent), bottom ** abs(exponent), self.limited)

    @property
    def degree(self) -> int:
        return int(max(self.top.total_degree(), self.bottom.total_degree()))

    @property
    def is_zero(self) -> bool:
        return bool(self.top.is_zero())

    @property
    def constant(self) -> Fraction | None:
        if self.top.is_constant() and self.bottom.is_constant():
            return constant_of(self.top) / constant_of(self.bottom)
        return None

    def mentions(self, x: int) -> bool:
        return degree(self.top, x) > 0 or degree(self.bottom, x) > 0

    def coefficients(self, x: int) -> list[Ratio]:
        """Of 1, x, x², ... There are none for zero, nor if x occurs in the denominator."""
        tops = [] if degree(self.bottom, x) > 0 else coefficients(self.top, x)
        return [Ratio.of(top, self.bottom, self.limited) for top in tops]

    def at(self, x: int, value: Ratio) -> Ratio:
        """With one variable replaced."""
        one = self.bottom**0

        def horner(poly: Poly) -> Ratio:
            total = Ratio(0 * one, one, self.limited)
            for coefficient in reversed(coefficients(poly, x)):
                total = total * value + Ratio(coefficient, one)
            return total

        return horner(self.top) / horner(self.bottom)


def is_arithmetic(formula: Op) -> bool:
    """Whether the operation takes rational functions to a rational function."""
    if formula.name == "^":
        return whole_number(formula.args[1]) is not None
    return formula.name in (*_ARITHMETIC, "neg")


def ratio_of(formula: Expr, atom: Callable[[Expr], Ratio]) -> Ratio:
    """Do the formula's arithmetic. `atom` gives the value of each number and of all else."""
    match formula:
        case Op("neg", (operand,)):
            return -ratio_of(operand, atom)
        case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
            return ratio_of(base, atom) ** power
        case Op(name, args) if name in _ARITHMETIC:
            return reduce(_ARITHMETIC[name], (ratio_of(arg, atom) for arg in args))
    return atom(formula)


class Ring:
    """Variables are ranked by what they depend on: the search eliminates the highest first."""

    def __init__(self, leaves: Iterable[Expr] = ()) -> None:
        self.flint: Any = fmpq_mpoly_ctx.get(("x", MOST_VARIABLES), "lex")
        self.generators: list[Poly] = list(self.flint.gens())
        self.zero, self.one = self.constant(0), self.constant(1)
        self.meanings: list[Expr] = []
        self.ranks: list[Rank] = []
        self.numbers: dict[Expr, int] = {}
        self._factors: dict[str, tuple[Fraction, list[tuple[Poly, int]]]] = {}
        self._tables: dict[str, Table] = {}
        for leaf in leaves:
            self.variable(leaf)

    def constant(self, value: Fraction | int) -> Poly:
        return self.flint.constant(fmpq(value.numerator, value.denominator))

    def variable(self, expr: Expr) -> int:
        if expr not in self.numbers:
            rank = self._rank(expr)
            if len(self.meanings) == MOST_VARIABLES:
                raise OutOfWork
            self.numbers[expr] = len(self.meanings)
            self.meanings.append(expr)
            self.ranks.append((*rank, self.numbers[expr]))
        return self.numbers[expr]

    def _rank(self, expr: Expr) -> tuple[int, int, int]:
        match expr:
            case Sym():
                return (PARAMETER, 0, len(self.meanings))
            case Index():
                return (INDEX, 0, 0)
            case Term(_, offset, fixed):
                return (FIXED_TERM if fixed else MOVING_TERM, offset, len(self.meanings))
        leaves = [e for e in walk(expr) if isinstance(e, Sym | Index | Term)]
        return max(
            (self.ranks[self.variable(leaf)][:3] for leaf in leaves), default=(CONSTANT, 0, 0)
        )

    def poly(self, expr: Expr) -> Poly:
        return self.generators[self.variable(expr)]

    def ratio(self, formula: Expr) -> Ratio:
        """Whatever is not arithmetic becomes a variable."""

        def atom(expr: Expr) -> Ratio:
            top = self.constant(expr.value) if isinstance(expr, Num) else self.poly(expr)
            return Ratio(top, self.one)

        return ratio_of(formula, atom)

    def tidy(self, formula: Expr) -> Expr:
        """The formula as one factored quotient, which may be defined in more places."""
        return self.quotient(self.ratio(formula))

    def variables(self, poly: Poly) -> list[int]:
        """The variables that occur, highest rank first."""
        degrees = poly.degrees()[: len(self.meanings)]
        used = [x for x, degree in enumerate(degrees) if degree > 0]
        return sorted(used, key=self.ranks.__getitem__, reverse=True)

    def coefficients(self, poly: Poly, x: int) -> list[Poly]:
        """The coefficients of 1, x, x², ..."""
        return coefficients(poly, x)

    def is_binomial(self, poly: Poly, x: int) -> bool:
        """Whether x occurs to exactly two powers, counting the power 0."""
        return sum(not c.is_zero() for c in self.coefficients(poly, x)) == 2

    def divide(self, poly: Poly, divisor: Poly, x: int) -> tuple[Poly, Poly, Poly]:
        """(m, q, r) with m·poly = q·divisor + r, where r is of lower degree in x than the divisor.

        m is a product of factors of the divisor's leading coefficient in x.
        """
        *lower, lead = self.coefficients(divisor, x)
        variable, multiplier, quotient = self.generators[x], self.one, self.zero
        while (degree := int(poly.degrees()[x])) >= len(lower):
            top = (poly // variable**degree) * variable ** (degree - len(lower))
            common = top.gcd(lead)
            scale = lead / common
            if scale.is_constant():
                scale, common = self.one, lead
            if len(poly) * len(scale) > 20 * MOST_TERMS:
                raise OutOfWork
            multiplier, quotient = multiplier * scale, quotient * scale + top / common
            poly = poly * scale - top / common * divisor
            if len(poly) > MOST_TERMS:
                raise OutOfWork
        return multiplier, quotient, poly

    def primitive(self, poly: Poly) -> tuple[Fraction, Poly]:
        """A positive constant, and the polynomial over it, with coprime integer coefficients."""
        content = abs(reduce(fmpq.gcd, poly.coeffs()))
        return fraction(content), poly / content

    def factor(self, poly: Poly) -> tuple[Fraction, list[tuple[Poly, int]]]:
        key = str(poly)
        if key not in self._factors:
            content, factors = self._compact(poly)[1].factor()
            restored = [(f.project_to_context(self.flint), int(k)) for f, k in factors]
            self._factors[key] = fraction(content), restored
        return self._factors[key]

    def is_product(self, poly: Poly) -> bool:
        return sum(times for _, times in self.factor(poly)[1]) > 1

    def table(self, poly: Poly, key: str) -> Table:
        """The variables used, their exponents in each term, and the coefficients."""
        if key not in self._tables:
            used, compact = self._compact(poly)
            rows = [[int(e) for e in monomial[: len(used)]] for monomial in compact.monoms()]
            self._tables[key] = used, rows, compact.coeffs()
        return self._tables[key]

    def _compact(self, poly: Poly) -> tuple[list[int], Poly]:
        # FLINT's factoring and term access slow down with each variable of the context.
        used = sorted(self.variables(poly))
        names = tuple(f"x{x}" for x in used or [0])
        return used, poly.project_to_context(fmpq_mpoly_ctx.get(names, "lex"))

    def later(self, poly: Poly) -> Expr:
        return lift(constant_of(poly)) if poly.is_constant() else Unwritten(self, poly)

    def formula(self, poly: Poly) -> Expr:
        """The polynomial as a product of its factors."""
        if poly.is_constant():
            return lift(constant_of(poly))
        content, factors = self.factor(poly)
        if content < 0 and (odd := [i for i, (f, k) in enumerate(factors) if k % 2 and len(f) > 1]):
            content = -content
            factors = [(-f if i == odd[-1] else f, k) for i, (f, k) in enumerate(factors)]
        ordered = sorted(factors, key=lambda factor: len(factor[0]))
        return _product(content, [_power(self._expanded(f), k) for f, k in ordered])

    def quotient(self, ratio: Ratio) -> Expr:
        if ratio.bottom.is_one():
            return self.formula(ratio.top)
        (over, _), (under, bottom) = self.primitive(ratio.top), self.primitive(ratio.bottom)
        scale = (over / under).denominator
        return self.formula(ratio.top * self.constant(scale / under)) / self.formula(bottom * scale)

    def _expanded(self, poly: Poly) -> Expr:
        functions = [
            x for x in self.variables(poly) if not isinstance(self.meanings[x], Sym | Index | Term)
        ]
        if functions and len(poly) > LONG_SUM:
            # Collected, so that a long function value is not written again in every term.
            value, powers = (
                self.meanings[functions[0]],
                enumerate(self.coefficients(poly, functions[0])),
            )
            parts = [
                self.formula(c) * _power(value, k) if k else self.formula(c) for k, c in powers if c
            ]
            return Op("+", tuple(parts))
        used, exponents, coefficients = self.table(poly, str(poly))
        rows = sorted(zip(coefficients, exponents, strict=True), key=lambda row: row[0] < 0)
        summands = [
            _product(
                fraction(coefficient),
                [_power(self.meanings[x], k) for x, k in zip(used, row, strict=True) if k],
            )
            for coefficient, row in rows
        ]
        return Op("+", tuple(summands)) if len(summands) > 1 else next(iter(summands), ZERO)


def _power(base: Expr, exponent: int) -> Expr:
    return base if exponent == 1 else base**exponent


def _product(coefficient: Fraction, factors: list[Expr]) -> Expr:
    if abs(coefficient) != 1:
        factors = [Num(abs(coefficient)), *factors]
    product = Op("*", tuple(factors)) if len(factors) > 1 else next(iter(factors), ONE)
    return -product if coefficient < 0 else product
