"""Go through the shapes of a bound until one is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from proofs.discovery.expansion import Expansion
from proofs.discovery.motion import Motion
from proofs.discovery.regimes import Regime
from proofs.discovery.region import Region
from proofs.discovery.shapes import SLACKS, Guess, Setting, guesses
from proofs.formula.tree import Rel, T, lift
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Study
from rateproof.finding.results import Offer
from rateproof.finding.workbench import Case, Workbench

PER_SLACK = 3
"""How many unrefuted guesses go to the prover before the constant is weakened."""
MOST_WANTED = 3
"""How many guesses are examined when there is a bound already, and only a sharper one is sought."""


@dataclass(frozen=True)
class Target:
    """One side of one sequence, in one regime."""

    study: Study
    motion: Motion
    regime: Regime[Expansion]
    expansion: Expansion


@dataclass
class Fitter:
    bench: Workbench
    base: Claim
    conjecture: Conjecture
    """The hypotheses of `base`."""
    region: Region
    lemmas: tuple[Hint, ...] = ()

    def first_proved(
        self,
        targets: list[Target],
        conditions: list[tuple[Rel, ...]],
        *,
        wanted: Callable[[Rel], object] | None = None,
        patient: bool = True,
    ) -> Offer | None:
        """With `wanted`, only such bounds are tried, and only with the asymptotic constant."""
        doubtful: list[Case] = []
        for when in conditions:
            for slack in SLACKS[:1] if wanted else SLACKS:
                for target in targets:
                    cases = self._unrefuted(target, when, slack, wanted)
                    for case in islice(cases, PER_SLACK if patient else 1):
                        if offer := self._proved(case, 1):
                            return offer
                        doubtful.append(case)
        again = (self._proved(case, 2) for case in doubtful[::PER_SLACK] if patient and not wanted)
        return next(filter(None, again), None)

    def _unrefuted(
        self,
        target: Target,
        when: tuple[Rel, ...],
        slack: int,
        wanted: Callable[[Rel], object] | None,
    ) -> Iterator[Case]:
        # A bound for all parameters must not drop what is negligible in one regime only.
        region = target.regime.region if when or target.regime.region.pinned else self.region
        setting = Setting(target.motion, self.conjecture.recurrence, region, target.expansion)
        seen: set[Guess] = set()
        tries = MOST_WANTED
        for guess in guesses(setting, slack):
            case = None if guess in seen else self._case(target.study, guess, when)
            seen.add(guess)
            if case and (not wanted or wanted(guess.statement)):
                if not case.fails():
                    yield case
                if wanted and not (tries := tries - 1):
                    return

    def _case(self, study: Study, guess: Guess, when: tuple[Rel, ...]) -> Case | None:
        later = (Rel(">=", T, lift(guess.first)),) * (
            guess.first > self.conjecture.recurrence.start
        )
        statement, when = (guess.statement,), (*when, *later)
        # Posing costs more than sampling, and most guesses fail at once.
        rough = replace(self.conjecture, statement=statement, when=(*self.conjecture.when, *when))
        if study is not self.bench.study:
            rough = replace(rough, recurrence=study.recurrence or rough.recurrence)
        if self.bench.seems_false(rough):
            return None
        claim = replace(self.base, statement=statement, when=(*self.base.when, *when))
        return self.bench.case(claim, study)

    def _proved(self, case: Case, rounds: int) -> Offer | None:
        """Without invariants if possible, since the user has to paste them."""
        helped = (
            self.bench.case(replace(case.claim, invariants=self.lemmas)) if self.lemmas else None
        )
        offer = (helped or case).offer(rounds)
        return offer and (case.offer(rounds) or offer)
