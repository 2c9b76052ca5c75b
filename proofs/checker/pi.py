"""Compare a rational with π, in exact arithmetic.

π/4 = 2·arctan(1/3) + arctan(1/7) is the sum over k ≥ 0 of (−1)^k·(2/3^n + 1/7^n)/n, with
n = 2k + 1. The terms alternate and shrink, so the partial sums lie above and below it in turn.
"""

from fractions import Fraction

from .formulas import PI, Rejected, Relation

MOST_PAIRS = 53  # The last two sums then enclose π to within 10^-100.


def pairs_needed(claim: Relation) -> int:
    """How many pairs of terms show `r < π` or `π < r`. Raises `Rejected` if they do not."""
    low = Fraction(0)
    for pairs in range(1, MOST_PAIRS + 1):
        high = low + _term(4 * pairs - 3)
        low = high - _term(4 * pairs - 1)
        match claim:
            case ("<", Fraction() as bound, right) if right == PI and bound < low:
                return pairs
            case ("<", left, Fraction() as bound) if left == PI and high < bound:
                return pairs
    raise Rejected("this is not a rational bound on π that its first 100 decimals confirm")


def _term(n: int) -> Fraction:
    return 4 * (Fraction(2, 3**n) + Fraction(1, 7**n)) / n
