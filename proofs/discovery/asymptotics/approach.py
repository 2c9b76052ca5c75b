"""Where a nonlinear step leads: to a fixed point, or along a power of t."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import sympy

from proofs.discovery.asymptotics.motion import SIDES, Motion, limits
from proofs.discovery.asymptotics.region import CLEAR, TIME, Unsupported, plain
from proofs.discovery.asymptotics.series import (
    CONSTANT,
    ONE,
    ZERO,
    Expander,
    Monomial,
    Scale,
    Series,
)
from proofs.formula.measures import measure
from proofs.formula.tree import T, Term
from proofs.study.conjecture import Recurrence
from proofs.symbolic import Scalar, factored, grouped

HIGHEST_DEGREE, SETTLING = 4, 60


def zeros(value: Scalar, x: Scalar) -> Iterator[Scalar]:
    """Where the formula may vanish, other than at 0, as far as square roots can say."""
    top = sympy.together(value).as_numer_denom()[0]
    radicands = {p.base for p in top.atoms(sympy.Pow) if p.has(x) and p.exp == sympy.S.Half}
    if len(radicands) == 1:
        # a + b·√r vanishes only where a² − b²·r does.
        radicand, root = radicands.pop(), sympy.Dummy()
        marked = sympy.expand(top.xreplace({sympy.sqrt(radicand): root}))
        top = sympy.expand(marked * marked.subs(root, -root)).subs(root, sympy.sqrt(radicand))
    top = sympy.expand(top)
    if top.is_polynomial(x) and sympy.degree(top, x) <= HIGHEST_DEGREE:
        found = sympy.roots(top, x, cubics=False, quartics=False)
        yield from (zero for zero in found if zero != 0 and zero.is_real is not False)


class Approach:
    """`gap` is zero along the sequence. It is a formula in x[t], x[t+1] and t."""

    def __init__(self, motion: Motion, run: Recurrence, expander: Expander, gap: Scalar) -> None:
        self.motion, self.run, self.expander, self.gap = motion, run, expander, gap
        self.region = expander.region
        self.x, self.following = map(self.region.scalar, (motion.now, motion.following))
        self.drift = (-gap / gap.diff(self.following)).subs(self.following, self.x)

    def first_terms(self, constant: Scalar) -> list[Monomial]:
        """The terms that linearising cannot give: none if it tends to 0 geometrically."""
        if self.drift.has(TIME):
            return self._driven()
        near_zero = self._near(self.drift, ZERO).size
        at_zero = not near_zero or self.expander.compare(near_zero, CONSTANT) < 0
        for point in [ZERO] * at_zero + list(zeros(self.drift, self.x)):
            closing = self._closing(point, constant) if self._is_approached(point) else None
            if closing is not None:
                return [(point, CONSTANT)] * (not self.region.is_zero(point)) + closing
        if law := power_law(self.expander, self.drift, self.x, 1):
            return [law]
        growth = forces(self.expander, self.drift, self.x, 1)[:1]
        if growth and self.region.sign(growth[0].degree - 1) > 0:
            raise Unsupported("the sequence seems to grow faster than any geometric one")
        raise Unsupported("the step has no attracting fixed point, and no power of t balances it")

    def _driven(self) -> list[Monomial]:
        for direction in (-1, 1):
            if law := power_law(self.expander, self.drift, self.x, direction):
                return [law]
        pull = self.expander.of(self.drift).leading[0]
        for point in zeros(pull, self.x):
            slope = pull.diff(self.x).subs(self.x, point)
            if self._is_approached(point) and self.region.sign(slope, generic=True) < 0:
                return [(point, CONSTANT)]
        return []

    def _near(self, value: Scalar, point: Scalar) -> Series:
        moved = point + 1 / TIME
        return self.expander.of(value.xreplace({self.x: moved, self.following: moved}))

    def _closing(self, point: Scalar, constant: Scalar) -> list[Monomial] | None:
        """How the distance to a fixed point shrinks, if not geometrically. None if it repels."""
        # Near the point the gap is a·δ^m − b·δ'^n, so that δ' = k·δ^r.
        (a, m), (b, n) = (
            self._near(self.gap.subs(fixed, point), point).leading
            for fixed in (self.following, self.x)
        )
        r = m.power / n.power
        if order := self.region.sign(r - 1):
            k = (-a / b) ** (-1 / n.power)
            doubly = Scale(stretch=-constant * r**TIME, trend=-1)
            return [(k ** (1 / (1 - r)), doubly)] if order > 0 else None
        if excess := self.region.sign(a - b) * self.region.sign(a + b):
            return [] if excess < 0 else None
        for side in (1,) if point == 0 else (1, -1):
            drift = side * self.drift.subs(self.x, point + side * self.x)
            if law := power_law(self.expander, drift, self.x, -1):
                return [(side * law[0], law[1])]
        return None

    def _is_approached(self, point: Scalar) -> bool:
        """Whether `always` allows it, and iterating in floats from some starts moves towards it."""
        now, start, values = self.motion.now, self.run.start, dict(self.region.cloud.point)
        target = plain(self.region.written(point))
        for side, sign in zip(SIDES, (1, -1), strict=True):
            limit = limits(self.run.always, now, side)
            if any(np.all(self.region.shares(sign * (end - target)) < -CLEAR) for end in limit):
                return False
        if self.motion.implicit:
            return True
        update, level = plain(self.motion.update), measure(target, values)[0]
        values[now], distances = values[Term(now.name, start, fixed=True)], []
        for index in range(start, start + SETTLING):
            distances.append(abs(values[now] - level))
            values[T] = np.float64(index)
            values[now] = measure(update, values)[0]
        farthest = np.fmax.reduce(distances[: SETTLING // 2])
        arrived = np.fmin.reduce(distances[1:]) < 1e-9 * distances[0]
        nearing = (distances[-1] < distances[-3]) & (distances[-1] < 0.9 * farthest)
        return bool(np.any(arrived | nearing))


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
