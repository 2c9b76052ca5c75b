"""What follows from the index, integer parameters, floors and ceilings being whole numbers."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from proofs.formula.ratio import Poly
from proofs.formula.tree import ZERO, Op, Rel
from proofs.prover.facts.known import Known, algebra, lemma
from proofs.prover.floats import measure

if TYPE_CHECKING:
    from proofs.prover.context import Context


def is_whole(context: Context, x: int) -> bool:
    meaning = context.ring.meanings[x]
    rounded = isinstance(meaning, Op) and meaning.name in ("floor", "ceil")
    return rounded or meaning in context.cloud.integers


def sharpened(context: Context, known: Known) -> Known:
    """A positive integer is at least 1. The polynomial must have integer coefficients."""
    ring = context.ring
    if not (known.strict and all(is_whole(context, x) for x in ring.variables(known.poly))):
        return known
    value = ring.later(known.poly)
    positive = algebra(Rel("<", ZERO, value), known.term)
    gap = Known(known.poly - 1, "<=", lemma("integer_gap", Rel("<=", ZERO + 1, value), positive))
    content, poly = ring.primitive(gap.poly)
    return gap.gives(ring, poly, Known.number(ring, content))


def whole_quantities(context: Context) -> list[Poly]:
    """The integer variables in use, and their differences."""
    ring = context.ring
    used = sorted({x for known in context.knowns for x in ring.variables(known.poly)})
    whole = [ring.generators[x] for x in used if is_whole(context, x)]
    return [*whole, *(a - b for a, b in combinations(whole, 2))]


def tighten(context: Context) -> None:
    """If the samples of an integer start at m, showing it above m − 1 gives the bound m."""
    ring = context.ring
    for quantity in whole_quantities(context):
        values = measure(ring.formula(quantity), context.cloud.point)[0]
        for poly, samples in ((quantity, values), (-quantity, -values)):
            lowest = np.nanmin(samples, initial=np.inf)
            if not abs(lowest) <= 1000 or np.mean(samples == lowest) < 0.04:
                continue
            bound = poly - int(lowest)
            if str(bound) in context.proved:
                continue
            with context.briefly(40):
                if above := context.prove(bound + 1, 0, True) or context.prove(bound + 1, 1, True):
                    context.add(sharpened(context, above))
