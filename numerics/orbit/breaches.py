"""Where the one sequence of an iteration first breaks a hypothesis."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from numerics.arithmetic.balls import precision, truth
from numerics.arithmetic.evaluator import Evaluator
from numerics.arithmetic.values import Assumptions
from numerics.orbit.checklist import Checklist
from numerics.orbit.iteration import Iteration
from numerics.orbit.orbit import Orbit
from proofs.formula.tree import Rel

WATCHED_STEPS = 1000
"""`always` is checked at this many first steps, where later indices are reached by leaps."""
BITS = 192


def broken_start(iteration: Iteration, values: Mapping[str, Fraction]) -> str | None:
    """Why the first terms are not allowed at these values, if they are not."""
    explicit = iteration.explicit
    conditions = [Rel(rel.op, explicit(rel.left), explicit(rel.right)) for rel in iteration.initial]
    return Assumptions(conditions).broken(values)


def first_breach(iteration: Iteration, values: Mapping[str, Fraction]) -> tuple[int, Rel] | None:
    """The first of the watched indices at which a condition certainly fails, and the condition."""
    if not iteration.always:
        return None
    checklist = Checklist.of(iteration, (), ())
    with precision(BITS):
        orbit = Orbit(checklist.stepper, values)
        conditions = Evaluator(checklist.claim, checklist.claim.constants(values))
        for t in range(iteration.start, iteration.start + WATCHED_STEPS):
            registers = conditions.run(t, orbit.advance(t))
            if any(truth(registers[register]) is None for register in checklist.always):
                registers = conditions.settle(t, orbit.state, orbit.exact.at(t))
            for relation, register in zip(iteration.always, checklist.always, strict=True):
                if truth(registers[register]) is False:
                    return t, relation
    return None
