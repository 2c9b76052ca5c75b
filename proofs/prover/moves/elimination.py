"""Put a bound in place of a variable in which the goal is monotone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from proofs.budget import OutOfWork
from proofs.formula.ratio import CONSTANT, MOST_TERMS, Poly
from proofs.formula.tree import Op
from proofs.prover.facts.known import Known
from proofs.prover.moves.cases import where_a_factor_vanishes
from proofs.prover.moves.goal import Goal, Move


@dataclass(frozen=True)
class Division:
    """scale · dividend = quotient · divisor + remainder, where the scale seems to be positive."""

    scale: Poly
    quotient: Poly
    remainder: Poly

    def multiplier(self, goal: Goal, allowance: int) -> Known | None:
        return goal.context.prove(self.scale, allowance, strict=True)


def divide(goal: Goal, dividend: Poly, divisor: Poly, x: int) -> Division | None:
    goal.context.budget.spend(0.2)
    try:
        parts = goal.ring.divide(dividend, divisor, x)
    except OutOfWork:
        return None
    goal.context.budget.spend(len(parts[2]) / 100)
    for sign in (1, -1):
        if goal.context.allows(sign * parts[0], strict=True):
            return Division(*(sign * part for part in parts))
    return None


def by_own_bounds(goal: Goal, x: int) -> Iterator[Move]:
    # Rounding a constant such as sqrt(2) loses any exact cancellation, so it is left to the end.
    ranks = goal.ring.ranks
    cost = int(ranks[x][0] == CONSTANT < ranks[goal.variables[0]][0])
    return _eliminations(goal, x, [h for h in goal.hypotheses(x) if goal.leads(x, h)], cost)


def by_cancelling(goal: Goal, x: int) -> Iterator[Move]:
    """Use a bound on another variable of the goal to remove x, if that shortens the goal."""
    others = [
        h
        for h in goal.hypotheses(x)
        if not goal.leads(x, h) and len(h.poly) <= len(goal.poly)
        if set(goal.ring.variables(h.poly)) <= set(goal.variables)
    ]
    return _eliminations(goal, x, others, cost=0, longest=len(goal.poly) - 1)


def by_other_hypotheses(goal: Goal, x: int) -> Iterator[Move]:
    return _eliminations(goal, x, [h for h in goal.hypotheses(x) if not goal.leads(x, h)], cost=1)


def _eliminations(
    goal: Goal, x: int, hypotheses: list[Known], cost: int, longest: int = MOST_TERMS
) -> Iterator[Move]:
    """goal = q·h + r, with q ≥ 0 and r ≥ 0."""
    allows, found = goal.context.allows, []
    for known in hypotheses:
        if known.poly.degrees()[x] > goal.poly.degrees()[x]:
            continue
        division = divide(goal, goal.poly, known.poly, x)
        if (
            division
            and len(division.remainder) <= longest
            and (known.sign == "==" or allows(division.quotient))
            and allows(division.remainder, goal.strict and not known.strict)
        ):
            found.append((known, division))
    for known, division in sorted(found, key=lambda pair: len(pair[1].remainder)):
        yield Move(cost, partial(eliminate, goal, known, division))


def eliminate(goal: Goal, known: Known, division: Division, allowance: int) -> Known | None:
    parts = [(division.remainder, Known.number(goal.ring, 1))]
    if known.sign != "==":
        parts.insert(0 if known.strict else 1, (division.quotient, known))
    multiplier = division.multiplier(goal, allowance)
    total = multiplier and goal.sum_of(parts, allowance)
    if total and known.sign == "==":
        total += known.scaled(goal.ring, division.quotient)
    return goal.follows(total, multiplier) if total else None


def by_contraposition(goal: Goal, x: int) -> Iterator[Move]:
    """For an implicit bound h: from h = q·goal + r with q > 0 and r ≤ 0."""
    allows = goal.context.allows
    # An equation such as x² + x = 1 is a bound on both sides. Pure roots have a move of their own.
    equations = [s.equation for s in goal.context.solved if s.variable == x]
    mixed = [e for e in equations if not goal.ring.is_binomial(e.poly, x)]
    for known in [
        *goal.hypotheses(x),
        *mixed,
        *(e.negated(goal.ring) for e in mixed),
    ]:
        if known.poly.degrees()[x] > goal.poly.degrees()[x] and goal.leads(x, known):
            division = divide(goal, known.poly, goal.poly, x)
            if not (division and allows(division.quotient) and allows(-division.remainder)):
                continue
            if allows(division.quotient, True):
                yield Move(int(x != goal.variables[0]), partial(_invert, goal, known, division))
            else:
                moves = where_a_factor_vanishes(goal, division.quotient)
                yield from (replace(move, cost=1) for move in moves)


def _invert(goal: Goal, known: Known, division: Division, allowance: int) -> Known | None:
    lead = division.multiplier(goal, allowance)
    slack = lead and goal.sum_of([(-division.remainder, Known.number(goal.ring, 1))], allowance)
    slope = slack and goal.context.prove(division.quotient, allowance, strict=True)
    return goal.follows(lead * known + slack, slope) if lead and slack and slope else None


def by_integrality(goal: Goal, x: int) -> Iterator[Move]:
    """An integer above −1 is not negative."""
    context = goal.context

    def attempt(allowance: int) -> Known | None:
        above = context.prove(goal.poly + 1, allowance, strict=True)
        return goal.follows(context.sharpened(above)) if above else None

    rounded = x == goal.variables[0] and isinstance(goal.ring.meanings[x], Op)
    if rounded and not goal.strict and all(map(context.is_whole, goal.variables)):
        yield Move(1, attempt)
