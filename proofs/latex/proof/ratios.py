"""Formulas as exact quotients of polynomials. Whatever is not arithmetic is a variable."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpz_mpoly_ctx

from proofs.formula.text import text
from proofs.formula.tree import (
    Expr,
    Gram,
    Index,
    Named,
    Num,
    Op,
    Sym,
    Term,
    depends_on_index,
    expand,
    whole_number,
)
from proofs.latex.names import LETTERS

Poly: TypeAlias = Any
"""A FLINT polynomial with integer coefficients."""


@dataclass(frozen=True, eq=False)
class Ratio:
    """In lowest terms."""

    top: Poly
    bottom: Poly

    @staticmethod
    def of(top: Poly, bottom: Poly) -> Ratio:
        if bottom.is_zero():
            raise ZeroDivisionError
        common = top.gcd(bottom) * (-1 if bottom.leading_coefficient() < 0 else 1)
        return Ratio(top / common, bottom / common)

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio.of(self.top + other.top, self.bottom)
        return Ratio.of(
            self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom
        )

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        top, bottom = self.top ** abs(exponent), self.bottom ** abs(exponent)
        return Ratio.of(bottom, top) if exponent < 0 else Ratio(top, bottom)

    def equals(self, other: Ratio) -> bool:
        return bool(self.top == other.top and self.bottom == other.bottom)

    @property
    def is_zero(self) -> bool:
        return bool(self.top.is_zero())


class Ring:
    """The rational functions of some atoms. With `keep_names`, abbreviations are atoms too."""

    def __init__(self, formulas: Iterable[Expr], *, keep_names: bool = False) -> None:
        self._keep_names = keep_names
        found = dict.fromkeys(atom for formula in formulas for atom in self.atoms_in(formula))
        self.atoms = sorted(found, key=_order)
        self._context: Any = fmpz_mpoly_ctx.get(("x", max(len(self.atoms), 1)), "lex")
        self._parameters = sum(_order(atom)[0] == 0 for atom in self.atoms)
        self._numbers = {atom: k for k, atom in enumerate(self.atoms)}
        self._factored: dict[str, tuple[int, list[tuple[Poly, int]]]] = {}
        self.one, self.zero = self.number(1), self.number(0)

    def atoms_in(self, formula: Expr) -> Iterator[Expr]:
        if isinstance(formula, Named) and not self._keep_names:
            yield from self.atoms_in(formula.body)
        elif isinstance(formula, Op) and is_arithmetic(formula):
            for argument in formula.args:
                yield from self.atoms_in(argument)
        elif not isinstance(formula, Num):
            yield formula if self._keep_names else expand(formula)

    def covers(self, formula: Expr) -> bool:
        return all(atom in self._numbers for atom in self.atoms_in(formula))

    def number(self, value: Fraction | int) -> Ratio:
        return Ratio(*map(self._context.constant, (value.numerator, value.denominator)))

    def whole(self, poly: Poly) -> Ratio:
        return Ratio(poly, self.one.bottom)

    def variable(self, x: int) -> Ratio:
        return self.whole(self._context.gen(x))

    def value(self, formula: Expr) -> Ratio:
        match formula:
            case Num(value):
                return self.number(value)
            case Named(_, body) if not self._keep_names:
                return self.value(body)
            case Op("neg", (operand,)):
                return -self.value(operand)
            case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
                return self.value(base) ** power
            case Op(name, args) if name in _ARITHMETIC:
                return reduce(_ARITHMETIC[name], map(self.value, args))
        return self.variable(self._numbers[formula if self._keep_names else expand(formula)])

    def factors(self, value: Ratio) -> tuple[Fraction, list[tuple[Poly, int]]]:
        """The numerical factor, and the irreducible ones with their powers."""
        (above, top), (below, bottom) = self._factor(value.top), self._factor(value.bottom)
        return Fraction(above, below), [*top, *((poly, -power) for poly, power in bottom)]

    def coefficients(self, poly: Poly, x: int) -> list[Poly]:
        """In powers of the variable x, the constant first."""
        parts: list[dict[tuple[int, ...], int]] = [{} for _ in range(max(poly.degrees()[x], 0) + 1)]
        for powers, coefficient in poly.terms():
            parts[powers[x]][(*powers[:x], 0, *powers[x + 1 :])] = coefficient
        return [self._context.from_dict(part) for part in parts]

    def collected(self, poly: Poly) -> list[tuple[Poly, Poly]]:
        """As a sum of (coefficient, monomial), with the parameters in the coefficients."""
        first = self._parameters
        if (used := variables(poly)) and used[-1] < first:
            first = used[-1] if len(poly) > 4 else first
        parts: dict[tuple[int, ...], dict[tuple[int, ...], int]] = {}
        for powers, coefficient in poly.terms():
            inner = (*powers[:first], *[0] * (len(powers) - first))
            parts.setdefault((*[0] * first, *powers[first:]), {})[inner] = coefficient
        make = self._context.from_dict
        return [(make(parts[m]), make({m: 1})) for m in sorted(parts, key=lambda m: m[::-1])[::-1]]

    def _factor(self, poly: Poly) -> tuple[int, list[tuple[Poly, int]]]:
        if (key := str(poly)) not in self._factored:
            content, factors = poly.factor()
            ordered = sorted(factors, key=lambda f: (len(f[0]), variables(f[0]), str(f[0])))
            self._factored[key] = int(content), [(p, int(power)) for p, power in ordered]
        return self._factored[key]


_ARITHMETIC = {"+": operator.add, "*": operator.mul, "/": operator.truediv}


def variables(poly: Poly) -> list[int]:
    return [x for x, degree in enumerate(poly.degrees()) if degree > 0]


def is_arithmetic(formula: Op) -> bool:
    if formula.name == "^":
        return whole_number(formula.args[1]) is not None
    return formula.name in (*_ARITHMETIC, "neg")


def _order(atom: Expr) -> tuple[int, bool, str]:
    """As the factors of a product are written: μ L t ln(t) η[t] Y[t]."""
    name = atom.name if isinstance(atom, Sym | Named | Term) else ""
    rank = {Sym: 0, Gram: 0, Named: 0, Index: 1, Term: 3}.get(type(atom), 2)
    rank = 3 if isinstance(atom, Named) and depends_on_index(atom) else rank
    return rank, name.partition("_")[0].rstrip("0123456789") not in LETTERS, text(atom)
