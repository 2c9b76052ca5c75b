"""Use a lower and an upper bound of one variable together."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, product
from math import comb

from proofs.formula.ratio import Poly
from proofs.prover.facts.known import Known
from proofs.prover.moves.cases import split
from proofs.prover.moves.goal import Goal, Move

MOST_HALVINGS = 40


def interpolate(goal: Goal, x: int) -> Iterator[Move]:
    """Write the goal in powers of the distances to the two ends (the Bernstein form)."""
    allows = goal.context.allows
    for low, high in islice(product(*goal.linear_bounds(x)), 6):
        width, weights = _bernstein(goal, x, low.poly, high.poly)
        if width.is_zero() or not all(map(allows, weights)):
            continue
        if allows(width, strict=True):
            yield Move(0, partial(_combine, goal, low, high, width, weights))
        elif allows(width) and not allows(-width):
            yield Move(1, partial(split, goal, -width))


def _bernstein(goal: Goal, x: int, low: Poly, high: Poly) -> tuple[Poly, list[Poly]]:
    """width^n · goal = Σ weight_j · low^j · high^(n − j)."""
    (b, a), (d, c) = goal.ring.coefficients(low, x), goal.ring.coefficients(high, x)
    coefficients = goal.ring.coefficients(goal.poly, x)
    n = len(coefficients) - 1
    goal.context.budget.spend(n * n * len(goal.poly) * (len(low) + len(high)) / 2000)
    # width·x = d·low − b·high and width·1 = −c·low + a·high, by Horner's rule.
    weights = [coefficients[n]]
    for k in range(1, n + 1):
        zero = goal.ring.zero
        weights = [
            d * left - b * right + coefficients[n - k] * comb(k, j) * (-c) ** j * a ** (k - j)
            for j, (left, right) in enumerate(zip([zero, *weights], [*weights, zero], strict=True))
        ]
    return a * d - b * c, weights


def _combine(
    goal: Goal, low: Known, high: Known, width: Poly, weights: list[Poly], allowance: int
) -> Known | None:
    n = len(weights) - 1
    positive = goal.context.prove(width, allowance, strict=True)
    parts = [(weight, low**j * high ** (n - j)) for j, weight in enumerate(weights)]
    total = positive and goal.sum_of(parts, allowance)
    if not (positive and total):
        return None
    if goal.strict and not total.strict:
        return _away_from_an_end(
            goal, low, total.gives(goal.ring, goal.poly, positive**n), allowance
        )
    return goal.follows(total, positive**n)


def _away_from_an_end(goal: Goal, low: Known, weak: Known, allowance: int) -> Known | None:
    """No one term is positive on the whole closed interval, so take its lower end apart."""
    return None if low.strict or weak.sign == "==" else split(goal, -low.poly, allowance)


def _halves(goal: Goal, x: int) -> Iterator[Poly]:
    """Where to cut the latest interval of x: at its middle, or further out if it has one end."""
    lower, upper = goal.linear_bounds(x)
    if goal.poly.degrees()[x] < 2 or len(lower) + len(upper) > MOST_HALVINGS:
        return
    if lower and upper:
        low, high = lower[0].poly, upper[0].poly
        yield -high.derivative(x) * low - low.derivative(x) * high
    elif bounds := lower or upper:
        end = bounds[0].poly
        yield end - 2 ** (len(bounds) - 1) * (1 if lower else -1) * end.derivative(x)
    else:
        yield goal.ring.generators[x]


def bisect_alone(goal: Goal, x: int) -> Iterator[Move]:
    """A positive polynomial in one variable always yields to enough halvings."""
    if len(goal.variables) == 1:
        for cut in _halves(goal, x):
            if len(goal.ring.variables(cut)) == 1:
                yield Move(0, partial(split, goal, cut))


def bisect(goal: Goal, x: int) -> Iterator[Move]:
    for cut in _halves(goal, x):
        yield Move(1, partial(split, goal, cut))
