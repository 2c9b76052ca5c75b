"""Derivatives and divided differences of programs, by the rules in `OPERATORS`."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

from proofs.formula.operators import OPERATORS, Arithmetic, Change, flat
from proofs.formula.program import Instruction, Program
from proofs.formula.tree import fold

ALGEBRAIC = frozenset({"-", *(name for name, row in OPERATORS.items() if row.algebraic)})


def derivative(program: Program, output: int, x: int) -> int:
    """A register for ∂output/∂x. Over a ball that holds a jump or a kink, it is NaN."""
    return _slope(program, output, x, x)


def divided_difference(program: Program, output: int, x: int, y: int) -> int | None:
    """A register for (f(x) − f(y))/(x − y) without that division, if f is algebraic in x."""
    between = program.dependents(output, x)
    for step in (program[register] for register in between[1:]):
        if step.op not in ALGEBRAIC and (step.op != "if" or step.args[0] in between):
            return None
    return _slope(program, output, x, y)


def _slope(program: Program, output: int, x: int, y: int) -> int:
    registers, moved = _registers(program), partial(program.replaced, replacements={x: y})
    slopes = {x: program.number(1)}
    for register in program.dependents(output, x)[1:]:
        step, arithmetic = program[register], registers
        if step.op == "/":
            # The slope of a quotient is undefined just where the quotient is, so that is named.
            arithmetic = replace(registers, divide=partial(program.op, "/", source=step.source))
        parts = [
            _part(arithmetic, step, Change(step.args, register, place, slopes[arg], moved))
            for place, arg in enumerate(step.args)
            if arg in slopes
        ]
        slopes[register] = fold(registers.add, parts)
    return slopes.get(output, program.number(0))


def _part(a: Arithmetic[int], step: Instruction, d: Change[int]) -> int:
    """What one argument adds to the slope of an instruction."""
    if step.op in OPERATORS:
        return int(OPERATORS[step.op].slope(a, d))
    if step.op == "-":
        return a.negate(d.slope) if d.place else d.slope
    if step.op == "if" and d.place:
        zero = a.number(Fraction(0))
        return a.choose(d.args[0], *((d.slope, zero) if d.place == 1 else (zero, d.slope)))
    return flat(a, d.args[0] if step.op == "if" else d.result)


def _registers(program: Program) -> Arithmetic[int]:
    """The arithmetic whose values are registers: computing in it adds instructions."""
    return Arithmetic(
        number=program.number,
        add=partial(program.op, "+"),
        subtract=partial(program.op, "-"),
        negate=partial(program.op, "neg"),
        multiply=partial(program.op, "*"),
        divide=partial(program.op, "/"),
        power=partial(program.op, "^"),
        sqrt=partial(program.op, "sqrt"),
        log=partial(program.op, "log"),
        exp=partial(program.op, "exp"),
        absolute=partial(program.op, "abs"),
        minimum=partial(program.op, "min"),
        maximum=partial(program.op, "max"),
        floor=partial(program.op, "floor"),
        factorial=partial(program.op, "factorial"),
        binomial=partial(program.op, "binomial"),
        times_pi=partial(program.op, "pi"),
        vanish=partial(program.op, "vanish"),
        positive=partial(program.op, "positive"),
        nonnegative=partial(program.op, "nonnegative"),
        zero=partial(program.op, "zero"),
        choose=partial(program.op, "if"),
    )
