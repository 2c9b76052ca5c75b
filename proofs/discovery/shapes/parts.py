"""Bounds in two parts: what the forcing sustains, and what is left of the start.

Geometric decay to a floor is the best known of them.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from proofs.discovery.asymptotics.region import TIME
from proofs.discovery.asymptotics.series import CONSTANT, ZERO, Scale
from proofs.discovery.shapes.sketch import Guess, Sketch
from proofs.formula.tree import Expr
from proofs.symbolic import Scalar, factored


def two_parts(sketch: Sketch, slack: int) -> Iterator[Guess]:
    free, region = sketch.expansion.free, sketch.region
    if free is None:
        return
    for index, values in list(sketch.firsts.items())[:2]:
        for clock in sketch.clocks(index):
            forced, decay = (
                _forced(sketch, free, clock, index, slack),
                sketch.decay(free, clock, index),
            )
            at_first = forced.subs(TIME, index)
            for amplitudes in (values, [value - at_first for value in values]):
                yield sketch.guess(
                    sketch.extreme(amplitudes) * decay + region.formula(forced), index
                )
            if sketch.expansion.terms[0][1] == free:
                yield sketch.guess(sketch.extreme([v - at_first for v in values]) * decay, index)


def _forced(sketch: Sketch, free: Scale, clock: Scalar, index: int, slack: int) -> Scalar:
    """The largest forced term, on this clock. A logarithm counts from the first index."""
    for coefficient, scale in sketch.expansion.terms:
        if scale != free and sketch.is_explicit(coefficient):
            then = clock.subs(TIME, index)
            logarithm = sympy.log(factored(clock / then)) + (
                1 / then if sketch.motion.side == "<=" else 0
            )
            shape = scale.rate**TIME * clock**scale.power * logarithm**scale.log
            return sketch.weakened(coefficient, slack) * shape
    return ZERO


def floors(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """A constant: the limit, or the larger of it and the start."""
    if sketch.level != 0 and sketch.expansion.terms[0][1] == CONSTANT:
        level = sketch.weakened(sketch.level, slack)
        for index, values in sketch.firsts.items():
            bounds: list[Expr] = [sketch.region.formula(level), sketch.extreme([level, *values])]
            yield from (sketch.guess(bound, index) for bound in bounds)
