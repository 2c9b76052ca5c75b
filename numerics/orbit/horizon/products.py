"""Products of a rational function a(τ) over long stretches of large τ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from flint import arb, arb_poly

from numerics.orbit.horizon.series import (
    HALF,
    ONE,
    Residual,
    X,
    divide,
    eliminate,
    largest_radius,
    log_of,
    majorant,
    quotient_bound,
    within,
)
from numerics.orbit.horizon.variables import INDEX, Variables
from proofs.formula.ratio import Ratio, coefficients


@dataclass(frozen=True)
class AtInfinity:
    """scale · τ^degree · top(x)/bottom(x) with x = 1/τ, where top(0) = bottom(0) = 1."""

    scale: arb
    degree: int
    top: arb_poly
    bottom: arb_poly
    unit: bool
    """Whether it tends to exactly 1."""

    @staticmethod
    def of(ratio: Ratio, variables: Variables) -> AtInfinity:
        top, bottom = (coefficients(poly, INDEX)[::-1] for poly in (ratio.top, ratio.bottom))
        upper, lower = (
            arb_poly([arb(1), *(variables.ball(c) / variables.ball(part[0]) for c in part[1:])])
            for part in (top, bottom)
        )
        unit = len(top) == len(bottom) and top[0] == bottom[0]
        scale = arb(1) if unit else variables.ball(top[0]) / variables.ball(bottom[0])
        return AtInfinity(scale, len(top) - len(bottom), upper, lower, unit)

    @cached_property
    def radius(self) -> arb:
        """Of a disc on which top/bottom stays within 1/2 of 1."""
        change = self.top - self.bottom
        return largest_radius(lambda r: quotient_bound(change, self.bottom, r) <= HALF, top=-2)


def shifted_powers(degree: int, order: int) -> list[arb_poly]:
    """For each j, τ^(degree − j) at τ + 1, divided by τ^degree: x^j·(1 + x)^(degree − j)."""
    inverse = divide(ONE, ONE + X, order)
    factor = ((ONE + X) if degree > 0 else inverse) ** abs(degree)
    powers = []
    for j in range(order):
        powers.append(factor.truncate(order - j).left_shift(j))
        factor = (factor * inverse).truncate(order - j)
    return powers


def shifted_bound(weights: arb_poly, degree: int, radius: arb) -> arb:
    """A bound over the disc on the sum of `shifted_powers` with these weights."""
    return majorant(weights, radius / (1 - radius)) / (1 - radius) ** abs(degree)


class Products:
    """Finds Λ = c·ψ(τ) + Σ c_j·τ^−j with Λ(τ + 1) − Λ(τ) nearly log(top/bottom)."""

    def __init__(self, a: AtInfinity, order: int) -> None:
        self.a, r = a, a.radius
        differences = [p - ONE.left_shift(j) for j, p in enumerate(shifted_powers(0, order))]
        columns = enumerate([X, *differences[1 : order - 1]], start=1)
        (self.power, *weights), rest = eliminate(log_of(a.top, a.bottom, order), columns)
        self.series = arb_poly([arb(0), *weights])
        ceiling = 1 + abs(self.power) * r + 2 * shifted_bound(self.series, 0, r)
        self.residual = Residual(rest, order, r, ceiling)

    def settled(self, s: int) -> bool:
        """Whether |scale|·τ^degree stays on one side of 1 from here on."""
        return self.a.degree == 0 or self._rate(s) * self.a.degree > 0

    def between(self, s: int, t: int) -> arb:
        """The product of a(τ) over s ≤ τ < t."""
        sign = self.a.scale.sgn() if (t - s) % 2 else 1
        smooth = self._primitive(t) - self._primitive(s) + within(self._slip(s, t))
        return sign * (self._growth(s, t) + smooth).exp()

    def carried(self, s: int, t: int, degree: int) -> arb:
        """A bound on the sum over s ≤ k < t of k^degree·|a(k + 1)···a(t − 1)|."""
        x = 1 / arb(s)
        wobble = (abs(self.power) + abs(degree)) * x + 2 * majorant(self.series, x)
        middle = max(s + 1, t // 2)
        blocks = (self._block(u, v, t, degree) for u, v in ((s + 1, middle), (middle, t)))
        return (wobble + self._slip(s, t)).exp() * sum(blocks, arb(0))

    def _block(self, u: int, v: int, t: int, degree: int) -> arb:
        """The sum over u ≤ m ≤ v of a geometric and a power part. Each is monotone in m."""
        geometric = self._growth(u, t).max(self._growth(v, t)).exp()
        first, last = ((arb(t) / m) ** self.power * arb(m) ** degree for m in (u, v))
        total = (u * first).max(v * last) * _harmonic(u, v)
        if (rate := abs(self._rate(u))) > 0:
            total = total.upper().min((first.max(last) / -(-rate).expm1()).upper())
        return geometric * total

    def _primitive(self, t: int) -> arb:
        return self.power * arb(t).digamma() + self.series(1 / arb(t))

    def _slip(self, s: int, t: int) -> arb:
        return self.residual.bound(1 / arb(s), vanishing=1) * _harmonic(s, t)

    def _rate(self, t: int) -> arb:
        return abs(self.a.scale).log() + self.a.degree * arb(t).log()

    def _growth(self, s: int, t: int) -> arb:
        factorial = self.a.degree * (arb(t).lgamma() - arb(s).lgamma()) if self.a.degree else 0
        return (t - s) * abs(self.a.scale).log() + factorial


def _harmonic(u: int, v: int) -> arb:
    """At least the sum of 1/m over u ≤ m ≤ v."""
    return 1 / arb(u) + (arb(v) / u).log()
