"""A free term that pulls a sequence down above a threshold, and pushes it up below."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from proofs.budget import OutOfWork
from proofs.formula.tree import Expr, Op, Rel, T, Term, substitute
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import moving_terms


def regimes(conjecture: Conjecture) -> Iterator[Hint]:
    """For x' ≤ F + c·(push − pull·x^e): the step on each side, and the claim one index ahead."""
    accounts = Accounts(conjecture)
    for step in accounts.steps:
        for x, free in permutations(moving_terms(step.right), 2):
            if step.left == Term(x.name, 1) and not x.offset:
                with suppress(OutOfWork):
                    yield from _regimes(accounts, step, x, free)


def _regimes(accounts: Accounts, step: Rel, x: Term, free: Term) -> Iterator[Hint]:
    ring, when = accounts.ring, standing_conditions(accounts.conjecture)
    line, limits = ring.of(step.right).coefficients(ring.variable(free)), accounts.limits(free)
    ceilings = [limit for limit in limits if not ring.of(limit).is_zero]
    if len(line) != 2 or (len(limits), len(ceilings)) != (2, 1):
        return
    for unknown in ring.unknowns(line[1]):
        power: Expr = ring.meanings[unknown]
        match power, line[1].coefficients(unknown):
            case Op("^", (base, exponent)), [push, pull] if base == x and not push.is_zero:
                level = ring.quotient(-push / pull)
                threshold = level ** (1 / exponent)
                above, below = (*when, Rel(">=", x, threshold)), (*when, Rel("<=", x, threshold))
                overshoot = threshold + ring.quotient(push) * ceilings[0]
                yield Hint((Rel("<=", level, power),), above)
                yield Hint((Rel("<=", step.left, ring.quotient(line[0])),), above)
                yield Hint((Rel("<=", step.left, overshoot),), below)
                # The overshoot at t + 1 comes from the threshold at t, which the claim allows for.
                claim = map(normal, accounts.conjecture.statement)
                yield Hint(tuple(substitute(relation, {T: T + 1}) for relation in claim), when)
