"""Remove an n-th root by raising both sides of the goal to the n-th power."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.formula.tree import ZERO, Rel
from proofs.prover.facts.known import Known, Sign, algebra, lemma
from proofs.prover.moves.goal import Goal, Move


def raise_to_power(goal: Goal, x: int) -> Iterator[Move]:
    context, ring = goal.context, goal.ring
    equations = [s.equation.poly for s in context.solved if s.variable == x]
    if not (equations and ring.is_binomial(equations[0], x) and ring.is_binomial(goal.poly, x)):
        return
    constant = ring.coefficients(goal.poly, x)[0]
    n = int(equations[0].degrees()[x])
    sign: Sign = "<" if goal.strict else "<="

    def attempt(allowance: int) -> Known | None:
        for larger in (constant, goal.poly - constant):
            smaller = larger - goal.poly
            if not (context.allows(larger) and context.allows(larger**n - smaller**n, goal.strict)):
                continue
            powers = context.prove(larger**n - smaller**n, allowance, goal.strict)
            if powers and (base := context.prove(larger, allowance)):
                a, b = ring.later(smaller), ring.later(larger)
                premises = (
                    algebra(Rel("<=", ZERO, b), base.term),
                    algebra(Rel(sign, a**n, b**n), powers.term),
                )
                name = "root_lt" if goal.strict else "root_le"
                return Known(goal.poly, sign, lemma(name, Rel(sign, a, b), *premises))
        return None

    context.budget.spend(len(goal.poly) ** min(n, 4) / 2000)
    sides = (constant, goal.poly - constant)
    if any(context.allows(b) and context.allows(b**n - (b - goal.poly) ** n) for b in sides):
        yield Move(0, attempt)
