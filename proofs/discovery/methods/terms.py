"""The inequalities and the weights of which a certified step is the sum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofs.certificate.encoding import Certificate
from proofs.certificate.vector_proof import (
    ByCombination,
    ByFirstIndices,
    BySplit,
    Link,
    ListedFact,
    VectorProof,
    WeightedFact,
)
from proofs.formula.constants import folded
from proofs.formula.tree import Expr, Rel, T, lift
from proofs.latex.vectors.checker_view import CheckerView
from proofs.one_step.scalar_links import cited, least_index
from proofs.study.conjecture import Conjecture


@dataclass(frozen=True)
class UsedInequality:
    name: str
    """As the checker lists it, or where the study states it."""
    weight: Expr
    relation: Rel
    in_mean: bool


@dataclass(frozen=True)
class WeightedSum:
    when: tuple[Rel, ...]
    """The case in which it serves."""
    terms: tuple[UsedInequality, ...]


def weighted_sums(certificate: Certificate) -> tuple[WeightedSum, ...]:
    proof = VectorProof.from_json(certificate)
    return tuple(_sums(proof.theorem, proof.conclusion, ()))


def _sums(theorem: Conjecture, link: Link, case: tuple[Rel, ...]) -> Iterator[WeightedSum]:
    match link.rule:
        case BySplit(on, (weak, strict)):
            yield from _sums(theorem, weak, (*case, on))
            yield from _sums(theorem, strict, (*case, Rel("<", on.right, on.left)))
        case ByFirstIndices(firsts, rest):
            lowest = least_index(link.when, theorem.recurrence.start)
            for index, first in enumerate(firsts, lowest):
                yield from _sums(theorem, first, (*case, Rel("==", T, lift(index))))
            yield from _sums(theorem, rest, (*case, Rel(">=", T, lift(lowest + len(firsts)))))
        case ByCombination(parts, _, depth):
            view = CheckerView(theorem, link.when, depth)
            for part in parts:
                yield WeightedSum(case, tuple(_used(view, link, term) for term in part))
        case _:
            assert theorem.setting
            for support in link.supports:
                if not theorem.setting.is_plain(*support.statement):
                    yield from _sums(theorem, support, case)


def _used(view: CheckerView, link: Link, term: WeightedFact) -> UsedInequality:
    if isinstance(fact := term.fact, ListedFact):
        name, relation = fact.name, view.instance(fact)
    else:
        name = "lemma" if isinstance(fact.source, Link) else fact.source
        relation = cited(view.theorem, fact, link.when, view.lowest)[0]
    return UsedInequality(name, folded(term.weight), folded(relation), term.mean)
