"""Bounds that follow from the index, integer parameters, floors and ceilings being whole."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from proofs.formula.measures import measure
from proofs.formula.ratio import Poly
from proofs.prover.facts.store import FactStore


def _whole_quantities(store: FactStore) -> list[Poly]:
    """The integer variables in use, and their differences."""
    ring = store.ring
    whole = [ring.generators[x] for x in sorted(store.variables()) if store.is_whole(x)]
    return [*whole, *(a - b for a, b in combinations(whole, 2))]


def tighten(store: FactStore) -> None:
    """If the samples of an integer start at m, showing it above m − 1 gives the bound m."""
    ring = store.ring
    for quantity in _whole_quantities(store):
        values = measure(ring.formula(quantity), store.cloud.point)[0]
        for poly, samples in ((quantity, values), (-quantity, -values)):
            lowest = np.nanmin(samples, initial=np.inf)
            if not abs(lowest) <= 1000 or np.mean(samples == lowest) < 0.04:
                continue
            bound = poly - int(lowest)
            if str(bound) in store.proved:
                continue
            with store.briefly(40):
                if above := store.prove(bound + 1, 0, True) or store.prove(bound + 1, 1, True):
                    store.add(store.sharpened(above))
