"""A bound from nothing: expand the worst case, fit the usual shapes to it, and prove one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from proofs.discovery.answer import Asymptotics, Bounds, Offer
from proofs.discovery.asymptotics.expansion import GrowthExpansion, expansion_regimes
from proofs.discovery.asymptotics.motion import (
    Motion,
    about_sequences,
    in_order,
    main_sequence,
    motions,
)
from proofs.discovery.asymptotics.regimes import Regime
from proofs.discovery.asymptotics.region import Unsupported
from proofs.discovery.asymptotics.systems import System
from proofs.discovery.asymptotics.tightness import OBSTACLES, monotone_steps
from proofs.discovery.claim_text import standing_alone
from proofs.discovery.fit import Fitter, Target, confirmed_terms
from proofs.discovery.workbench import Workbench
from proofs.formula.tree import Expr
from proofs.study.model import Claim, Hint

MOST_REGIMES = 4
UNSETTLED = "the worst case of the step could not be settled"
WORDS = {"<=": "upper", ">=": "lower"}


def described(regime: Regime[GrowthExpansion]) -> Asymptotics:
    terms = regime.result.formulas(regime.region) if regime.result else ()
    return Asymptotics(regime.region.conditions, terms, regime.obstacle)


class BoundSearch:
    def __init__(
        self, bench: Workbench, base: Claim, pinned: Mapping[Expr, Expr] | None = None
    ) -> None:
        """`base` lends its step and conditions. `pinned` holds the parameters that those fix."""
        self.bench, self.study = bench, bench.study
        conjecture = about_sequences(self.study, base)
        self.run = conjecture.recurrence
        self.region = replace(bench.region(conjecture), pinned=pinned or {})
        self.fitter = Fitter(bench, base, conjecture, self.region)
        rule = base.step or (self.study.algorithm and self.study.algorithm.step)
        self.optimal = rule == "optimal"
        self.shown: list[Asymptotics] = []
        self.offers: list[Offer] = []
        self.alone: Offer | None = None

    def search(
        self, sequence: str | None, keep: Callable[[Bounds], None], *, confirm: bool = True
    ) -> None:
        """`keep` gets what has been found at each advance, since the time may run out anywhere."""
        self._sink, self.name = keep, sequence or self.run.sequences[0]
        self._keep()
        with self.bench.task():
            try:
                found = motions(self.run, self.region)
                self.name = main_sequence(self.study, found, sequence)
                self._search(found, self.name, confirm)
            except OBSTACLES as obstacle:
                why = str(obstacle) if isinstance(obstacle, Unsupported) else UNSETTLED
                self.shown = self.shown or [Asymptotics((), (), why)]
        self._keep()

    def _keep(self, *pending: Offer) -> None:
        found = [*self.offers, *pending]
        taken = {claim.name for claim in self.study.claims}
        alone = [_named(offer, set(taken)) for offer in (self.alone, *found) if offer]
        offers = tuple(_named(offer, taken) for offer in found)
        self._sink(Bounds(self.name, tuple(self.shown), offers, next(iter(alone), None)))

    def _search(self, found: list[Motion], name: str, confirm: bool) -> None:
        regimes = expansion_regimes(found, name, self.run, self.region)
        self.shown = list(map(described, regimes))
        self._keep()
        if name in in_order(found):
            self._bound_inputs(found, name)
        else:
            self._bound_system(found, name)
        sides = [] if self.offers else self._sides(found, name, regimes)
        for side in sides:
            # The second side is an extra, and must not keep the user waiting.
            share = 0.3 if self.offers else 0.6 if len(sides) > 1 else 0.9
            self.offers += self._bound_side(side, share)
            self._keep()
        if self.offers:
            self.alone = self._folded(self.offers[0])
            self._keep()
        with self.bench.task(share=0.2, optional=True):
            for place, regime in enumerate(regimes if confirm and self.offers else []):
                targets = [target for side in sides for target in side if target.regime is regime]
                if not (count := confirmed_terms(self.fitter, targets, self.offers)):
                    break
                self.shown[place] = replace(self.shown[place], confirmed=count)
                self._keep()

    def _sides(
        self, found: list[Motion], name: str, regimes: list[Regime[GrowthExpansion]]
    ) -> list[list[Target]]:
        """The sides of the sequence, the more telling one first, each in every regime."""
        own, others = ([m for m in found if (m.name == name) == mine] for mine in (True, False))
        sides = []
        for motion in own:
            its = regimes
            if motion.update != own[0].update:
                its = expansion_regimes([motion, *others], name, self.run, self.region)
            solved = [Target(self.study, motion, r, r.result) for r in its if r.result]
            sides += [solved[:MOST_REGIMES]] if solved else []
        if sides and (self.optimal or sides[0][0].expansion.grows(sides[0][0].regime.region)):
            sides.sort(key=lambda side: side[0].motion.side != ">=")
        return sides

    def _bound_inputs(self, found: list[Motion], name: str) -> None:
        """Bounds for the sequences that drive this one may serve as invariants."""
        order = in_order(found)
        inputs = set().union(*(motion.inputs for motion in found if motion.name == name))
        for earlier in (other for other in order if other in inputs):
            with self.bench.task(share=0.25):
                regimes = expansion_regimes(found, earlier, self.run, self.region)
                for side in self._sides(found, earlier, regimes):
                    if offer := self.fitter.first_proved(side[:1], [()], patient=False):
                        self.fitter.lemmas += (Hint(offer.claim.statement, offer.claim.when),)

    def _bound_system(self, found: list[Motion], name: str) -> None:
        """Sequences that drive each other are bounded through a weighted sum."""
        base = self.fitter.base
        with self.bench.task("weighted sums of the sequences", 0.6), suppress(*OBSTACLES):
            for energy, bound in System.around(found, name, self.region).energy_bounds(self.run):
                case = self.bench.case(replace(base, statement=(energy,)))
                if offer := case.offer(2) if case and not case.fails() else None:
                    self.offers.append(offer)
                    self._keep()
                    single = replace(base, statement=(bound,), invariants=(Hint((energy,)),))
                    case = self.bench.case(single)
                    self.offers += filter(None, [case.offer(2) if case else None])
                    self._keep()
                    return

    def _bound_side(self, targets: list[Target], share: float) -> list[Offer]:
        """One bound for all parameters if that can be proved, and else one for each regime."""
        motion, offers = targets[0].motion, list[Offer]()
        with self.bench.task(f"{WORDS[motion.side]} bounds on {motion.name}", share):
            with self.bench.task(share=0.7):
                offers += filter(None, [self.fitter.first_proved(targets, [()])])
            self._keep(*offers)
            for target in [] if offers else targets:
                own = target.regime.region.conditions
                extra = monotone_steps(motion, self.run, target.regime.region)
                choices = [own] * bool(own) + [(*own, condition) for condition in extra]
                offers += filter(None, [self.fitter.first_proved([target], choices)])
                self._keep(*offers)
            offers[:] = map(self._for_any_step, list(offers))
        return offers

    def _for_any_step(self, offer: Offer) -> Offer:
        """What the best steps cannot beat, no steps can."""
        if not self.optimal or offer.claim.statement[0].op != ">=":
            return offer
        case = self.bench.case(replace(offer.claim, step="any"))
        return (case.offer() if case and not case.fails() else None) or offer

    def _folded(self, offer: Offer) -> Offer | None:
        folded = standing_alone(offer.claim)
        case = self.bench.case(folded) if folded else None
        return case.offer(2) if case else None


def _named(offer: Offer, taken: set[str]) -> Offer:
    kind = f"{WORDS[offer.claim.statement[0].op]} bound"
    return offer.named(kind.replace(" ", "_"), "", taken)
