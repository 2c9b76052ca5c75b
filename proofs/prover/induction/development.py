"""A growing list of lemmas, each proved by induction from the hypotheses and the earlier ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from proofs.budget import Budget, OutOfWork
from proofs.certificate.encoding import encode_theorem, from_json
from proofs.certificate.proof import ByRecall, Fact, Lemma, Position, Proof, cited
from proofs.formula.measures import satisfied, violated
from proofs.formula.tree import Expr, Rel, Sym, T, Term, depends_on_index, expand
from proofs.prover.facts.samples import leaves_of
from proofs.prover.facts.store import UnmetCondition
from proofs.prover.induction.blocks import block_of
from proofs.prover.induction.hypotheses import gather, instance
from proofs.prover.induction.obligation import Obligation, Stuck
from proofs.prover.induction.opaque import computed, masked
from proofs.prover.induction.precedents import Preamble, Precedent
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import reach

MOST_UNROLLED, SIMULATED_STEPS, MOST_AHEAD = 40, 12, 2
LAST_STEP_WORK = 300


@dataclass(frozen=True)
class Established:
    """A statement with the results of its base cases and step, not yet laid out."""

    hint: Hint
    bases: list[list[Fact]]
    step: list[Fact]
    is_private: bool = False
    """Whether only the lemmas that it was made for may recall it."""
    precedent: Precedent | None = None
    """Where its proof is, if that was not searched for here."""

    @property
    def recalls(self) -> set[int]:
        results = [*self.step, *(fact for base in self.bases for fact in base)]
        return {fact.rule.lemma for fact in cited(results) if isinstance(fact.rule, ByRecall)}


@dataclass(frozen=True)
class Failure:
    target: Position
    stuck: Stuck


@dataclass
class Development:
    conjecture: Conjecture
    budget: Budget
    lemmas: list[Established] = field(default_factory=list)
    failures: dict[Hint, Failure] = field(default_factory=dict)
    """For each statement that was tried, the most telling way in which it failed."""
    _obligations: dict[object, Obligation] = field(default_factory=dict)
    _proofs: dict[Obligation, list[Fact]] = field(default_factory=dict)
    _obstacles: dict[tuple[Obligation, float], Stuck] = field(default_factory=dict)
    """The search repeats itself exactly, so what failed with this much work would fail again."""

    @property
    def start(self) -> int:
        return self.conjecture.recurrence.start

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(Hint(()) if lemma.is_private else lemma.hint for lemma in self.lemmas)

    def obligation(
        self, hints: tuple[Hint, ...], target: Position, lowest: int | None
    ) -> Obligation:
        key = (hints, target, lowest)
        if key not in self._obligations:
            self.budget.check_time()
            found = self._looking_ahead(hints, target, lowest, 0)
            if point := found.failure:
                # Later steps may rule the point out, as d[t+1] ≥ 0 limits what d[t] can lose.
                is_claim = hints[-1].statement == self.conjecture.statement
                farthest = self._looking_ahead(hints, target, lowest, MOST_AHEAD if is_claim else 1)
                if farthest is not found and not farthest.admits(point):
                    near = self._looking_ahead(hints, target, lowest, 1)
                    found = farthest if near.failure else near
            self._obligations[key] = found
        return self._obligations[key]

    def _looking_ahead(
        self, hints: tuple[Hint, ...], target: Position, lowest: int | None, ahead: int
    ) -> Obligation:
        integers: frozenset[Expr] = frozenset([T, *map(Sym, self.conjecture.integers)])
        found = gather(self.conjecture, hints, target, lowest, ahead)
        hypotheses = tuple(hypothesis.masked(self.start, lowest) for hypothesis in found)
        goals = tuple(masked(r, self.start, lowest) for r in instance(hints[-1].statement, target))
        # Lemmas that do not bear on the goals leave the obligation as it was without them.
        if (hypotheses, goals) not in self._obligations:
            whole = Obligation(hypotheses, goals, integers)
            self._obligations[hypotheses, goals] = whole if ahead else whole.leaner()
        return self._obligations[hypotheses, goals]

    def _step(self, hints: tuple[Hint, ...], bases: int) -> Obligation:
        return self.obligation(hints, Position(min(bases, 1)), self.start + max(bases - 1, 0))

    def plausible(self, hint: Hint, granted: Sequence[Hint] = ()) -> Iterator[int]:
        """The numbers of base cases after which the step holds at the sample points."""
        hints = (*self.hints, *granted, hint)
        for bases in self._base_counts(hint):
            try:
                self._step(hints, bases).screen()
            except Stuck as stuck:
                if not granted and (bases or hint not in self.failures):
                    self.failures[hint] = Failure(Position(min(bases, 1)), stuck)
            else:
                yield bases

    def _base_counts(self, hint: Hint) -> list[int]:
        if not depends_on_index(*hint.statement, *hint.when):
            return [0]
        guards = [
            g for g in instance(hint.when, Position(0)) if leaves_of(g) == [T] and not computed(g)
        ]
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
            places = [Position(self.start + number, fixed=True) for number in range(count)]
            obligations = [self.obligation(hints, place, None) for place in places]
            obligations.append(self._step(hints, count))
            places.append(Position(min(count, 1)))
            proofs = []
            for place, obligation in zip(places, obligations, strict=True):
                try:
                    proofs.append(self._prove(obligation, work))
                except Stuck as stuck:
                    self.failures[hint] = Failure(place, stuck)
                    if place.fixed:
                        return False
                    break
            else:
                self.lemmas.append(Established(hint, proofs[:-1], proofs[-1]))
                return True
            # More base cases do not help with a denominator, and a direct proof is no induction.
            tries -= count > 0
            if not tries or (count and self.failures[hint].stuck.why in ("denominator", "domain")):
                break
        return False

    def _prove(self, obligation: Obligation, work: float) -> list[Fact]:
        if obligation not in self._proofs and (lean := obligation.stepless):
            with suppress(Stuck):
                self._proofs[obligation] = self._prove(lean, min(work / 2, LAST_STEP_WORK))
        if obligation not in self._proofs and (obligation, work) not in self._obstacles:
            try:
                self._proofs[obligation] = obligation.prove(self.budget.with_work(work))
            except Stuck as stuck:
                # A copy, since the traceback holds on to the whole search.
                self._obstacles[obligation, work] = Stuck(stuck.goal, stuck.point, stuck.why)
            except (OutOfWork, RecursionError):
                self._obstacles[obligation, work] = Stuck(obligation.goals[0], why="effort")
            except UnmetCondition as obstacle:
                self._obstacles[obligation, work] = Stuck(obstacle.condition, why="domain")
        if obligation in self._proofs:
            return self._proofs[obligation]
        raise self._obstacles[obligation, work]

    @cached_property
    def _trajectories(self) -> Obligation:
        recurrence = self.conjecture.recurrence
        everything = tuple(Rel("==", Term(name), Term(name)) for name in recurrence.sequences)
        ends = [
            instance(everything, Position(self.start + k, fixed=True))
            for k in range(SIMULATED_STEPS + 1)
        ]
        hint = Hint(tuple(relation for end in ends for relation in end))
        return self._looking_ahead((hint,), Position(self.start, fixed=True), None, 0)

    def seems_true(self, hint: Hint) -> bool:
        """Whether the statement holds along the first steps of sampled sequences."""
        point = self._trajectories.cloud.point
        for index in range(self.start, self.start + SIMULATED_STEPS - reach(hint.statement)):
            statement, when = (
                instance(part, Position(index, fixed=True)) for part in (hint.statement, hint.when)
            )
            if computed(*statement, *when) or any(
                leaf not in point for leaf in leaves_of(*statement, *when)
            ):
                continue
            failing = np.any(np.broadcast_arrays(*(violated(r, point) for r in statement)), axis=0)
            for guard in when:
                failing = failing & satisfied(guard, point)
            if np.any(failing):
                return False
        return True

    def borrow(self, precedents: Iterable[Precedent]) -> None:
        self.lemmas += [Established(each.hint, [], [], precedent=each) for each in precedents]

    def proof(self, claim: Hint) -> Proof:
        """The claim's lemma, after those that it rests on."""
        preamble, numbers = self._layout(claim)
        # As the certificate has it: without abbreviations.
        begun = from_json(vars(preamble))
        lemmas = (
            Lemma(
                tuple(map(expand, lemma.hint.when)),
                tuple(map(expand, lemma.hint.statement)),
                tuple(block_of(base, numbers) for base in lemma.bases),
                block_of(lemma.step, numbers),
            )
            for lemma in map(self.lemmas.__getitem__, numbers)
            if not lemma.precedent
        )
        return replace(begun, lemmas=(*begun.lemmas, *lemmas))

    def citations(self, claim: Hint) -> dict[int, str]:
        """Which lemmas of the claim's proof are earlier claims."""
        preamble, _ = self._layout(claim)
        borrowed = [lemma.precedent for lemma in self.lemmas if lemma.precedent]
        return preamble.claims_among(borrowed)

    def _layout(self, claim: Hint) -> tuple[Preamble, dict[int, int]]:
        """The borrowed lemmas, which come first, and the number in the proof of each one used."""
        used = {self.hints.index(claim)}
        for number in range(max(used), -1, -1):
            if number in used:
                used |= self.lemmas[number].recalls
        preamble, sources = (
            Preamble(encode_theorem(self.conjecture)),
            {n: self.lemmas[n].precedent for n in sorted(used)},
        )
        numbers = {old: preamble.add(source) for old, source in sources.items() if source}
        own = [old for old in sources if old not in numbers]
        return preamble, numbers | {old: new for new, old in enumerate(own, len(preamble.lemmas))}
