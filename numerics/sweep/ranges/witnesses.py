"""Sequences that the study really allows. Only one of these can violate a claim."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic.intervals import INFINITY, LINE, Interval, finite, point, shortened
from numerics.sweep.ranges.region import ROUGH_CUTS, Box, TermRanges
from numerics.sweep.ranges.stages import UNCONSTRAINED, TermStage

State: TypeAlias = tuple[Interval, ...]
"""Points, or thin intervals around the terms that an equation makes irrational or long."""
Policy: TypeAlias = tuple[int, ...]
"""Where each new term is taken: at its upper bound (1), its lower one (-1) or between (0)."""

TRAP_AFTER = (0, 1, 4, 32, 256, 2048)
"""The steps to take before each attempt at a trap: the first ones are often irregular."""
KEPT, MOST_CHOICES = 6, 40
INSIDE, FAR = fmpq(1, 2**64), fmpq(2**40)


@dataclass(frozen=True)
class Course:
    """The step under a policy, as registers in the state."""

    chosen: Mapping[int, int]
    update: tuple[int, ...]
    conditions: tuple[int, ...]
    """The hypotheses that the policy does not meet by construction."""


class Continuations:
    """Shows that a prefix goes on for ever. One that cannot is no sequence of the study."""

    def __init__(self, region: TermRanges) -> None:
        self._region, self._stages = region, region.stages
        self._traps: list[tuple[Policy, int, list[Interval]]] = []
        step, state = self._stages.step, self._stages.step.result
        mixed = tuple(1 if term in state else -1 for term in step.new)
        uniform = (tuple([side] * len(step.new)) for side in (-1, 1, 0))
        self._policies = list(dict.fromkeys((*uniform, mixed, tuple(-side for side in mixed))))

    def course(self, policy: Policy, given: Box) -> Course | None:
        region, step = self._region, self._stages.step
        if (box := region.enclose(step, given)) is None:
            return None
        chosen: dict[int, int] = {}
        conditions = [limit.truth for limit in step.general]
        for term, side in zip(step.new, policy, strict=True):
            value, needed = self._choice(term, side, box)
            for earlier, formula in chosen.items():
                value = self._stages.put(value, earlier, formula)
            chosen[term] = value
            conditions += needed

        def closed(register: int) -> int:
            for term, formula in chosen.items():
                register = self._stages.put(register, term, formula)
            return register

        # Two bounds on one term often differ by something simple.
        unmet = (r for r in map(closed, conditions) if not region.is_identically(r, 1))
        return Course(chosen, tuple(map(closed, step.result)), tuple(unmet))

    def lasts(self, state: State, t: int, only: Policy | None = None, far: bool = False) -> bool:
        """Whether some policy, or this one, leads into a box that it never leaves."""
        states = dict.fromkeys(self._policies if only is None else [only], state)
        for k in range(TRAP_AFTER[-1 if far else -3] + 1):
            for now in states.values():
                for own, since, trap in self._traps:
                    usable = since <= t + k and only in (None, own)
                    if usable and all(map(Interval.within, now, trap)):
                        return True
            following = {p: self._follow(p, now, t + k) for p, now in states.items()}
            alive = {policy: now for policy, now in following.items() if now is not None}
            due = k in TRAP_AFTER and (k or only)
            if due and any(self._trapped(policy, states[policy], t + k) for policy in alive):
                return True
            if not (states := alive):
                break
        return False

    def _choice(self, term: int, side: int, box: Box) -> tuple[int, list[int]]:
        """A formula for the term, and the hypotheses that it has yet to meet."""
        region, step, program = self._region, self._stages.step, self._stages.program
        limits = step.limits[term]
        if (value := step.equation(term)) is not None:
            return value, [x.truth for x in limits if (x.test, x.edge) != ("zero", value)]
        sides = {x: region.side(x, box) if x.test != "zero" else 0 for x in limits}
        strict = {sides[x] for x in limits if x.test == "positive"} - {0}
        needed = [x.truth for x in limits if not sides[x]]
        low, high = (region.edge(step, term, end, box) for end in (-1, 1))
        if low is not None and high is not None:
            between = not side or side in strict
            room = program.op("-", high, low)
            needed.append(program.op("positive" if strict else "nonnegative", room))
            middle = program.op("*", program.op("+", low, high), program.number(Fraction(1, 2)))
            return middle if between else high if side > 0 else low, needed
        for end, edge in ((-1, low), (1, high)):
            if edge is not None:
                at_edge = end not in strict and side
                return edge if at_edge else program.op("-", edge, program.number(end)), needed
        return program.number(0), needed

    def _follow(self, policy: Policy, state: State, t: int) -> State | None:
        region, box = self._region, self._region.at(state, t)
        course = self.course(policy, box)
        if course is None or not all(region.holds(r, box) for r in course.conditions):
            return None
        following = tuple(shortened(region.value(r, box)) for r in course.update)
        return None if any(x.partial for x in following) else following

    def _trapped(self, policy: Policy, state: State, t: int) -> bool:
        region, program = self._region, self._stages.program

        def allowed(box: list[Interval]) -> Course | None:
            later = region.at(box, t, INFINITY)
            course = self.course(policy, later)
            tests = (program[truth] for truth in course.conditions) if course else ()
            return course if all(region.always(x.args[0], x.op, later) for x in tests) else None

        def step(box: list[Interval]) -> list[Interval] | None:
            if (course := allowed(box)) is None:
                return None
            later = region.at(box, t, INFINITY)
            return region.image(UNCONSTRAINED, course.update, later, cuts=ROUGH_CUTS)

        trap = region.widest(state, t, INFINITY)
        if trap is None or not allowed(trap):
            trap = region.trap(state, t, step)
        if trap is not None:
            self._traps.append((policy, t, trap))
        return trap is not None


class Witnesses:
    """A few allowed prefixes, steered to where the range of terms has its extremes.

    `hints` has those places for each index. The prefixes are only made once they are asked for.
    """

    def __init__(self, region: TermRanges, hints: Mapping[int, Sequence[Box]]) -> None:
        self._region, self._stages, self._hints = region, region.stages, hints
        self._t, self._states = self._stages.start - 1, [State()]

    def at(self, t: int, work: int) -> list[State]:
        """The states at rising t. There are none once the region has done this much work."""
        while self._t < t and self._states:
            stage = self._stages.step if self._t >= self._stages.start else self._stages.first
            found = {
                tuple(box[term] for term in stage.result): None
                for state in self._states
                for box in self.choices(stage, state, self._t)
            }
            self._t += 1
            self._states = self._select(list(found)) if self._region.work < work else []
        return self._states

    def choices(self, stage: TermStage, state: State, t: int) -> Iterator[Box]:
        """Ways to choose the new terms, each of which meets all hypotheses of the stage."""
        wanted: dict[int, list[Interval]] = {term: [] for term in stage.limits}
        for hint in self._hints.get(t + 1, ()):
            for term, later in zip(stage.result, self._stages.state, strict=True):
                wanted[term] += [hint[later]] if later in hint else []
        for hint in self._hints.get(t, ()):
            for term in hint.keys() & wanted.keys():
                wanted[term].append(hint[term])
        box = self._region.at(state, max(t, self._stages.start))
        if all(self._region.holds(limit.truth, box) for limit in stage.general):
            yield from islice(self._extend(stage, stage.new, box, wanted), MOST_CHOICES)

    def _extend(
        self, stage: TermStage, terms: Sequence[int], box: Box, wanted: Mapping[int, list[Interval]]
    ) -> Iterator[Box]:
        if not terms:
            yield box
            return
        region, term = self._region, terms[0]
        limits = stage.limits[term]
        if (edge := stage.equation(term)) is not None:
            options = [shortened(region.value(edge, box))]
            limits = tuple(x for x in limits if (x.test, x.edge) != ("zero", edge))
        else:
            options = list(map(point, self._options(stage, term, box, wanted[term])))
        for option in options:
            extended = {**box, term: option}
            if not option.partial and all(region.holds(x.truth, extended) for x in limits):
                yield from self._extend(stage, terms[1:], extended, wanted)

    def _options(
        self, stage: TermStage, term: int, box: Box, wanted: Sequence[Interval]
    ) -> list[fmpq]:
        span = LINE
        for limit in stage.limits[term]:
            if limit.edge is not None and (side := self._region.side(limit, box)):
                edge, strict = (
                    shortened(self._region.value(limit.edge, box)),
                    limit.test == "positive",
                )
                above = Interval(edge.high, INFINITY, strict, True)
                span = span.meet(Interval(-INFINITY, edge.low, True, strict) if side > 0 else above)
        if span.is_empty:
            return []
        middle = span.middle()
        low = span.low if finite(span.low) else middle - FAR * (abs(middle) + 1)
        high = span.high if finite(span.high) else middle + FAR * (abs(middle) + 1)
        nudge = min(high - low, abs(middle) + 1) * INSIDE
        low, high = low + nudge * span.low_open, high - nudge * span.high_open
        aims = [x.low for x in wanted if x.is_point]
        if stage is self._stages.first and len(stage.new) < 3:
            # Steps that are equations leave no later choice, so the start is sampled more widely.
            aims += [low + (high - low) * fmpq(k, 7) for k in range(1, 7)]
        return list(dict.fromkeys((high, low, *(x for x in aims if low < x < high), middle)))

    def _select(self, states: list[State]) -> list[State]:
        """The extremes of each component, the nearest to each hint, and some in between."""
        states = [state for state in states if all(finite(x.low) and finite(x.high) for x in state)]
        if len(states) <= KEPT:
            return states
        kept: list[State] = []
        for i in range(len(self._stages.state)):
            ranked = sorted(states, key=lambda state: state[i].low)
            kept += (ranked[k * (len(ranked) - 1) // (KEPT - 1)] for k in range(KEPT))
        for hint in self._hints.get(self._t, ()):
            aims = [(i, hint[x]) for i, x in enumerate(self._stages.state) if x in hint]
            aims = [(i, aim) for i, aim in aims if aim.is_point]
            kept.append(min(states, key=lambda s: sum(abs(s[i].low - x.low) for i, x in aims)))
        return list(dict.fromkeys(kept))
