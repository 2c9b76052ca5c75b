"""Steps made from the user's: two added up, or one that looks back moved forward."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations

from proofs.budget import OutOfWork
from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation, Link, WeightedFact
from proofs.formula.tree import ONE, Rel, TermAt, depends_on_index, shift, terms, walk
from proofs.rates.argument import HERE, Argument, VectorGoal, joined, statement_of
from proofs.rates.descent import carried
from proofs.rates.target import BoundedError


def forward(argument: Argument, fact: Citation) -> Citation:
    """A step from t − 1 to t, as one from t to t + 1. Any other fact stays as it is."""
    assert isinstance(fact.source, Link)
    relation, when = statement_of(fact), fact.source.when
    looks_back = any(isinstance(p, TermAt) and depends_on_index(p) for p in walk(relation))
    looks_ahead = any(term.offset and not term.fixed for term in terms(relation))
    if not looks_back or looks_ahead:
        return fact
    later = shift(relation, 1)
    since = argument.since(argument.lowest(when) - 1, VectorGoal(later, when).steady)

    def prove() -> Link | None:
        kept = argument.redeemed([replace(fact, at=Position(1))])
        return joined(kept, since) if kept else None

    return Citation(argument.pledge(later, since, prove), 0, HERE)


def blends(target: BoundedError, steps: Sequence[Citation]) -> Iterator[Citation]:
    """The second pays for a term that the first gains, at the claim's rate. Each is pledged."""
    for first, second in permutations(steps, 2):
        with suppress(OutOfWork):
            yield from _blends(target, first, second)


def _blends(target: BoundedError, first: Citation, second: Citation) -> Iterator[Citation]:
    argument, forms = target.argument, target.forms
    main, other = (forms.gap(statement_of(step)) for step in (first, second))
    links = (step.source for step in (first, second) if isinstance(step.source, Link))
    when = argument.since(max(argument.lowest(x.when) for x in links), target.goal.steady)
    own = carried(forms, main)
    for quantity, (before, after) in carried(forms, other).items():
        if quantity in own or quantity not in main.parts:
            continue
        for factor in (*target.factors, forms.one)[:1]:
            weight = main.parts[quantity] / (factor * after - before)
            gap = main + other * weight
            later = gap.only({forms.spelt(shift(q, 1)) for q in carried(forms, gap)}.__contains__)
            relation = Rel("<=", forms.formula(-later), forms.formula(gap - later))
            parts = [WeightedFact(ONE, first), WeightedFact(forms.written(weight), second)]
            prove = partial(argument.combined, relation, when, parts)
            yield Citation(argument.pledge(relation, when, prove), 0, HERE)
