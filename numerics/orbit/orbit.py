"""Iterate a recurrence at one choice of parameters, in Arb or exactly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import arb, arb_mat, ctx, fmpq

from numerics.arithmetic.closed import Closed
from numerics.arithmetic.evaluator import Evaluator, Routine
from numerics.arithmetic.exact import Exact, NoValue
from numerics.arithmetic.slopes import derivative
from numerics.orbit.iteration import Iteration
from proofs.formula.program import Program, execute
from proofs.formula.tree import Expr, at, shift

EXACT_WORK = 1 << 28
"""The bits that exact iteration may handle, summed over its steps."""
CLOSED_FORM_WORK = 1 << 12
LONGEST_EXACT_LEAP = 300_000


@dataclass(frozen=True)
class Stepper:
    """The registers of a program that hold the state, its first value and its next value."""

    program: Program
    start: int
    state: tuple[int, ...]
    first: tuple[int, ...]
    update: tuple[int, ...]

    @staticmethod
    def of(iteration: Iteration | Stepper) -> Stepper:
        if isinstance(iteration, Stepper):
            return iteration
        program, state = Program(iteration.meaning), iteration.state
        return Stepper(
            program,
            iteration.start,
            tuple(program.add(term) for term in state),
            tuple(program.add(at(term, iteration.start)) for term in state),
            tuple(program.add(shift(term, 1)) for term in state),
        )

    @cached_property
    def step(self) -> Routine:
        return Routine(self.program, (*self.first, *self.update), self.state)

    @cached_property
    def jacobian(self) -> tuple[Routine, list[int]]:
        entries = [derivative(self.program, f, x) for f in self.update for x in self.state]
        return Routine(self.program, entries, self.state), entries

    @cached_property
    def coupled(self) -> bool:
        """Whether components feed each other in a cycle, so that error boxes would rotate."""
        inputs = {
            x: {y for y in self.state if y != x and self.program.dependents(f, y)}
            for x, f in zip(self.state, self.update, strict=True)
        }
        while sources := {x for x, ys in inputs.items() if not ys}:
            inputs = {x: ys - sources for x, ys in inputs.items() if ys}
        return bool(inputs)


class ExactOrbit:
    """The exact state, for as long as its numbers stay manageable; `NoValue`s after that."""

    def __init__(self, stepper: Stepper, constants: Sequence[Exact]) -> None:
        self._stepper, self._registers = stepper, list(constants)
        self._t, self._work = stepper.start, 0
        self._state = [self._registers[register] for register in stepper.first]

    def at(self, t: int) -> list[Exact]:
        step, registers = self._stepper.step, self._registers
        while 0 < t - self._t <= LONGEST_EXACT_LEAP and self._work < EXACT_WORK:
            registers[step.index] = fmpq(self._t)
            for register, value in zip(step.state, self._state, strict=True):
                registers[register] = value
            execute(step.exact_varying, registers)
            self._state = [registers[register] for register in self._stepper.update]
            self._t += 1
            self._work += sum(map(_work, self._state))
            if all(isinstance(value, NoValue) for value in self._state):
                self._work = EXACT_WORK
        return self._state if self._t == t else [NoValue.UNKNOWN] * len(self._state)


class Orbit:
    """Balls around the state at rising t. Create and use it inside one `balls.precision`.

    Plain ball steps are fastest but may widen exponentially. Once half the precision is gone,
    steps use the mean-value form, and coupled errors are kept in an ellipsoid instead of a box.
    """

    def __init__(self, stepper: Stepper, values: Mapping[str, Fraction]) -> None:
        self._stepper, self._values = stepper, values
        constants = stepper.step.constants(values)
        self._step = Evaluator(stepper.step, constants)
        self._ellipsoid: tuple[list[arb], arb_mat] | None = None
        """A centre and a matrix. It holds the error only while that centre is the state's."""
        self._centred = False
        self.exact = ExactOrbit(stepper, constants)
        self.t = stepper.start
        self.state = [self._step.balls[register] for register in stepper.first]
        self.undefined = self._culprit(stepper.first)
        """The formula that left the state undefined, once one certainly has."""

    @property
    def lost(self) -> bool:
        """Whether the state is undefined, or this precision can no longer show it defined."""
        return any(map(arb.is_nan, self.state))

    def advance(self, t: int) -> list[arb]:
        """Move forward to the index t. A lost state stays lost."""
        if t < self.t:
            raise ValueError(f"an orbit at {self.t} cannot go back to {t}")
        half = ctx.prec // 2
        while self.t < t and self.state and not self.lost:
            if not self._centred:
                self._centred = any(x.rel_accuracy_bits() < half for x in self.state)
            self.state = (self._centred and self._centred_step()) or self._plain_step()
            self.t += 1
        self.t = t
        return self.state

    def _plain_step(self) -> list[arb]:
        self._ellipsoid, update = None, self._stepper.update
        state = _outputs(self._step, update, self.t, self.state)
        if any(map(arb.is_nan, state)):
            registers = self._step.settle(self.t, self.state, self.exact.at(self.t))
            state = [registers[register] for register in update]
            self.undefined = self._culprit(update)
        return state

    def _centred_step(self) -> list[arb] | None:
        """f(x) lies in f(m) + f'(X)·(x − m), where m is the midpoint of the box X."""
        size, entries = len(self.state), self._stepper.jacobian[1]
        slopes = _outputs(self._jacobian, entries, self.t, self.state)
        centre = [x.mid() for x in self.state]
        image = _outputs(self._step, self._stepper.update, self.t, centre)
        if not all(map(arb.is_finite, (*slopes, *image, *self.state))):
            return None
        errors = arb_mat(size, 1, [arb(0, x.rad()) for x in self.state])
        jacobian = arb_mat(size, size, slopes)
        if not self._stepper.coupled:
            return [y + e for y, e in zip(image, (jacobian * errors).entries(), strict=True)]
        linear = jacobian.mid()
        rest = ((jacobian - linear) * errors).entries()
        fresh = [y.rad() + e.abs_upper() for y, e in zip(image, rest, strict=True)]
        if self._ellipsoid and self._ellipsoid[0] == centre:
            shape = self._ellipsoid[1]
        else:
            shape = _around_box([x.rad() for x in self.state])
        # Two ellipsoids P and Q add up to within (1 + 1/n)·P + (1 + n)·Q, for any n > 0.
        n = self.t - self._stepper.start + 1
        moved = linear * shape * linear.transpose() * (1 + 1 / arb(n))
        shape = _upper_bound(moved + _around_box(fresh) * (1 + n))
        self._ellipsoid = [y.mid() for y in image], shape
        return [arb(y.mid(), shape[i, i].sqrt().upper()) for i, y in enumerate(image)]

    @cached_property
    def _jacobian(self) -> Evaluator:
        routine = self._stepper.jacobian[0]
        return Evaluator(routine, routine.constants(self._values))

    def _culprit(self, registers: Sequence[int]) -> Expr | None:
        return next(filter(None, map(self._step.undefined, registers)), None)


