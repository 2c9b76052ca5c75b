"""Fit the shapes of a bound to an expansion until one is proved, and so confirm its terms.

An expansion is formal until proved bounds on both sides of the worst case share its terms.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from proofs.claims.conjectures import resolve
from proofs.discovery.answer import Offer
from proofs.discovery.asymptotics.expansion import GrowthExpansion
from proofs.discovery.asymptotics.motion import Motion, opposite
from proofs.discovery.asymptotics.regimes import Regime
from proofs.discovery.asymptotics.region import Region
from proofs.discovery.asymptotics.series import Expander
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.discovery.shapes import SLACKS, Guess, Sketch, guesses
from proofs.discovery.workbench import Case, Workbench
from proofs.formula.tree import Rel, T, Term, lift
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Study

PER_SLACK = 3
"""How many unrefuted guesses go to the prover before the constant is weakened."""
MOST_WANTED = 3
"""How many guesses are examined when there is a bound already, and only a sharper one is sought."""


@dataclass(frozen=True)
class Target:
    """One side of one sequence, in one regime."""

    study: Study
    motion: Motion
    regime: Regime[GrowthExpansion]
    expansion: GrowthExpansion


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
        sketch = Sketch(target.motion, self.conjecture.recurrence, region, target.expansion)
        seen: set[Guess] = set()
        tries = MOST_WANTED
        for guess in guesses(sketch, slack):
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


def confirmed_terms(fitter: Fitter, targets: list[Target], offers: list[Offer]) -> int:
    """Sharper bounds that turn up on the way join the offers."""
    if len(targets) == 1:
        targets = [*_at_equality(targets[0]), *targets]
    if len(targets) < 2 or not targets[0].expansion.is_explicit(targets[0].regime.region):
        return 0
    counts: list[int] = []
    for target in targets:
        covering = (offer for offer in offers if _covers(offer, target, fitter))
        known = max((_shared(offer.claim.statement[0], target) for offer in covering), default=0)
        counts.append(known or _sharpened(fitter, target, offers))
        if not counts[-1]:
            break
    return min(counts)


def _at_equality(target: Target) -> list[Target]:
    """The other side of the worst case: of the sequence that meets its step with equality."""
    motion, run = target.motion, target.study.recurrence
    if run is None or motion.inputs or len(run.step) > 1:
        return []
    # The worst case has any step rule built in.
    worst = replace(run, step=(Rel("==", motion.following, motion.update),))
    other = replace(motion, side=opposite(motion.side), exact=True)
    return [replace(target, study=replace(target.study, recurrence=worst), motion=other)]


def _covers(offer: Offer, target: Target, fitter: Fitter) -> bool:
    """Whether the offer is on the target's side, and holds for all large t in its regime."""
    granted = (*target.regime.region.conditions, *fitter.base.when)
    same_side = offer.claim.statement[0].op == target.motion.side
    return same_side and all(c in granted or (c.left, c.op) == (T, ">=") for c in offer.claim.when)


def _sharpened(fitter: Fitter, target: Target, offers: list[Offer]) -> int:
    own = target.study is fitter.bench.study
    fitter = fitter if own else replace(fitter, base=replace(fitter.base, step=None))
    conditions = [target.regime.region.conditions]
    offer = fitter.first_proved(
        [target], conditions, wanted=lambda bound: _shared(bound, target), patient=False
    )
    offers += [offer] if offer and own else []
    return _shared(offer.claim.statement[0], target) if offer else 0


def _shared(bound: Rel, target: Target) -> int:
    """How many terms of the expansion the bound has too."""
    region = target.regime.region
    with suppress(*OBSTACLES):
        if isinstance(bound.left, Term):
            value = Expander(region).eventually(resolve(target.study, bound.right))
            return target.expansion.agrees(Expander(region).of(value).terms, region)
    return 0
