"""Decimal text for balls and rationals. Exponents may be as large as 10^(10^18)."""

from __future__ import annotations

from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq, fmpz

from numerics.arithmetic.balls import precision

Real: TypeAlias = arb | fmpq

MAX_EXPONENT_BITS = 2000
"""Beyond this the exponent alone would fill the screen."""
HALF = fmpq(1, 2)


def confirmed(value: Real, digits: int) -> str | None:
    """The value rounded to nearest, to as many of the digits as every point of the ball shares."""
    if not printable(value):
        return None
    if value == 0:
        return "0"
    if not (value > 0 or value < 0):
        return None
    if isinstance(value, arb):
        digits = min(digits, value.rel_accuracy_bits() * 31 // 100 + 2)
    for shown in range(digits, 0, -1):
        low, high = (_rounded(value, shown, side, nearest=True) for side in (-1, 1))
        if low == high:
            return low
    return None


def is_confirmed(value: Real, digits: int) -> bool:
    """Whether all of these digits are."""
    if not printable(value):
        return False
    return len({_rounded(value, digits, side, nearest=True) for side in (-1, 1)}) == 1


def outward(value: Real, digits: int) -> tuple[str, str]:
    """Decimals below and above every point of a printable ball."""
    return _rounded(value, digits, -1), _rounded(value, digits, 1)


def printable(value: Real) -> bool:
    if isinstance(value, fmpq):
        return True
    return value.is_finite() and all(
        part.man_exp()[1].bit_length() <= MAX_EXPONENT_BITS for part in (value.mid(), value.rad())
    )


def dyadic(value: arb) -> Fraction:
    """The midpoint of a ball of moderate size."""
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _rounded(value: Real, digits: int, side: int, *, nearest: bool = False) -> str:
    """The lower (-1) or upper (1) end, rounded away from the ball or to nearest."""
    bits = 4 * digits + 64
    if isinstance(value, arb):
        bits += value.mid().bits() + value.mid().man_exp()[1].bit_length()
        bits += value.rad().man_exp()[1].bit_length()
    with precision(bits):
        end = value if isinstance(value, fmpq) else value.lower() if side < 0 else value.upper()
        if end == 0:
            return "0"
        size = (abs(arb(end)).log() / arb.const_log10()).lower().floor().unique_fmpz()
        place = int(size or 0) - digits + 1
        # The logarithm may fall just short, and rounding may carry into a new digit.
        while abs(whole := _scaled(end, place, side, nearest)) >= fmpz(10) ** digits:
            place += 1
    return _text(whole, place)


def _scaled(end: Real, place: int, side: int, nearest: bool) -> fmpz:
    if isinstance(end, arb):
        scaled = end * arb(10) ** -place if place < 0 else end / arb(10) ** place
        end = (scaled.lower() if side < 0 else scaled.upper()).fmpq()
    else:
        end = end / fmpq(10) ** place
    if nearest:
        return (end + HALF).floor() if end > 0 else (end - HALF).ceil()
    return end.floor() if side < 0 else end.ceil()


def _text(whole: fmpz, place: int) -> str:
    sign, figures = "-" * (whole < 0), str(abs(whole))
    point = len(figures) + place
    if place > 0 or point < -4:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{point - 1}"
    if point <= 0:
        return f"{sign}0.{'0' * -point}{figures}"
    return f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")
