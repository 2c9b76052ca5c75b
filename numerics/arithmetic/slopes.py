"""Derivatives and divided differences of programs."""

from __future__ import annotations

from proofs.formula.program import Program
from proofs.formula.tree import fold

ALGEBRAIC = frozenset({"+", "-", "*", "/", "neg", "sqrt"})


def dependents(program: Program, output: int, x: int) -> list[int]:
    """The registers between x and the output, both included. Empty if x plays no part."""
    found: dict[int, None] = {}
    for register in program.needed([output]):
        if register == x or any(arg in found for arg in program[register].args):
            found[register] = None
    return list(found)


def derivative(program: Program, output: int, x: int) -> int:
    """A register for ∂output/∂x. Over a ball that holds a jump or a kink, it is NaN."""
    return _slope(program, output, x, x)


def divided_difference(program: Program, output: int, x: int, y: int) -> int | None:
    """A register for (f(x) − f(y))/(x − y) without that division, if f is algebraic in x."""
    between = dependents(program, output, x)
    for step in (program[register] for register in between[1:]):
        if step.op not in ALGEBRAIC and (step.op != "if" or step.args[0] in between):
            return None
    return _slope(program, output, x, y)


def _slope(program: Program, output: int, x: int, y: int) -> int:
    slopes = {x: program.number(1)}
    for register in dependents(program, output, x)[1:]:
        args = program[register].args
        parts = [
            _part(program, register, place, slopes[arg], {x: y})
            for place, arg in enumerate(args)
            if arg in slopes
        ]
        slopes[register] = fold(lambda a, b: program.op("+", a, b), parts)
    return slopes.get(output, program.number(0))


def _part(program: Program, register: int, place: int, slope: int, moved: dict[int, int]) -> int:
    """What the argument in this place, which has this slope, adds to the register's slope."""
    op, zero = program.op, program.number(0)
    step = program[register]
    a, b = step.args[0], step.args[-1]
    match step.op, place:
        case ("+", _) | ("-", 0):
            return slope
        case ("neg", _) | ("-", 1):
            return op("neg", slope)
        case "*", _:
            return op("*", slope, program.replaced(a, moved) if place else b)
        case "/", 0:
            return op("/", slope, b, source=step.source)
        case "/", 1:
            scaled = op("*", slope, program.replaced(register, moved))
            return op("neg", op("/", scaled, b, source=step.source))
        case "if", 1 | 2:
            return op("if", a, *((slope, zero) if place == 1 else (zero, slope)))
        case "sqrt", _:
            # Where both roots are zero, so is their difference, and any slope will do.
            both = op("+", register, program.replaced(register, moved))
            return op("if", op("zero", both), zero, op("/", slope, both))
        case "log", _:
            return op("/", slope, a)
        case "exp", _:
            return op("*", slope, register)
        case "^", _:
            return op("*", op("*", slope, register), op("log", a) if place else op("/", b, a))
        case "abs", _:
            return op("if", op("positive", a), slope, op("neg", slope))
        case "min" | "max", _:
            first_taken = op("positive", op("-", b, a) if step.op == "min" else op("-", a, b))
            return op("if", first_taken, *((zero, slope) if place else (slope, zero)))
    # Tests, floors and ceilings are flat where their value over the ball is a single number.
    flat = a if step.op == "if" else register
    return op("if", op("zero", op("-", flat, flat)), zero, zero)
