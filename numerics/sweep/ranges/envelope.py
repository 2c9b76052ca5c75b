"""Where steps and claim are monotone, the ends of the range obey a recurrence of equations.

The engines then run that recurrence as they would any other.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from numerics.arithmetic import exact
from numerics.arithmetic.intervals import End, Interval, finite
from numerics.orbit.checklist import Check, Checklist
from numerics.orbit.orbit import Stepper
from numerics.sweep.ranges.region import ROUGH_CUTS, Box, TermRanges
from numerics.sweep.ranges.stages import TermStage
from numerics.sweep.ranges.witnesses import Policy
from proofs.formula.tree import Sym, Term


@dataclass(frozen=True)
class Envelope:
    """Wherever the claim of `checklist` holds, the study's holds for every sequence."""

    checklist: Checklist
    values: dict[str, Fraction]
    """The parameters, and those that the checklist adds."""
    policy: Policy
    sides: dict[int, int]
    """The end of each component of the state that is the worst for the claim."""
    evident: set[int]
    """The relations that hold whatever the state. Their sides are placeholders in the checklist."""


class _NotMonotone(Exception):
    pass


def envelope(
    region: TermRanges, claim: Checklist, state: Sequence[Interval], t: int, last: int
) -> Envelope | None:
    """The envelope from t to the last index, of the sequences that are in this range at t."""
    stages = region.stages
    if any(map(stages.leaves, claim.when)):
        return None
    if (widest := region.widest(state, t, last)) is None:
        return None

    def step(box: list[Interval]) -> list[Interval] | None:
        return region.image(
            stages.step, stages.step.result, region.at(box, t, last), cuts=ROUGH_CUTS
        )

    with suppress(_NotMonotone):
        return _Builder(region, state, t, region.at(widest, t, last)).build(claim)
    with suppress(_NotMonotone):
        if (narrower := region.trap(state, t, step)) is not None:
            return _Builder(region, state, t, region.at(narrower, t, last)).build(claim)
    return None


