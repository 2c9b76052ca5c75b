"""A proof without the bookkeeping of its sums.

A certificate goes back and forth between a sum and its name, and proves each running sum's step.
In one notation most of those facts say nothing, and the rest hold by definition.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from proofs.certificate.proof import (
    ByAlgebra,
    ByAssumption,
    ByAttainment,
    ByCases,
    ByCongruence,
    ByDefinedTerms,
    ByDefinition,
    ByRecall,
    ByTerms,
    Fact,
    FactBlock,
    Justification,
    Lemma,
    Proof,
)
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    Node,
    Over,
    Rel,
    sequence_names,
    substitute,
    walk,
)
from proofs.latex.proof.dependencies import conclusion, is_derived, lemma_name
from proofs.latex.proof.sums import SumNotation

_ON_RANGES = ("sum_", "prod_", "min_over_", "max_over_")
_PLAIN_STEPS = ("empty", "single", "last", "first")


@dataclass(frozen=True)
class ByMeaning(Justification):
    """An equation that holds by what sums, products and extrema mean."""

    keyword = "meaning"
    sequence: str = ""
    """The named sum that it is about, if there is one."""


def condensed(
    proof: Proof, notation: SumNotation, letters: Sequence[str]
) -> tuple[list[Lemma], dict[int, int]]:
    """The lemmas that say more than a definition does, and the new number for each old one.

    An index at which an extremum is attained gets one of the `letters`.
    """
    rules = (fact.rule for fact in proof.facts)
    chosen = dict.fromkeys(rule.variable for rule in rules if isinstance(rule, ByAttainment))
    taken = {variable for lemma in proof.lemmas for variable in lemma.variables}
    free = (x for x in map(BoundVariable, letters) if x not in taken)
    renamed: dict[Expr, Expr] = dict(zip((x for x in chosen if x not in taken), free, strict=False))
    numbers: dict[int, int] = {}
    kept: list[Lemma] = []
    for number, lemma in enumerate(proof.lemmas):
        numbers[number] = len(kept)
        copier = _Copier(notation, numbers, renamed)
        when, statement = (tuple(map(notation.of, part)) for part in (lemma.when, lemma.statement))
        *bases, step = map(copier.block, lemma.blocks)
        results = [] if bases else [conclusion(step, r.ascending()) for r in statement]
        defining = results and all(isinstance(fact.rule, ByMeaning) for fact in results)
        if defining and lemma is not proof.lemmas[-1]:
            del numbers[number]
        else:
            kept.append(Lemma(when, statement, tuple(bases), step, lemma.variables))
    return kept, numbers


class _Copier:
    def __init__(
        self, notation: SumNotation, numbers: dict[int, int], renamed: dict[Expr, Expr]
    ) -> None:
        self._notation, self._numbers, self._renamed = notation, numbers, renamed
        self._copies: dict[Fact, Fact] = {}

    def block(self, facts: FactBlock) -> FactBlock:
        placed = []
        for fact in _hoisted(facts):
            if isinstance(fact.rule, ByDefinedTerms) or fact in self._copies:
                continue
            claim, rule = self._written(fact.claim), self._rule(fact.rule)
            used = rule.facts if isinstance(rule, ByAlgebra) else ()
            if not (copy := next((other for other in used if other.claim == claim), None)):
                by_meaning = self._holds_by_meaning(fact, claim, rule)
                placed.append(copy := Fact(claim, self._meaning(claim) if by_meaning else rule))
            self._copies[fact] = copy
        return tuple(placed)

    def _written(self, node: Node) -> Node:
        return self._notation.of(substitute(node, self._renamed) if self._renamed else node)

    def _holds_by_meaning(self, fact: Fact, claim: Rel, rule: Justification) -> bool:
        if claim.op != "==":
            return False
        if isinstance(fact.rule, ByRecall):
            return fact.rule.lemma not in self._numbers
        name = lemma_name(fact)
        if isinstance(rule, ByDefinition | ByTerms) or claim.left == claim.right:
            return True
        if name.startswith(_ON_RANGES):
            return name.endswith(_PLAIN_STEPS)
        if not (is_derived(fact) or isinstance(rule, ByCongruence)):
            return False
        # Arithmetic on indices may take part, but nothing that is assumed of the sequences.
        used = [f for f in rule.facts if f.claim.op == "==" and _has_sequences(f.claim)]
        own = [f for f in used if isinstance(f.rule, ByMeaning)]
        return bool(own) and all(
            f in own or lemma_name(f) or (is_derived(f) and rule.blocks) for f in used
        )

    def _meaning(self, claim: Rel) -> ByMeaning:
        named = (name for name in sequence_names(claim) if name in self._notation.names.values())
        return ByMeaning(next(named, ""))

    def _rule(self, rule: Justification) -> Justification:
        def copy(value: Any) -> Any:
            if isinstance(value, Fact):
                return self._copies[value]
            if isinstance(value, Expr | Rel):
                written: Any = value
                return (
                    substitute(written, self._renamed)
                    if value is getattr(rule, "over", None)
                    else self._written(written)
                )
            if isinstance(value, tuple):
                is_block = any(value is own for own in rule.blocks)
                return self.block(value) if value and is_block else tuple(map(copy, value))
            if is_dataclass(value) and not isinstance(value, type):
                return replace(
                    value, **{f.name: copy(getattr(value, f.name)) for f in fields(value)}
                )
            return value

        new: Justification = copy(rule)
        if isinstance(new, ByRecall) and new.lemma in self._numbers:
            return replace(new, lemma=self._numbers[new.lemma])
        return new


def _hoisted(facts: FactBlock) -> Iterator[Fact]:
    """Before each case distinction, what holds without it. Then the cases may prove needless."""
    for fact in facts:
        if isinstance(fact.rule, ByCases):
            for case in fact.rule.cases:
                own = {each for each in case if isinstance(each.rule, ByAssumption)}
                yield from (each for each in _hoisted(case) if own.isdisjoint(each.assumptions))
        yield fact


def _has_sequences(claim: Rel) -> bool:
    return bool(sequence_names(claim)) or any(isinstance(node, Over) for node in walk(claim))
