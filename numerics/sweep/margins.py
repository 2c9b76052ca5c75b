"""The order of margins, as doubles that the kernel and Arb agree on."""

from __future__ import annotations

import math

from flint import arb

FAINT = -900
"""The exponent below which `rank` leaves the identity."""


def rank(margin: arb) -> float:
    """A double that increases with the margin, even with one far too small for a double."""
    mantissa, exponent = map(int, margin.mid().man_exp())
    top = exponent + mantissa.bit_length() - 1
    if top >= FAINT or not mantissa:
        return float(margin)
    size = abs(mantissa) / (1 << mantissa.bit_length() - 1)
    return math.ldexp(1 if mantissa > 0 else -1, FAINT) / (FAINT + 2 - (max(top, -(2**60)) + size))
