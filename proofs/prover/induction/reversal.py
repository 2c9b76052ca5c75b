"""When sequences that begin later can be continued backwards to the start."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from proofs.budget import OutOfWork
from proofs.formula.tree import ZERO, Rel, terms
from proofs.prover.induction.matrices import characteristic
from proofs.prover.induction.opaque import computed
from proofs.prover.induction.state_map import StateMap
from proofs.study.conjecture import Conjecture, Recurrence


def begun_later(conjecture: Conjecture, holds: Callable[[Conjecture], object]) -> Conjecture:
    """The conjecture from the first term that its conditions name, if a case of those hypotheses
    shows that the original ones have a case too. Otherwise the conjecture itself.

    That is so where nothing restricts the earlier terms but linear steps, which `holds` shows to
    be defined and to have a determinant that is not zero.
    """
    recurrence, step = conjecture.recurrence, conjecture.recurrence.step
    named = terms(*recurrence.initial, *conjecture.when, *conjecture.assume)
    first = min((x.offset for x in named if x.fixed), default=recurrence.start)
    if first <= recurrence.start or recurrence.always or recurrence.known:
        return conjecture
    if computed(*recurrence.relations, *conjecture.when) or any(x.fixed for x in terms(*step)):
        return conjecture
    steps = StateMap.of(conjecture, recurrence.sequences)
    if not (steps and steps.is_exact and len(steps.relations) == len(step)):
        return conjecture
    if {x.name for x in steps.state} != set(recurrence.sequences):
        return conjecture
    try:
        if (matrix := steps.matrix()) is None:
            return conjecture
        determinant = steps.ring.quotient(characteristic(matrix)[-1])
    except OutOfWork:
        return conjecture
    defined = tuple(Rel("==", formula, formula) for formula in steps.following.values())
    regular = (*defined, Rel("<", ZERO, determinant**2))
    free = replace(conjecture, statement=regular, when=(), recurrence=Recurrence(recurrence.start))
    later = replace(conjecture, recurrence=replace(recurrence, start=first))
    return later if holds(free) else conjecture
