"""Try candidate claims, the cheapest test first, within one time limit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from proofs.budget import Budget, OutOfTime
from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate
from proofs.certificate.witness import NoWitness, Witness
from proofs.claims.conjectures import pose
from proofs.claims.hints import hints_of
from proofs.decision import Refuter, ResumableSearch, verdict_on, with_coverage
from proofs.discovery.answer import Answer, Bounds, Offer
from proofs.discovery.asymptotics.region import Region, has_sums
from proofs.discovery.claim_text import abbreviations, as_pasted, reader_of
from proofs.errors import InputError
from proofs.prover import ProofSearch, certify
from proofs.prover.induction.development import Development
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Hint, Study
from proofs.study.reader import Reader
from proofs.study.running_sums import lowered

HintedConjecture = tuple[Conjecture, tuple[Hint, ...]]
ATTEMPT = 0.1
"""The share of the time limit that one refutation, or one first attempt at a proof, may take."""


def running(conjecture: Conjecture) -> Conjecture:
    """With running sequences in place of its sums, as far as that goes."""
    found = lowered(conjecture)
    return found.conjecture if found else conjecture


class Workbench:
    prover: Callable[[Conjecture, Sequence[Hint]], ResumableSearch] = ProofSearch

    def __init__(
        self, answer: Answer, refuter: Refuter, seconds: float, report: Callable[[Answer], None]
    ) -> None:
        self.answer, self.refuter, self._report = answer, refuter, report
        self.study, self.seconds = answer.study, seconds
        self.budget = Budget.of(seconds)
        self.timed_out = False
        self.tally = Counter[str]()
        self._samples: dict[Conjecture, Development] = {}
        self._counterexamples: dict[Conjecture, Counterexample | None] = {}
        self._witnesses: dict[Conjecture, Witness | NoWitness] = {}
        self._proved: dict[HintedConjecture, Certificate] = {}
        self._unproved: dict[HintedConjecture, tuple[ResumableSearch, int]] = {}
        """Each search, to be resumed, with the rounds that it has been given."""

    @cached_property
    def reader(self) -> Reader:
        return reader_of(self.study)

    def keep(self, **parts: Any) -> None:
        """Make these parts of the answer, which stands if the search is stopped from outside."""
        self.answer = replace(self.answer, **parts)
        self._report(self.answer)

    def keep_bounds(self, bounds: Bounds) -> None:
        self.keep(bounds=bounds)

    def remaining(self) -> float:
        self.budget.check_time()
        return self.budget.seconds

    def _slice(self, rounds: int = 1) -> float:
        return min(self.remaining(), ATTEMPT * self.seconds * rounds)

    @contextmanager
    def task(self, what: str = "", share: float = 1.0, *, optional: bool = False) -> Iterator[None]:
        """Give up on the block after a share of the time that is left, and note how it went."""
        outer, before, late = self.budget, self.tally.copy(), True
        self.budget = outer.share(share)
        try:
            with suppress(OutOfTime):
                yield
                late = False
        finally:
            self.budget = outer
        self.timed_out |= late and not optional
        counts = [f"{count} {outcome}" for outcome, count in (self.tally - before).items()]
        if what:
            outcomes = ", ".join(counts + ["out of time"] * late) or "no candidate"
            self.keep(tried=(*self.answer.tried, f"{what}: {outcomes}"))

    def region(self, conjecture: Conjecture) -> Region:
        return Region.of(running(conjecture), self.remaining, abbreviations(self.study))

    def case(self, claim: Claim, study: Study | None = None) -> Case | None:
        """The claim as the study would read it once pasted. None if it would be refused."""
        try:
            study, pasted = study or self.study, as_pasted(claim, self.reader)
            return Case(self, pasted, pose(study, pasted), hints_of(study, pasted))
        except InputError:
            return None

    def seems_false(self, conjecture: Conjecture) -> bool:
        """Whether it fails along the first steps of sampled sequences, in floats."""
        self.remaining()
        conjecture = running(conjecture)
        if has_sums(*conjecture.recurrence.relations, *conjecture.statement, *conjecture.when):
            return False
        bare = replace(conjecture, name="", statement=(), when=())
        samples = self._samples.setdefault(bare, Development(bare, Budget()))
        if samples.seems_true(Hint(conjecture.statement, conjecture.when)):
            return False
        self.tally["false"] += 1
        return True

    def counterexample(self, conjecture: Conjecture) -> Counterexample | None:
        if conjecture not in self._counterexamples:
            seconds = self._slice()
            found = self.refuter.refute(
                conjecture, certify=certify, seconds=seconds, effort="quick"
            )
            verdict = verdict_on(conjecture, counterexample=found)
            self._counterexamples[conjecture] = verdict.counterexample
            self.tally["false"] += verdict.verdict == "refuted"
        return self._counterexamples[conjecture]

    def has_witness(self, conjecture: Conjecture) -> bool:
        return bool(self._witness(conjecture))

    def _witness(self, conjecture: Conjecture) -> Witness | NoWitness:
        key = replace(conjecture, statement=())
        if key not in self._witnesses:
            found = self.refuter.find_witness(conjecture, certify=certify, seconds=self._slice())
            self._witnesses[key] = found
        return self._witnesses[key]

    def certificate(
        self, conjecture: Conjecture, hints: tuple[Hint, ...] = (), rounds: int = 1
    ) -> Certificate | None:
        """A checked proof, from hypotheses that something satisfies."""
        goal = conjecture, hints
        if goal in self._proved:
            return self._proved[goal]
        search, done = self._unproved.get(goal) or (self.prover(conjecture, hints), 0)
        if done >= rounds:
            return None
        if not (witness := self._witness(conjecture)):
            self.tally["vacuous"] += 1
            return None
        attempt = search.run(self._slice(rounds), rounds)
        verdict = verdict_on(conjecture, attempt=attempt, witness=witness)
        if certificate := with_coverage(verdict, self.refuter, self.budget).certificate:
            self.tally["proved"] += 1
            self._proved[goal] = certificate
            return certificate
        self.tally["neither proved nor refuted"] += not done
        self._unproved[goal] = search, rounds
        return None


@dataclass(frozen=True)
class Case:
    """A candidate claim on the workbench."""

    bench: Workbench
    claim: Claim
    conjecture: Conjecture
    hints: tuple[Hint, ...]

    def counterexample(self) -> Counterexample | None:
        return self.bench.counterexample(self.conjecture)

    def has_witness(self) -> bool:
        return self.bench.has_witness(self.conjecture)

    def fails(self) -> bool:
        """Enough to drop it, though only a counterexample is ever reported."""
        return self.bench.seems_false(self.conjecture) or self.counterexample() is not None

    def offer(self, rounds: int = 1) -> Offer | None:
        certificate = self.bench.certificate(self.conjecture, self.hints, rounds)
        return Offer(self.claim, certificate) if certificate else None
