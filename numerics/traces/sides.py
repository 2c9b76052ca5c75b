"""The two sides of a refuted claim about vectors, along its counterexample."""

from __future__ import annotations

from contextlib import suppress

from flint import arb

from numerics.instances.replay.case import begun
from numerics.instances.replay.enclosure import NoSuchValue, range_of
from numerics.instances.replay.interpreter import Spot
from numerics.instances.replay.run import TermIsRandom
from numerics.refutation.replay.ranges import Unsure
from proofs.budget import Budget, OutOfWork
from proofs.certificate.counterexample import Counterexample
from proofs.checker import Rejected

_LEAST_STEPS, _OPERATIONS = 12, 50_000


def sides_along(found: Counterexample) -> tuple[dict[int, arb], dict[int, arb]]:
    """From the start to past the failure, while that is quick. A random side has no value."""
    left: dict[int, arb] = {}
    right: dict[int, arb] = {}
    if found.instance is None or found.t is None:
        return left, right
    start, relation = found.conjecture.recurrence.start, found.relation
    with suppress(Rejected, OutOfWork):
        run = begun(found.conjecture, found.instance, Budget(work=_OPERATIONS))
        for t in range(start, max(2 * found.t - start, start + _LEAST_STEPS) + 1):
            with suppress(NoSuchValue, Unsure, TermIsRandom):
                if all(run.truth(rel, Spot(t)) == 1 for rel in found.conjecture.when):
                    a, b = (run.value(side, Spot(t)) for side in (relation.left, relation.right))
                    if not (isinstance(a, tuple) or isinstance(b, tuple)):
                        left[t], right[t] = range_of(a).ball(), range_of(b).ball()
    return left, right
