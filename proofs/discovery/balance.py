"""Dominant balance: the power of t at which the largest terms of a nonlinear step cancel."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import sympy

from proofs.discovery.region import TIME
from proofs.discovery.series import ONE, ZERO, Expander, Monomial, Scale
from proofs.symbolic import Scalar, factored, grouped


@dataclass(frozen=True)
class Force:
    """coefficient · x^degree · t^power."""

    coefficient: Scalar
    degree: Scalar
    power: Scalar


def forces(expander: Expander, drift: Scalar, x: Scalar, direction: int) -> list[Force]:
    """The largest parts of the drift, as x → 0 (direction −1) or x → ∞ (direction 1)."""
    by_degree: dict[Scalar, Scalar] = defaultdict(lambda: ZERO)
    for part, weight in grouped(drift, [x]).items() if drift.has(TIME) else [(drift, ONE)]:
        if part.has(TIME):
            return []
        for coefficient, scale in expander.of(part.subs(x, TIME**direction)).terms:
            by_degree[scale.power * direction] += weight * coefficient
    found = []
    for degree, weight in by_degree.items():
        for coefficient, scale in expander.of(weight).terms[:1]:
            if scale.rate == 1 and scale.log == 0:
                found.append(Force(coefficient, degree, scale.power))
    return found


def power_law(expander: Expander, drift: Scalar, x: Scalar, direction: int) -> Monomial | None:
    """c·t^p, with c > 0 and p of this sign, at which the largest terms of x' = drift cancel."""
    region = expander.region
    found = forces(expander, drift, x, direction)
    for a, b in combinations([Force(ZERO, ONE, -ONE), *found], 2):
        if not region.sign(a.degree - b.degree):
            continue
        p = region.tidy((b.power - a.power) / (a.degree - b.degree))
        if region.sign(p) != direction:
            continue
        # The derivative of c·t^p is a force like the others: p·x/t.
        everything = [Force(-p, ONE, -ONE), *found]
        excess = [region.sign(f.power - a.power + (f.degree - a.degree) * p) for f in everything]
        if max(excess) == 0:
            largest = [f for f, above in zip(everything, excess, strict=True) if above == 0]
            if (coefficient := _balancing(expander, largest)) is not None:
                return coefficient, Scale(p)
    return None


def _balancing(expander: Expander, largest: list[Force]) -> Scalar | None:
    """The c > 0 at which the forces cancel, if they also pull the sequence towards it."""
    region, weights = expander.region, defaultdict[Scalar, Scalar](lambda: ZERO)
    for force in largest:
        weights[force.degree] += force.coefficient
    degrees = [degree for degree, weight in weights.items() if not region.is_zero(weight)]
    if len(degrees) == 2:
        low, high = degrees if region.sign(degrees[1] - degrees[0]) > 0 else degrees[::-1]
        signs = [region.sign(weights[degree], generic=True) for degree in (low, high)]
        if signs == [1, -1]:
            return region.power(-weights[low] / weights[high], region.tidy(1 / (high - low)))
    elif len(degrees) == 3 and all(degree.is_number for degree in degrees):
        low, middle, high = sorted(degrees)
        c, b, a = (weights[degree] for degree in (low, middle, high))
        signs = [region.sign(weight, generic=True) for weight in (c, a)]
        if middle - low == high - middle and signs == [1, -1]:
            root = (b + sympy.sqrt(factored(b**2 - 4 * a * c))) / (-2 * a)
            return region.power(root, 1 / (middle - low))
    return None
