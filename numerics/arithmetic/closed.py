"""Closed forms: exact reals such as sqrt(2), π, log(3) or (2/3)^t, in a form that shows ties.

A closed form is a quotient of sums of monomials in π, logarithms, exponentials and symbols. Powers
and roots are exponentials of logarithms, and the logarithm of a rational is split over primes.
Only true identities are applied, so an empty numerator proves that a value is zero. The converse
fails (nested roots are not denested); the sign of such a value is unknown, never guessed.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import floor, prod
from typing import TypeAlias

from flint import arb, fmpz

from numerics.arithmetic.balls import NAN, OPERATIONS, ball, precision, rising

MAX_PRODUCTS = 200
MAX_NESTED = 60
MAX_BITS = 1 << 16
FACTORED_BITS = 2048


class Intractable(ArithmeticError):
    """The value is too large to carry exactly, or hangs on a sign that is not known."""


@dataclass(frozen=True)
class Symbol:
    name: str
    positive: bool = False


@dataclass(frozen=True)
class Pi:
    pass


@dataclass(frozen=True)
class Log:
    argument: Closed


@dataclass(frozen=True)
class Exp:
    argument: Monomial


Atom: TypeAlias = Symbol | Pi | Log | Exp
Monomial: TypeAlias = frozenset[tuple[Atom, Fraction]]
Polynomial: TypeAlias = frozenset[tuple[Monomial, Fraction]]
UNIT: Monomial = frozenset()
ONE: Polynomial = frozenset({(UNIT, Fraction(1))})


@dataclass(frozen=True)
class Closed:
    numerator: Polynomial
    denominator: Polynomial = ONE

    @staticmethod
    def of(value: Fraction | int | Atom) -> Closed:
        if isinstance(value, Fraction | int):
            return Closed(_collect([(UNIT, Fraction(value))]))
        return Closed(frozenset({(frozenset({(value, Fraction(1))}), Fraction(1))}))

    def __add__(self, other: Closed) -> Closed:
        if self.denominator == other.denominator:
            return _quotient(_collect([*self.numerator, *other.numerator]), self.denominator)
        left = _times(self.numerator, other.denominator)
        right = _times(other.numerator, self.denominator)
        return (left + right) / _times(self.denominator, other.denominator)

    def __neg__(self) -> Closed:
        return Closed(_scale(self.numerator, Fraction(-1)), self.denominator)

    def __sub__(self, other: Closed) -> Closed:
        return self + -other

    def __mul__(self, other: Closed) -> Closed:
        top = _times(self.numerator, other.numerator)
        return top / _times(self.denominator, other.denominator)

    def __truediv__(self, other: Closed) -> Closed:
        if self.denominator == other.denominator:
            return _quotient(self.numerator, other.numerator)
        top = _times(self.numerator, other.denominator)
        return top / _times(self.denominator, other.numerator)

    def __pow__(self, exponent: int) -> Closed:
        if exponent < 0:
            return Closed(ONE) / self**-exponent
        if exponent.bit_length() > 32:
            raise Intractable
        if exponent <= 1:
            return self if exponent else Closed(ONE)
        root = self ** (exponent // 2)
        return root * root * self if exponent % 2 else root * root

    @cached_property
    def size(self) -> int:
        """Its terms, with those inside logarithms. A long coefficient counts as several."""
        terms = (*self.numerator, *self.denominator)
        return sum(1 + _bits(c) // 256 + _inner_size(monomial) for monomial, c in terms)

    def rational(self) -> Fraction | None:
        terms = dict(self.numerator)
        is_rational = self.denominator == ONE and terms.keys() <= {UNIT}
        return terms.get(UNIT, Fraction(0)) if is_rational else None

    def exp(self) -> Closed:
        if self.denominator != ONE or self.size > MAX_NESTED:
            raise Intractable
        return _term([(Exp(monomial), c) for monomial, c in self.numerator], Fraction(1))

    def log(self) -> Closed:
        """The logarithm of a value known to be positive."""
        if self.denominator == ONE and len(self.numerator) == 1:
            ((monomial, coefficient),) = self.numerator
            exponents = [(atom.argument, c) for atom, c in monomial if isinstance(atom, Exp)]
            exponents += [(_LOG_PI, c) for atom, c in monomial if isinstance(atom, Pi)]
            if len(exponents) == len(monomial):
                return Closed(_collect(exponents)) + _log_of_rational(coefficient)
        if self.size > MAX_NESTED:
            raise Intractable
        return Closed.of(Log(self))

    def ball(self) -> arb:
        """An enclosure at the working precision; NaN if the value has a symbol in it."""
        return OPERATIONS["/"](_sum_ball(self.numerator), _sum_ball(self.denominator))

    def sign(self) -> int:
        if not self.numerator:
            return 0
        if evident := _evident_sign(self.numerator) * _evident_sign(self.denominator):
            return evident
        for bits in rising():
            with precision(bits):
                value = self.ball()
                if value > 0 or value < 0:
                    return 1 if value > 0 else -1
        raise Intractable


PI = Closed.of(Pi())
_LOG_PI: Monomial = frozenset({(Log(PI), Fraction(1))})


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _inner_size(monomial: Monomial) -> int:
    logs = (atom.argument.size for atom, _ in monomial if isinstance(atom, Log))
    return sum(logs) + sum(_inner_size(a.argument) for a, _ in monomial if isinstance(a, Exp))


def _collect(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
    total: dict[Monomial, Fraction] = {}
    for monomial, coefficient in terms:
        if _bits(coefficient) > MAX_BITS or len(total) > MAX_PRODUCTS:
            raise Intractable
        total[monomial] = total.get(monomial, 0) + coefficient
    return frozenset(term for term in total.items() if term[1])


def _scale(polynomial: Polynomial, factor: Fraction) -> Polynomial:
    return _collect((monomial, c * factor) for monomial, c in polynomial)


def _quotient(top: Polynomial, bottom: Polynomial) -> Closed:
    """top/bottom, as a polynomial when the denominator or the whole is rational."""
    if bottom == ONE or not top:
        return Closed(top)
    if not bottom:
        raise Intractable
    monomial, coefficient = next(iter(bottom))
    if len(bottom) == 1 and monomial == UNIT:
        return Closed(_scale(top, 1 / coefficient))
    ratio = dict(top).get(monomial, 0) / coefficient
    return Closed.of(ratio) if _scale(bottom, ratio) == top else Closed(top, bottom)


def _times(left: Polynomial, right: Polynomial) -> Closed:
    if ONE in (left, right):
        return Closed(left if right == ONE else right)
    if len(left) * len(right) > MAX_PRODUCTS:
        raise Intractable
    products = (_term([*m, *n], a * b) for m, a in left for n, b in right)
    return sum(products, Closed.of(0))


def _term(factors: Iterable[tuple[Atom, Fraction]], coefficient: Fraction) -> Closed:
    """A product of atoms, in which exp(log x)^c gives up the whole part of c as a power of x."""
    exponents: dict[Atom, Fraction] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, 0) + exponent
    wholes = {
        atom: base ** floor(exponent)
        for atom, exponent in exponents.items()
        if floor(exponent) and (base := _radicand(atom))
    }
    kept = ((atom, c % 1 if atom in wholes else c) for atom, c in exponents.items())
    monomial = frozenset(factor for factor in kept if factor[1])
    return prod(wholes.values(), start=Closed(_collect([(monomial, coefficient)])))


def _radicand(atom: Atom) -> Closed | None:
    """x, if the atom is exp(log x)."""
    match list(atom.argument) if isinstance(atom, Exp) else []:
        case [(Log(argument), 1)]:
            return argument
    return None


def _log_of_rational(value: Fraction) -> Closed:
    total = Closed.of(0)
    for integer, side in ((fmpz(value.numerator), 1), (fmpz(value.denominator), -1)):
        if integer.bit_length() > FACTORED_BITS:
            raise Intractable
        for factor, multiplicity in integer.factor_smooth(16):
            total += Closed.of(Log(Closed.of(int(factor)))) * Closed.of(side * multiplicity)
    return total


def _evident_sign(polynomial: Polynomial) -> int:
    """The sign that all terms share, where every atom is positive; otherwise 0."""
    atoms = (atom for monomial, _ in polynomial for atom, _ in monomial)
    if all(isinstance(a, Exp | Pi) or (isinstance(a, Symbol) and a.positive) for a in atoms):
        signs = {1 if coefficient > 0 else -1 for _, coefficient in polynomial}
        return sum(signs)
    return 0


def _sum_ball(polynomial: Polynomial) -> arb:
    return sum((ball(c) * _monomial_ball(monomial) for monomial, c in polynomial), arb(0))


def _monomial_ball(monomial: Monomial) -> arb:
    return prod((_power_ball(atom, ball(exponent)) for atom, exponent in monomial), start=arb(1))


def _power_ball(atom: Atom, exponent: arb) -> arb:
    match atom:
        case Exp(argument):
            return (exponent * _monomial_ball(argument)).exp()
        case Pi():
            return arb.pi() ** exponent
        case Log(argument):
            return OPERATIONS["^"](OPERATIONS["log"](argument.ball()), exponent)
    return NAN
