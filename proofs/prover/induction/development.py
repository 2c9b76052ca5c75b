"""A growing list of lemmas, each proved by induction from the hypotheses and the earlier ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from proofs.budget import Budget, OutOfWork
from proofs.certificate.encoding import Certificate, encode_relations, encode_theorem
from proofs.checker import FORMAT, VERSION
from proofs.formula.tree import Expr, Rel, Sym, T, Term, depends_on_index
from proofs.prover.facts.known import Fact
from proofs.prover.facts.samples import leaves_of
from proofs.prover.floats import satisfied, violated
from proofs.prover.functions.domain import Undefined
from proofs.prover.induction.blocks import cited, write_block
from proofs.prover.induction.hypotheses import Place, gather, instance, reach
from proofs.prover.induction.obligation import Obligation, Stuck
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint

MOST_UNROLLED, SIMULATED_STEPS = 40, 12


@dataclass(frozen=True)
class Lemma:
    hint: Hint
    bases: list[list[Fact]]
    step: list[Fact]

    @property
    def recalls(self) -> set[int]:
        results = [*self.step, *(fact for base in self.bases for fact in base)]
        return {fact.details["lemma"] for fact in cited(results) if fact.rule == "recall"}


@dataclass(frozen=True)
class Failure:
    target: Place
    stuck: Stuck


@dataclass
class Development:
    conjecture: Conjecture
    budget: Budget
    lemmas: list[Lemma] = field(default_factory=list)
    failures: dict[Hint, Failure] = field(default_factory=dict)
    """For each statement that was tried, the most telling way in which it failed."""
    _obligations: dict[object, Obligation] = field(default_factory=dict)
    _proofs: dict[Obligation, list[Fact]] = field(default_factory=dict)

    @property
    def start(self) -> int:
        return self.conjecture.recurrence.start

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(lemma.hint for lemma in self.lemmas)

    def obligation(self, hints: tuple[Hint, ...], target: Place, lowest: int | None) -> Obligation:
        key = (hints, target, lowest)
        if key not in self._obligations:
            self.budget.check_time()
            integers: frozenset[Expr] = frozenset([T, *map(Sym, self.conjecture.integers)])
            hypotheses = tuple(gather(self.conjecture, hints, target, lowest))
            goals = instance(hints[-1].statement, target)
            self._obligations[key] = Obligation(hypotheses, goals, integers).leaner()
        return self._obligations[key]

    def _step(self, hints: tuple[Hint, ...], bases: int) -> Obligation:
        return self.obligation(hints, ("shift", min(bases, 1)), self.start + max(bases - 1, 0))

    def plausible(self, hint: Hint, granted: Sequence[Hint] = ()) -> Iterator[int]:
        """The numbers of base cases after which the step holds at the sample points."""
        hints = (*self.hints, *granted, hint)
        for bases in self._base_counts(hint):
            try:
                self._step(hints, bases).screen()
            except Stuck as stuck:
                if not granted and (bases or hint not in self.failures):
                    self.failures[hint] = Failure(("shift", min(bases, 1)), stuck)
            else:
                yield bases

    def _base_counts(self, hint: Hint) -> list[int]:
        if not depends_on_index(*hint.statement, *hint.when):
            return [0]
        guards = [g for g in instance(hint.when, ("shift", 0)) if leaves_of(g) == [T]]
        indices = np.arange(self.start, self.start + MOST_UNROLLED, dtype=float)
        allowed = np.all([satisfied(g, {T: indices}) for g in guards] or [indices < np.inf], axis=0)
        first = int(allowed.argmax()) + max(reach(self.conjecture.recurrence.step), 1)
        return [0, first, first + 1, first + 2, first + 4, first + 9]

    def establish(self, hint: Hint, work: float, tries: int = 2) -> bool:
        """Prove the statement and add it to the lemmas."""
        if hint in self.hints:
            return True
        hints = (*self.hints, hint)
        for count in self.plausible(hint):
            places = [("fixed", self.start + number) for number in range(count)]
            obligations = [self.obligation(hints, place, None) for place in places]
            obligations.append(self._step(hints, count))
            places.append(("shift", min(count, 1)))
            proofs = []
            for place, obligation in zip(places, obligations, strict=True):
                try:
                    proofs.append(self._prove(obligation, work))
                except Stuck as stuck:
                    self.failures[hint] = Failure(place, stuck)
                    if place[0] == "fixed":
                        return False
                    break
            else:
                self.lemmas.append(Lemma(hint, proofs[:-1], proofs[-1]))
                return True
            # More base cases do not help with a denominator, and a direct proof is no induction.
            tries -= count > 0
            if not tries or (count and self.failures[hint].stuck.why in ("denominator", "domain")):
                break
        return False

    def _prove(self, obligation: Obligation, work: float) -> list[Fact]:
        if obligation not in self._proofs:
            try:
                self._proofs[obligation] = obligation.prove(self.budget.with_work(work))
            except (OutOfWork, RecursionError):
                raise Stuck(obligation.goals[0], why="effort") from None
            except Undefined as obstacle:
                raise Stuck(obstacle.condition, why="domain") from None
        return self._proofs[obligation]

    @cached_property
    def _trajectories(self) -> Obligation:
        recurrence = self.conjecture.recurrence
        everything = tuple(Rel("==", Term(name), Term(name)) for name in recurrence.sequences)
        ends = [instance(everything, ("fixed", self.start + k)) for k in range(SIMULATED_STEPS + 1)]
        hint = Hint(tuple(relation for end in ends for relation in end))
        return self.obligation((hint,), ("fixed", self.start), None)

    def seems_true(self, hint: Hint) -> bool:
        """Whether the statement holds along the first steps of sampled sequences."""
        point = self._trajectories.cloud.point
        for index in range(self.start, self.start + SIMULATED_STEPS - reach(hint.statement)):
            statement, when = (
                instance(part, ("fixed", index)) for part in (hint.statement, hint.when)
            )
            if any(leaf not in point for leaf in leaves_of(*statement, *when)):
                continue
            failing = np.any(np.broadcast_arrays(*(violated(r, point) for r in statement)), axis=0)
            for guard in when:
                failing = failing & satisfied(guard, point)
            if np.any(failing):
                return False
        return True

    def certificate(self, claim: Hint) -> Certificate:
        """The claim's lemma, after those that it rests on."""
        used = {self.hints.index(claim)}
        for number in range(max(used), -1, -1):
            if number in used:
                used |= self.lemmas[number].recalls
        numbers = {old: new for new, old in enumerate(sorted(used))}
        lemmas = [
            {
                "when": encode_relations(lemma.hint.when),
                "statement": encode_relations(lemma.hint.statement),
                "bases": [write_block(base, numbers) for base in lemma.bases],
                "step": write_block(lemma.step, numbers),
            }
            for lemma in map(self.lemmas.__getitem__, numbers)
        ]
        theorem = encode_theorem(self.conjecture)
        return {"format": FORMAT, "version": VERSION, "theorem": theorem, "lemmas": lemmas}
