"""The terms that the hypotheses allow at one grid point, and the extremes of formulas over them."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic import exact, intervals
from numerics.arithmetic.closed import Closed, Symbol
from numerics.arithmetic.evaluator import Routine
from numerics.arithmetic.intervals import (
    INFINITY,
    LINE,
    End,
    Interval,
    finite,
    negate,
    point,
    shortened,
)
from numerics.sweep.ranges.powers import Powers
from numerics.sweep.ranges.stages import UNCONSTRAINED, Limit, Stages, TermStage
from proofs.formula.program import Needs, execute
from proofs.formula.tree import Num, Sym

Box: TypeAlias = dict[int, Interval]
"""Ranges for the index and some terms. `TermRanges.value` adds the registers that it computes."""

CUTS, ROUGH_CUTS = 30, 5
"""The bisections for a bound that may decide a claim, and for one that is widened anyway."""
CLOSE = fmpq(1, 2**40)
WIDENINGS = 6


@dataclass(frozen=True)
class Patch:
    """A lower bound for a formula on part of a region, and where it is taken or nearly so."""

    low: End
    strict: bool
    box: Box
    place: Box
    moves: tuple[tuple[int, int, int], ...] = ()
    """Terms that were put at an edge: each with the side (0 for an equation) and the edge."""
    loose: tuple[int, ...] = ()
    """What the formula is not known to be monotone in."""
    seen: End = INFINITY
    """Roughly the value at the place."""
    hints: list[Box] = field(default_factory=list)

    def passes(self, test: str) -> bool:
        return bool(self.low > 0 or (self.low == 0 and (self.strict or test != "positive")))


class TermRanges:
    def __init__(self, stages: Stages, values: Mapping[str, Fraction]) -> None:
        self.stages, self.values, self._program = stages, values, stages.program
        self._constants: Box = {}
        self._identities: dict[tuple[int, int], bool] = {}
        self.work = 0
        """The interval operations so far. Effort is counted, so that results repeat."""

    def at(self, state: Sequence[Interval], first: int, last: End | None = None) -> Box:
        """The state at one index, or at all from the first to the last."""
        end = INFINITY if last is INFINITY else fmpq(first if last is None else last)
        times = Interval(fmpq(first), end, False, last is INFINITY)
        return {self.stages.index: times, **dict(zip(self.stages.state, state, strict=False))}

    def value(self, register: int, box: Box) -> Interval:
        if register not in box:
            times = box[self.stages.index]
            needed = self.stages.needed(register)
            missing = (r for r in needed if r not in box)
            wide = times.low > 0 and not times.is_point and any(map(self._is_schedule, missing))
            powers = Powers(self._program, self.stages.index, box)
            for r in needed:
                if r not in box:
                    constant = self._program[r].needs <= Needs.PARAMETERS
                    box[r] = self._constant(r) if constant else self._apply(r, box)
                if wide and self._is_schedule(r):
                    self.work += 3
                    powers.narrow(r)
        return box[register]

    def holds(self, truth: int, box: Box) -> bool:
        return self.value(truth, box) == intervals.TRUE

    def side(self, limit: Limit, box: Box) -> int:
        """1 if the limit is an upper bound throughout, -1 for a lower one, and otherwise 0."""
        if limit.edge is None or limit.slope is None or self.value(limit.edge, box).partial:
            return 0
        return -self.value(limit.slope, box).sign

    def edge(self, stage: TermStage, term: int, side: int, box: Box) -> int | None:
        """A register for the tightest of the bounds on one side of a term."""
        limits = (x for x in stage.limits[term] if x.test != "zero" and self.side(x, box) == side)
        edges = [limit.edge for limit in limits if limit.edge is not None]
        name = "min" if side > 0 else "max"
        return reduce(lambda a, b: self._program.op(name, a, b), edges) if edges else None

    def enclose(self, stage: TermStage, given: Box) -> Box | None:
        """Ranges for all terms of the stage. None if its hypotheses cannot be met."""
        box = dict(given)
        for term, limits in stage.limits.items():
            allowed = box.get(term, LINE)
            for limit in limits:
                if limit.edge is not None and (side := self.side(limit, box)):
                    edge = self.value(limit.edge, box)
                    if limit.test != "zero":
                        ray = Interval(intervals.ZERO, INFINITY, limit.test == "positive", True)
                        edge = intervals.add(edge, negate(ray) if side > 0 else ray)
                    allowed = allowed.meet(edge)
            if allowed.is_empty:
                return None
            box[term] = allowed
        unsolved = (x for limits in stage.limits.values() for x in limits if x.edge is None)
        broken = (self.value(x.truth, box).high == 0 for x in (*unsolved, *stage.general))
        return None if any(broken) else box

    def direction(self, register: int, x: int, box: Box) -> Interval:
        """The slope of a register in x, or the whole line if it may jump or be undefined."""
        if not self.is_continuous(register, x, box):
            return LINE
        slope = self.value(derivative := self.stages.slope(register, x), box)
        if not slope.low < 0 < slope.high:
            return slope
        if self.is_identically(derivative, 0):
            return intervals.FALSE
        if box[x].low == 0 and finite(box[x].high):
            # The slope of x·√x has x/√x in it. The single place x = 0 has no say in a direction.
            powers = Powers(self._program, x, inner := dict(box))
            for r in self.stages.between(derivative, x):
                powers.narrow(r)
            return inner[derivative]
        return slope

    def reaches(self, register: int, x: int, side: int, box: Box) -> bool:
        """Whether the value at one end of x, which may be open, is the limit of those inside."""
        span = box[x]
        if not (span.high_open if side > 0 else span.low_open) or not finite(span.end(side)):
            return True
        inputs = {r: box[r] for r in (self.stages.index, *self.stages.leaves(register))}
        return self.is_continuous(register, x, {**inputs, x: span.hull(point(span.end(side)))})

    def is_continuous(self, register: int, x: int, box: Box) -> bool:
        between = self.stages.between(register, x)
        for r in between[1:]:
            step = self._program[r]
            if step.op in ("floor", "ceil") or (step.op == "if" and step.args[0] in between):
                if not self.value(step.args[0] if step.op == "if" else r, box).is_point:
                    return False
            elif step.op in ("log", "sqrt", "^") or (step.op == "/" and step.args[1] in between):
                args = [self.value(arg, box)._replace(partial=False) for arg in step.args]
                jumps = step.op == "^" and step.args[1] in between and not args[0].positive
                if jumps or intervals.OPERATIONS[step.op](*args).partial:
                    return False
        return True

    def is_identically(self, register: int, value: int) -> bool:
        """With terms and index as symbols, since intervals never see terms cancel."""
        if (register, value) not in self._identities:
            routine, start = Routine(self._program, [register]), self.stages.start
            constants, leaves = routine.constants(self.values), self.stages.leaves(register)

            def agrees(t: exact.Exact, terms: Sequence[exact.Exact]) -> bool:
                known = list(constants)
                for x, number in zip((routine.index, *leaves), (t, *terms), strict=True):
                    known[x] = number
                execute(routine.exact_varying, known)
                return bool(known[register] == value)

            # A look at two arbitrary places rules out most identities, and is far quicker.
            probes = ([fmpq(size * (x + 999), 7) for x in leaves] for size in (-1, 1))
            symbols = [Closed.of(Symbol(str(x))) for x in leaves]
            later = Closed.of(start) + Closed.of(Symbol("t", positive=True))
            self._identities[register, value] = all(
                agrees(fmpq(start + 50), probe) for probe in probes
            ) and all(agrees(t, symbols) for t in (fmpq(start), later))
        return self._identities[register, value]

    def least(
        self, stage: TermStage, register: int, box: Box, test: str | None = None, cuts: int = CUTS
    ) -> Patch | None:
        """Bound a register from below, by bisection. None if the stage allows nothing.

        With a test, stop once the bound passes it or an allowed place seems to fail it.
        """
        order, hints = count(), list[Box]()
        cells: list[tuple[End, bool, int, Patch]] = []
        parts, seen, turn = [box], INFINITY, 0
        while True:
            for part in parts:
                if cell := self._assess(stage, register, part):
                    heapq.heappush(cells, (cell.low, cell.strict, next(order), cell))
                    failing = test and cell.seen < 0
                    if not test or (failing and self.enclose(stage, cell.place) is not None):
                        seen = min(seen, cell.seen)
                        hints += [cell.place] if failing else []
            if not cells:
                return None
            cell = heapq.heappop(cells)[-1]
            loose = list(cell.loose)
            if test:
                done = bool(hints) or cell.passes(test)
                if not (done or loose) and self.enclose(stage, cell.place) is None:
                    loose = [x for x in self.stages.leaves(register) if x in cell.box]
            else:
                done = finite(seen) and cell.low >= seen - abs(seen) * CLOSE
            ranges = self.enclose(stage, cell.box) or {}
            loose = [x for x in loose if not ranges[x].is_point]
            if done or not loose or (turn := turn + 1) > cuts:
                return replace(cell, hints=hints or [cell.place])
            x = loose[turn % len(loose)]
            parts = [{**cell.box, x: half} for half in self._halves(x, ranges[x])]

    def always(self, register: int, test: str, box: Box) -> bool:
        """Whether a register is defined and passes a test throughout a box."""
        signed = [register, self._program.op("neg", register)] if test == "zero" else [register]
        cells = (self.least(UNCONSTRAINED, one, box, test) for one in signed)
        return all(cell and cell.passes(test) for cell in cells)

    def image(
        self,
        stage: TermStage,
        registers: Iterable[int],
        box: Box,
        hints: list[Box] | None = None,
        cuts: int = CUTS,
    ) -> list[Interval] | None:
        """The ranges of some registers. `hints` gets the places where their ends are taken."""
        ranges = []
        for register in registers:
            low = self.least(stage, register, box, cuts=cuts)
            high = self.least(stage, self._program.op("neg", register), box, cuts=cuts)
            if not (low and high):
                return None
            ranges.append(Interval(low.low, -high.low, low.strict, high.strict))
            if hints is not None:
                hints += (low.place, high.place)
        return None if any(x.is_empty for x in ranges) else list(map(shortened, ranges))

    def widest(self, state: Sequence[Interval], t: int, last: End) -> list[Interval] | None:
        """A box around the state that no allowed step leaves, from the bounds on single terms."""
        step = self.stages.step
        moves = zip(state, self.stages.state, step.result, strict=True)
        ranges = [x if now == following else LINE for x, now, following in moves]
        for _ in state:
            if (box := self.enclose(step, self.at(ranges, t, last))) is None:
                return None
            ranges = [x.hull(box[r]) for x, r in zip(state, step.result, strict=True)]
        return ranges

    def trap(
        self,
        state: Sequence[Interval],
        t: int,
        step: Callable[[list[Interval]], list[Interval] | None],
    ) -> list[Interval] | None:
        """A box around the state that a step maps into itself, found by moving its ends out."""
        box, stage = list(state), self.stages.step
        now = self.enclose(stage, self.at(state, t)) or {}
        marks = [intervals.ZERO]
        for limit in (limit for limits in stage.limits.values() for limit in limits):
            if now and limit.edge is not None and not self.stages.leaves(limit.edge):
                marks += filter(finite, self.value(limit.edge, now)[:2])
        for attempt in range(WIDENINGS):
            if (image := step(box)) is None:
                return None
            if all(map(Interval.within, image, box)):
                return box
            for i, (old, new) in enumerate(zip(box, image, strict=True)):
                high = _widened(old, new, marks, attempt)
                low = _widened(negate(old), negate(new), [-mark for mark in marks], attempt)
                box[i] = Interval(-low[0], high[0], low[1], high[1])
        return None

    def _assess(self, stage: TermStage, register: int, given: Box) -> Patch | None:
        """Move each term to the end at which the register is least, the last chosen first."""
        if (box := self.enclose(stage, given)) is None:
            return None
        plain, strict, moves = self.value(register, box), False, []
        for term in reversed(stage.new):
            if not self.stages.between(register, term) or term in given:
                continue
            side, edge = 0, stage.equation(term)
            if edge is None or self.value(edge, box).partial:
                slope = self.direction(register, term, box)
                side = -1 if slope.low >= 0 else 1 if slope.high <= 0 else 0
                usable = side and self.reaches(register, term, side, box)
                edge = self.edge(stage, term, side, box) if usable else None
                tests = {x.test for x in stage.limits[term] if self.side(x, box) == side}
                strict |= edge is not None and slope.sign != 0 and tests == {"positive"}
            if edge is not None:
                moves.append((term, side, edge))
                register = self.stages.put(register, term, edge)
        inputs = [
            self.stages.index,
            *(stage.limits or self.stages.step.limits),
            *self.stages.leaves(register),
        ]
        corner, slopes, loose = {x: box[x] for x in inputs if x in box}, {}, []
        for x, span in corner.items():
            if not span.is_point and self.stages.between(register, x):
                slope = self.direction(register, x, box)
                side = -1 if slope.low >= 0 else 1 if slope.high <= 0 else 0
                if slope.low == slope.high == 0:
                    corner[x] = point(span.middle())
                elif side and finite(span.end(side)) and self.reaches(register, x, side, box):
                    corner[x] = point(span.end(side))
                    strict |= slope.sign != 0 and (span.high_open if side > 0 else span.low_open)
                else:
                    slopes[x] = slope
                    loose += [x] if not side else []
        place = {x: point(corner[x].middle()) if x in slopes else corner[x] for x in corner}
        spread = centre = self.value(register, dict(place))
        for x, slope in slopes.items():
            offset = intervals.subtract(corner[x], place[x])
            spread = intervals.add(spread, intervals.multiply(slope, offset))
        total = not self.value(register, box).partial and not plain.partial
        bounds = [(plain.low, plain.low_open)] if not plain.partial else [(-INFINITY, True)]
        if total:
            pinned = self.value(register, corner) if slopes else centre
            bounds.append((pinned.low, strict or pinned.low_open))
            bounds += [(spread.low, strict)] if LINE not in slopes.values() else []
        else:
            loose = [x for x in inputs if x in box and self.stages.between(register, x)]
        low, strict = max(bounds)
        for term, _, _ in moves:
            del place[term]
        seen = INFINITY if centre.partial else centre.high
        strict = strict or not finite(low)
        return Patch(low, strict, given, place, tuple(moves), tuple(loose), seen)

    def _is_schedule(self, register: int) -> bool:
        return Needs.INDEX <= self._program[register].needs < Needs.STATE

    def _halves(self, x: int, span: Interval) -> tuple[Interval, Interval]:
        cut = after = span.middle()
        if x == self.stages.index:
            cut = min(fmpq(cut.floor()), span.high + -intervals.ONE)
            after = cut + 1
        return span._replace(high=cut, high_open=False), span._replace(low=after, low_open=False)

    def _apply(self, register: int, box: Box) -> Interval:
        self.work += 1
        step = self._program[register]
        name = "square" if step.op == "*" and step.args[0] == step.args[1] else step.op
        return intervals.OPERATIONS[name](*[box[arg] for arg in step.args])

    def _constant(self, register: int) -> Interval:
        if register not in self._constants:
            step = self._program[register]
            if isinstance(leaf := step.source, Num | Sym):
                number = leaf.value if isinstance(leaf, Num) else self.values[leaf.name]
                value = point(exact.rational(number))
            else:
                for arg in step.args:
                    self._constant(arg)
                value = self._apply(register, self._constants)
            self._constants[register] = value
        return self._constants[register]


def _widened(old: Interval, new: Interval, marks: Sequence[fmpq], attempt: int) -> tuple[End, bool]:
    """An upper end that holds both: the next mark, or a doubling, or in the end infinity."""
    both = old.hull(new)
    if (both.high, both.high_open) == (old.high, old.high_open):
        return old.high, old.high_open
    ends = [mark for mark in marks if mark >= both.high]
    if attempt < WIDENINGS // 2 and both.high > 0:
        ends.append(both.high * 2)
    end = min(ends, default=INFINITY)
    return end, end > both.high or both.high_open
