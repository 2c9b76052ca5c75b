"""Evaluate a program at one choice of parameters: fast in Arb, and exactly where that is needed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from flint import arb, fmpq

from numerics.arithmetic import balls, exact
from numerics.arithmetic.exact import Exact, NoValue
from proofs.formula.operators import Arithmetic
from proofs.formula.program import Needs, Program, execute
from proofs.formula.tree import Expr, Num, Sym, T


class Routine:
    """The part of a program that some outputs need, ready to run at any parameters."""

    def __init__(
        self,
        program: Program,
        outputs: Iterable[int],
        state: Sequence[int] = (),
        exactly: Arithmetic[Exact] = exact.EXACT,
    ) -> None:
        self.program, self.state = program, tuple(state)
        self.index = program.add(T)
        needed = program.needed(outputs)
        self.size = len(program)
        self.constant = [r for r in needed if program[r].needs <= Needs.PARAMETERS]
        self.varying = [r for r in needed if program[r].needs > Needs.PARAMETERS]
        self.exact_varying = program.code(self.varying, exactly.operations)
        self.ball_varying = program.code(self.varying, balls.OPERATIONS)
        self._exact_constant = program.code(self.constant, exactly.operations)
        self._numbers: list[Exact] = [NoValue.UNKNOWN] * self.size
        self._names: dict[int, str] = {}
        for register in self.constant:
            match program[register].source:
                case Num(value):
                    self._numbers[register] = exact.rational(value)
                case Sym(name):
                    self._names[register] = name

    def constants(self, values: Mapping[str, Fraction]) -> list[Exact]:
        """Registers in which everything that does not vary with t is filled in exactly."""
        registers = list(self._numbers)
        for register, name in self._names.items():
            registers[register] = exact.rational(values[name])
        execute(self._exact_constant, registers)
        return registers


class Evaluator:
    """A routine's registers at one choice of parameters. Use it inside `balls.precision`."""

    def __init__(self, routine: Routine, constants: Sequence[Exact]) -> None:
        self.routine = routine
        self.exact = list(constants)
        self.balls = [balls.NAN] * routine.size
        self._enclose(routine.constant)

    def run(self, t: int, state: Sequence[arb] = ()) -> list[arb]:
        """Enclose every register at this index and state."""
        self._load(t, state)
        execute(self.routine.ball_varying, self.balls)
        return self.balls

    def settle(self, t: int, state: Sequence[arb] = (), known: Sequence[Exact] = ()) -> list[arb]:
        """As `run`, but exactly as far as that goes. `known` is the exact state, if there is one.

        This decides ties, such as `0.1*t <= 5` at t = 50, even when the state is only enclosed.
        """
        self._load(t, state)
        self.exact[self.routine.index] = fmpq(t)
        for place, register in enumerate(self.routine.state):
            self.exact[register] = known[place] if known else NoValue.UNKNOWN
        execute(self.routine.exact_varying, self.exact)
        self._enclose(self.routine.varying)
        return self.balls

    def undefined(self, register: int) -> Expr | None:
        """After `settle`: the subformula that certainly leaves the register undefined, if any."""
        pending, seen = [register], set()
        while pending:
            register = pending.pop()
            if register in seen or not self.balls[register].is_nan():
                continue
            seen.add(register)
            step = self.routine.program[register]
            if balls.outside_domain(step.op, [self.balls[arg] for arg in step.args]):
                return step.source
            pending.extend(self._used(step.args) if step.op == "if" else step.args)
        return None

    def _used(self, args: tuple[int, ...]) -> tuple[int]:
        condition, then, otherwise = args
        taken = balls.truth(self.balls[condition])
        return (condition if taken is None else then if taken else otherwise,)

    def _load(self, t: int, state: Sequence[arb]) -> None:
        self.balls[self.routine.index] = arb(t)
        for register, value in zip(self.routine.state, state, strict=True):
            self.balls[register] = value

    def _enclose(self, registers: Iterable[int]) -> None:
        for register in registers:
            value = self.exact[register]
            if value is not NoValue.UNKNOWN:
                self.balls[register] = exact.to_ball(value)
            elif (step := self.routine.program[register]).args:
                args = (self.balls[arg] for arg in step.args)
                self.balls[register] = balls.OPERATIONS[step.op](*args)
