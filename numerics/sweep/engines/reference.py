"""The reference engine: the whole sweep in mpmath, at a fixed number of digits.

mpmath does not bound its errors, and its `iv` is not rigorous. So its answer stands only where an
Arb enclosure confirms it. Every other comparison is a close call, and is left to the judge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb
from mpmath import MPContext

from numerics.arithmetic.balls import precision
from numerics.orbit.checklist import Checklist
from numerics.orbit.reference import iterate
from numerics.sweep.job import DEFAULT_DIGITS, Job
from numerics.sweep.judge import Judge, Ruling
from numerics.sweep.tally import Outcome, PointTally, Sides


def sweep_points(
    job: Job,
    checklist: Checklist,
    points: Sequence[Mapping[str, Fraction]],
    advance: Callable[[int], None],
) -> Iterator[PointTally]:
    context = MPContext()
    context.dps = job.digits or DEFAULT_DIGITS
    for values in points:
        judge = Judge(checklist, values, job.reach, job.index)
        steps = iterate(checklist, values, context)
        for t in judge.docket(job.times, advance):
            registers, ruling = next(steps), judge.rule(t)
            if ruling.level == "arb" and ruling.outcome is _outcome(checklist, registers):
                ruling = _confirmed(checklist, registers, ruling, min(job.reach))
            judge.enter(t, ruling)
        yield judge.tally


def _outcome(checklist: Checklist, registers: Sequence[Any]) -> Outcome | None:
    claim = [registers[check.truth] for check in checklist.checks]
    if not all(registers[register] == 1 for register in (*checklist.always, *checklist.when)):
        return None
    return Outcome.FAILS if 0 in claim else Outcome.HOLDS if all(x == 1 for x in claim) else None


def _confirmed(checklist: Checklist, registers: Sequence[Any], ruling: Ruling, bits: int) -> Ruling:
    """The ruling with mpmath's values, each with its distance from Arb's as the error."""

    def value(register: int, enclosure: arb) -> arb:
        negative, mantissa, exponent, _ = registers[register]._mpf_
        number = arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
        return arb(number, (number - enclosure).abs_upper())

    def restated(one: Sides) -> Sides:
        check = checklist.checks[one.relation]
        return replace(one, left=value(check.left, one.left), right=value(check.right, one.right))

    with precision(bits):
        return Ruling(ruling.outcome, "mpmath", [restated(one) for one in ruling.sides])
