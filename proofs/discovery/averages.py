"""Bounds on the mean and the least of what a step spends, and the best step for a horizon."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from proofs.budget import OutOfWork
from proofs.discovery.answer import Averages, Offer, Tuning
from proofs.discovery.asymptotics.motion import about_sequences
from proofs.discovery.asymptotics.region import has_sums
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.discovery.horizon_step import TunedStep, tuned_step
from proofs.discovery.telescope import Telescope, telescopes_of
from proofs.discovery.workbench import Workbench
from proofs.formula.constants import neat, times
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    Expr,
    Rel,
    Sym,
    T,
    lift,
    sequence_names,
    substitute,
    symbols,
)
from proofs.prover import holds
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, Hint
from proofs.study.steps import advanced

MOST_WEIGHTINGS = 2
HORIZONS = ("T", "K", "N", "n", "T_max")


class AverageSearch:
    def __init__(self, bench: Workbench, base: Claim, sequence: str | None) -> None:
        """`base` lends its step and conditions. `sequence` asks for one of several quantities."""
        self.bench, self.base = bench, base
        self.conjecture = about_sequences(bench.study, base)
        found: list[Telescope] = []
        if bench.study.recurrence and not has_sums(*self.conjecture.recurrence.step):
            found += telescopes_of(self.conjecture, bench.region(self.conjecture))
        claimed = sequence_names(*(r for claim in bench.study.claims for r in claim.statement))
        found = [t for t in found if sequence in (None, *sequence_names(t.quantity))]
        # Of several quantities, the step was written for the one with the plainest coefficient.
        ranked = sorted(
            found,
            key=lambda t: ({*claimed}.isdisjoint(sequence_names(t.quantity)), len(text(t.scale))),
        )
        self.telescopes = [t for t in found if t.quantity == ranked[0].quantity][:MOST_WEIGHTINGS]
        self.offers: list[Offer] = []
        self._needs_help = any(each.contracts for each in self.telescopes)
        self._taken = {claim.name for claim in bench.study.claims}

    def search(self) -> None:
        """For every t or, if the steps are tuned to a horizon, for that."""
        horizon, start = self._own_horizon(), self.conjecture.recurrence.start
        first = 1 if horizon else start + 1 if start <= 0 else start
        count = horizon or neat(T + (1 - first))
        for number, telescope in enumerate(self.telescopes):
            what = f"bounds on the mean and the least of {self._text(telescope.quantity)}"
            with self.bench.task(what, 0.8 / (len(self.telescopes) - number)), suppress(OutOfWork):
                when = self._open([Rel(">=", horizon or T, lift(first)), *telescope.conditions])
                claim = replace(self.base, when=(*self.base.when, *when))
                self._offer(telescope, claim, count, telescope.bounds(count))
            if telescope.contracts and self.offers:
                return  # Other weights would throw the contraction away.

    def tune(self, name: str) -> bool:
        """Whether the bound is one to which a constant step of this name can be tuned."""
        known = {*self.conjecture.parameters, *self.conjecture.recurrence.sequences}
        known |= {*self.bench.study.defines, self.conjecture.index}
        horizon = self._own_horizon() or Sym(next(x for x in HORIZONS if x not in known))
        for telescope in (each for each in self.telescopes if not each.contracts):
            with suppress(OutOfWork, *OBSTACLES):
                when = self._open([Rel(">=", horizon, ONE), *telescope.conditions])
                whole = frozenset([horizon.name]) - self.conjecture.integers
                claim = replace(self.base, when=(*self.base.when, *when), integers=whole)
                setting = about_sequences(self.bench.study, claim)
                bound, hypotheses = next(telescope.bounds(horizon)), (*setting.assume, *claim.when)
                region = self.bench.region(replace(setting, assume=hypotheses, when=()))
                tuned = tuned_step(bound, Sym(name), hypotheses, region)
                self._tuned(telescope, claim, horizon, Sym(name), tuned, setting)
                return True
        return False

    def _tuned(
        self,
        telescope: Telescope,
        claim: Claim,
        horizon: Sym,
        step: Sym,
        tuned: TunedStep,
        setting: Conjecture,
    ) -> None:
        general = replace(claim, when=(*claim.when, *tuned.limits))
        signs = self._open(tuned.nonzero, claim.when)
        at_best = substitute(tuned.bound, {step: tuned.value})
        optimality = Rel("<=", at_best, times(lift(tuned.factor), tuned.bound))
        when = (*general.when, *signs)
        tuning = Tuning(step.name, horizon.name, tuned.bound, tuned.value, tuned.factor, when)
        self.bench.keep(tuning=tuning)
        with self.bench.task(f"the bound for any {step.name}", 0.3):
            self._offer(telescope, general, horizon, [tuned.bound], least=False)
        with self.bench.task(f"the bound for the best {step.name}", 0.7):
            rest = (r for r in claim.when if step.name not in symbols(r))
            pinned = replace(claim, when=(*rest, *signs, Rel("==", step, tuned.value)))
            estimate = Hint((Rel("<=", tuned.bound, tuned.rate),))
            self._offer(telescope, pinned, horizon, [tuned.rate], (step, estimate))
        with self.bench.task(f"that no other {step.name} is better", 0.8):
            least = replace(setting, statement=(optimality,), when=when, recurrence=Recurrence())
            if self.bench.certificate(least, rounds=2):
                self.bench.keep(tuning=replace(tuning, proved=True))

    def _offer(
        self,
        telescope: Telescope,
        claim: Claim,
        count: Expr,
        bounds: Iterable[Expr],
        tuned: tuple[Sym, Hint] | None = None,
        *,
        least: bool = True,
    ) -> None:
        """The first bound that is proved of the mean, and then the same of the least term."""
        under = f"the best {tuned[0].name}" if tuned else ""
        invariants = (*telescope.invariants(), *(tuned[1:] if tuned else ()))
        mean = "the mean" if telescope.weight == ONE else "the weighted mean"
        sides = [("mean", mean, telescope.mean(count))]
        sides += [("least", "the least term", telescope.least(count))] * least
        for stem, kind, side in sides:
            claims = (replace(claim, statement=(Rel("<=", side, bound),)) for bound in bounds)
            if not (offer := self._first_proved(claims, invariants)):
                return
            name, kind = (f"tuned_{stem}", f"{kind}, with {under}") if under else (stem, kind)
            self.offers.append(offer.named(f"{name}_bound", kind, self._taken))
            stepped = advanced(*self.conjecture.recurrence.step) & {*sequence_names(side)}
            secondary = telescope.contracts or bool(stepped)
            found = Averages(telescope.quantity, tuple(self.offers), secondary)
            self.bench.keep(averages=found)
            bounds = [offer.claim.statement[0].right]

    def _first_proved(self, claims: Iterable[Claim], invariants: tuple[Hint, ...]) -> Offer | None:
        """Without the invariants if possible, since the user has to paste them."""
        for claim in claims:
            if (case := self.bench.case(claim)) and not case.fails():
                helped = self.bench.case(replace(claim, invariants=invariants))
                for each in filter(None, (helped, case) if self._needs_help else (case, helped)):
                    if offer := each.offer():
                        self._needs_help = each is helped
                        return offer
        return None

    def _own_horizon(self) -> Sym | None:
        """The integer parameter of the steps, or else of the study, if that has a usual name."""
        whole = [name for name in HORIZONS if name in self.conjecture.integers]
        used = symbols(*self.conjecture.recurrence.step)
        return next((Sym(name) for name in whole if name in used or name == "T"), None)

    def _open(self, conditions: Sequence[Rel], known: tuple[Rel, ...] = ()) -> tuple[Rel, ...]:
        """Those that do not follow from the assumptions."""
        given = replace(self.conjecture, recurrence=Recurrence(self.conjecture.recurrence.start))
        distinct = dict.fromkeys(conditions)
        return tuple(
            r
            for r in distinct
            if not holds(replace(given, statement=(r,), when=(*given.when, *known)))
        )

    def _text(self, formula: Expr) -> str:
        return text(formula, self.conjecture.index)
