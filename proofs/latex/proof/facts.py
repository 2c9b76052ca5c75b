"""The facts of an accepted certificate as linked objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from proofs.certificate.encoding import decode, decode_relation
from proofs.formula.tree import ZERO, Expr, Rel

ABSURD = Rel("<", ZERO, ZERO)

Signed: TypeAlias = "Fraction | Fact | Square | Vanishing | Compound"
"""A term whose form shows that it is not negative. A fact stands for its right − left."""


@dataclass(frozen=True)
class Square:
    root: Expr


@dataclass(frozen=True)
class Vanishing:
    """A multiple of an equation."""

    equation: Signed


@dataclass(frozen=True)
class Compound:
    op: str
    parts: tuple[Signed, ...]


@dataclass(frozen=True, eq=False)
class Fact:
    claim: Rel
    """Written with `<`, `<=` or `==`."""
    kind: str
    """The rule; for a hypothesis its source, such as `step`; and `induction` for this lemma."""
    earlier: tuple[Fact, ...] = field(default=(), repr=False)
    """All that was available when this was proved."""
    name: str = ""
    """The checker's lemma, or the number of the certificate's lemma that is recalled."""
    premises: tuple[Fact, ...] = ()
    multiplier: Signed = Fraction(1)
    term: Signed = Fraction(0)
    cases: tuple[tuple[Rel, Fact], ...] = ()
    """Each assumption, with the claim or an absurdity that follows from it."""

    @property
    def gap(self) -> Expr:
        return gap(self.claim)

    @property
    def is_reduction(self) -> bool:
        """Whether it follows by taking roots or exponentials in its last premise."""
        return self.name.startswith(("root_", "log_cancel_"))

    @cached_property
    def cone(self) -> tuple[Fact, ...]:
        """The earlier facts on which this rests, in their order."""
        return tuple(fact for fact in self.earlier if fact in self.supports)

    @cached_property
    def supports(self) -> frozenset[Fact]:
        """All on which this rests, the facts inside its cases too."""
        results = [result for _, result in self.cases]
        direct = {*self.premises, *facts_in(self.multiplier), *facts_in(self.term), *results}
        return frozenset(direct).union(*(fact.supports for fact in direct))


def gap(relation: Rel) -> Expr:
    """The larger side less the smaller."""
    ascending = relation.ascending()
    if ascending.left == ZERO:
        return ascending.right
    return -ascending.left if ascending.right == ZERO else ascending.right - ascending.left


def leaves(term: Signed) -> Iterator[Fact | Square]:
    match term:
        case Fact() | Square():
            yield term
        case Vanishing(equation):
            yield from leaves(equation)
        case Compound(_, parts):
            for part in parts:
                yield from leaves(part)


def facts_in(term: Signed) -> Iterator[Fact]:
    return (leaf for leaf in leaves(term) if isinstance(leaf, Fact))


def read_block(block: list[Any], lemma: int, outer: Mapping[int, Fact]) -> list[Fact]:
    """The facts of one proof of lemma number `lemma`, after those of the blocks around it."""
    known = dict(outer)
    for data in block:
        known[data["id"]] = fact = _read_fact(data, lemma, known)
        _ = fact.supports  # In order, so that a long proof needs no deep recursion.
    return list(known.values())


def conclusion(facts: list[Fact], claim: Rel) -> Fact:
    """The fact that establishes a claim: itself, or else the absurdity."""
    found = (fact for wanted in (claim, ABSURD) for fact in facts if fact.claim == wanted)
    return next(found)


def _read_fact(data: Mapping[str, Any], lemma: int, known: Mapping[int, Fact]) -> Fact:
    claim = decode_relation(data["claim"]).ascending()
    cases: tuple[tuple[Rel, Fact], ...] = ()
    if data["rule"] == "cases":
        on = decode_relation(data["on"]).ascending()
        results = (conclusion(read_block(block, lemma, known), claim) for block in data["cases"])
        cases = tuple(zip((on, Rel("<", on.right, on.left)), results, strict=True))
    return Fact(
        claim,
        "induction" if data.get("lemma") == lemma else data.get("source", data["rule"]),
        tuple(known.values()),
        str(data.get("name", data.get("lemma", ""))),
        tuple(known[number] for number in data.get("premises", ())),
        _read_term(data.get("multiplier", "1"), known),
        _read_term(data.get("term", "0"), known),
        cases,
    )


def _read_term(data: Any, known: Mapping[int, Fact]) -> Signed:
    match data:
        case ["fact", number]:
            return Vanishing(known[number]) if known[number].claim.op == "==" else known[number]
        case ["square", formula]:
            return Square(decode(formula))
        case ["scale", _, inner]:
            return Vanishing(_read_term(inner, known))
        case ["power", inner, exponent]:
            return Compound("*", (_read_term(inner, known),) * exponent)
        case ["+" | "*" as op, *parts]:
            return Compound(op, tuple(_read_term(part, known) for part in parts))
    return Fraction(data)
