"""Try the small repairs of a refuted claim, and keep the first of each kind that is proved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from proofs.claims.conjectures import pose
from proofs.claims.hints import hints_of
from proofs.claims.readings import refuse_earlier_steps
from proofs.claims.strays import refuse_strays
from proofs.decision import decide
from proofs.discovery.answer import Bounds, Offer, Repairs
from proofs.discovery.asymptotics.tightness import (
    OBSTACLES,
    Tightness,
    directions,
)
from proofs.discovery.bounds import BoundSearch
from proofs.discovery.claim_text import filled
from proofs.discovery.constants import is_number
from proofs.discovery.dial import Dial
from proofs.discovery.families import (
    CONDITION,
    CONSTANT,
    KINDS,
    OPEN,
    Family,
    families,
    interior,
    keeps_its_form,
)
from proofs.discovery.tight_values import tight_values
from proofs.discovery.workbench import Case, Workbench, running
from proofs.formula.constants import neat
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, Rel, T, Term, lift, symbols, terms, walk
from proofs.study.model import Claim, everywhere

WIDTH, TURNS = Fraction(1, 50), 3
LONGEST = 80
"""A formula of more characters is no small repair."""
ANOTHER = "another bound"


def repair(bench: Workbench, claim: Claim) -> None:
    conjecture = pose(bench.study, claim)
    verdict = decide(
        conjecture, hints_of(bench.study, claim), refuter=bench.refuter, seconds=bench.seconds / 3
    )
    if verdict.counterexample:
        refuse_strays(bench.study, claim, conjecture)
        refuse_earlier_steps(bench.study, claim, verdict.counterexample)

    def keep(offers: Iterable[Offer]) -> None:
        taken = {other.name for other in bench.study.claims}
        named = (offer.named(f"{claim.name}_repaired", offer.kind, taken) for offer in offers)
        bench.keep(repairs=Repairs(verdict.verdict, verdict.counterexample, tuple(named)))

    keep(())
    if verdict.verdict == "proved":
        return
    search = _RepairSearch(bench, claim)
    for number, kind in enumerate(KINDS):
        # One repair is what counts. The further kinds get little time once there is one.
        with bench.task(kind, 0.12 if search.offers else 0.9 / min(len(KINDS) - number, 2.5)):
            search.try_kind(kind)
        keep(search.offers)
    if not search.offers:
        _another_bound(bench, claim, keep)


def _another_bound(bench: Workbench, claim: Claim, keep: Callable[[Iterable[Offer]], None]) -> None:
    """When no small change will do: a bound from nothing, on the same side of the same sequence."""
    match claim.statement:
        case (Rel(op, Term(name, 0, False), _),) if op != "==":

            def keep_first(found: Bounds) -> None:
                same = (o for o in found.offers if o.claim.statement[0].op[0] == op[0])
                keep(replace(offer, kind=ANOTHER) for offer in islice(same, 1))

            with bench.task():
                base = replace(claim, when=(), uses=(), invariants=())
                BoundSearch(bench, base).search(name, keep_first, confirm=False)


class _RepairSearch:
    def __init__(self, bench: Workbench, claim: Claim) -> None:
        self.bench, self.claim = bench, claim
        self.conjecture = pose(bench.study, claim)
        self.region = bench.region(self.conjecture)
        self.offers: list[Offer] = []
        self._tight: dict[Claim, list[Expr]] = {}
        relations = (*self.conjecture.statement, *self.conjecture.recurrence.relations)
        parameters = [name for name in symbols(*relations) if name.isidentifier()]
        self.families = list(families(claim, self.conjecture.recurrence.start, parameters))

    def try_kind(self, kind: str) -> None:
        """Each family's best guess comes before any family's second best."""
        own = [family for family in self.families if family.kind == kind]
        attempts = list(map(self._cases, own))
        if kind == CONDITION:
            attempts.insert(0, self._needed_conditions())
        if kind == CONSTANT:
            attempts.insert(0, self._tight_values(own[:1], numbers=True))
        turns = attempts * (1 if self.offers else TURNS)
        if kind == CONSTANT:  # a formula only where no number will do
            turns += [self._tight_values(own, numbers=False)] * TURNS
        for case in filter(None, (next(cases, None) for cases in turns)):
            known = any(case.claim == offer.claim for offer in self.offers)
            if not known and (offer := case.offer()):
                self.offers.append(replace(offer, kind=kind))
                return

    def _case(self, template: Claim, value: Expr) -> Case | None:
        return self.bench.case(everywhere(filled(template, {OPEN: value}), neat))

    def _is_worthwhile(self, case: Case) -> bool:
        """Whether it is still a rate, and leaves the parameters room if the claim itself did."""
        with suppress(*OBSTACLES):
            if not keeps_its_form(self.conjecture, case.conjecture, self.region):
                return False
        if case.claim.when == self.claim.when:
            return True
        roomy = self.bench.has_witness(interior(self.conjecture))
        added = replace(interior(case.conjecture), assume=case.conjecture.assume)
        return self.bench.has_witness(interior(case.conjecture) if roomy else added)

    def _cases(self, family: Family) -> Iterator[Case]:
        dial = Dial(lambda value: self._case(family.claim, value), family.whole)
        values = family.values
        if family.kind == CONDITION and dial.state(values[-1]) == "fails":
            return
        # The first value is known to fail, though perhaps later than a quick search can see.
        before, good = dial.first_passing(values[1:])
        if good is None:
            return
        bad = values[0] if before is None else before
        for value in dial.weaker(*dial.narrowed(bad, good, WIDTH)):
            case = dial.case(lift(value))
            if case and dial.state(value) == "passes" and self._is_worthwhile(case):
                yield case

    def _needed_conditions(self) -> Iterator[Case]:
        needed: list[Rel] = []
        with suppress(*OBSTACLES):
            needed += Tightness(running(self.conjecture), self.region).conditions()
        for condition in (c for c in needed if len(text(c)) <= LONGEST and not terms(c)):
            case = self.bench.case(replace(self.claim, when=(*self.claim.when, condition)))
            if case and not case.fails() and self._is_worthwhile(case):
                yield case

    def _tight_values(self, families: list[Family], *, numbers: bool) -> Iterator[Case]:
        """Exact values at which the claim is tight: numbers, or else short formulas."""
        for template in dict.fromkeys(family.claim for family in families):
            for value in self._formulas(template):
                short = len(text(value)) <= LONGEST and not terms(value) and value != ZERO
                case = (
                    self._case(template, value) if short and is_number(value) == numbers else None
                )
                if case and not case.fails() and self._is_worthwhile(case):
                    yield case

    def _formulas(self, template: Claim) -> list[Expr]:
        if template not in self._tight:
            self._tight[template] = []
            with suppress(*OBSTACLES):
                conjecture = pose(self.bench.study, template)
                region = self.bench.region(conjecture)
                found = directions(running(conjecture), OPEN, region)
                if len(found) == 1 or (found and conjecture.statement[0].op == "=="):
                    values = tight_values(conjecture, OPEN, min(found), region)
                    # A level raised to cover the first terms would say nothing of convergence.
                    values = values if T in walk(*template.statement) else values[:1]
                    self._tight[template] = list(filter(region.nonnegative, values))
        return self._tight[template]
