"""A recurrence in plain mpmath: a second opinion, which bounds no errors."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from mpmath import MPContext

from numerics.orbit.checklist import Checklist
from proofs.formula.operators import Arithmetic
from proofs.formula.program import Needs, execute
from proofs.formula.tree import Num, Sym, T

MAX_MAGNITUDE = 1 << 16
"""mpmath would go on for ever with an exponential whose argument has more bits than this."""


def iterate(
    checklist: Checklist, values: Mapping[str, Fraction], context: MPContext
) -> Iterator[list[Any]]:
    """The registers at each t in turn."""
    stepper, program = checklist.stepper, checklist.stepper.program
    index, arithmetic = program.add(T), multiple_precision(context)
    needed = program.needed([*checklist.outputs, *stepper.first, *stepper.update])
    registers = [context.nan] * len(program)
    for register in needed:
        if isinstance(leaf := program[register].source, Num | Sym):
            value = leaf.value if isinstance(leaf, Num) else values[leaf.name]
            registers[register] = arithmetic.number(value)
    constant = [r for r in needed if program[r].needs <= Needs.PARAMETERS]
    execute(program.code(constant, arithmetic.operations), registers)
    code = program.code(sorted({*needed} - {*constant}), arithmetic.operations)
    t, sources = stepper.start, stepper.first
    while True:
        registers[index] = context.mpf(t)
        for register, x in zip(stepper.state, [registers[r] for r in sources], strict=True):
            registers[register] = x
        execute(code, registers)
        yield registers
        t, sources = t + 1, stepper.update


def multiple_precision(mp: MPContext) -> Arithmetic[Any]:
    nan, zero, one = mp.nan, mp.zero, mp.one

    def power(base: Any, exponent: Any) -> Any:
        real = base > 0 or (base < 0 and mp.isint(exponent)) or (base == 0 and exponent >= 0)
        return base**exponent if real and mp.mag(exponent) < MAX_MAGNITUDE else nan

    def whole(*numbers: Any) -> bool:
        return all(n >= 0 and mp.isint(n) and mp.mag(n) < 64 for n in numbers)

    return Arithmetic(
        number=lambda value: mp.mpf(value.numerator) / value.denominator,
        add=operator.add,
        subtract=operator.sub,
        negate=operator.neg,
        multiply=operator.mul,
        divide=lambda x, y: x / y if y else nan,
        power=power,
        sqrt=lambda x: mp.sqrt(x) if x >= 0 else nan,
        log=lambda x: mp.ln(x) if x > 0 else nan,
        exp=lambda x: mp.exp(x) if mp.mag(x) < MAX_MAGNITUDE else nan,
        absolute=operator.abs,
        minimum=min,
        maximum=max,
        floor=lambda x: mp.floor(x) if mp.isfinite(x) else nan,
        factorial=lambda n: mp.factorial(n) if whole(n) else nan,
        binomial=lambda n, k: mp.binomial(n, k) if whole(n, k) else nan,
        times_pi=lambda x: mp.pi * x,
        vanish=lambda x: x * 0,
        positive=lambda x: one if x > zero else zero if x <= zero else nan,
        nonnegative=lambda x: one if x >= zero else zero if x < zero else nan,
        zero=lambda x: nan if mp.isnan(x) else zero if x else one,
        choose=lambda test, then, otherwise: then if test == 1 else otherwise if test == 0 else nan,
    )
