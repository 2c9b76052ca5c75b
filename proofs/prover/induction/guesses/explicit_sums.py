"""Bounds on running sums and products from their own terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from proofs.budget import OutOfWork
from proofs.formula.constants import folded
from proofs.formula.measures import measure
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ZERO,
    Comparison,
    Rel,
    T,
    Term,
    call,
    depends_on_index,
    leaves,
    lift,
)
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import explicit_steps

MOST_EXTREMES = 4


def sizes_of_sums(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """Each running sum in closed form, against an integral, or with its terms at their bounds.

    They come in groups, of which only the first true statement is wanted.
    """
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    for x in accounts.sums:
        with suppress(OutOfWork):
            for group in _sizes(accounts, x):
                yield [Hint((relation,), when) for relation in group]


def _sizes(accounts: Accounts, x: Term) -> Iterator[list[Rel]]:
    ring, gain = accounts.ring, accounts.sums[x]
    first = accounts.initially(ring.of(x))
    if first.is_zero:
        # A total weight is divided by, once it has a term.
        yield [Rel("<", ZERO, Term(x.name, 1))]
    if ring.is_explicit(gain) and not ring.antidifference(gain)[1]:
        total = first + next(ring.totals(gain, accounts.start))
        yield [Rel("==", x, ring.quotient(ring.shifted(total, -1)))]
        return
    estimates = []
    for values in islice(accounts.extremes(gain), MOST_EXTREMES):
        with suppress(OutOfWork):
            extreme = gain
            for unknown, value in values.items():
                extreme = extreme.at(unknown, value)
            for lag in (1, 0):
                before = accounts.initially(ring.of(Term(x.name, -lag))) if lag else first
                with suppress(OutOfWork):
                    totals = ring.totals(ring.shifted(extreme, -lag), accounts.start)
                    estimates += [(Term(x.name, 1 - lag), before + total) for total in totals]
    bounds = [
        (term, ring.quotient(value))
        for term, value in estimates
        if accounts.is_defined(value) and not ring.is_steady(value)
    ]
    strict = not ring.is_explicit(gain) and any(
        relation.op in "<>" for relation in accounts.conjecture.recurrence.always
    )
    ops: tuple[Comparison, ...] = ("<", "<=") if strict else ("<=",)
    yield [Rel(op, term, bound) for op in ops for term, bound in bounds]
    yield [Rel(op, bound, term) for op in ops for term, bound in bounds]


def drifts(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """A sequence whose steps tend to a constant, like Nesterov's λ, stays on one side of a line."""
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    for step in explicit_steps(conjecture.recurrence.step)[0]:
        x = Term(step.term.name)
        if step.formula is None or step.term.offset != 1 or leaves(step.formula) != {x}:
            continue
        near, far = np.broadcast_to(measure(step.formula - x, {x: np.array([1e6, 1e7])})[0], 2)
        if abs(near - far) < 1e-5 < abs(far):
            slope = lift(Fraction(far).limit_denominator(100))
            second = accounts.initially(accounts.ring.of(step.formula))
            line = folded(accounts.ring.quotient(second) + slope * (T - accounts.start))
            yield [Hint((Rel(op, step.term, line),), when) for op in (">=", "<=")]


def products(conjecture: Conjecture) -> Iterator[Hint]:
    """A product of factors 1 + u lies below exp(Σu), and above 1 + Σu: Gronwall and Weierstrass."""
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    ring = accounts.ring
    for x, factor in accounts.products.items():
        with suppress(OutOfWork):
            first = ring.quotient(accounts.initially(ring.of(x)))
            for total in accounts.summed(factor - ring.of(1)):
                for lag in (1, 0):
                    term, value = Term(x.name, 1 - lag), ring.shifted(total, -lag)
                    if accounts.is_defined(value) and not ring.is_steady(value):
                        rate = ring.quotient(value)
                        yield Hint((Rel("<=", term, first * call("exp", rate)),), when)
                        yield Hint((Rel("<=", first * (1 + rate), term),), when)
                        break


def tails(conjecture: Conjecture) -> Iterator[Hint]:
    """A constant bound holds with room for all the terms that are still to come."""
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    ring = accounts.ring
    rates = {x: factor - ring.of(1) for x, factor in accounts.products.items()}
    for relation in map(normal, conjecture.statement):
        for x, bound in ((relation.left, relation.right), (relation.right, relation.left)):
            if not isinstance(x, Term) or x.fixed or depends_on_index(bound):
                continue
            gain = (rates | accounts.sums).get(Term(x.name))
            if gain is None or not ring.is_explicit(gain):
                continue
            with suppress(OutOfWork):
                for late in (0, 1, 2, 4, 8):
                    guards = (*when, Rel(">=", T, lift(accounts.start + late))) if late else when
                    for tail in _tails(accounts, gain):
                        room = ring.quotient(tail)
                        level = (
                            bound - room if Term(x.name) in accounts.sums else bound * (1 - room)
                        )
                        sides = Term(x.name), level
                        yield Hint((Rel("<=", *sides[:: 1 if x == relation.left else -1]),), guards)


def _tails(accounts: Accounts, gain: Ratio) -> Iterator[Ratio]:
    """Estimates of the sum of the gains from t on."""
    ring = accounts.ring
    exact, others = ring.antidifference(gain)
    integrals = [integral for piece in others if (integral := ring.integral(piece))]
    if len(integrals) == len(others):
        for back in (T - lift(1) / 2, T - 1, T) if others else (T,):
            yield -sum((ring.at_index(integral, back) for integral in integrals), exact)
