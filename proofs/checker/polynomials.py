"""Exact arithmetic on quotients of integer polynomials, to decide identities."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .syntax import require

Monomial = tuple[int, ...]  # its variables in order, each as often as its exponent
Polynomial = dict[Monomial, int]  # no coefficient is zero
Factors = Counter[frozenset[tuple[Monomial, int]]]

# Limits that keep a malformed certificate from exhausting the machine.
MOST_PRODUCTS, MOST_DEGREE, MOST_BITS = 2_000_000, 2_000, 1_000_000


class Quotient(NamedTuple):
    """The denominator stays a product, so that sums need no greatest common divisors."""

    numerator: Polynomial
    denominator: Factors


def integer(value: int) -> Quotient:
    return Quotient({(): value} if value else {}, Counter())


def variable(number: int) -> Quotient:
    return Quotient({(number,): 1}, Counter())


def add(summands: Iterable[Quotient]) -> Quotient:
    summands = list(summands)
    common: Factors = Counter()
    for summand in summands:
        common |= summand.denominator
    total: Counter[Monomial] = Counter()
    for numerator, denominator in summands:
        total.update(_product([numerator, *map(dict, (common - denominator).elements())]))
    return Quotient({monomial: c for monomial, c in total.items() if c}, common)


def multiply(factors: Iterable[Quotient]) -> Quotient:
    factors = list(factors)
    denominator: Factors = sum((factor.denominator for factor in factors), Counter())
    require(max(denominator.values(), default=0) <= MOST_DEGREE, "a power is too large to check")
    return Quotient(_product(factor.numerator for factor in factors), denominator)


def power(base: Quotient, exponent: int) -> Quotient:
    require(exponent <= MOST_DEGREE, "a power is too large to check")
    return multiply([base] * exponent)


def reciprocal(value: Quotient) -> Quotient:
    """The caller has established that the value is not zero."""
    numerator = _product(map(dict, value.denominator.elements()))
    return Quotient(numerator, Counter([frozenset(value.numerator.items())]))


def _product(factors: Iterable[Polynomial]) -> Polynomial:
    result: Polynomial = {(): 1}
    work = 0
    for factor in factors:
        degree = max(map(len, result), default=0) + max(map(len, factor), default=0)
        bits = max(map(int.bit_length, result.values()), default=0)
        work += len(result) * len(factor) * (1 + degree // 20)
        small = work <= MOST_PRODUCTS and degree <= MOST_DEGREE and bits <= MOST_BITS
        require(small, "a product is too large to check")
        if len(result) == 1 and () in result:  # A number changes no monomial.
            result = {monomial: result[()] * c for monomial, c in factor.items()}
            continue
        product: Polynomial = {}
        for first, a in result.items():
            for second, b in factor.items():
                monomial = tuple(sorted(first + second))
                product[monomial] = product.get(monomial, 0) + a * b
        result = {monomial: c for monomial, c in product.items() if c}
    return result
