"""Restate a claim whose sides are equal for ever, or draw together geometrically.

No precision decides a tie, and a margin like q^t needs a precision that grows with t. Both come
from a bound that is itself a solution of the recurrence, which is an identity that closed forms
can check with t as a symbol. The gap between the sides then has a recurrence of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq

from numerics.arithmetic import exact
from numerics.arithmetic.balls import precision
from numerics.arithmetic.closed import Closed, Symbol
from numerics.arithmetic.evaluator import Evaluator, Routine
from numerics.arithmetic.exact import Exact
from numerics.orbit.checklist import Checklist
from numerics.orbit.orbit import ExactOrbit
from numerics.sweep.invariance import DELAYS, distributed, invariance
from proofs.formula.program import Code, execute
from proofs.formula.tree import T, Term


class Shortcut(Enum):
    TIE = auto()
    GAP = auto()


Choice: TypeAlias = tuple[tuple[int, Shortcut, int], ...]
"""The registers of the differences to restate, each with the way and the delay."""


class Shortcuts:
    """Chooses, for each grid point, a checklist that is equivalent to the given one there."""

    def __init__(self, checklist: Checklist) -> None:
        self._checklist, self._stepper, self._program = (
            checklist,
            checklist.stepper,
            checklist.stepper.program,
        )
        pieces: list[int] = []
        self._differences = [
            distributed(self._program, c.difference, pieces) for c in checklist.checks
        ]
        self._pieces = {piece: invariance(checklist.stepper, piece) for piece in pieces}
        found = [one for one in self._pieces.values() if one]
        outputs = [*pieces, *(r for one in found for r in (one.degenerate, one.residual))]
        self._routine = Routine(self._program, outputs, checklist.stepper.state)
        self._formal = self._program.code(self._routine.varying, exact.FORMAL_OPERATIONS)
        self._early = Routine(self._program, [r for one in found for r in one.early])

    def choose(self, values: Mapping[str, Fraction]) -> Choice:
        constants, steady = self._routine.constants(values), self._steady(values)
        # An identity holds at an arbitrary place too, and one look there rules out most claims.
        with precision(128):
            evaluator, state = Evaluator(self._routine, constants), self._stepper.state
            known = [steady.get(x, fmpq(3 + i, 17)) for i, x in enumerate(state)]
            probe = evaluator.run(self._stepper.start + 5, list(map(exact.to_ball, known)))

        def vanishes(register: int, code: Code, delay: int) -> bool:
            cases = self._symbolic(constants, steady, code, delay)
            return all(case[register] == 0 for case in cases)

        ways = {piece: self._way(piece, values, vanishes, probe) for piece in self._pieces}
        return tuple((piece, *way) for piece, way in ways.items() if way)

    def checklist(self, choice: Choice) -> Checklist:
        program, stepper, op = self._program, self._stepper, self._program.op
        restated = {}
        for piece, kind, delay in choice:
            begun = op(
                "nonnegative", op("-", program.add(T), program.number(stepper.start + delay))
            )
            gap, found = op("vanish", piece), self._pieces[piece]
            if kind is Shortcut.GAP and found and found.ratio is not None:
                gap = program.leaf(Term(f"gap {piece}"))
                update = op("*", found.ratio, gap)
                stepper = replace(
                    stepper,
                    state=(*stepper.state, gap),
                    first=(*stepper.first, found.early[delay]),
                    update=(*stepper.update, op("if", begun, update, gap) if delay else update),
                )
            restated[piece] = op("if", begun, gap, piece) if delay else gap
        checks = []
        for check, difference in zip(self._checklist.checks, self._differences, strict=True):
            gap = program.replaced(difference, restated)
            truth = op(program[check.truth].op, gap)
            checks.append(
                check if gap == difference else replace(check, truth=truth, difference=gap)
            )
        return replace(self._checklist, stepper=stepper, checks=tuple(checks))

    def _way(
        self,
        piece: int,
        values: Mapping[str, Fraction],
        vanishes: Callable[[int, Code, int], bool],
        probe: list[arb],
    ) -> tuple[Shortcut, int] | None:
        # Formal division assumes that denominators are not zero. For a tie that is enough, since
        # the formulas are then those that the sweep itself evaluates and checks at every t.
        formal, strict, found = self._formal, self._routine.exact_varying, self._pieces[piece]
        for delay in DELAYS if probe[piece].contains(0) else ():
            if vanishes(piece, formal, delay):
                return Shortcut.TIE, delay
        if found is None or not probe[found.residual].contains(0):
            return None
        early = self._early.constants(values)
        for delay in DELAYS:
            if vanishes(found.degenerate, strict, delay):
                gap = early[found.early[delay]]
                if gap == 0 and vanishes(found.residual, formal, delay):
                    return Shortcut.TIE, delay
                scales = found.ratio is not None and gap is not exact.NoValue.UNDEFINED
                if scales and vanishes(found.residual, strict, delay):
                    return Shortcut.GAP, delay
        return None

    def _steady(self, values: Mapping[str, Fraction]) -> dict[int, Exact]:
        """The components of a larger state that never leave their first values."""
        stepper, step = self._stepper, self._stepper.step
        if len(stepper.state) < 2:
            return {}
        constants = step.constants(values)
        first = [constants[register] for register in stepper.first]
        second = ExactOrbit(stepper, constants).at(stepper.start + 1)
        moves = zip(stepper.state, first, second, strict=True)
        steady: dict[int, Exact] = {
            x: a for x, a, b in moves if a == b and not isinstance(a, exact.NoValue)
        }
        update = dict(zip(stepper.state, stepper.update, strict=True))
        cases = self._symbolic(constants, steady, step.exact_varying, 0) if steady else ()
        stays = all(case[update[x]] == value for case in cases for x, value in steady.items())
        return steady if stays else {}

    def _symbolic(
        self, constants: Sequence[Exact], steady: Mapping[int, Exact], code: Code, delay: int
    ) -> Iterator[list[Exact]]:
        """The registers at any state: after the delay, and at any later index."""
        first = self._stepper.start + delay
        for t in (fmpq(first), Closed.of(first) + Closed.of(Symbol("t", positive=True))):
            registers = list(constants)
            registers[self._routine.index] = t
            for x in self._stepper.state:
                registers[x] = steady.get(x, Closed.of(Symbol(str(x))))
            execute(code, registers)
            yield registers
