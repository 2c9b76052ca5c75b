"""Power series with ball coefficients, and bounds on what their truncation leaves out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from flint import arb, arb_poly

from numerics.orbit.horizon.method import Unsuitable
from proofs.errors import InputError

ONE, X = arb_poly([1]), arb_poly([0, 1])
HALF = arb(1) / 2
EXPONENTS = 4096
MAX_BITS = 7000


def order_for(bits: int) -> int:
    """How many terms to take: more of them cost set-up time, and fewer cost plain steps."""
    if bits > MAX_BITS:
        raise InputError("the series for far horizons reach 2,000 digits. Ask for fewer")
    return min(bits // 2, max(200, bits // 6)) + 4


def divide(top: arb_poly, bottom: arb_poly, order: int) -> arb_poly:
    """The first `order` terms of a quotient."""
    below, terms = bottom.coeffs()[1:], list[arb]()
    for k in range(order):
        known = sum((b * c for b, c in zip(below, reversed(terms), strict=False)), arb(0))
        terms.append((top[k] - known) / bottom[0])
    return arb_poly(terms)


def log_of(top: arb_poly, bottom: arb_poly, order: int) -> arb_poly:
    """The logarithm of a quotient whose value at 0 is 1."""
    slope = divide(top.derivative(), top, order - 1) - divide(
        bottom.derivative(), bottom, order - 1
    )
    return slope.integral()


def majorant(poly: arb_poly, radius: arb) -> arb:
    """A bound on |poly| over the complex disc of this radius."""
    return arb_poly([c.abs_upper() for c in poly.coeffs()])(radius).upper()


def quotient_bound(top: arb_poly, bottom: arb_poly, radius: arb) -> arb:
    """A bound on |top/bottom| over the disc, which is infinite unless it has no pole there."""
    least = abs(bottom[0]) - radius * majorant(bottom.right_shift(1), radius)
    return (majorant(top, radius) / least).upper() if least > 0 else arb.pos_inf()


def largest_radius(allowed: Callable[[arb], bool], top: int = EXPONENTS) -> arb:
    """The largest power of two, up to 2^top, that passes a test which all smaller ones pass."""
    low, high = -EXPONENTS, top + 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if allowed(arb(2) ** middle) else (low, middle)
    if not allowed(arb(2) ** low):
        raise Unsuitable
    return arb(2) ** low


def eliminate(
    target: arb_poly, columns: Iterable[tuple[int, arb_poly]]
) -> tuple[list[arb], arb_poly]:
    """Weights for the columns, each of which begins at the order given, and what they leave over.

    The weights are plain numbers. Their rounding is no error: it shows in what is left over.
    """
    weights = []
    for order, column in columns:
        weights.append((target[order] / column[order]).mid())
        target -= column * weights[-1]
    return weights, target


@dataclass(frozen=True)
class Residual:
    """A function with known first terms, analytic and at most `ceiling` on a disc."""

    terms: arb_poly
    order: int
    radius: arb
    ceiling: arb

    def tail(self, x: arb) -> arb:
        """The unknown terms at |z| ≤ x. By Cauchy, the k-th coefficient is at most M/r^k."""
        ratio = x / self.radius
        return (self.ceiling * ratio**self.order / (1 - ratio)) if ratio < 1 else arb.pos_inf()

    def bound(self, x: arb, vanishing: int = 0) -> arb:
        """A bound on |f(z)/z^vanishing| for |z| ≤ x, when f is known to vanish to that order."""
        known = majorant(self.terms.right_shift(vanishing), x)
        return (known + self.tail(x) / x**vanishing).upper()


def within(bound: arb) -> arb:
    """The ball of all numbers up to this size."""
    return arb(0, bound.abs_upper()) if bound.is_finite() else arb.nan()


def whole(estimate: arb, most: int) -> int:
    """An estimate as a count from 1 to `most`."""
    if not estimate.mid() < most:
        return most
    return int(estimate.mid().max(arb(1)).mid().ceil().fmpz())
