"""The order in which a claim, the user's hints and guessed invariants are tried."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from proofs import checker
from proofs.budget import Budget, OutOfTime
from proofs.certificate.encoding import Certificate
from proofs.prover.induction.development import Development
from proofs.prover.induction.explanation import explain
from proofs.prover.induction.guesses import invariants
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

EFFORTS = (600, 4_000, 30_000)
"""The work allowed for one obligation in each round. A unit is about one small polynomial goal."""


@dataclass(frozen=True)
class Proof:
    certificate: Certificate


@dataclass(frozen=True)
class Open:
    reason: str


def prove(
    conjecture: Conjecture,
    hints: Sequence[Hint] = (),
    *,
    offered: Sequence[Hint] = (),
    seconds: float = 30,
    rounds: int = len(EFFORTS),
) -> Proof | Open:
    """Prove the `hints` in order and then the conjecture. `offered` statements are tried at need.

    Each round allows more work than the last. With no rounds, only plain induction is tried.
    """
    development = Development(conjecture, Budget.of(seconds))
    claim = Hint(conjecture.statement, conjecture.when)
    shared = invariants.standing_conditions(conjecture)
    wanted = [Hint(h.statement, tuple(dict.fromkeys([*shared, *h.when]))) for h in hints]
    try:
        with np.errstate(all="ignore"):
            found = not (rounds or hints) and development.establish(claim, EFFORTS[0] / 2, tries=1)
            found = found or any(
                _round(development, claim, wanted, offered, w) for w in EFFORTS[:rounds]
            )
    except OutOfTime:
        return Open(explain(development, claim, wanted, timed_out=True))
    if not found:
        return Open(explain(development, claim, wanted, timed_out=False))
    certificate = development.certificate(claim)
    try:
        checker.check(certificate)
    except checker.Rejected as reason:
        return Open(f"The search found an argument, but the checker did not accept it: {reason}.")
    return Proof(certificate)


def holds(conjecture: Conjecture, seconds: float = 2.0) -> bool:
    """Whether a short search gives a certified proof."""
    return isinstance(prove(conjecture, seconds=seconds, rounds=2), Proof)


def _round(
    development: Development,
    claim: Hint,
    hints: Sequence[Hint],
    offered: Sequence[Hint],
    work: float,
) -> bool:
    # The user's hints are probably the way, so they get more work than guesses do.
    patience = max(work, EFFORTS[1]) if hints else work

    def with_hints() -> bool:
        failed = [hint for hint in hints if not development.establish(hint, patience)]
        # Statements that need each other are proved in one induction.
        for group in ([*failed], [*failed, claim]):
            if len(group) > 1 and all(hint.when == group[0].when for hint in group):
                joint = tuple(relation for hint in group for relation in hint.statement)
                if development.establish(Hint(joint, group[0].when), patience):
                    break
        return development.establish(claim, patience)

    if with_hints():
        return True
    if not development.conjecture.recurrence.step:
        return False
    count = len(development.lemmas)
    _add_simple_bounds(development, work)
    if len(development.lemmas) > count and with_hints():
        return True
    guesses = dict.fromkeys([*offered, *invariants.strengthenings(development.conjecture)])
    return _with_guesses(development, claim, list(guesses), work)


def _add_simple_bounds(development: Development, work: float) -> None:
    groups = [
        [hint for hint in group if development.seems_true(hint)]
        for group in invariants.simple_bounds(development.conjecture)
    ]
    for _ in range(2):
        groups = [
            g for g in groups if not any(development.establish(h, work / 2, tries=1) for h in g)
        ]


def _with_guesses(development: Development, claim: Hint, guesses: list[Hint], work: float) -> bool:
    guesses = [
        g
        for g in guesses
        if g != claim and g not in development.hints and development.seems_true(g)
    ]
    count, true = len(development.lemmas), []
    for guess in guesses:
        if next(development.plausible(guess), None) is None:
            continue
        true.append(guess)
        if next(development.plausible(claim, [guess]), None) is None:
            continue
        if development.establish(guess, work) and development.establish(claim, work):
            return True
        del development.lemmas[count:]
    # No guess is enough alone: let them build on each other.
    for guess in dict.fromkeys([*true, *guesses] if true else []):
        if development.establish(guess, work, tries=1) and development.establish(claim, work):
            return True
    del development.lemmas[count:]
    return False
