"""π: a variable between decimals, which have as many digits as a goal needs."""

from __future__ import annotations

import operator
from fractions import Fraction
from functools import cache, reduce

from mpmath import MPContext

from proofs.certificate.proof import ByPiSeries, Fact
from proofs.formula.ratio import Poly, Ring, constant_of
from proofs.formula.tree import PI, Op, Rel, lift
from proofs.prover.algebra.context import Context
from proofs.prover.facts.known import Known

# The search tries the latest bound first: the short pair keeps most proofs readable.
USUAL_PLACES = (10, 5, 2)
MOST_PLACES = 100


def rewrite(context: Context, atom: Op) -> bool:
    return False


def define(context: Context, atom: Op) -> None:
    for places in USUAL_PLACES:
        for fact in _enclosure(places)[1:]:
            context.learn(fact)


def bound(context: Context, atom: Op) -> None:
    """The bounds are there from the start."""


def is_only_variable(ring: Ring, poly: Poly) -> bool:
    return PI in ring.numbers and ring.variables(poly) == [ring.numbers[PI]]


def positive(ring: Ring, poly: Poly) -> Known | None:
    """Show that a polynomial in π is positive, from the shortest decimals that do so.

    With 0 < u < w, for u = π − low, it is Σ c·u^k, where a negative c·u^k is at least c·w^k.
    """
    x = ring.numbers[PI]
    for places in range(MOST_PLACES + 1):
        low, lower, upper = _enclosure(places)
        width, start = Fraction(1, 10**places), ring.constant(low)
        u = Known(ring.generators[x] - start, "<", lower)
        rest, coefficients = poly, []
        while not rest.is_zero():
            rest, remainder = divmod(rest, u.poly)
            coefficients.append(constant_of(remainder))
        first, *others = coefficients
        reaches = [c * width**k for k, c in enumerate(others, 1)]
        if first + sum(reach for reach in reaches if reach > 0) <= 0:
            return None
        if (least := first + sum(reach for reach in reaches if reach < 0)) >= 0:
            room = Known(ring.constant(width) - u.poly, "<", upper)
            parts = [Known.number(ring, least)]
            for k, c in enumerate(others, 1):
                if c > 0:
                    parts.append(Known.number(ring, c) * u**k)
                elif c < 0:
                    parts += [
                        Known.number(ring, -c * width ** (k - 1 - i)) * room * u**i
                        for i in range(k)
                    ]
            return reduce(operator.add, parts).gives(ring, poly)
    return None


@cache
def _enclosure(places: int) -> tuple[Fraction, Fact, Fact]:
    """π rounded down, and the facts that π lies between that and the next such decimal."""
    mp = MPContext()
    mp.dps = 2 * MOST_PLACES
    unit = Fraction(1, 10**places)
    low = int(mp.pi * 10**places) * unit
    below, above = Rel("<", lift(low), PI), Rel("<", PI, lift(low + unit))
    return low, Fact(below, ByPiSeries()), Fact(above, ByPiSeries())
