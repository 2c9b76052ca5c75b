"""Decimal output against the decimal module."""

import random
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

import pytest
from flint import arb, fmpq

from numerics.arithmetic.balls import precision
from numerics.arithmetic.digits import confirmed, is_confirmed, outward


def test_rationals_and_their_balls_round_as_decimal_does():
    draw = random.Random(0).randint
    for _ in range(300):
        p, q, digits = (
            draw(-(10**9), 10**9) * 10 ** draw(0, 9),
            draw(1, 10 ** draw(1, 25)),
            draw(1, 30),
        )
        low, near, high = (
            Context(digits, mode).divide(p, q)
            for mode in (ROUND_FLOOR, ROUND_HALF_UP, ROUND_CEILING)
        )
        assert tuple(map(Decimal, outward(fmpq(p, q), digits))) == (low, high)
        assert Decimal(confirmed(fmpq(p, q), digits)) == near
        with precision(200):
            lower, upper = map(Decimal, outward(arb(fmpq(p, q)), digits))
        assert lower <= low <= high <= upper


@pytest.mark.parametrize(
    ("ball", "shown"),
    [("3.14159 +/- 0.001", "3.14"), ("0.99999 +/- 0.0001", "1.00"), ("0 +/- 1e-9", None)],
)
def test_only_shared_digits_are_shown(ball, shown):
    assert confirmed(arb(ball), 10) == shown
    assert not is_confirmed(arb(ball), 10)


def test_enormous_exponents_print():
    with precision(200):
        tiny = 7 * arb(10) ** -(10**17)
    assert confirmed(tiny, 3) == "7.00e-100000000000000000"
    assert outward(tiny, 3) == ("6.99e-100000000000000000", "7.01e-100000000000000000")
