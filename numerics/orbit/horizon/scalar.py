"""y(t + 1) = a(t)·y(t) + b(t) with rational a and b.

A truncated series z nearly obeys the step. Then y − z is multiplied by a at each step, apart
from the residual of z, which is bounded and summed.
"""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, arb_poly

from numerics.orbit.horizon.method import NEVER, Unsuitable
from numerics.orbit.horizon.products import AtInfinity, Products, shifted_bound, shifted_powers
from numerics.orbit.horizon.series import (
    Residual,
    divide,
    eliminate,
    majorant,
    order_for,
    within,
)
from numerics.orbit.horizon.variables import INDEX, Variables
from proofs.formula.ratio import Ratio


class Scalar:
    """The step with coefficients (a, b). `wait` and `leap` are as for a `Method`."""

    def __init__(self, step: tuple[Ratio, Ratio], variables: Variables, bits: int) -> None:
        if step[0].is_zero:
            raise Unsuitable
        ratios = [ratio for ratio in step if not ratio.is_zero]
        # Series in τ = t + shift start sooner if the poles, such as −4L/μ, are moved near 0.
        centred = {
            shift: _centred(ratios, variables, shift) for shift in _shifts(ratios, variables)
        }
        self._shift = min(centred, key=lambda shift: _reach(centred[shift]) - shift)
        a, *b = centred[self._shift]
        self._products = Products(a, order_for(bits))
        self._particular = _Particular(a, b[0], order_for(bits)) if b else None
        self._ready = self._threshold(_reach(centred[self._shift]) // 8, bits) - self._shift

    def wait(self, t: int) -> int:
        return max(0, self._ready - t)

    def leap(self, t: int, y: arb, target: int) -> arb:
        s, t, z = t + self._shift, target + self._shift, self._particular
        product = self._products.between(s, t)
        if z is None:
            return product * y
        error = z.misfit(s, t) * self._products.carried(s, t, z.b.degree)
        return z(t) + product * (y - z(s)) + within(error)

    def _threshold(self, s: int, bits: int) -> int:
        residuals = [self._products.residual, *(self._particular.parts if self._particular else ())]
        while s < NEVER:
            small = all(s * part.tail(1 / arb(s)) < arb(2) ** -bits for part in residuals)
            if small and self._products.settled(s):
                return s
            s += s // 4
        raise Unsuitable


class _Particular:
    """z(τ) = scale·τ^degree·(Z(x) + ψ(τ)·H(x)) with x = 1/τ, where H = 0 unless at resonance."""

    def __init__(self, a: AtInfinity, b: AtInfinity, order: int) -> None:
        # If a → 1, the leading terms of z(τ + 1) and a·z(τ) cancel, so z is an order larger.
        self.b, self._lag, rise = b, int(a.unit), max(a.degree, 0)
        self._degree, r = b.degree - rise + self._lag, a.radius.min(b.radius)
        factor = (divide(a.top, a.bottom, order) * a.scale).left_shift(rise - a.degree)
        moved = shifted_powers(self._degree, order)
        columns = [
            (j + self._lag, (moved[j].left_shift(rise) - factor.left_shift(j)).truncate(order))
            for j in range(order - self._lag)
        ]

        def ceiling(weights: arb_poly) -> arb:
            return shifted_bound(weights, self._degree, r) + 2 * abs(a.scale) * majorant(weights, r)

        # At resonance a power of τ solves the step without b, so no multiple of it helps.
        free = next((j for j, (k, column) in enumerate(columns) if column[k].contains(0)), None)
        shape, miss = arb_poly([]), arb_poly([])
        if free is not None:
            if not a.unit:
                raise Unsuitable
            later, miss = eliminate(-columns[free][1], columns[free + 1 :])
            shape = arb_poly([arb(1), *later]).left_shift(free)
            after = sum((moved[j] * h for j, h in enumerate(shape.coeffs())), arb_poly([]))
            # ψ(τ + 1) − ψ(τ) = x, which supplies the missing order.
            columns[free] = free + 1, after.left_shift(1).truncate(order)
        target = divide(b.top, b.bottom, order - self._lag).left_shift(self._lag)
        weights, rest = eliminate(target, columns)
        share = arb(0)
        if free is not None:
            share, weights[free] = weights[free], arb(0)
        self._series, self._logarithmic = arb_poly(weights), shape * share
        self.parts = (
            Residual(rest, order, r, 2 + ceiling(self._series) + ceiling(self._logarithmic)),
            Residual(miss * share, order, r, ceiling(self._logarithmic)),
        )

    def __call__(self, t: int) -> arb:
        x = 1 / arb(t)
        inner = self._series(x) + arb(t).digamma() * self._logarithmic(x)
        return self.b.scale * arb(t) ** self._degree * inner

    def misfit(self, s: int, t: int) -> arb:
        """A bound on |z(τ + 1) − a·z(τ) − b|/τ^(degree of b) for s ≤ τ < t."""
        plain, logarithmic = (part.bound(1 / arb(s), self._lag) for part in self.parts)
        return abs(self.b.scale) * (plain + arb(t).log() * logarithmic)


def _shifts(ratios: Sequence[Ratio], variables: Variables) -> set[int]:
    """No shift, and the mean of each denominator's roots."""
    polys = [variables.balls(ratio.bottom, INDEX) for ratio in ratios]
    means = (p[n - 1] / (n * p[n]) for p in polys if (n := p.degree()) > 0)
    return {0, *(int(mean.mid().floor().fmpz()) for mean in means if abs(mean) < NEVER)}


def _centred(ratios: Sequence[Ratio], variables: Variables, shift: int) -> list[AtInfinity]:
    t = variables.variable(INDEX) - variables.number(shift)
    return [AtInfinity.of(ratio.at(INDEX, t), variables) for ratio in ratios]


def _reach(functions: Sequence[AtInfinity]) -> int:
    """A τ at which the series have begun to converge quickly."""
    return max(int((16 / function.radius).fmpz()) for function in functions)
