"""Compare a rational with π or with exp(x), in exact arithmetic.

π/4 = 2·arctan(1/3) + arctan(1/7) is the sum over k ≥ 0 of (−1)^k·(2/3^n + 1/7^n)/n, with
n = 2k + 1. The terms alternate and shrink, so the partial sums lie above and below it in turn.
"""

from fractions import Fraction

MOST_TERMS, MOST_BITS = 1000, 100_000  # For exp, where they keep the sums quick.
MOST_PAIRS = 53  # The last two sums then enclose π to within 10^-100.


def pairs_needed(bound: Fraction, *, is_lower: bool) -> int | None:
    """How many pairs of terms show that it is a lower, or an upper, bound. None if they do not."""
    low = Fraction(0)
    for pairs in range(1, MOST_PAIRS + 1):
        high = low + _term(4 * pairs - 3)
        low = high - _term(4 * pairs - 1)
        if bound < low if is_lower else high < bound:
            return pairs
    return None


def exp_terms_needed(x: Fraction, bound: Fraction, *, is_lower: bool) -> int | None:
    """How many terms of the series of exp(x), for x ≥ 0, show the bound. None if they do not.

    Once n + 1 ≥ 2x each term is at most half the one before, so those from x^n/n! on add up to at
    most twice that one.
    """
    total, term = Fraction(0), Fraction(1)
    for n in range(1, MOST_TERMS + 1):
        if x < 0 or term.denominator.bit_length() > MOST_BITS:
            break
        total, term = total + term, term * x / n
        is_below, is_above = bound < total, n + 1 >= 2 * x and total + 2 * term < bound
        if is_below or is_above:
            return n if is_below == is_lower else None
    return None


def _term(n: int) -> Fraction:
    return 4 * (Fraction(2, 3**n) + Fraction(1, 7**n)) / n
