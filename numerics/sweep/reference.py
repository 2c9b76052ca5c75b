"""The reference engine: the whole sweep in mpmath, at a fixed number of digits.

mpmath does not bound its errors, and its `iv` is not rigorous. So its answer stands only where an
Arb enclosure confirms it. Every other comparison is a close call, and is left to the judge.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb
from mpmath import MPContext

from numerics.arithmetic.balls import precision
from numerics.sweep.job import DEFAULT_DIGITS, Job
from numerics.sweep.judge import Judge, Ruling
from numerics.sweep.plan import Plan
from numerics.sweep.tally import Outcome, Sides, Tally
from proofs.formula.program import Needs, execute
from proofs.formula.tree import Num, Sym, T

MAX_MAGNITUDE = 1 << 16
"""mpmath would go on for ever with an exponential whose argument has more bits than this."""


def sweep_points(
    job: Job, plan: Plan, points: Sequence[Mapping[str, Fraction]], advance: Callable[[int], None]
) -> Iterator[Tally]:
    context = MPContext()
    context.dps = job.digits or DEFAULT_DIGITS
    for values in points:
        judge = Judge(plan, values, job.reach, job.index)
        steps = iterate(plan, values, context)
        for t in judge.docket(job.times, advance):
            registers, ruling = next(steps), judge.rule(t)
            if ruling.level == "arb" and ruling.outcome is _outcome(plan, registers):
                ruling = _confirmed(plan, registers, ruling, min(job.reach))
            judge.enter(t, ruling)
        yield judge.tally


def iterate(plan: Plan, values: Mapping[str, Fraction], context: MPContext) -> Iterator[list[Any]]:
    """The registers at each t in turn."""
    dynamics, program = plan.dynamics, plan.dynamics.program
    index, operations = program.add(T), _operations(context)
    needed = program.needed([*plan.outputs, *dynamics.first, *dynamics.update])
    registers = [context.nan] * len(program)
    for register in needed:
        if isinstance(leaf := program[register].source, Num | Sym):
            value = leaf.value if isinstance(leaf, Num) else values[leaf.name]
            registers[register] = context.mpf(value.numerator) / value.denominator
    constant = [r for r in needed if program[r].needs <= Needs.PARAMETERS]
    execute(program.code(constant, operations), registers)
    code = program.code(sorted({*needed} - {*constant}), operations)
    t, sources = dynamics.start, dynamics.first
    while True:
        registers[index] = context.mpf(t)
        for register, x in zip(dynamics.state, [registers[r] for r in sources], strict=True):
            registers[register] = x
        execute(code, registers)
        yield registers
        t, sources = t + 1, dynamics.update


def _outcome(plan: Plan, registers: Sequence[Any]) -> Outcome | None:
    claim = [registers[check.truth] for check in plan.checks]
    if not all(registers[register] == 1 for register in (*plan.always, *plan.when)):
        return None
    return Outcome.FAILS if 0 in claim else Outcome.HOLDS if all(x == 1 for x in claim) else None


def _confirmed(plan: Plan, registers: Sequence[Any], ruling: Ruling, bits: int) -> Ruling:
    """The ruling with mpmath's values, each with its distance from Arb's as the error."""

    def value(register: int, enclosure: arb) -> arb:
        negative, mantissa, exponent, _ = registers[register]._mpf_
        number = arb((-int(mantissa) if negative else int(mantissa), int(exponent)))
        return arb(number, (number - enclosure).abs_upper())

    def restated(one: Sides) -> Sides:
        check = plan.checks[one.relation]
        return replace(one, left=value(check.left, one.left), right=value(check.right, one.right))

    with precision(bits):
        return Ruling(ruling.outcome, "mpmath", [restated(one) for one in ruling.sides])


def _operations(mp: MPContext) -> Mapping[str, Callable[..., Any]]:
    nan, zero, one = mp.nan, mp.zero, mp.one

    def power(base: Any, exponent: Any) -> Any:
        real = base > 0 or (base < 0 and mp.isint(exponent)) or (base == 0 and exponent >= 0)
        return base**exponent if real and mp.mag(exponent) < MAX_MAGNITUDE else nan

    def rounding(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda x: function(x) if mp.isfinite(x) else nan

    return {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "/": lambda x, y: x / y if y else nan,
        "^": power,
        "neg": operator.neg,
        "abs": operator.abs,
        "min": min,
        "max": max,
        "sqrt": lambda x: mp.sqrt(x) if x >= 0 else nan,
        "log": lambda x: mp.ln(x) if x > 0 else nan,
        "exp": lambda x: mp.exp(x) if mp.mag(x) < MAX_MAGNITUDE else nan,
        "pi": lambda x: mp.pi * x,
        "floor": rounding(mp.floor),
        "ceil": rounding(mp.ceil),
        "if": lambda test, then, otherwise: then if test == 1 else otherwise if test == 0 else nan,
        "vanish": lambda x: x * 0,
        "positive": lambda x: one if x > zero else zero if x <= zero else nan,
        "nonnegative": lambda x: one if x >= zero else zero if x < zero else nan,
        "zero": lambda x: nan if mp.isnan(x) else zero if x else one,
    }
