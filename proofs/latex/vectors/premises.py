"""The hypotheses of a scalar link as its reader knows them, and its sums written in full."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.certificate.encoding import from_json
from proofs.certificate.proof import ByHypothesis, ComputedPosition, Fact, Position
from proofs.certificate.vector_proof import ByScalars, Citation
from proofs.formula.constants import folded
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    rewrite,
    sequence_names,
    split_offset,
    symbols,
    terms,
    whole_number,
)
from proofs.latex.printer import meant
from proofs.one_step.scalar_links import hypotheses
from proofs.study.conjecture import Conjecture

Key = tuple[str, int]


@dataclass(frozen=True)
class Use:
    """One hypothesis, at the index at which a proof takes it."""

    key: Key
    relation: Rel
    place: Position | ComputedPosition | None


class ScalarPremises:
    def __init__(self, rule: ByScalars, theorem: Conjecture) -> None:
        self.proof, self._rule = from_json(rule.certificate), rule
        self._own = set(theorem.recurrence.sequences) - rule.quantities.keys()
        given = {(str(c.source), c.number): r for c, r in hypotheses(self.proof.theorem)}
        self.citations: dict[Key, Citation] = dict(zip(given, rule.premises, strict=True))
        self.relations = {key: _unguarded(relation) for key, relation in given.items()}

    @cached_property
    def quantities(self) -> dict[str, Expr]:
        """Those that the proof speaks of."""
        said = (*self.relations.values(), *self.proof.theorem.statement)
        used = {*symbols(*said), *sequence_names(*said)}
        return {name: formula for name, formula in self._rule.quantities.items() if name in used}

    def is_carried(self, name: str) -> bool:
        """Whether a step leads from this quantity to its next value."""
        steps = ({*terms(r)} for (kind, _), r in self.relations.items() if kind == "step")
        return any({Term(name), Term(name, 1)} <= own for own in steps)

    def is_plain(self, *nodes: Expr | Rel) -> bool:
        """Whether they speak of no quantity, not even through a sum that the proof names."""
        has_constants = any(name in self._rule.quantities for name in symbols(*nodes))
        return not has_constants and set(sequence_names(*nodes)) <= self._own

    def uses(self, facts: Iterable[Fact]) -> Iterator[Use]:
        for rule in (fact.rule for fact in facts):
            if isinstance(rule, ByHypothesis):
                relation = self.relations[key := (rule.source, rule.number)]
                yield Use(key, folded(rule.at.of(relation)) if rule.at else relation, rule.at)


def written_in_full(relation: Rel, sums: dict[str, Expr], lowest: int) -> Rel:
    """With each of the named `sums` written out, as it reads at every t ≥ lowest."""

    def rule(part: Expr) -> Expr:
        if not (isinstance(part, Term | TermAt) and part.name in sums):
            return part
        total = meant(part, sums[part.name])
        match total:
            case Over(_, _, _, low, Op("max", (first, last))) if first == low:
                base, offset = split_offset(last)
                least = whole_number(low)
                if base == T and least is not None and lowest + offset >= least:
                    return replace(total, high=last)
        return total

    return rewrite(relation, rule)


def _unguarded(relation: Rel) -> Rel:
    """A premise that has a condition, without it. The proof takes it only where that is met."""
    match relation:
        case Rel(op, If(condition, left, zero), If(same, right, _)) if (condition, zero) == (
            same,
            ZERO,
        ):
            return _unguarded(Rel(op, left, right))
    return relation
