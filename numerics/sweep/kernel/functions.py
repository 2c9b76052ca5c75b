"""Reciprocals, roots, logarithms, exponentials and powers of affine forms, with no use of libm.

Each is its value at the midpoint, times or plus a series in the relative error x, for |x| ≤ 1/2.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from math import factorial

from flint import arb

from numerics.arithmetic.balls import ball, precision
from numerics.sweep.kernel.affine import Affine, Truth, bound, total
from numerics.sweep.kernel.assembly import FALSE, Mask
from numerics.sweep.kernel.layout import pack
from numerics.sweep.kernel.reals import Double, Packed, U
from proofs.formula.operators import Arithmetic

LN2 = 0.6931471805599453
"""The double nearest to ln 2."""
EXACT_INTEGERS = 2.0**53
MAX_EXP_ARGUMENT = 2.0**40
CONSTANT_BITS = 192


def reciprocal(x: Affine) -> Affine:
    """1/(1 + x) = 1 − x + θ with |θ| ≤ 2x²."""
    mid = x.mid.lift(1) / x.mid
    slopes = {i: slope * mid * -mid for i, slope in x.slopes.items()}
    rest = bound(mid, _relative_error(x, abs(mid), 2 * U))
    return Affine(mid, rest, slopes).only(x.radius * 2 < abs(x.mid))


def sqrt(x: Affine) -> Affine:
    """√(1 + x) = 1 + x/2 + θ with |θ| ≤ x²/2."""
    mid, inverse = x.mid.sqrt(), x.mid.lift(1) / x.mid
    slopes = {i: slope / mid * 0.5 for i, slope in x.slopes.items()}
    rest = bound(mid, _relative_error(x, abs(inverse), 2 * U))
    return x.where(x.zero().holds, Affine(mid, rest, slopes).only(_well_above_zero(x, inverse)))


def log(x: Affine) -> Affine:
    """log(1 + x) = x + θ with |θ| ≤ x²."""
    mid, inverse = _point_log(x.mid), x.mid.lift(1) / x.mid
    slopes = {i: slope * inverse for i, slope in x.slopes.items()}
    rest = bound(mid, 16 * U, (_relative_error(x, abs(inverse), 0), 1))
    return Affine(mid, rest, slopes).only(_well_above_zero(x, inverse))


def exp(x: Affine) -> Affine:
    """exp(x) = 1 + x + θ with |θ| ≤ 0.6·x², where x is the absolute error."""
    mid, size = _point_exp(x.mid), abs(x.mid)
    slopes = {i: slope * mid for i, slope in x.slopes.items()}
    rest = bound(mid, _relative_error(x, mid.lift(1), size.multiply_add(16 * U, 32 * U)))
    return Affine(mid, rest, slopes).only((x.radius <= 0.5) & (size <= MAX_EXP_ARGUMENT))


def power(base: Affine, exponent: Affine) -> Affine:
    size = exp(exponent * log(abs(base)))
    whole = exponent.is_exact & exponent.mid.is_whole()
    signed = size.where((base.mid > 0) | (exponent.mid * 0.5).is_whole(), -size)
    vanishes = base.zero().holds & exponent.positive().holds
    return base.where(vanishes, signed.only((base.mid > 0) | whole))


def choose(condition: Truth, then: Affine, otherwise: Affine) -> Affine:
    return then.where(condition.holds, otherwise.only(condition.fails))


def keeping_integers(op: str, operation: Callable[..., Affine], x: Affine, y: Affine) -> Affine:
    """+ − × or /, with no error at all where whole numbers give a whole number.

    That lets a threshold such as t ≥ 4K be decided at the very step where it is met.
    """
    value: Packed = ON_MIDPOINTS[op](x.mid, y.mid)
    exact = x.is_exact & y.is_exact
    for number in (x.mid, y.mid, value):
        exact &= number.is_whole() & (abs(number) < EXACT_INTEGERS)
    return Affine(value).where(exact, operation(x, y))


def _well_above_zero(x: Affine, inverse: Packed) -> Mask:
    return (x.radius * 2 < x.mid) & (inverse > 0)


def _relative_error(x: Affine, scale: Packed, rounding: Packed | float) -> Packed:
    """rounding + scale·slack + 2·(scale·spread)²: all that the slopes do not account for."""
    q = total((x.spread, scale))
    square = total((q, q))
    return total((scale.lift(rounding), 1), (x.slack, scale), (square, 2)) or scale


def _point_log(x: Packed) -> Packed:
    """log(2^e·f) = e·ln 2 + 2·artanh(s) with s = (f − 1)/(f + 1), to a relative error of 16·U."""
    f, e = x.split()
    high = f > 2**0.5
    f, e = (f * 0.5).where(high, f), (e + 1).where(high, e)
    s = (f - 1) / (f + 1)
    series = _polynomial([2 / (2 * k + 1) for k in range(11)], s * s)
    return x.widen(e.multiply_add(LN2, s * series))


def _point_exp(x: Packed) -> Packed:
    """exp(x) = 2^n·exp(r) with |r| ≤ 0.36, to a relative error of (8|x| + 16)·U."""
    argument = x.narrow()
    n = argument.multiply_add(1 / LN2, 0.5).floor()
    series = _polynomial([1 / factorial(k) for k in range(14)], n.multiply_add(-LN2, argument))
    return x.scaled(series, n)


def _polynomial(coefficients: Sequence[float], x: Double) -> Double:
    value = Double.lift(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = value.multiply_add(x, coefficient)
    return value


ON_MIDPOINTS: Mapping[str, Callable[..., Packed]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def joined(kind: type[Packed], parts: Sequence[Double]) -> Affine:
    """The form whose midpoint and radius have these parts."""
    return Affine(kind.join(parts[: kind.PARTS]), abs(kind.join(parts[kind.PARTS :])))


def literal(kind: type[Packed], value: Callable[[], arb]) -> Affine:
    """A constant, enclosed in Arb while the code is written."""
    with precision(CONSTANT_BITS):
        parts = pack(kind, value())
    form = joined(kind, [Double.lift(part) for part in parts])
    return Affine(form.mid) if parts[kind.PARTS] == 0 else form


def affine_forms(kind: type[Packed]) -> Arithmetic[Affine]:
    """The arithmetic in one number format. Its tests give a `Truth`."""
    return Arithmetic(
        number=lambda value: literal(kind, lambda: ball(value)),
        add=operator.add,
        subtract=operator.sub,
        negate=operator.neg,
        multiply=operator.mul,
        divide=lambda x, y: x * reciprocal(y),
        power=power,
        sqrt=sqrt,
        log=log,
        exp=exp,
        absolute=operator.abs,
        minimum=Affine.min,
        maximum=Affine.max,
        floor=Affine.floor,
        # These are left to Arb, like all that the kernel cannot enclose.
        factorial=lambda n: n.only(FALSE),
        binomial=lambda n, k: (n + k).only(FALSE),
        times_pi=lambda x: literal(kind, arb.pi) * x,
        vanish=Affine.vanish,
        positive=Affine.positive,
        nonnegative=Affine.nonnegative,
        zero=Affine.zero,
        choose=choose,
    )
