"""Polynomials whose variables stand for parameters, the index, terms and function values."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly_ctx
from numpy.typing import NDArray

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
)

Poly: TypeAlias = Any  # flint.fmpq_mpoly, whose stubs do not cover mixed arithmetic
Rank = tuple[int, int, int, int]
MOST_VARIABLES, MOST_TERMS, MOST_DEGREE = 96, 6000, 400
LONG_SUM = 16
CONSTANT, PARAMETER, INDEX, FIXED_TERM, MOVING_TERM = range(5)


def fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def constant_of(poly: Poly) -> Fraction:
    """The value of a constant polynomial."""
    return Fraction(0) if poly.is_zero() else fraction(poly.leading_coefficient())


@dataclass(frozen=True, eq=False)
class Unwritten(Expr):
    """A polynomial used as a formula. It is written out only if it reaches the certificate."""

    ring: Ring
    poly: Poly


def written(node: Node) -> Node:
    return rewrite(node, lambda e: e.ring.formula(e.poly) if isinstance(e, Unwritten) else e)


@dataclass(frozen=True)
class Ratio:
    """A quotient in lowest terms, with a monic denominator."""

    top: Poly
    bottom: Poly

    @staticmethod
    def of(top: Poly, bottom: Poly) -> Ratio:
        if len(top) + len(bottom) > MOST_TERMS:
            raise OutOfWork
        common = top.gcd(bottom)
        common *= bottom.leading_coefficient() / common.leading_coefficient()
        return Ratio(top / common, bottom / common)

    def __add__(self, other: Ratio) -> Ratio:
        top = self.top * other.bottom + other.top * self.bottom
        return Ratio.of(top, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        if abs(exponent) * max(self.top.total_degree(), self.bottom.total_degree()) > MOST_DEGREE:
            raise OutOfWork
        if exponent < 0 and self.top.is_zero():
            raise OutOfWork
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Ratio.of(top ** abs(exponent), bottom ** abs(exponent))

    @property
    def constant(self) -> Fraction | None:
        return constant_of(self.top) if self.top.is_constant() and self.bottom.is_one() else None


class Ring:
    """Variables are ranked by what they depend on: the search eliminates the highest first."""

    def __init__(self, leaves: list[Expr]) -> None:
        self.flint: Any = fmpq_mpoly_ctx.get(("x", MOST_VARIABLES), "lex")
        self.generators: list[Poly] = list(self.flint.gens())
        self.zero, self.one = self.constant(0), self.constant(1)
        self.meanings: list[Expr] = []
        self.ranks: list[Rank] = []
        self.numbers: dict[Expr, int] = {}
        self._factors: dict[str, tuple[Fraction, list[tuple[Poly, int]]]] = {}
        self._tables: dict[str, tuple[list[int], NDArray[np.float64], list[Any]]] = {}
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

    def variables(self, poly: Poly) -> list[int]:
        """The variables that occur, highest rank first."""
        degrees = poly.degrees()[: len(self.meanings)]
        used = [x for x, degree in enumerate(degrees) if degree > 0]
        return sorted(used, key=self.ranks.__getitem__, reverse=True)

    def coefficients(self, poly: Poly, x: int) -> list[Poly]:
        """The coefficients of 1, x, x², ..."""
        found = []
        while not poly.is_zero():
            poly, coefficient = divmod(poly, self.generators[x])
            found.append(coefficient)
        return found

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

    def table(self, poly: Poly, key: str) -> tuple[list[int], NDArray[np.float64], list[Any]]:
        """The variables used, their exponents in each term, and the coefficients."""
        if key not in self._tables:
            used, compact = self._compact(poly)
            rows = [[int(e) for e in monomial[: len(used)]] for monomial in compact.monoms()]
            exponents = np.array(rows, dtype=np.float64).reshape(len(rows), len(used))
            self._tables[key] = used, exponents, compact.coeffs()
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
                [_power(self.meanings[x], int(k)) for x, k in zip(used, row, strict=True) if k],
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
