"""Bounds in two parts: what the forcing sustains, and what is left of the start.

Geometric decay to a floor is the best known of them.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from proofs.discovery.region import TIME
from proofs.discovery.series import CONSTANT, ZERO, Scale
from proofs.discovery.shapes.setting import Guess, Setting
from proofs.formula.tree import Expr
from proofs.symbolic import Scalar, factored


def two_parts(setting: Setting, slack: int) -> Iterator[Guess]:
    free, region = setting.expansion.free, setting.region
    if free is None:
        return
    for index, values in list(setting.firsts.items())[:2]:
        for clock in setting.clocks(index):
            forced, decay = (
                _forced(setting, free, clock, index, slack),
                setting.decay(free, clock, index),
            )
            at_first = forced.subs(TIME, index)
            for amplitudes in (values, [value - at_first for value in values]):
                yield setting.guess(
                    setting.extreme(amplitudes) * decay + region.formula(forced), index
                )
            if setting.expansion.terms[0][1] == free:
                yield setting.guess(setting.extreme([v - at_first for v in values]) * decay, index)


def _forced(setting: Setting, free: Scale, clock: Scalar, index: int, slack: int) -> Scalar:
    """The largest forced term, on this clock. A logarithm counts from the first index."""
    for coefficient, scale in setting.expansion.terms:
        if scale != free and setting.is_explicit(coefficient):
            then = clock.subs(TIME, index)
            logarithm = sympy.log(factored(clock / then)) + (
                1 / then if setting.motion.side == "<=" else 0
            )
            shape = scale.rate**TIME * clock**scale.power * logarithm**scale.log
            return setting.weakened(coefficient, slack) * shape
    return ZERO


def floors(setting: Setting, slack: int) -> Iterator[Guess]:
    """A constant: the limit, or the larger of it and the start."""
    if setting.level != 0 and setting.expansion.terms[0][1] == CONSTANT:
        level = setting.weakened(setting.level, slack)
        for index, values in setting.firsts.items():
            bounds: list[Expr] = [setting.region.formula(level), setting.extreme([level, *values])]
            yield from (setting.guess(bound, index) for bound in bounds)
