"""Facts in the order of a proof: only those that the results rest on, and each claim once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from proofs.certificate.proof import (
    ByAlgebra,
    ByCases,
    ByCongruence,
    ByHypothesis,
    ByListedLemma,
    ByRecall,
    ComputedPosition,
    Fact,
    FactBlock,
    Justification,
    PowerOf,
    ProductOf,
    Scaled,
    SignTerm,
    Squared,
    SumOf,
    cited,
)
from proofs.formula.ratio import written
from proofs.formula.tree import Node, Rel
from proofs.prover.induction.opaque import unmasked


def block_of(results: Iterable[Fact], lemma_numbers: Mapping[int, int]) -> FactBlock:
    """`lemma_numbers` takes the search's number of a lemma to its number in the proof."""
    block = _OpenBlock(lemma_numbers)
    for fact in results:
        block.add(fact)
    return tuple(block.facts)


@dataclass
class _OpenBlock:
    lemma_numbers: Mapping[int, int]
    placed: dict[Fact | Rel, Fact] = field(default_factory=dict)
    """What stands for each fact of the search, and for each claim, here or in a block around."""
    cases: frozenset[Fact] = frozenset()
    facts: list[Fact] = field(default_factory=list)

    def add(self, fact: Fact) -> Fact:
        if fact in self.placed:
            return self.placed[fact]
        for needed in fact.domain:
            self.add(needed)
        claim = _stated(fact.claim)
        if claim not in self.placed:
            rule = self._rule(fact.rule)
            # What the rule rests on may have had the same claim.
            if claim not in self.placed:
                self.placed[claim] = Fact(claim, rule)
                self.facts.append(self.placed[claim])
        self.placed[fact] = self.placed[claim]
        return self.placed[fact]

    def _rule(self, rule: Justification) -> Justification:
        if isinstance(rule, ByHypothesis | ByRecall) and isinstance(rule.at, ComputedPosition):
            rule = replace(rule, at=replace(rule.at, bounds=tuple(map(self.add, rule.at.bounds))))
        match rule:
            case ByCongruence(premises):
                return ByCongruence(tuple(map(self.add, premises)))
            case ByAlgebra(multiplier, term):
                return ByAlgebra(self._term(multiplier), self._term(term))
            case ByListedLemma(name, premises):
                return ByListedLemma(name, tuple(map(self.add, premises)))
            case ByRecall(lemma=lemma, premises=premises):
                number = self.lemma_numbers[lemma]
                return replace(rule, lemma=number, premises=tuple(map(self.add, premises)))
            case ByCases(on, (first, second)):
                self._add_what_cases_share(first[-1], second[-1])
                return ByCases(_stated(on), (self._case(*first), self._case(*second)))
        return rule

    def _add_what_cases_share(self, first: Fact, second: Fact) -> None:
        also = set(cited([second]))
        for shared in cited([first]):
            if shared in also and shared.assumptions <= self.cases:
                self.add(shared)

    def _case(self, case: Fact, result: Fact) -> FactBlock:
        inner = _OpenBlock(self.lemma_numbers, dict(self.placed), self.cases | {case})
        if case in result.assumptions:
            inner.add(case)
        inner.add(result)
        return tuple(inner.facts)

    def _term(self, term: SignTerm) -> SignTerm:
        match term:
            case Fact():
                return self.add(term)
            case Squared(root):
                return Squared(_stated(root))
            case Scaled(factor, inner):
                return Scaled(_stated(factor), self._term(inner))
            case SumOf(parts) | ProductOf(parts):
                return type(term)(tuple(map(self._term, parts)))
            case PowerOf(base, exponent):
                return PowerOf(self._term(base), exponent)
        return term


def _stated(node: Node) -> Node:
    return unmasked(written(node))
