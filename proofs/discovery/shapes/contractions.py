"""Bounds for a nonlinear step that contracts towards a fixed point."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import sympy

from proofs.discovery.asymptotics.approach import zeros
from proofs.discovery.asymptotics.motion import SIDES, limits
from proofs.discovery.asymptotics.region import TIME
from proofs.discovery.shapes.sketch import Guess, Sketch
from proofs.formula.constants import neat
from proofs.formula.equations import guess_solution
from proofs.formula.tree import Rel, T, Term, call, lift, walk

ROUND_RATES = tuple(map(Fraction, ("1/2", "2/3", "9/10")))


def _is_contraction(sketch: Sketch) -> bool:
    """Whether the step does not mention t, and closes in at least geometrically."""
    motion, scale = sketch.motion, sketch.deviation and sketch.deviation[1]
    fast = scale is not None and (scale.rate != 1 or scale.trend < 0)
    return fast and T not in walk(motion.update) and not motion.inputs


def secants(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """The slope of the step between the fixed point and the start is a rate for all t."""
    motion, region, start = sketch.motion, sketch.region, sketch.run.start
    if slack > 1 or not _is_contraction(sketch):
        return
    first, level = sketch.firsts[start][0], sketch.level
    if motion.implicit:
        before = guess_solution(Rel("==", motion.following, motion.update), motion.now)
        if before is None:
            return
        earlier = region.scalar(before).subs(region.scalar(motion.following), first)
        rate = (first - level) / (earlier - level)
    else:
        later = region.scalar(motion.update).subs(region.scalar(motion.now), first)
        rate = (later - level) / (first - level)
    if not region.is_zero(first - level) and region.nonnegative(region.written(1 - rate**2)):
        decay = region.formula(rate) ** (T - start)
        yield sketch.above_level(region.formula(first - level) * decay, start)


def logistic(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """Between 0 and a repelling fixed point z, z/x − 1 grows geometrically."""
    motion, region, start = sketch.motion, sketch.region, sketch.run.start
    if slack > 1 or not _is_contraction(sketch) or motion.implicit or sketch.level != 0:
        return
    x, free = region.scalar(motion.now), sketch.expansion.free
    first, rate = sketch.firsts[start][0], free.rate if free else sympy.S.Zero
    for other in zeros(region.scalar(motion.update) - x, x):
        for growth in [1 / rate, 2 - rate] if rate != 0 else [2 - rate]:
            rising = region.formula(other - first) * region.formula(growth) ** (T - start)
            bound = region.formula(other * first) / (region.formula(first) + rising)
            yield sketch.guess(bound, start)


def repeated_powers(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """If δ' ≤ δ^r/s^(r−1), then δ/s is raised to the power r at each step."""
    region, start = sketch.region, sketch.run.start
    if not _is_contraction(sketch) or not sketch.deviation or not sketch.deviation[1].trend:
        return
    size, scale = sketch.deviation[0] / slack, sketch.deviation[1]
    order = region.formula(sympy.simplify(scale.stretch.subs(TIME, TIME + 1) / scale.stretch))
    share = region.formula((sketch.firsts[start][0] - sketch.level) / size)
    if region.nonnegative(1 - share):
        yield sketch.above_level(region.formula(size) * share**order ** (T - start), start)


def oscillations(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """A sequence that keeps crossing its limit is bounded by its distance from it."""
    motion, region, start = sketch.motion, sketch.region, sketch.run.start
    free = sketch.expansion.free
    if not motion.exact or not free or free.rate == 1 or -1 not in region.signs(free.rate):
        return
    level, first = region.formula(sketch.level), Term(motion.name, start, fixed=True)
    ends = [end for side in SIDES for end in limits(sketch.run.initial, first, side)[:1]]
    far = region.extreme([call("abs", end - level) for end in ends or [first]], "max")
    own = call("abs", region.formula(free.rate))
    rates = [own, *(lift(r) for r in ROUND_RATES if region.nonnegative(r - own))]
    for rate in rates:
        for size in (region.formula(region.scalar(far)), lift(1)):
            bound = slack * size * region.formula(region.scalar(rate)) ** (T - start)
            yield Guess(neat(Rel("<=", call("abs", motion.now - level), bound)), start)
