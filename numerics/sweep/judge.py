"""Decide the comparisons at one grid point in Arb at rising precision, and exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from flint import arb

from numerics.arithmetic.balls import precision, truth
from numerics.arithmetic.evaluator import Evaluator
from numerics.arithmetic.exact import Exact
from numerics.orbit.checklist import Checklist
from numerics.orbit.orbit import ExactOrbit, Orbit
from numerics.sweep.tally import Outcome, PointTally, Sides, sides
from proofs.formula.text import text
from proofs.formula.tree import Expr

REACH = {192: 10**7, 768: 10**6, 4096: 10**5, 16384: 30_000}
"""For each precision in bits, the most steps that are iterated to decide a comparison."""
PATIENCE = 100
"""The comparisons at one point that may end undecided before no more effort is spent on it."""
EARLY = 8
"""Ties are commonest at the first steps, where exact arithmetic is cheap as well."""


class Trajectory(Protocol):
    undefined: Expr | None

    def advance(self, t: int) -> list[arb]: ...


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    level: str = "arb"
    sides: Sequence[Sides] = ()
    unsure: bool = False
    """Whether `always` was left undecided."""
    undefined: Expr | None = None


class Judge:
    """Rules on rising t. `trajectory` makes the sequence at the working precision."""

    def __init__(
        self,
        checklist: Checklist,
        values: Mapping[str, Fraction],
        reach: Mapping[int, float],
        index: str = "t",
        trajectory: Callable[[int], Trajectory] | None = None,
    ) -> None:
        self.tally = PointTally()
        self._checklist, self._values, self._reach, self._index = checklist, values, reach, index
        self._trajectory = trajectory or (lambda _: Orbit(checklist.stepper, values))
        self._rungs: dict[int, tuple[Trajectory, Evaluator]] = {}
        self._exact_helped = False
        self.doubtful = False
        """Whether the sequence may have broken `always`."""

    @property
    def ended(self) -> bool:
        return Outcome.ENDED in self.tally.firsts

    def gives_up(self, t: int) -> bool:
        counts = self.tally.counts
        stuck = counts[Outcome.UNDECIDED] + counts[Outcome.UNDEFINED] >= PATIENCE
        return stuck or t - self._checklist.stepper.start > max(self._reach.values())

    def docket(self, times: Sequence[int], advance: Callable[[int], None]) -> Iterator[int]:
        """The indices to rule on, until the sequence ends or the judge gives up."""
        for done, t in enumerate(times):
            if self.ended or self.gives_up(t):
                self.abandon(t, 0 if self.ended else len(times) - done)
                advance(len(times) - done)
                return
            yield t
            advance(1)

    def rule(self, t: int) -> Ruling:
        ruling = Ruling(Outcome.UNDECIDED)
        for rung, (bits, reach) in enumerate(self._reach.items()):
            if t - self._checklist.stepper.start <= reach:
                with precision(bits):
                    ruling = self._attempt(t, bits, rung)
                if self._is_final(ruling):
                    break
        self.doubtful |= ruling.unsure
        # A sequence that may have broken `always` is no evidence against the claim.
        if self.doubtful and ruling.outcome is Outcome.FAILS:
            return Ruling(Outcome.UNDECIDED)
        return ruling

    def enter(self, t: int, ruling: Ruling) -> None:
        self.tally.add(ruling.outcome, t, level=ruling.level)
        self.tally.see(t, ruling.sides)
        if ruling.undefined is not None and not self.tally.undefined_formula:
            self.tally.undefined_formula = text(ruling.undefined, self._index)

    def abandon(self, t: int, count: int) -> None:
        """Leave this many comparisons undecided, from t on."""
        self.tally.add(Outcome.UNDECIDED, t, count)
        self.doubtful |= bool(self._checklist.always)

    def state(self, t: int) -> list[arb] | None:
        """An enclosure for another engine to go on from."""
        for bits, (trajectory, _) in self._rungs.items():
            if not self.gives_up(t) and t - self._checklist.stepper.start <= self._reach[bits]:
                with precision(bits):
                    state = trajectory.advance(t)
                if all(map(arb.is_finite, state)):
                    return state
        return None

    def describe(self, t: int, state: Sequence[arb]) -> list[Sides]:
        """The sides of the claim at a state that another engine enclosed."""
        with precision(min(self._reach)):
            registers = self._describer.run(t, state)
            if any(registers[check.truth].is_nan() for check in self._checklist.checks):
                registers = self._describer.settle(t, state)
            return list(sides(self._checklist, registers))

    @cached_property
    def _constants(self) -> list[Exact]:
        return self._checklist.claim.constants(self._values)

    @cached_property
    def _describer(self) -> Evaluator:
        return Evaluator(self._checklist.claim, self._constants)

    @cached_property
    def _exact(self) -> ExactOrbit:
        stepper = self._checklist.stepper
        return ExactOrbit(stepper, stepper.step.constants(self._values))

    def _is_final(self, ruling: Ruling) -> bool:
        return ruling.outcome is not Outcome.UNDECIDED and (self.doubtful or not ruling.unsure)

    def _attempt(self, t: int, bits: int, rung: int) -> Ruling:
        if bits not in self._rungs:
            self._rungs[bits] = (
                self._trajectory(bits),
                Evaluator(self._checklist.claim, self._constants),
            )
        trajectory, claim = self._rungs[bits]
        state = trajectory.advance(t)
        ruling = self._read(claim.run(t, state), state)
        if self._is_final(ruling):
            return ruling
        worthwhile = rung > 0 or self._exact_helped or t - self._checklist.stepper.start < EARLY
        registers = claim.settle(t, state, self._exact.at(t) if worthwhile else ())
        ruling = replace(self._read(registers, state), level="exact")
        self._exact_helped |= worthwhile and self._is_final(ruling)
        if ruling.outcome is Outcome.UNDECIDED:
            return self._diagnose(ruling, claim, trajectory)
        return ruling

    def _read(self, registers: Sequence[arb], state: Sequence[arb]) -> Ruling:
        checklist = self._checklist
        always = [truth(registers[register]) for register in checklist.always]
        when = [truth(registers[register]) for register in checklist.when]
        claim = [truth(registers[check.truth]) for check in checklist.checks]
        unsure = None in always
        if False in always:
            return Ruling(Outcome.ENDED)
        if False in when:
            return Ruling(Outcome.EXCLUDED, unsure=unsure)
        if None in when or any(map(arb.is_nan, state)) or (None in claim and False not in claim):
            return Ruling(Outcome.UNDECIDED, unsure=unsure)
        outcome = Outcome.FAILS if False in claim else Outcome.HOLDS
        return Ruling(outcome, sides=list(sides(checklist, registers)), unsure=unsure)

    def _diagnose(self, ruling: Ruling, claim: Evaluator, trajectory: Trajectory) -> Ruling:
        """Name the undefined formula behind an undecided ruling, if there is one."""
        checklist = self._checklist
        compared = all(truth(claim.balls[register]) for register in checklist.when)
        suspects = [check.truth for check in checklist.checks] if compared else checklist.when
        culprit = trajectory.undefined or next(filter(None, map(claim.undefined, suspects)), None)
        if culprit is not None:
            return Ruling(Outcome.UNDEFINED, undefined=culprit)
        return ruling
