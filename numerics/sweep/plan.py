"""What a sweep computes at each t, as registers of one program that every engine runs."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from numerics.arithmetic.evaluator import Routine
from numerics.orbit.iteration import Iteration
from numerics.orbit.orbit import Dynamics
from proofs.formula.program import Program
from proofs.formula.tree import Rel, shift
from proofs.study.steps import reach

FAINT = -900
"""The exponent below which `rank` leaves the identity."""


@dataclass(frozen=True)
class Check:
    """One relation of a claim. `truth` tests `difference`, which is positive when it holds
    with room to spare. The margin is that difference over the larger of |left| and |right|."""

    truth: int
    difference: int
    left: int
    right: int

    @staticmethod
    def of(program: Program, relation: Rel) -> Check:
        truth = program.add(relation)
        left, right = program.add(relation.left), program.add(relation.right)
        return Check(truth, program[truth].args[0], left, right)


@dataclass(frozen=True)
class Plan:
    dynamics: Dynamics
    checks: tuple[Check, ...]
    when: tuple[int, ...]
    always: tuple[int, ...]

    @staticmethod
    def of(iteration: Iteration, statement: Iterable[Rel], when: Iterable[Rel]) -> Plan:
        statement, when = tuple(statement), tuple(when)
        dynamics = Dynamics.of(iteration)
        program = dynamics.program
        checks = tuple(Check.of(program, relation) for relation in statement)
        # A claim on Y[t+1] counts only if the sequence is still allowed at t + 1.
        ahead = reach((*statement, *when))
        always = (shift(rel, steps) for rel in iteration.always for steps in range(ahead + 1))
        return Plan(
            dynamics, checks, tuple(map(program.add, when)), tuple(map(program.add, always))
        )

    @property
    def outputs(self) -> tuple[int, ...]:
        sides = (r for check in self.checks for r in (check.truth, check.left, check.right))
        return (*sides, *self.when, *self.always)

    @cached_property
    def claim(self) -> Routine:
        return Routine(self.dynamics.program, self.outputs, self.dynamics.state)

    def is_equation(self, check: Check) -> bool:
        return self.dynamics.program[check.truth].op == "zero"


def rank(margin: arb) -> float:
    """A double that increases with the margin, even with one far too small for a double."""
    mantissa, exponent = map(int, margin.mid().man_exp())
    top = exponent + mantissa.bit_length() - 1
    if top >= FAINT or not mantissa:
        return float(margin)
    size = abs(mantissa) / (1 << mantissa.bit_length() - 1)
    return math.ldexp(1 if mantissa > 0 else -1, FAINT) / (FAINT + 2 - (max(top, -(2**60)) + size))
