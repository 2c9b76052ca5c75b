"""The best value of one unknown that can be proved: a constant, a factor or a step size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain

import numpy as np

from proofs.claims.conjectures import pose
from proofs.discovery.answer import BestConstant, Offer
from proofs.discovery.methods.bench import ROUNDS, MethodBench
from proofs.discovery.template import Template
from proofs.discovery.workbench import Case
from proofs.formula.equations import guess_solution
from proofs.formula.tree import ZERO, Expr, Rel, Sym, depends_on_index, lift, substitute, symbols
from proofs.one_step.samples import ParameterSamples
from proofs.one_step.scalar_links import least_index, tidy
from proofs.one_step.search import FAILURES, Demand, LemmaSearch
from proofs.rates.potentials import ansatzes
from proofs.rates.potentials.coefficients import simplified
from proofs.rates.potentials.method import MethodState
from proofs.rates.potentials.ranges import Ranges
from proofs.rates.potentials.step import Aim
from proofs.rates.potentials.target import targets
from proofs.rates.potentials.thresholds import Threshold
from proofs.study.model import Claim

NEARBY = tuple(Fraction(1, n) for n in (100, 10, 2))
LADDER = sorted(
    {Fraction(n, 2**k) for n in (2, 3) for k in range(7)} | {Fraction(2**k) for k in range(6)}
)
GAIN = 0.02
"""Another shape of potential is worth a search if it does better by this share."""


class MethodConstant:
    def __init__(
        self, template: Template, name: str, keep: Callable[[BestConstant, Offer | None], None]
    ) -> None:
        """`keep` hears of each advance."""
        assert isinstance(template.bench, MethodBench)
        self.template, self.bench, self.name, self._keep = template, template.bench, Sym(name), keep
        posed = pose(template.study, template.claim)
        self.method = MethodState(posed)
        self.is_step_size = name in symbols(*self.method.setting.formulas)
        self.limit = self._limit((*posed.assume, *posed.when))
        self.varied = self.limit[1] if self.limit else self.name
        """The parameter whose range is searched."""
        dropped = self.limit[0] if self.limit else None
        self.theorem = replace(
            posed,
            statement=tidy(posed.statement),
            assume=tuple(r for r in posed.assume if r != dropped),
            when=tidy([r for r in posed.when if r != dropped]),
        )
        self.aim: Aim = "simplest"
        self.best: Expr | None = None
        """A value of the varied parameter."""
        self.offer: Offer | None = None
        self._tried: set[Expr] = set()

    def _limit(self, hypotheses: tuple[Rel, ...]) -> tuple[Rel, Sym] | None:
        """For an unknown as in eta <= c/L: that condition, and the parameter that it limits."""
        if self.is_step_size or self.name.name in symbols(*self.template.claim.statement):
            return None
        own = (*symbols(self.method.step_size), *symbols(*self.method.setting.formulas))
        found = (
            (relation, Sym(name))
            for name in own
            for relation in hypotheses
            if {name, self.name.name} <= {*symbols(relation)} and relation.op != "=="
        )
        return next(found, None)

    def search(self, sharpness: bool = True) -> None:
        """With `sharpness`, a value near the best one is refuted if possible."""
        case = self.template.case({}) if self.is_step_size else None
        if case and not case.fails() and (offer := case.offer()):
            note = f"The claim holds for every {self.name.name} that the hypotheses allow."
            self._keep(BestConstant(self._assumed_limit(), note=note), offer)
            return
        problems = self._problems()
        with self.bench.task(f"formulas for {self.name.name}", 0.5):
            any(map(self._improves, problems))
        if self.best is not None and self.aim != "simplest":
            with self.bench.task(share=0.15, optional=True):
                for ranges in problems:
                    self._improves(ranges)
        if self.best is None:
            with self.bench.task(f"numbers for {self.name.name}", 0.7):
                self._by_ladder()
        if sharpness:
            with self.bench.task(share=0.3, optional=True):
                self._refute_nearby()

    def _assumed_limit(self) -> Expr | None:
        relations = tidy((*self.theorem.assume, *self.theorem.when))
        return next((r.right for r in relations if r.left == self.name), None)

    def _problems(self) -> Iterator[Ranges]:
        """The claim as one inequality, and then each shape of step that may lead to it."""
        theorem, lemmas = self.theorem, LemmaSearch(self.theorem)
        lowest = least_index(theorem.when, theorem.recurrence.start)
        own = [Demand(r, theorem.when) for r in theorem.statement], list[Sym](), lowest
        shapes = (
            ([each.step.demand, *each.sides], [*each.unknowns], each.step.first)
            for each in ansatzes(theorem)
            if "largest" not in each.unknowns.values()
            # The samples hold a sequence such as lam[t] still while t moves.
            and (each.may_move or not each.unknowns or not theorem.recurrence.step)
        )
        for demands, unknowns, first in chain([own], shapes):
            ranges = None
            with suppress(*FAILURES):
                ranges = Ranges(lemmas.program(demands, unknowns), first, self.bench.budget)
            if ranges and ranges.can_vary(self.varied):
                yield ranges

    def _improves(self, ranges: Ranges) -> bool:
        if self.best is not None:
            better = ranges.values(self.best) * (1 + GAIN * self._direction)
            if not ranges.allow_each(self.varied, np.nan_to_num(better)).all():
                return False
        threshold = Threshold(ranges, self.varied, self.method.constants)
        if threshold.exists and self.best is None:
            self.aim = "largest" if self.is_step_size or self.limit else threshold.aim
        return threshold.exists and any(map(self._adopts, threshold.formulas(self.aim)))

    @property
    def _direction(self) -> int:
        """Towards better values."""
        return 1 if self.aim == "largest" else -1

    def _by_ladder(self) -> None:
        """Plain numbers, by bisection with the prover."""
        self.aim = self._formal_aim()
        unit = self._assumed_limit() if self.is_step_size else None
        self.varied, self.limit = self.name, None
        rungs = sorted(LADDER, reverse=self.aim == "least")
        while rungs:
            middle = len(rungs) // 2
            value = simplified(lift(rungs[middle]) * (unit or 1))
            rungs = rungs[middle + 1 :] if self._adopts(value) else rungs[:middle]

    def _formal_aim(self) -> Aim:
        """Least, if the bound grows with the unknown."""
        samples = ParameterSamples(self.theorem, (), self.theorem.recurrence.start + 1)
        parts = [c for t in targets(self.method) for c in (*t.start.values(), *t.rest.values())]
        total = sum((c for c in parts if self.name.name in symbols(c)), ZERO)
        small, large = (substitute(total, {self.name: lift(Fraction(1, n))}) for n in (4, 2))
        return "least" if (samples.values(large - small) > 0).mean() > 0.5 else "largest"

    def _answer(self, value: Expr) -> Expr | None:
        """The unknown, at this value of the varied parameter."""
        if not self.limit:
            return value
        relation = self.limit[0]
        solved = guess_solution(Rel("==", relation.left, relation.right), self.name)
        return solved and simplified(substitute(solved, {self.varied: value}))

    def _cases(self, value: Expr) -> Iterator[Case]:
        """A step size is a limit, which perhaps may not be reached."""
        if (answer := self._answer(value)) is None or depends_on_index(answer):
            return
        answer, claim = self.bench.abbreviated(answer), self.template.claim
        if not self.is_step_size:
            yield from filter(None, [self.template.case({self.name.name: answer})])
            return
        for limit in (Rel("<=", self.name, answer), Rel("<", self.name, answer)):
            limited: Claim = replace(claim, when=(*claim.when, limit))
            yield from filter(None, [self.bench.case(limited, self.template.study)])

    def _is_better(self, value: Expr) -> bool:
        if self.best is None:
            return True
        samples = ParameterSamples(self.theorem, self.theorem.when, self.theorem.recurrence.start)
        return bool((self._direction * samples.values(value - self.best) > 1e-9).mean() > 0.5)

    def _adopts(self, value: Expr) -> bool:
        if value in self._tried or not self._is_better(value):
            return False
        self._tried.add(value)
        for case in self._cases(value):
            if offer := None if case.fails() else case.offer(ROUNDS):
                self.best, self.offer = value, offer
                self._keep(self._found(), offer)
                return True
        return False

    def _found(self) -> BestConstant:
        answer = self.best and self._answer(self.best)
        if self.aim != "simplest":
            return BestConstant(self.bench.abbreviated(answer))
        note = f"The proof limits {self.name.name} on both sides, so no value is best."
        return BestConstant(self.bench.abbreviated(answer), note=note, monotone=False)

    def _refute_nearby(self) -> None:
        if self.best is None or self.aim == "simplest":
            return
        for share in NEARBY:
            value = simplified(self.best * lift(1 + self._direction * share))
            case = next(self._cases(value), None)
            if found := case and case.counterexample():
                refuted = self.bench.abbreviated(self._answer(value))
                self._keep(
                    replace(self._found(), refuted=refuted, counterexample=found), self.offer
                )
                return
