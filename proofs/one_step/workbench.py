"""What the searches for the lemmas of one theorem share, and keep."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from proofs.certificate.vector_proof import Citation, ListedFact
from proofs.checker import Rejected
from proofs.checker.polynomials import Quotient
from proofs.checker.vectors.facts import instance
from proofs.formula.tree import Comparison, Rel, depends_on_index
from proofs.one_step.basis import Row, rows_of
from proofs.one_step.coefficients import Coefficients
from proofs.one_step.demand import Demand
from proofs.one_step.frame import Columns, LinearFrame
from proofs.one_step.frozen import freeze
from proofs.one_step.region import ParameterRegion
from proofs.one_step.samples import ParameterSamples
from proofs.one_step.scalar_links import cited, least_index
from proofs.one_step.translation import formula_of, timeline_of
from proofs.study.conjecture import Conjecture


@dataclass(frozen=True)
class Expanded:
    """Right − left of a relation or, with `mean`, the expectation of that."""

    frame: LinearFrame
    op: Comparison

    value: Quotient
    mean: bool

    @staticmethod
    def of(frame: LinearFrame, op: Comparison, gap: Quotient, is_averaged: bool) -> Expanded:
        mean = is_averaged and frame.is_random(gap)
        return Expanded(frame, op, frame.mean(gap) if mean else gap, mean)

    @cached_property
    def columns(self) -> Columns:
        return self.frame.columns(self.value)

    @cached_property
    def key(self) -> Hashable:
        return self.op, frozenset((column, id(c)) for column, c in self.columns.items())

    @cached_property
    def rows(self) -> set[Row]:
        return rows_of(self.frame, self.value, not self.frame.is_random(self.value))


class LemmaBench:
    def __init__(self, theorem: Conjecture) -> None:
        assert theorem.setting
        self.theorem, self.setting, self.start = theorem, theorem.setting, theorem.recurrence.start
        self.timeline, self.field = timeline_of(theorem), Coefficients()
        self._frames: dict[Hashable, LinearFrame] = {}
        self._samples: dict[Hashable, ParameterSamples] = {}
        self._regions: dict[Hashable, ParameterRegion] = {}
        self._facts: dict[Hashable, Expanded | None] = {}

    def lowest(self, when: Sequence[Rel]) -> int:
        return least_index(when, self.start)

    def frame(self, lowest: int, depth: int = 0, frozen_for: Rel | None = None) -> LinearFrame:
        key = (lowest, depth, frozen_for)
        if key not in self._frames:
            self._frames[key] = frame = LinearFrame(self.timeline, self.field, lowest, depth)
            if frozen_for:
                freeze(frame, frozen_for, self.theorem.parameters)
        return self._frames[key]

    def is_plain(self, relation: Rel) -> bool:
        """Whether it is a matter for the scalar prover alone."""
        sides = map(formula_of, (relation.left, relation.right))
        return self.setting.is_plain(relation) and not any(map(self.timeline.is_random, sides))

    def steady(self, when: Sequence[Rel]) -> tuple[Rel, ...]:
        """The conditions on the parameters alone."""
        return tuple(r for r in when if self.is_plain(r) and not depends_on_index(r))

    def known(self, demand: Demand) -> dict[Citation, Rel]:
        """The conditions of a demand, and those of its citations that hold under them."""
        found = {Citation("when", number): r for number, r in enumerate(demand.when)}
        for citation in demand.known:
            relation, left = cited(self.theorem, citation, demand.when, self.lowest(demand.when))
            if not left or (all(map(self.is_plain, left)) and self._hold(left, demand.when)):
                found[citation] = relation
        return found

    def _hold(self, conditions: Sequence[Rel], when: Sequence[Rel]) -> bool:
        return all(map(self.samples(when).allow, conditions))

    def samples(self, conditions: Sequence[Rel]) -> ParameterSamples:
        key = tuple(dict.fromkeys(filter(self.is_plain, conditions)))
        if key not in self._samples:
            self._samples[key] = ParameterSamples(self.theorem, key, self.lowest(key))
        return self._samples[key]

    def region(self, conditions: Sequence[Rel], used: frozenset[int]) -> ParameterRegion:
        samples = self.samples(conditions)
        key = (samples.conditions, used)
        if key not in self._regions:
            self._regions[key] = ParameterRegion(self.field, samples, used)
        return self._regions[key]

    def fact(self, frame: LinearFrame, fact: ListedFact, is_averaged: bool) -> Expanded | None:
        """None if the checker does not grant it."""
        key = (frame, fact, is_averaged)
        if key not in self._facts:
            try:
                relation = instance(frame.here, fact.name, [*map(formula_of, fact.args)])
                gap = frame.here.gap(relation, trusted=True)
                self._facts[key] = Expanded.of(
                    frame, cast("Comparison", relation.op), gap, is_averaged
                )
            except Rejected:
                self._facts[key] = None
        return self._facts[key]
