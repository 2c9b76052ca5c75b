"""How near the candidates of one family come to breaking a claim, at each index."""

from __future__ import annotations

import operator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np

from numerics.instances.replay.enclosure import NoSuchValue
from numerics.instances.replay.interpreter import Spot
from numerics.instances.search.draft import float_run
from numerics.instances.search.family import InstanceFamily
from numerics.instances.search.floats import FloatRun, TooManyOutcomes
from numerics.instances.search.knobs import Array, KnobTable
from numerics.instances.search.outline import TheoremOutline
from numerics.refutation.replay.ranges import Unsure
from proofs.checker import Rejected
from proofs.formula.tree import depends_on_index

CLEARLY = 1e-6
"""An excess that rounding does not explain."""
FURTHER = 3


@dataclass(frozen=True)
class Excesses:
    first: int
    values: Array
    """A row for each index from `first` on. -∞ where a hypothesis fails, and NaN where the claim
    is undefined."""
    ties: Array
    """Where a strict claim seems to fail by equality."""


def excesses(
    outline: TheoremOutline,
    family: InstanceFamily,
    table: KnobTable,
    last: int | None = None,
    *,
    every_outcome: bool = True,
) -> Excesses:
    """Up to the family's last index, or to `last`, past which hypotheses are tested a little."""
    first, rows = outline.first_index, []
    further = FURTHER * (last is not None and not family.draws)
    last = first + family.steps if last is None else last
    with suppress(TooManyOutcomes, Unsure, NoSuchValue, Rejected):
        run = float_run(outline, family, table)
        for t in range(outline.start, last + 1 + further):
            if first <= t <= last:
                row = np.broadcast_to(_excess(outline, run, t), table.size)
                rows.append(np.where(run.complete | (not every_outcome), row, -np.inf))
            for relation in outline.rules:
                run.suppose(relation, t)
            if not run.valid.any():
                break
        else:
            # The lines of the last step must be defined too.
            for name, line in outline.agenda.steps.items():
                if t >= outline.agenda.first[name]:
                    run.term(name, t + line.term.offset, Spot(t))
    values = np.where(run.valid, rows, -np.inf) if rows else np.full((1, table.size), -np.inf)
    strict = any(relation.op in ("<", ">") for relation in outline.conjecture.statement)
    return Excesses(first, values, (values == 0) & strict)


def _excess(outline: TheoremOutline, run: FloatRun, t: int) -> Array:
    conjecture, found = outline.conjecture, []
    when = [relation for relation in conjecture.when if depends_on_index(relation)]
    for _, spot in run.draws([*when, *conjecture.statement], Spot(t)):
        applies = reduce(operator.and_, (run.allows(x, spot) for x in when), np.ones(1, dtype=bool))
        for relation in conjecture.statement if applies.any() else ():
            found.append(run.worst(np.where(applies, run.excess(relation, spot), -np.inf)))
    worst: Array = reduce(np.maximum, found, np.full(1, -np.inf))
    return worst
