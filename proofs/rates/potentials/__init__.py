"""Guesses of the one-step inequality behind a rate (docs/method-proofs.md). None is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product

from proofs.budget import Budget, OutOfWork
from proofs.one_step.search import LemmaSearch
from proofs.rates.potentials import last_iterate, telescoping
from proofs.rates.potentials.method import MethodState
from proofs.rates.potentials.step import Ansatz
from proofs.rates.potentials.target import ClaimedRate, targets
from proofs.rates.potentials.unknowns import plausible_steps
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

SHAPES: tuple[Callable[[ClaimedRate], Iterator[Ansatz]], ...] = (
    last_iterate.own_induction,
    telescoping.paid_by_start,
    telescoping.spent_square,
    last_iterate.moved_start,
    last_iterate.accelerated,
    last_iterate.paid_and_falling,
    last_iterate.other_induction,
    last_iterate.added_sizes,
    telescoping.paid_with_sizes,
    telescoping.paid_with_momentum,
    telescoping.usual_descent,
    telescoping.best_descent,
    last_iterate.best_contraction,
    last_iterate.quadratic_form,
    telescoping.paid_with_products,
)
"""Those without unknowns come first."""


def ansatzes(theorem: Conjecture) -> Iterator[Ansatz]:
    """Each shape, fitted to each inequality of the claim."""
    found: list[ClaimedRate] = []
    with suppress(OutOfWork):
        found += targets(MethodState(theorem))
    for shape, target in product(SHAPES, found):
        with suppress(OutOfWork):
            yield from shape(target)


def one_step_guesses(theorem: Conjecture, lemmas: LemmaSearch, budget: Budget) -> Iterator[Hint]:
    """Plausible inequalities of the kind that a user writes as `one_step`, the likeliest first."""
    seen: set[Hint] = set()
    for ansatz in ansatzes(theorem):
        budget.check_time()
        with suppress(OutOfWork):
            for step in islice(plausible_steps(ansatz, lemmas, budget), 1):
                if (hint := step.hint) not in seen:
                    seen.add(hint)
                    yield hint
