"""Two steps added up, as a descent lemma and the recursion of a variance are in a paper."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import permutations

from proofs.budget import OutOfWork
from proofs.certificate.vector_proof import Citation, Link, WeightedFact
from proofs.formula.tree import ONE, Rel, shift
from proofs.rates.argument import HERE, statement_of
from proofs.rates.descent import carried
from proofs.rates.target import BoundedError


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
            terms = [WeightedFact(ONE, first), WeightedFact(forms.written(weight), second)]
            prove = partial(argument.combined, relation, when, terms)
            yield Citation(argument.pledge(relation, when, prove), 0, HERE)
