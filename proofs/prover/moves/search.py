"""Show that a polynomial is non-negative, by reducing it to simpler ones.

Each move replaces the goal by goals that hold at every sample point, so the first move offered
usually succeeds. The `allowance` bounds how often a path may take a later or a costlier move.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import reduce
from itertools import product

from proofs.budget import Budget
from proofs.formula.ratio import Poly, Ring, constant_of, fraction
from proofs.formula.tree import PI
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import FUNCTIONS, constants
from proofs.prover.facts.cloud import Cloud
from proofs.prover.facts.known import Known
from proofs.prover.moves import (
    cases,
    elimination,
    interval,
    logarithms,
    powers,
    quadratic,
    radicals,
    tangents,
)
from proofs.prover.moves.goal import Goal, Move

SIMPLIFYING = (
    elimination.by_own_bounds,
    radicals.raise_to_power,
    quadratic.complete_the_square,
    interval.interpolate,
    elimination.by_contraposition,
    powers.clear_exponent,
    powers.on_vanishing_base,
    powers.by_a_likely_bound,
    logarithms.take_logarithms,
    cases.on_extremum,
    interval.bisect_alone,
    elimination.by_cancelling,
)
EXPLORING = (
    cases.on_tight_integer,
    elimination.by_integrality,
    logarithms.combine_many,
    tangents.against_a_power,
    cases.on_slope,
    cases.on_alternative,
    elimination.by_other_hypotheses,
    cases.on_sides,
    logarithms.combine,
    powers.by_bounds_on_the_base,
    cases.on_rival_bounds,
    cases.on_integer,
    tangents.where_tightest,
    interval.bisect,
)
CLOSE = 1e-2
"""A smaller margin between constants needs more than their usual bounds."""
TIED = 1e-150
"""A smaller one is rounding: only an identity can settle the goal."""


def empty_context(cloud: Cloud, budget: Budget) -> Context:
    """A context over the cloud's variables that has this search and every function."""
    return Context(Ring(cloud.order), cloud, budget, prove, FUNCTIONS)


def prove(context: Context, poly: Poly, allowance: int, strict: bool) -> Known | None:
    ring = context.ring
    if poly.is_constant():
        value = constant_of(poly)
        return Known.number(ring, value) if value > 0 or (value == 0 and not strict) else None
    margin = constants.margin(ring, poly)
    if margin is None or abs(margin) < TIED:
        return _in_general(context, poly, allowance, strict)
    if margin < 0:
        return None
    if margin > CLOSE and ring.variables(poly) != [ring.numbers.get(PI)]:
        return _in_general(context, poly, allowance, strict) or _by_digits(context, poly)
    return _by_digits(context, poly)


def _by_digits(context: Context, poly: Poly) -> Known | None:
    """It may take more digits than the sample points have, unless the constants cancel."""
    key = str(poly)
    if not (key in context.proved and context.proved[key].strict):
        rest, multiplier, zero = context.reduce(poly)
        if rest.is_constant() and (number := prove(context, rest, 0, strict=True)):
            return (number + zero).gives(context.ring, poly, multiplier)
        context.budget.spend(2)
        if not (proof := constants.positive(context, poly)):
            return None
        context.proved[key] = proof
    return context.proved[key]


def _in_general(context: Context, poly: Poly, allowance: int, strict: bool) -> Known | None:
    ring = context.ring
    if not context.allows(poly, strict):
        return None
    rest, multiplier, zero = context.reduce(poly)
    if not zero.poly.is_zero():
        proof = prove(context, rest, allowance, strict)
        return (proof + zero).gives(ring, poly, multiplier) if proof else None
    content, primitive = ring.primitive(poly)
    proof = _remembering(Goal(context, primitive, strict), allowance)
    return Known.number(ring, content) * proof if proof else None


