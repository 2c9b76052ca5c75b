"""Proved facts, which point to the facts that they rest on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from proofs.formula.ratio import Poly, Ring
from proofs.formula.tree import ZERO, Rel

Sign = Literal["==", "<=", "<"]
"""How 0 compares with a value."""
STRENGTH: list[Sign] = ["==", "<=", "<"]
ABSURD = Rel("<", ZERO, ZERO)


@dataclass(frozen=True, eq=False)
class Fact:
    claim: Rel
    rule: str
    details: Mapping[str, Any] = field(default_factory=dict)
    """The rule's keys in the certificate, with Facts and formulas where it has ids and JSON."""
    domain: tuple[Fact, ...] = ()
    """The facts that show the claim to be defined."""

    @cached_property
    def supports(self) -> tuple[Fact, ...]:
        return (*self.domain, *_facts_in(list(self.details.values())))

    @cached_property
    def assumptions(self) -> frozenset[Fact]:
        """The cases in which alone this fact is known."""
        if self.rule == "case":
            return frozenset([self])
        inherited = frozenset().union(*(fact.assumptions for fact in self.supports))
        return inherited - {case for case, _ in self.details.get("cases", ())}


def _facts_in(data: object) -> Iterator[Fact]:
    if isinstance(data, Fact):
        yield data
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _facts_in(item)


def algebra(
    claim: Rel, term: object, multiplier: object = Fraction(1), domain: tuple[Fact, ...] = ()
) -> Fact:
    return Fact(claim, "algebra", {"multiplier": multiplier, "term": term}, domain)


def lemma(name: str, claim: Rel, *premises: Fact) -> Fact:
    return Fact(claim, "lemma", {"name": name, "premises": premises})


def two_cases(on: Rel) -> tuple[Fact, Fact]:
    """The assumptions a <= b and b < a."""
    return Fact(on, "case"), Fact(Rel("<", on.right, on.left), "case")


def by_cases(claim: Rel, cases: tuple[Fact, Fact], results: list[Fact]) -> Fact:
    """Each result is the claim, or an absurdity, under its case."""
    return Fact(
        claim, "cases", {"on": cases[0].claim, "cases": [*zip(cases, results, strict=True)]}
    )


class Contradiction(Exception):
    """The hypotheses in force cannot all hold."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


@dataclass(frozen=True, eq=False)
class Known:
    """A polynomial of known sign. Sums and products keep track of the sign and of its reason."""

    poly: Poly
    sign: Sign
    term: Any

    @staticmethod
    def number(ring: Ring, value: Fraction | int) -> Known:
        return Known(ring.constant(value), "<" if value else "==", Fraction(value))

    @staticmethod
    def square(ring: Ring, poly: Poly) -> Known:
        return Known(poly * poly, "<=", ("square", ring.later(poly)))

    @property
    def strict(self) -> bool:
        return self.sign == "<"

    def __add__(self, other: Known) -> Known:
        if self.poly.is_zero() and not self.strict:
            return other
        if other.poly.is_zero() and not other.strict:
            return self
        sign = max(self.sign, other.sign, key=STRENGTH.index)
        return Known(self.poly + other.poly, sign, _joined("+", self.term, other.term))

    def __mul__(self, other: Known) -> Known:
        if self.term == 1 or other.term == 1:
            return other if self.term == 1 else self
        sign = min(self.sign, other.sign, key=STRENGTH.index)
        return Known(self.poly * other.poly, sign, _joined("*", self.term, other.term))

    def __pow__(self, exponent: int) -> Known:
        if exponent <= 1:
            return self if exponent else Known(self.poly**0, "<", Fraction(1))
        return Known(self.poly**exponent, self.sign, ("power", self.term, exponent))

    def scaled(self, ring: Ring, factor: Poly) -> Known:
        """Any multiple of an equation."""
        return Known(factor * self.poly, "==", ("scale", ring.later(factor), self.term))

    def gives(self, ring: Ring, poly: Poly, multiplier: Known | None = None) -> Known:
        """State the sign of `poly`, which is this polynomial over a positive multiplier."""
        scale = multiplier.term if multiplier else Fraction(1)
        if scale == 1 and isinstance(self.term, Fact | Fraction):
            return self
        claim = Rel(self.sign, ZERO, ring.later(poly))
        return Known(poly, self.sign, algebra(claim, self.term, scale))


def _joined(op: str, *terms: Any) -> tuple[Any, ...]:
    nested = (term[1:] if isinstance(term, tuple) and term[0] == op else [term] for term in terms)
    return (op, *(part for parts in nested for part in parts))
