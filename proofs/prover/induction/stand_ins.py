"""Easier hypotheses, any case of which shows that a conjecture's own hypotheses have a case.

They serve the search for a witness. `holds` proves the side conditions.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from proofs.budget import OutOfWork
from proofs.certificate.proof import Position
from proofs.formula.tree import ONE, ZERO, Expr, Rel, T, at, expand, lift, substitute, terms
from proofs.prover.induction.matrices import characteristic
from proofs.prover.induction.opaque import computed
from proofs.prover.induction.state_map import StateMap
from proofs.study.conjecture import Conjecture, Recurrence

SAMPLE_SEQUENCES: tuple[Expr, ...] = (T, 1 / T, ONE, ZERO, lift(2) ** T, 1 / lift(2) ** T)
"""In terms of an index that counts from 1."""
MOST_COMBINATIONS = 36


def with_formulas(conjecture: Conjecture, holds: Callable[[Conjecture], object]) -> Conjecture:
    """The conjecture with simple formulas for its sequences, if some obey the whole recurrence
    at all its parameters. Otherwise the conjecture itself."""
    recurrence = conjecture.recurrence
    names, start = recurrence.sequences, recurrence.start
    if not names or computed(*recurrence.relations, *conjecture.when) or terms(*conjecture.assume):
        return conjecture
    samples = [at(formula, T + (1 - start)) for formula in SAMPLE_SEQUENCES]
    for chosen in islice(product(samples, repeat=len(names)), MOST_COMBINATIONS):
        formulas = dict(zip(names, chosen, strict=True))
        obeyed, when = (_written(rs, formulas) for rs in (recurrence.relations, conjecture.when))
        bare = replace(conjecture, statement=obeyed, when=(), recurrence=Recurrence(start))
        if not terms(*when) and holds(bare):
            return replace(bare, when=when)
    return conjecture


def _written(relations: Sequence[Rel], formulas: Mapping[str, Expr]) -> tuple[Rel, ...]:
    values: dict[Expr, Expr] = {
        x: Position(x.offset, x.fixed).of(formulas[x.name])
        for x in terms(*relations)
        if x.name in formulas
    }
    return tuple(substitute(expand(relation), values) for relation in relations)


def begun_later(conjecture: Conjecture, holds: Callable[[Conjecture], object]) -> Conjecture:
    """The conjecture from the first term that its conditions name, if any sequence from there can
    be continued backwards. Otherwise the conjecture itself.

    It can where nothing restricts the earlier terms but linear steps that are defined and whose
    determinant is not zero.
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