def _remembering(goal: Goal, allowance: int) -> Known | None:
    context, key = goal.context, str(goal.poly)
    proof = context.proved.get(key)
    if proof and (proof.strict or not goal.strict):
        return proof
    if context.failed.get((key, goal.strict), -1) >= allowance:
        return None
    # Marked first, so that a goal met again on its own path fails there.
    context.failed[key, goal.strict] = allowance
    context.budget.spend(1 + len(goal.poly) / 20)
    proof = _search(goal, allowance)
    if proof:
        context.proved[key] = proof
    return proof


def _search(goal: Goal, allowance: int) -> Known | None:
    if proof := _by_a_zero_factor(goal, allowance):
        return proof
    signed, rest = _signed_factors(goal)
    if signed:
        if proof := _by_factors(goal, signed, rest, allowance):
            return proof
        # A hypothesis may speak of the product and not of its factors.
        allowance -= 1
    if allowance < 0:
        return None
    if len(goal.poly) > 1 and (proof := _term_by_term(goal, allowance)):
        return proof
    tried: list[int] = []
    for move in _moves(goal, allowance):
        left = allowance - move.cost - sum(cost <= move.cost for cost in tried)
        if left >= 0:
            if proof := move.attempt(left):
                return proof
            if move.cost == allowance == 0:
                break
            tried.append(move.cost)
    return None


def _moves(goal: Goal, allowance: int) -> Iterator[Move]:
    """First the moves that get rid of a variable, the highest in rank first; then the others."""
    for x, rule in product(goal.variables, SIMPLIFYING):
        yield from rule(goal, x)
    for rule, x in product(EXPLORING if allowance else (), goal.variables):
        yield from rule(goal, x)


def _by_a_zero_factor(goal: Goal, allowance: int) -> Known | None:
    """If one factor vanishes everywhere, the signs of the others do not matter."""
    context, ring = goal.context, goal.ring
    if goal.strict or not (context.allows(-goal.poly) and ring.is_product(goal.poly)):
        return None
    for factor, _ in ring.factor(goal.poly)[1]:
        if zero := context.prove_zero(factor, allowance):
            return goal.follows(zero.scaled(ring, goal.poly / factor))
    return None


def _signed_factors(goal: Goal) -> tuple[list[tuple[Poly, int]], Poly]:
    """The factors that are squares or seem to keep one sign, and the product of the others."""
    if not goal.ring.is_product(goal.poly):
        return [], goal.poly
    signed, rest = [], goal.poly
    for factor, times in goal.ring.factor(goal.poly)[1]:
        options = [f for f in (factor, -factor) if goal.context.allows(f)]
        if len(options) == 1 or times % 2 == 0:
            signed.append((options[0] if options else factor, times))
            rest = rest / signed[-1][0] ** times
    return signed, rest


def _by_factors(
    goal: Goal, signed: list[tuple[Poly, int]], rest: Poly, allowance: int
) -> Known | None:
    context, proofs = goal.context, []
    for factor, times in [*signed, (rest, 1)]:
        if times % 2 == 0 and not goal.strict:
            proofs.append(Known.square(goal.ring, factor) ** (times // 2))
        elif proof := context.prove(factor, allowance, goal.strict):
            proofs.append(proof**times)
        else:
            return None
    return goal.follows(reduce(operator.mul, proofs))


def _term_by_term(goal: Goal, allowance: int) -> Known | None:
    """Every coefficient is positive, and every variable is non-negative or squared."""
    context, ring = goal.context, goal.ring
    if any(coefficient < 0 for coefficient in goal.poly.coeffs()):
        return None
    used, exponents, coefficients = ring.table(goal.poly, str(goal.poly))
    variables = [ring.generators[x] for x in used]
    signs = [context.prove(x, allowance, True) or context.prove(x, allowance) for x in variables]
    total = Known.number(ring, 0)
    for coefficient, row in zip(coefficients, exponents, strict=True):
        term = Known.number(ring, fraction(coefficient))
        for variable, sign, times in zip(variables, signs, row, strict=True):
            if sign is None and times % 2:
                return None
            term *= sign**times if sign else Known.square(ring, variable) ** (times // 2)
        total += term
    return goal.follows(total)
