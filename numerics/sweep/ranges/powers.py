"""Values as a power of one positive variable times an interval.

Plain intervals make t/(t + 1) unbounded for large t, and x/√x for small x.
"""

from __future__ import annotations

from flint import fmpq

from numerics.arithmetic.intervals import ONE, OPERATIONS, TRUE, ZERO, Interval, multiply, point
from proofs.formula.program import Program

HALF = point(fmpq(1, 2))


class Powers:
    def __init__(self, program: Program, x: int, box: dict[int, Interval]) -> None:
        self._program, self._box, self._x = program, box, x
        self._forms: dict[int, tuple[fmpq, Interval]] = {x: (ONE, TRUE)}

    def narrow(self, register: int) -> None:
        """Improve the range of a register in the box. Its arguments come first."""
        if register != self._x and (form := self._form(register)):
            self._forms[register] = form
            old = self._box[register]
            self._box[register] = old.meet(self._scaled(form[1], form[0]))._replace(
                partial=old.partial
            )

    def _form(self, register: int) -> tuple[fmpq, Interval] | None:
        op, args = self._program[register].op, self._program[register].args
        plain = [self._box[arg] for arg in args]
        forms = [self._forms.get(arg, (ZERO, self._box[arg])) for arg in args]
        degrees, factors = [form[0] for form in forms], [form[1] for form in forms]
        exponent = HALF if op == "sqrt" else plain[-1]
        match op:
            case "*":
                return degrees[0] + degrees[1], multiply(*factors)
            case "/":
                return degrees[0] - degrees[1], OPERATIONS[op](*factors)
            case "sqrt" | "^" if exponent.is_point:
                return degrees[0] * exponent.low, OPERATIONS["^"](factors[0], exponent)
            case "if" if plain[0].is_point:
                return forms[1 if plain[0].low else 2]
            case "if" if plain[1].is_point and plain[1].low == 0:
                return degrees[2], factors[2].hull(plain[1])
            case "min" | "max" if plain[0].high <= plain[1].low or plain[1].high <= plain[0].low:
                return forms[bool(plain[0].high <= plain[1].low) == (op == "max")]
            case "+" | "-" | "neg":
                degree = max(degrees) if self._box[self._x].low > 0 else min(degrees)
                return degree, OPERATIONS[op](*(self._scaled(x, own - degree) for own, x in forms))
        return (ZERO, OPERATIONS[op](*plain)) if op in ("exp", "log", "abs") else None

    def _scaled(self, factor: Interval, degree: fmpq) -> Interval:
        if not degree:
            return factor
        return multiply(factor, OPERATIONS["^"](self._box[self._x], point(degree)))
