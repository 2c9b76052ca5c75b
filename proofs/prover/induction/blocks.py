"""Lay facts out in the order of a certificate, keeping only those that the result rests on."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from proofs.certificate.encoding import encode
from proofs.formula.ratio import written
from proofs.formula.tree import Expr, Rel
from proofs.prover.facts.known import Fact


def write_block(results: Iterable[Fact], lemma_numbers: Mapping[int, int]) -> list[Any]:
    block = _Block(itertools.count(1), lemma_numbers)
    for fact in results:
        block.add(fact)
    return block.lines


def cited(results: Iterable[Fact]) -> Iterator[Fact]:
    """Every fact that the results rest on, once."""
    seen: set[Fact] = set()
    pending = list(results)
    while pending:
        if (fact := pending.pop()) not in seen:
            seen.add(fact)
            pending.extend(fact.supports)
            yield fact


@dataclass
class _Block:
    counter: Iterator[int]
    lemma_numbers: Mapping[int, int]
    ids: dict[Fact | str, int] = field(default_factory=dict)
    """By fact and by claim: a claim that is proved twice is written once."""
    cases: frozenset[Fact] = frozenset()
    lines: list[Any] = field(default_factory=list)

    def add(self, fact: Fact) -> int:
        if fact in self.ids:
            return self.ids[fact]
        for needed in fact.domain:
            self.add(needed)
        claim = encode(written(fact.claim))
        if str(claim) not in self.ids:
            details = self._details(fact)
            if str(claim) not in self.ids:
                self.ids[str(claim)] = number = next(self.counter)
                self.lines.append({"id": number, "claim": claim, "rule": fact.rule, **details})
        self.ids[fact] = self.ids[str(claim)]
        return self.ids[fact]

    def _details(self, fact: Fact) -> dict[str, Any]:
        details = dict(fact.details)
        if fact.rule == "cases":
            self._add_what_cases_share(fact)
            blocks = [self._case(case, result) for case, result in details["cases"]]
            return {"on": self._json(details["on"]), "cases": blocks}
        if fact.rule == "recall":
            details["lemma"] = self.lemma_numbers[details["lemma"]]
        if "premises" in details:
            premises = [self.add(premise) for premise in details["premises"]]
            return {key: premises if key == "premises" else details[key] for key in details}
        return {key: self._json(value) for key, value in details.items()}

    def _add_what_cases_share(self, fact: Fact) -> None:
        first, second = ([*cited([result])] for _, result in fact.details["cases"])
        also = set(second)
        for shared in first:
            if shared in also and shared.assumptions <= self.cases:
                self.add(shared)

    def _case(self, case: Fact, result: Fact) -> list[Any]:
        inner = _Block(self.counter, self.lemma_numbers, dict(self.ids), self.cases | {case})
        if case in result.assumptions:
            inner.add(case)
        inner.add(result)
        return inner.lines

    def _json(self, data: Any) -> Any:
        if isinstance(data, Fact):
            return ["fact", self.add(data)]
        if isinstance(data, Rel):
            return encode(written(data))
        if isinstance(data, Expr):
            return encode(written(data))
        if isinstance(data, tuple | list):
            return [self._json(item) for item in data]
        return str(data) if isinstance(data, Fraction) else data
