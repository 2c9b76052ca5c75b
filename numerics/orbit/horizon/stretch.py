"""Read the step as a rational function, over the stretch of t in which no branch changes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, fmpq, fmpq_mpoly

from numerics.arithmetic.evaluator import Evaluator
from numerics.orbit.horizon.method import Unsuitable
from numerics.orbit.horizon.variables import INDEX, MAX_DEGREE, Variables, factors, manageable
from numerics.orbit.orbit import Stepper
from proofs.budget import OutOfWork
from proofs.formula.program import Needs
from proofs.formula.ratio import Ratio

ARITHMETIC = ("+", "-", "*", "/", "neg")


@dataclass(frozen=True)
class SmoothStretch:
    """The steps taken at begin ≤ t < end. `update` is None where they are not rational."""

    begin: int
    end: int | None
    variables: Variables
    update: tuple[Ratio, ...] | None
    divisors: tuple[fmpq_mpoly, ...]
    """What the step, as written, divides by, if that involves the state. No other divisor is 0."""


def stretch_at(stepper: Stepper, values: Mapping[str, Fraction], t: int) -> SmoothStretch:
    reader = _Reader(stepper, values, t)
    try:
        update = tuple(map(reader.ratio, stepper.update))
    except (Unsuitable, OutOfWork):
        update = None
    return SmoothStretch(t, reader.end, reader.variables, update, tuple(reader.divisors))


class _Reader:
    def __init__(self, stepper: Stepper, values: Mapping[str, Fraction], t: int) -> None:
        self.program, self.t, step = stepper.program, t, stepper.step
        self.constants = Evaluator(step, step.constants(values))
        irrational = [
            register
            for register in step.constant
            if not isinstance(self.constants.exact[register], fmpq)
            and self.program[register].op not in ARITHMETIC
        ]
        self.variables = Variables(
            len(stepper.state), [self.constants.balls[r] for r in irrational]
        )
        leaves = (step.index, *stepper.state, *irrational)
        self.ratios = {register: self.variables.variable(i) for i, register in enumerate(leaves)}
        self.end: int | None = None
        self.divisors: list[fmpq_mpoly] = []

    def ratio(self, register: int) -> Ratio:
        constant = self.program[register].needs <= Needs.PARAMETERS
        if constant and not self.constants.balls[register].is_finite():
            raise Unsuitable
        if register not in self.ratios:
            value = self.constants.exact[register] if constant else None
            self.ratios[register] = manageable(
                self.variables.number(value)
                if isinstance(value, fmpq)
                else self._operation(register)
            )
        return self.ratios[register]

    def _operation(self, register: int) -> Ratio:
        op, args = self.program[register].op, self.program[register].args
        if op == "if":
            return self.ratio(args[2] if self.ratio(args[0]).is_zero else args[1])
        match op, [self.ratio(arg) for arg in args]:
            case "+", [a, b]:
                return a + b
            case "-", [a, b]:
                return a - b
            case "*", [a, b]:
                return a * b
            case "/", [a, b]:
                return self._divide(a, b)
            case "neg", [a]:
                return -a
            case "vanish", _:
                return self.variables.number(0)
            case "^", [base, _]:
                return self._power(base, args[1])
            case "abs", [a]:
                return -a if self._sign(a) < 0 else a
            case "min" | "max", [a, b]:
                return a if (self._sign(a - b) < 0) == (op == "min") else b
            case "positive" | "nonnegative" | "zero", [a]:
                signs = {"positive": (1,), "nonnegative": (0, 1), "zero": (0,)}[op]
                return self.variables.number(int(self._sign(a) in signs))
        raise Unsuitable

    def _divide(self, a: Ratio, b: Ratio) -> Ratio:
        if any(map(b.mentions, self.variables.state)):
            self.divisors.append(b.top)
        else:
            self._sign(b)
        return a / b

    def _power(self, base: Ratio, exponent: int) -> Ratio:
        n = self.constants.exact[exponent]
        if not isinstance(n, fmpq) or n.q != 1 or abs(n.p) > MAX_DEGREE:
            raise Unsuitable
        if abs(n.p) * base.degree > MAX_DEGREE:
            raise Unsuitable
        power = base ** abs(int(n.p))
        return power if n >= 0 else self._divide(self.variables.number(1), power)

    def _sign(self, ratio: Ratio) -> int:
        """The sign of a function of t. The stretch is cut short before it can change."""
        if any(map(ratio.mentions, self.variables.state)):
            raise Unsuitable
        if ratio.is_zero:
            return 0
        product = ratio.top * ratio.bottom
        for factor, _ in factors(product):
            for root in self.variables.real_roots(factor, INDEX):
                if not root.is_finite():
                    raise Unsuitable
                if not root < self.t:
                    self._cut(max(self.t + 1, int(root.lower().ceil().fmpz())))
        value = self.variables.balls(product, INDEX)(arb(self.t))
        if value > 0 or value < 0:
            return 1 if value > 0 else -1
        self._cut(self.t + 1)
        raise Unsuitable

    def _cut(self, end: int) -> None:
        self.end = end if self.end is None else min(self.end, end)
