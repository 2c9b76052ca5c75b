"""A box that the terms of an instance never leave, found by widening."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from flint import fmpq

from numerics.arithmetic.exact import fraction
from numerics.arithmetic.intervals import INFINITY, Interval, finite, negate
from numerics.instances.replay.case import (
    holds_later,
    open_hypotheses,
    require_endless,
    scalar_goal,
    settling_step,
)
from numerics.instances.replay.run import ExactRun, needed, spanning
from numerics.instances.replay.tail import LaterSteps, sides_of
from proofs.certificate.encoding import Certificate
from proofs.certificate.instance import Separable, Side, VectorInstance
from proofs.checker import Rejected
from proofs.study.conjecture import Conjecture

Certify: TypeAlias = Callable[[Conjecture], Certificate | None]
ROUNDS = 9
SHORT_BITS = 40


def made_endless(
    conjecture: Conjecture, run: ExactRun, certify: Certify | None
) -> VectorInstance | None:
    """The run's instance with all that shows that it goes on for ever."""
    for instance in _with_certificates(conjecture, run.instance, certify):
        for delay, gently in ((0, False), (1, False), (0, True), (2, True)):
            with suppress(Rejected):
                settled = replace(instance, settled=settling_step(run) + delay)
                boxed = replace(settled, box=_box(conjecture, run, settled, gently=gently))
                require_endless(conjecture, run, boxed)
                return boxed
    return None


def _with_certificates(
    conjecture: Conjecture, instance: VectorInstance, certify: Certify | None
) -> Iterator[VectorInstance]:
    yield instance
    with suppress(Rejected):
        goal = scalar_goal(conjecture, instance)
        if certify and goal.statement and (certificate := certify(goal)):
            yield replace(instance, certificate=certificate)


def _box(
    conjecture: Conjecture, run: ExactRun, instance: VectorInstance, *, gently: bool
) -> dict[str, tuple[Side, ...]]:
    first, integers, box = instance.settled, conjecture.integers, {}
    for name, lead in LaterSteps(run, first, {}, integers).leads.items():
        if name not in run.cast.members:
            exists = (name, first + lead - 1) in run.known or run.agenda.gives(
                name, first + lead - 1
            )
            with needed(name):
                found = run.all_of(name, first + lead - exists)
                box[name] = list(map(_short, sides_of(spanning([value for _, value in found]))))
    members = [x for x in run.cast.members.values() if isinstance(x, Separable)]
    ends = [x for member in members for c in member.curves for x in (c.low, c.high)]
    stops = sorted({fmpq(0), *(x for x in ends if x is not None)})
    for turn in range(ROUNDS):
        later = LaterSteps(run, first, box, integers)
        found_sides = list(later.new_terms().items())
        holds = [holds_later(later, relation) for relation in open_hypotheses(conjecture, instance)]
        wider = dict(box)
        for name, sides in (*found_sides, *later.old_terms()):
            if name in later.consulted:
                pairs = zip(wider[name], sides, strict=True)
                wider[name] = [_widened(*pair, stops, turn, gently=gently) for pair in pairs]
        if wider == box:
            return {name: tuple(map(_side, box[name])) for name in box if name in later.consulted}
        if not all(holds):
            break
        box = wider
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
