"""What is computed at each t, as registers of one program that every arithmetic runs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from numerics.arithmetic.evaluator import Routine
from numerics.orbit.iteration import Iteration
from numerics.orbit.orbit import Stepper
from proofs.formula.program import Program
from proofs.formula.tree import Rel, shift
from proofs.study.steps import reach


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
class Checklist:
    stepper: Stepper
    checks: tuple[Check, ...]
    when: tuple[int, ...]
    always: tuple[int, ...]

    @staticmethod
    def of(iteration: Iteration, statement: Iterable[Rel], when: Iterable[Rel]) -> Checklist:
        statement, when = tuple(statement), tuple(when)
        stepper = Stepper.of(iteration)
        program = stepper.program
        checks = tuple(Check.of(program, relation) for relation in statement)
        # A claim on Y[t+1] counts only if the sequence is still allowed at t + 1.
        ahead = reach((*statement, *when))
        always = (shift(rel, steps) for rel in iteration.always for steps in range(ahead + 1))
        return Checklist(
            stepper, checks, tuple(map(program.add, when)), tuple(map(program.add, always))
        )

    @property
    def outputs(self) -> tuple[int, ...]:
        sides = (r for check in self.checks for r in (check.truth, check.left, check.right))
        return (*sides, *self.when, *self.always)

    @cached_property
    def claim(self) -> Routine:
        return Routine(self.stepper.program, self.outputs, self.stepper.state)

    def is_equation(self, check: Check) -> bool:
        return self.stepper.program[check.truth].op == "zero"
