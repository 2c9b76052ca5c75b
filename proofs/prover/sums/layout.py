"""Copies of facts: with other formulas in them, or in the order of a block."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from proofs.certificate.proof import Fact, FactBlock, Justification
from proofs.formula.tree import Expr, Rel


def remade(
    rule: Justification,
    cite: Callable[[Fact], Fact],
    block: Callable[[FactBlock], FactBlock],
    formula: Callable[[Any], Any] = lambda node: node,
) -> Justification:
    """The rule with each fact that it cites, each of its blocks and each formula replaced."""

    def copy(value: Any) -> Any:
        if isinstance(value, Fact):
            return cite(value)
        if isinstance(value, Expr | Rel):
            return formula(value)
        if isinstance(value, tuple):
            is_block = any(value is own for own in rule.blocks)
            return block(value) if value and is_block else tuple(map(copy, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{f.name: copy(getattr(value, f.name)) for f in fields(value)})
        return value

    # Premises first, so that they stand before a block that cites them too.
    for premise in getattr(rule, "premises", ()):
        cite(premise)
    new: Justification = copy(rule)
    return new


def laid_out(results: Iterable[Fact], outer: dict[Fact | Rel, Fact] | None = None) -> FactBlock:
    """The results, each after what it rests on, without the claims that a block around has."""
    placed, facts = dict(outer or {}), []

    def add(fact: Fact) -> Fact:
        if fact not in placed:
            for needed in fact.domain:
                add(needed)
            if fact.claim not in placed:
                rule = remade(fact.rule, add, lambda inner: laid_out(inner, placed))
                # What the rule rests on may have had the same claim.
                if fact.claim not in placed:
                    facts.append(placed.setdefault(fact.claim, Fact(fact.claim, rule)))
            placed[fact] = placed[fact.claim]
        return placed[fact]

    for result in results:
        add(result)
    return tuple(facts)
