"""A box that the terms of an instance never leave, found by widening."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic.exact import fraction
from numerics.arithmetic.intervals import INFINITY, Interval, finite, negate
from numerics.instances.replay.case import (
    holds_later,
    open_hypotheses,
    require_endless,
    require_met,
    scalar_goal,
    settling_step,
)
from numerics.instances.replay.run import ExactRun, needed, spanning
from numerics.instances.replay.tail import LaterSteps, leads_in, sides_of
from proofs.certificate.encoding import Certificate
from proofs.certificate.instance import Onwards, Separable, Side
from proofs.checker import Rejected
from proofs.study.conjecture import Conjecture

Certify: TypeAlias = Callable[[Conjecture], Certificate | None]
ROUNDS, LOOK_AHEAD = 9, 40
SHORT_BITS = 40
ATTEMPTS = (
    (Onwards(), False),
    (Onwards(first=1), False),
    (Onwards(), True),
    (Onwards(first=2), True),
    (Onwards(first=1, split=True), False),
    (Onwards(first=2, period=2), True),
    (Onwards(first=12, period=2), True),
)
"""How late the tail begins and how it is followed, and whether its box grows gently."""


def tail_of(conjecture: Conjecture, run: ExactRun, certify: Certify) -> Onwards | None:
    """What shows that the run goes on for ever."""
    first = settling_step(run)
    for certificate in _certificates(conjecture, run, certify):
        for tail, gently in ATTEMPTS:
            with suppress(Rejected):
                begun = replace(tail, first=first + tail.first, certificate=certificate)
                boxed = _with_box(conjecture, run, begun, gently=gently)
                require_endless(conjecture, run, boxed)
                return boxed
    return None


def _certificates(
    conjecture: Conjecture, run: ExactRun, certify: Certify
) -> Iterator[Certificate | None]:
    yield None
    with suppress(Rejected):
        goal = scalar_goal(conjecture, run.instance)
        for relation, t in product(goal.statement, range(LOOK_AHEAD)):
            require_met(run, relation, conjecture.recurrence.start + t)
        run.budget.check_time()
        if goal.statement and (certificate := certify(goal)):
            yield certificate


def _with_box(conjecture: Conjecture, run: ExactRun, tail: Onwards, *, gently: bool) -> Onwards:
    box = {}
    for name, lead in leads_in(run).items():
        if name not in run.cast.members:
            is_state = tail.first + lead > run.agenda.start and (
                name in run.rules or run.agenda.gives(name, tail.first + lead - 1)
            )
            with needed(name):
                found = run.all_of(name, tail.first + lead - is_state)
                box[name] = list(map(_short, sides_of(spanning([value for _, value in found]))))
    members = [x for x in run.cast.members.values() if isinstance(x, Separable)]
    ends = [x for member in members for c in member.curves for x in (c.low, c.high)]
    stops = sorted({fmpq(0), *(x for x in ends if x is not None)})
    for turn in range(ROUNDS):
        boxed = replace(tail, box={name: tuple(map(_side, sides)) for name, sides in box.items()})
        later = LaterSteps(run, replace(boxed, split=boxed.split and turn > 0), conjecture.integers)
        if not all(holds_later(later, x) for x in open_hypotheses(conjecture, tail)):
            break
        wider: dict[str, list[Interval]] = {}
        for name, sides in later.boxed_terms():
            wider[name] = list(map(Interval.hull, wider.get(name, box[name]), sides))
        if wider == box:
            return boxed
        box = {
            name: [
                _widened(*x, stops, turn, gently=gently) for x in zip(box[name], sides, strict=True)
            ]
            for name, sides in wider.items()
        }
    raise Rejected("no box was found")


def _widened(
    old: Interval, new: Interval, stops: Sequence[fmpq], turn: int, *, gently: bool
) -> Interval:
    def upwards(old: Interval, both: Interval, stops: Sequence[fmpq]) -> Interval:
        if both.high == old.high or not finite(both.high):
            return both
        further = [x for x in stops if x >= both.high]
        if gently and turn < ROUNDS - 3:
            further.append(both.high + (both.high - old.high) * (2**turn - 1))
        end = min(further, default=INFINITY)
        return both._replace(high=end, high_open=not finite(end) or (end == 0 and both.negative))

    both = upwards(old, old.hull(new), stops)
    return _short(negate(upwards(negate(old), negate(both), [-x for x in stops])))


def _short(x: Interval) -> Interval:
    """With ends that are short, and closed unless they are zero or infinite."""

    def upwards(x: Interval) -> Interval:
        if not finite(end := x.high):
            return x
        if end.height_bits() > SHORT_BITS:
            end = Interval(end, end + abs(end) / 64).middle()
        return x._replace(high=end, high_open=x.high_open and end == 0)

    return negate(upwards(negate(upwards(x))))


def _side(x: Interval) -> Side:
    low, high = (fraction(end) if finite(end) else None for end in x[:2])
    return Side(low, high, (x.low_open and low == 0) or (x.high_open and high == 0))