class _Builder:
    """`domain` is a box that holds every allowed state from t on."""

    def __init__(self, region: TermRanges, state: Sequence[Interval], t: int, domain: Box) -> None:
        self._region, self._stages, self._program = region, region.stages, region.stages.program
        self._t, self._domain, self._values = t, domain, dict(region.values)
        self._now = dict(zip(self._stages.state, state, strict=True))
        self._next = dict(zip(self._stages.state, self._stages.step.result, strict=True))
        self._opening = dict(zip(self._stages.state, self._stages.first.result, strict=True))
        self._ends: dict[tuple[int, int], int] = {}
        self._sides: dict[int, int] = {}
        self._evident: set[int] = set()
        self._single = self._determined()

    def build(self, claim: Checklist) -> Envelope:
        checks = [self._check(claim, *numbered) for numbered in enumerate(claim.checks)]
        first, update, always = list[int](), list[int](), list[int]()
        while len(update) < len(self._ends):
            (x, side), end = list(self._ends.items())[len(update)]
            first.append(self._first(x, side))
            (following,) = self._eliminated(self._stages.step, [self._next[x]], side, self._domain)
            if side:
                # The ends must stay where monotony was shown. Past the far side, no state is left.
                if finite(near := self._domain[x].end(side)):
                    room = self._difference(self._number(f"near {end}", near), following, side)
                    self._require(room)
                if finite(far := self._domain[x].end(-side)):
                    room = self._difference(end, self._number(f"far {end}", far), side)
                    always.append(self._program.op("nonnegative", room))
            update += self._cornered([following], side)
        stepper = Stepper(self._program, self._t, (*self._ends.values(),), (*first,), (*update,))
        policy = tuple(self._sides.get(term, 1) for term in self._stages.step.new)
        checklist = Checklist(stepper, tuple(checks), claim.when, tuple(always))
        return Envelope(checklist, self._values, policy, self._sides, self._evident)

    def _check(self, claim: Checklist, number: int, check: Check) -> Check:
        """The relation at its worst. One that holds on the whole domain needs no recurrence."""
        test, registers = self._program[check.truth].op, [check.difference, check.left, check.right]
        side = 0 if claim.is_equation(check) else -1
        try:
            registers = self._eliminated(self._stages.step, registers, side, self._domain)
            difference, left, right = self._cornered(registers, side, bounded=True)
        except _NotMonotone:
            cell = self._region.least(self._stages.step, check.difference, self._domain, test)
            if not (side and cell and cell.passes(test)):
                raise
            self._evident.add(number)
            difference, left, right = map(self._program.number, (2, -1, 1))
        truth = self._program.op(test, difference)
        return replace(check, truth=truth, difference=difference, left=left, right=right)

    def _determined(self) -> set[int]:
        """The components that have a single value at every index."""
        stages, inputs = self._stages, {}
        for x, following in self._next.items():
            try:
                self._first(x, 0)
                (formula,) = self._eliminated(stages.step, [following], 0, self._domain)
                inputs[x] = set(stages.leaves(formula))
            except _NotMonotone:
                continue
        while spoilt := [x for x, used in inputs.items() if not used <= inputs.keys()]:
            del inputs[spoilt[0]]
        return set(inputs)

    def _eliminated(
        self, stage: TermStage, registers: list[int], side: int, given: Box
    ) -> list[int]:
        """The registers, with the new terms where they take the first furthest to one side."""
        if (box := self._region.enclose(stage, given)) is None:
            raise _NotMonotone
        for term in reversed(stage.new):
            if any(self._stages.between(register, term) for register in registers):
                if (edge := stage.equation(term)) is None:
                    ranges = {x: box[x] for x in (self._stages.index, *stage.limits)}
                    end = self._end(registers[0], term, ranges, side)
                    if (edge := self._region.edge(stage, term, end, box)) is None:
                        raise _NotMonotone
                    self._sides.setdefault(term, end)
                registers = [self._stages.put(register, term, edge) for register in registers]
        return registers

    def _cornered(self, registers: list[int], side: int, *, bounded: bool = False) -> list[int]:
        """The registers, with the state at the corner that takes the first furthest to one side."""
        ends = {}
        for x in dict.fromkeys(x for r in registers for x in self._stages.leaves(r)):
            single = x in self._single
            ends[x] = 0 if single else self._end(registers[0], x, self._domain, side)
        for x, end in ends.items() if bounded else ():
            # An end that no step holds up has no recurrence.
            self._first(x, end)
            self._eliminated(self._stages.step, [self._next[x]], end, self._domain)
        for x, end in ends.items():
            self._sides.setdefault(x, end)
            leaf = self._ends.setdefault((x, end), self._program.leaf(Term(f"end {x}", end)))
            registers = [self._stages.put(register, x, leaf) for register in registers]
        return registers

    def _end(self, register: int, x: int, box: Box, side: int) -> int:
        """The end of x that takes the register furthest to one side, throughout the box."""
        region, ranges = self._region, dict(box)
        if side and region.is_continuous(register, x, ranges):
            rough, slope = region.direction(register, x, ranges), self._stages.slope(register, x)
            signs = [sign for sign in (1, -1) if rough.end(-sign) * sign >= 0]
            signed = ((1, slope), (-1, self._program.op("neg", slope)))
            refined = (sign for sign, one in signed if region.always(one, "nonnegative", box))
            sign = signs[0] if signs else next(refined, 0)
            if sign and region.reaches(register, x, sign * side, box):
                return sign * side
        raise _NotMonotone

    def _first(self, x: int, side: int) -> int:
        """A formula at the first index, since that keeps irrational ties. Later, a number."""
        if self._t == self._stages.start and not (side and self._now[x].is_point):
            stage, box = self._stages.first, self._region.at((), self._t)
            try:
                (formula,) = self._eliminated(stage, [self._opening[x]], side, box)
                if (
                    self._region.value(formula, box).end(side) * side
                    <= self._now[x].end(side) * side
                ):
                    return formula
            except _NotMonotone:
                pass
        if not (finite(self._now[x].end(side)) and (side or self._now[x].is_point)):
            raise _NotMonotone
        return self._number(f"first {x} {side}", self._now[x].end(side))

    def _number(self, name: str, value: End) -> int:
        self._values[name] = exact.fraction(value)
        return self._program.leaf(Sym(name))

    def _difference(self, outer: int, inner: int, side: int) -> int:
        return self._program.op("-", *((outer, inner) if side > 0 else (inner, outer)))

    def _require(self, register: int) -> None:
        if not TermRanges(self._stages, self._values).always(register, "nonnegative", self._domain):
            raise _NotMonotone
