"""The order in which a claim, the user's hints and guessed invariants are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from proofs import checker
from proofs.budget import Budget, OutOfTime
from proofs.certificate.encoding import Certificate, to_json
from proofs.certificate.proof import Proof
from proofs.certificate.vector_proof import VectorProof
from proofs.prover.induction.development import Development, Established
from proofs.prover.induction.explanation import explain
from proofs.prover.induction.far_terms import by_far_terms
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.guesses.closed_forms import closed_forms
from proofs.prover.induction.guesses.explicit_sums import drifts, products, sizes_of_sums, tails
from proofs.prover.induction.guesses.integrals import inverse_rates, reciprocals, self_bounds
from proofs.prover.induction.guesses.levels import signs, simple_bounds
from proofs.prover.induction.guesses.majorants import majorants
from proofs.prover.induction.guesses.parts import parts
from proofs.prover.induction.guesses.potentials import potentials
from proofs.prover.induction.guesses.proportions import proportions
from proofs.prover.induction.guesses.regimes import regimes
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.guesses.solutions import solutions
from proofs.prover.induction.guesses.telescopes import telescopes
from proofs.prover.induction.guesses.tunings import tunings
from proofs.prover.induction.guesses.variations import strict_forms, variations
from proofs.prover.induction.precedents import precedents
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

EFFORTS = (600, 4_000, 30_000)
"""The work allowed for one obligation in each round. A unit is about one small polynomial goal."""
FIRST_GUESS_SHARE = 4
"""The first guess that seems to be inductive and to give the claim is probably the way."""
GUESSES = (
    closed_forms,
    potentials,
    reciprocals,
    parts,
    solutions,
    variations,
    proportions,
)
"""The kinds of invariant to try, in order. Each takes the conjecture and yields statements."""
SUMMING = (
    strict_forms,
    tails,
    majorants,
    reciprocals,
    telescopes,
    self_bounds,
    products,
)
"""The kinds that add steps up. They come first where there is a running sum, and else last."""
GROUNDWORK = (signs, sizes_of_sums, drifts)
"""What is proved of running sums before any guess. Each yields groups of alternatives."""
ROUTES = (inverse_rates, regimes)
"""Each yields the lemmas of a whole argument in order, if the conjecture has its form."""


@dataclass(frozen=True)
class Certified:
    proof: Proof | VectorProof
    certificate: Certificate
    """The proof as JSON, which the checker has accepted."""
    citations: Mapping[int, str] = field(default_factory=dict)
    """The earlier claims among its lemmas, by their numbers there."""


@dataclass(frozen=True)
class Open:
    reason: str
    timed_out: bool = False
    """If not, the search ran to its end, and more time would change nothing."""


class InductionSearch:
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
        self.development = Development(conjecture, Budget())
        borrowed = precedents(conjecture, proved, self._hints)
        self.development.borrow(borrowed)
        self._hints = [h for h in self._hints if not any(lemma.covers(h) for lemma in borrowed)]
        self._rounds_done, self._lemmas_kept = 0, len(borrowed)

    def run(self, seconds: float = 30, rounds: int = len(EFFORTS)) -> Certified | Open:
        """Go on until `rounds` rounds are done in all, counting those of earlier calls.

        Each round allows more work than the last. With no rounds, only plain induction is tried.
        """
        development, claim = self.development, self._claim
        obstacle = self.attempt(seconds, rounds)
        return obstacle or certified(development.proof(claim), development.citations(claim))

    def attempt(self, seconds: float, rounds: int) -> Open | None:
        """Add the claim to the development, or say why not."""
        development, claim = self.development, self._claim
        development.budget = Budget.of(seconds)
        try:
            with np.errstate(all="ignore"):
                self._search(rounds)
        except OutOfTime:
            return Open(explain(development, claim, self._hints, timed_out=True), timed_out=True)
        if claim not in development.hints:
            return Open(explain(development, claim, self._hints, timed_out=False))
        return None

    def grant(self, lemmas: Iterable[Hint]) -> None:
        """Before the search: statements that the caller proves. Their blocks stay empty."""
        self.development.lemmas += [Established(hint, [], []) for hint in lemmas]
        self._lemmas_kept = len(self.development.lemmas)

    def prepare(self, groups: Iterable[list[Hint]], seconds: float) -> None:
        """Before the rounds: add the first true statement of each group, then try the claim."""
        development = self.development
        development.budget = Budget.of(seconds)
        del development.lemmas[self._lemmas_kept :]
        for group in groups:
            true = filter(development.seems_true, group)
            any(development.establish(hint, EFFORTS[1], tries=1) for hint in true)
        if len(development.lemmas) > self._lemmas_kept and not self._hints:
            development.establish(self._claim, EFFORTS[1], tries=1)
        self._lemmas_kept = len(development.lemmas)

    def _search(self, rounds: int) -> None:
        development, claim = self.development, self._claim
        if not rounds and self._hints:
            all(development.establish(hint, EFFORTS[0], tries=1) for hint in (*self._hints, claim))
        elif not (rounds or development.establish(claim, EFFORTS[0] / 2, tries=1)):
            # The exact value of a far term is found sooner than a counterexample is given up on.
            is_exact = all(relation.op == "==" for relation in claim.statement)
            if is_exact:
                by_far_terms(development, claim, EFFORTS[0])
        for work in EFFORTS[self._rounds_done : rounds]:
            if claim in development.hints:
                return
            # A round that ran out of time starts again from the lemmas that it began with, so the
            # proof does not depend on when that was. The obligations that it tried are remembered.
            del development.lemmas[self._lemmas_kept :]
            _round(development, claim, self._hints, self._offered, work)
            self._rounds_done, self._lemmas_kept = self._rounds_done + 1, len(development.lemmas)


def certified(proof: Proof, citations: Mapping[int, str]) -> Certified | Open:
    certificate = to_json(proof)
    try:
        checker.check(certificate)
    except checker.Rejected as reason:
        return Open(f"The search found an argument, but the checker did not accept it: {reason}.")
    return Certified(proof, certificate, citations)


def _round(
    development: Development,
    claim: Hint,
    hints: Sequence[Hint],
    offered: Sequence[Hint],
    work: float,
) -> bool:
    # The user's hints are probably the way, so they get more work than guesses do.
    patience = max(work, EFFORTS[1]) if hints else work

    def with_hints(last: float = patience) -> bool:
        failed = [hint for hint in hints if not development.establish(hint, patience)]
        # Statements that need each other are proved in one induction.
        for group in ([*failed], [*failed, claim]):
            if len(group) > 1 and all(hint.when == group[0].when for hint in group):
                joint = tuple(relation for hint in group for relation in hint.statement)
                if development.establish(Hint(joint, group[0].when), patience):
                    break
        return development.establish(claim, last)

    conjecture = development.conjecture

    def with_bounds(groups: Iterable[list[Hint]]) -> bool:
        count = len(development.lemmas)
        _add_first_of_each(development, groups, work)
        return len(development.lemmas) > count and with_hints()

    def guessed(kinds: Iterable[Callable[[Conjecture], Iterator[Hint]]]) -> Iterator[Hint]:
        return (guess for kind in kinds for guess in kind(conjecture))

    summing = Accounts(conjecture).has_running_sequences
    if summing and not hints:
        # A claim about a sum is seldom inductive as it stands, so it gets a short try first.
        if development.establish(claim, work / 6, tries=1):
            return True
    elif with_hints(work / 2 if summing else patience):
        return True
    if by_far_terms(development, claim, work):
        return True
    if not conjecture.recurrence.step:
        return False
    if summing:
        groups = [group for kind in GROUNDWORK for group in kind(conjecture)]
        _add_first_of_each(development, groups, work)
        if (
            development.establish(claim, work / 6, tries=1)
            or _with_one_of(development, claim, chain(offered, guessed(SUMMING)), work)
            or with_hints()
        ):
            return True
    return (
        with_bounds(simple_bounds(conjecture))
        or any(_along(development, claim, route(conjecture), work) for route in ROUTES)
        or _with_guesses(development, claim, chain(offered, guessed(GUESSES)), work)
        or _with_guesses(development, claim, guessed(SUMMING), work)
    )


def _add_first_of_each(development: Development, groups: Iterable[list[Hint]], work: float) -> None:
    groups = [[hint for hint in group if development.seems_true(hint)] for group in groups]
    for _ in range(2):
        groups = [
            g for g in groups if not any(development.establish(h, work / 2, tries=1) for h in g)
        ]


def _along(development: Development, claim: Hint, route: Iterable[Hint], work: float) -> bool:
    count, patience = len(development.lemmas), FIRST_GUESS_SHARE * work
    for lemma in filter(development.seems_true, route):
        development.establish(lemma, patience, tries=1)
    if len(development.lemmas) > count and development.establish(claim, patience):
        return True
    del development.lemmas[count:]
    return False


def _with_one_of(
    development: Development, claim: Hint, guesses: Iterable[Hint], work: float
) -> bool:
    """Try the guesses from which the claim seems to follow."""
    count, patience = len(development.lemmas), FIRST_GUESS_SHARE * work
    for guess in filter(development.seems_true, guesses):
        if next(development.plausible(claim, [guess]), None) is None:
            continue
        if next(development.plausible(guess), None) is None:
            continue
        is_proved = development.establish(guess, patience, tries=1)
        if is_proved or development.failures[guess].stuck.why == "effort":
            patience = work
        if is_proved:
            for link in tunings(development.conjecture, guess):
                development.establish(link, work)
            if development.establish(claim, work, tries=1):
                return True
        del development.lemmas[count:]
    return False


def _with_guesses(
    development: Development, claim: Hint, candidates: Iterable[Hint], work: float
) -> bool:
    count, seen = len(development.lemmas), {claim, *development.hints}
    guesses, true = [], []
    for guess in candidates:
        if guess in seen:
            continue
        seen.add(guess)
        if not development.seems_true(guess):
            continue
        guesses.append(guess)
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
