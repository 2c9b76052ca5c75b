"""How the difference between the sides of a claim changes in one step, as registers."""

from __future__ import annotations

from dataclasses import dataclass

from numerics.arithmetic.slopes import derivative, divided_difference
from numerics.orbit.orbit import Stepper
from proofs.formula.program import Program
from proofs.formula.tree import T

MAX_PIECES = 8
DELAYS = range(4)
"""An identity may begin a few steps late, as one with 1/t does."""


@dataclass(frozen=True)
class Invariance:
    """For a difference D = a·(x − B), with x in the state: D(t+1) = residual + ratio·D(t)."""

    degenerate: int
    """0 where B is defined, which needs a ≠ 0."""
    residual: int
    ratio: int | None
    early: tuple[int, ...]
    """D after each of the delays."""


def distributed(program: Program, difference: int, pieces: list[int]) -> int:
    """max(A, B) − x as max(A − x, B − x), and so on. Adds the plain differences to `pieces`."""
    high, low = program[difference].args
    for side, names in ((high, {"min": "min", "max": "max"}), (low, {"min": "max", "max": "min"})):
        if (name := names.get(program[side].op)) and len(pieces) < MAX_PIECES:
            pairs = ((x, low) if side == high else (high, x) for x in program[side].args)
            parts = [distributed(program, program.op("-", *pair), pieces) for pair in pairs]
            return program.op(name, *parts)
    pieces.append(difference)
    return difference


def invariance(stepper: Stepper, difference: int) -> Invariance | None:
    program, op, t = stepper.program, stepper.program.op, stepper.program.add(T)
    for x in stepper.state:
        slope = derivative(program, difference, x)
        if program.dependents(difference, x) and not program.dependents(slope, x):
            break
    else:
        return None
    bound = op("neg", op("/", program.replaced(difference, {x: program.number(0)}), slope))
    step = dict(zip(stepper.state, stepper.update, strict=True))
    following = program.replaced(difference, {**step, t: op("+", t, program.number(1))})
    change = divided_difference(program, following, x, bound)
    early, state = [], stepper.first
    for delay in DELAYS:
        now = dict(
            zip((t, *stepper.state), (program.number(stepper.start + delay), *state), strict=True)
        )
        early.append(program.replaced(difference, now))
        state = tuple(program.replaced(update, now) for update in stepper.update)
    ratio = None if change is None else op("/", change, slope)
    return Invariance(
        op("vanish", bound), program.replaced(following, {x: bound}), ratio, tuple(early)
    )
