"""The order in which a claim, the user's hints and guessed invariants are tried."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from proofs import checker
from proofs.budget import Budget, OutOfTime
from proofs.certificate.encoding import Certificate, to_json
from proofs.certificate.proof import Proof
from proofs.prover.induction.development import Development
from proofs.prover.induction.explanation import explain
from proofs.prover.induction.far_terms import by_far_terms
from proofs.prover.induction.guesses.closed_forms import closed_forms
from proofs.prover.induction.guesses.levels import simple_bounds
from proofs.prover.induction.guesses.parts import parts
from proofs.prover.induction.guesses.potentials import potentials
from proofs.prover.induction.guesses.proportions import proportions
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.guesses.solutions import solutions
from proofs.prover.induction.guesses.variations import variations
from proofs.prover.induction.precedents import precedents
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

EFFORTS = (600, 4_000, 30_000)
"""The work allowed for one obligation in each round. A unit is about one small polynomial goal."""
GUESSES = (
    closed_forms,
    potentials,
    parts,
    solutions,
    variations,
    proportions,
)
"""The kinds of invariant to try, in order. Each takes the conjecture and yields statements."""


@dataclass(frozen=True)
class Certified:
    proof: Proof
    certificate: Certificate
    """The proof as JSON, which the checker has accepted."""
    citations: Mapping[int, str] = field(default_factory=dict)
    """The earlier claims among its lemmas, by their numbers there."""


@dataclass(frozen=True)
class Open:
    reason: str
    timed_out: bool = False
    """If not, the search ran to its end, and more time would change nothing."""


class ProofSearch:
    """Proves the `hints` in order, then the conjecture. `offered` statements are tried at need.

    The theorems of the `proved` certificates are facts, if their hypotheses are among ours.
    """

    def __init__(
        self,
        conjecture: Conjecture,
        hints: Sequence[Hint] = (),
        *,
        offered: Sequence[Hint] = (),
        proved: Sequence[Certificate] = (),
    ) -> None:
        shared = standing_conditions(conjecture)
        self._claim = Hint(conjecture.statement, conjecture.when)
        self._hints = [Hint(h.statement, tuple(dict.fromkeys([*shared, *h.when]))) for h in hints]
        self._offered = offered
        self._development = Development(conjecture, Budget())
        borrowed = precedents(conjecture, proved, self._hints)
        self._development.borrow(borrowed)
        self._hints = [h for h in self._hints if not any(lemma.covers(h) for lemma in borrowed)]
        self._rounds_done, self._lemmas_kept = 0, len(borrowed)

    def run(self, seconds: float = 30, rounds: int = len(EFFORTS)) -> Certified | Open:
        """Go on until `rounds` rounds are done in all, counting those of earlier calls.

        Each round allows more work than the last. With no rounds, only plain induction is tried.
        """
        development, claim = self._development, self._claim
        development.budget = Budget.of(seconds)
        try:
            with np.errstate(all="ignore"):
                self._search(rounds)
        except OutOfTime:
            return Open(explain(development, claim, self._hints, timed_out=True), timed_out=True)
        if claim not in development.hints:
            return Open(explain(development, claim, self._hints, timed_out=False))
        return _certify(development.proof(claim), development.citations(claim))

    def _search(self, rounds: int) -> None:
        development, claim = self._development, self._claim
        if not (rounds or self._hints):
            development.establish(claim, EFFORTS[0] / 2, tries=1)
        for work in EFFORTS[self._rounds_done : rounds]:
            if claim in development.hints:
                return
            # A round that ran out of time starts again from the lemmas that it began with, so the
            # proof does not depend on when that was. The obligations that it tried are remembered.
            del development.lemmas[self._lemmas_kept :]
            _round(development, claim, self._hints, self._offered, work)
            self._rounds_done, self._lemmas_kept = self._rounds_done + 1, len(development.lemmas)


def _certify(proof: Proof, citations: Mapping[int, str]) -> Certified | Open:
    certificate = to_json(proof)
    try:
        checker.check(certificate)
    except checker.Rejected as reason:
        return Open(f"The search found an argument, but the checker did not accept it: {reason}.")
    return Certified(proof, certificate, citations)


def prove(
    conjecture: Conjecture,
    hints: Sequence[Hint] = (),
    *,
    offered: Sequence[Hint] = (),
    seconds: float = 30,
    rounds: int = len(EFFORTS),
) -> Certified | Open:
    """One run of a `ProofSearch`."""
    return ProofSearch(conjecture, hints, offered=offered).run(seconds, rounds)


def certify(conjecture: Conjecture, seconds: float = 2.0) -> Certificate | None:
    """The certificate of a proof, if a short search finds one."""
    found = prove(conjecture, seconds=seconds, rounds=2)
    return found.certificate if isinstance(found, Certified) else None


def holds(conjecture: Conjecture, seconds: float = 2.0) -> bool:
    return certify(conjecture, seconds) is not None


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

    if with_hints() or by_far_terms(development, claim, work):
        return True
    if not development.conjecture.recurrence.step:
        return False
    count = len(development.lemmas)
    _add_simple_bounds(development, work)
    if len(development.lemmas) > count and with_hints():
        return True
    guesses = [*offered, *(guess for kind in GUESSES for guess in kind(development.conjecture))]
    return _with_guesses(development, claim, list(dict.fromkeys(guesses)), work)


def _add_simple_bounds(development: Development, work: float) -> None:
    groups = [
        [hint for hint in group if development.seems_true(hint)]
        for group in simple_bounds(development.conjecture)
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