def _outputs(evaluator: Evaluator, outputs: Sequence[int], t: int, state: list[arb]) -> list[arb]:
    registers = evaluator.run(t, state)
    if any(registers[output].is_nan() for output in outputs):
        registers = evaluator.settle(t, state)
    return [registers[output] for output in outputs]


def _work(value: Exact) -> int:
    if isinstance(value, Closed):
        return CLOSED_FORM_WORK * value.size
    return value.height_bits() if isinstance(value, fmpq) else 0


def _around_box(radii: Sequence[arb]) -> arb_mat:
    """The matrix of an ellipsoid that holds the box with these radii."""
    shape = arb_mat(len(radii), len(radii))
    for i, radius in enumerate(radii):
        shape[i, i] = len(radii) * radius * radius
    return shape


def _upper_bound(shape: arb_mat) -> arb_mat:
    """A matrix of plain numbers that dominates the positive semidefinite one inside these balls.

    The radii are moved to the diagonal by Gershgorin's bound, scaled to each component's size.
    """
    bound = arb_mat(shape.nrows(), shape.nrows())
    diagonal = (shape[i, i].upper() for i in range(shape.nrows()))
    # A zero on the diagonal of a semidefinite matrix makes its whole row zero.
    scales = {i: entry.sqrt().mid() for i, entry in enumerate(diagonal) if entry > 0}
    for i in scales:
        row = {j: shape[min(i, j), max(i, j)] for j in scales}
        for j, entry in row.items():
            bound[i, j] = entry.mid()
        spill = sum((entry.rad() / scales[j] for j, entry in row.items()), arb(0))
        bound[i, i] = (row[i].mid() + spill * scales[i]).upper()
    return bound
