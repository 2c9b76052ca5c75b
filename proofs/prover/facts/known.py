"""A polynomial of known sign with its reason, and short ways to state a fact."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from proofs.certificate.proof import (
    ABSURD,
    ByAlgebra,
    ByAssumption,
    ByCases,
    ByListedLemma,
    Fact,
    PowerOf,
    ProductOf,
    Scaled,
    SignTerm,
    Squared,
    SumOf,
)
from proofs.formula.ratio import Poly, Ring
from proofs.formula.tree import ZERO, Rel

Sign = Literal["==", "<=", "<"]
"""How 0 compares with a value."""
STRENGTH: list[Sign] = ["==", "<=", "<"]


def algebra(
    claim: Rel, term: SignTerm, multiplier: SignTerm = Fraction(1), domain: tuple[Fact, ...] = ()
) -> Fact:
    return Fact(claim, ByAlgebra(multiplier, term), domain)


def lemma(name: str, claim: Rel, *premises: Fact) -> Fact:
    return Fact(claim, ByListedLemma(name, premises))


def absurdity(*terms: SignTerm) -> Fact:
    """0 < 0, from terms whose sum is positive by its form and zero by algebra."""
    return algebra(ABSURD, SumOf(terms))


def two_cases(on: Rel) -> tuple[Fact, Fact]:
    """The assumptions a <= b and b < a."""
    return Fact(on, ByAssumption()), Fact(Rel("<", on.right, on.left), ByAssumption())


def by_cases(claim: Rel, cases: tuple[Fact, Fact], results: list[Fact]) -> Fact:
    """Each result is the claim, or an absurdity, under its case.

    Until the proof is laid out, the block of a case holds only its assumption and its result.
    """
    first, second = zip(cases, results, strict=True)
    return Fact(claim, ByCases(cases[0].claim, (first, second)))


class Contradiction(Exception):
    """The hypotheses in force cannot all hold."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


@dataclass(frozen=True, eq=False)
class Known:
    """A polynomial of known sign. Sums and products keep track of the sign and of its reason."""

    poly: Poly
    sign: Sign
    term: SignTerm

    @staticmethod
    def number(ring: Ring, value: Fraction | int) -> Known:
        return Known(ring.constant(value), "<" if value else "==", Fraction(value))

    @staticmethod
    def square(ring: Ring, poly: Poly) -> Known:
        return Known(poly * poly, "<=", Squared(ring.later(poly)))

    @property
    def strict(self) -> bool:
        return self.sign == "<"

    def __add__(self, other: Known) -> Known:
        if self.poly.is_zero() and not self.strict:
            return other
        if other.poly.is_zero() and not other.strict:
            return self
        sign = max(self.sign, other.sign, key=STRENGTH.index)
        return Known(self.poly + other.poly, sign, _joined(SumOf, self.term, other.term))

    def __mul__(self, other: Known) -> Known:
        if self.term == 1 or other.term == 1:
            return other if self.term == 1 else self
        sign = min(self.sign, other.sign, key=STRENGTH.index)
        return Known(self.poly * other.poly, sign, _joined(ProductOf, self.term, other.term))

    def __pow__(self, exponent: int) -> Known:
        if exponent <= 1:
            return self if exponent else Known(self.poly**0, "<", Fraction(1))
        return Known(self.poly**exponent, self.sign, PowerOf(self.term, exponent))

    def scaled(self, ring: Ring, factor: Poly) -> Known:
        """Any multiple of an equation."""
        return Known(factor * self.poly, "==", Scaled(ring.later(factor), self.term))

    def negated(self, ring: Ring) -> Known:
        """An equation with its sides exchanged."""
        return self.scaled(ring, -ring.one)

    def gives(self, ring: Ring, poly: Poly, multiplier: Known | None = None) -> Known:
        """State the sign of `poly`, which is this polynomial over a positive multiplier."""
        scale = multiplier.term if multiplier else Fraction(1)
        if scale == 1 and isinstance(self.term, Fact | Fraction):
            return self
        claim = Rel(self.sign, ZERO, ring.later(poly))
        return Known(poly, self.sign, algebra(claim, self.term, scale))


def _joined(kind: type[SumOf | ProductOf], *terms: SignTerm) -> SignTerm:
    nested = (term.parts if isinstance(term, kind) else [term] for term in terms)
    return kind(tuple(part for parts in nested for part in parts))
