"""The values of an unknown at which a claim is tight. A sum is taken at its telescoped bound."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from proofs.budget import OutOfWork
from proofs.discovery.asymptotics.region import Region, has_sums
from proofs.discovery.asymptotics.series import CONSTANT, Expander
from proofs.discovery.asymptotics.tightness import OBSTACLES, constant_formulas
from proofs.discovery.telescope import Telescope, telescopes_of
from proofs.discovery.workbench import running
from proofs.formula.constants import neat
from proofs.formula.equations import guess_solution
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    Expr,
    Over,
    Sym,
    T,
    at,
    depends_on_index,
    expand,
    free_variables,
    rewrite,
    sequence_names,
    substitute,
    walk,
)
from proofs.study.conjecture import Conjecture

MOST_TELESCOPES = 3


def tight_values(claim: Conjecture, unknown: Sym, direction: int, region: Region) -> list[Expr]:
    """The strictest first."""
    found: list[Expr] = []
    if has_sums(*claim.statement) and not has_sums(*claim.recurrence.step):
        for telescope in islice(telescopes_of(claim, region), MOST_TELESCOPES):
            with suppress(OutOfWork, *OBSTACLES):
                found += _against(telescope, claim, unknown, direction, region)
    with suppress(*OBSTACLES):
        found += constant_formulas(running(claim), unknown, direction, region)
    own = set(claim.recurrence.sequences)
    return [value for value in dict.fromkeys(found) if own.issuperset(sequence_names(value))]


def _against(
    telescope: Telescope, claim: Conjecture, unknown: Sym, direction: int, region: Region
) -> Iterator[Expr]:
    """The value that turns the claim into the telescoped bound: for all t, or first and last."""
    relation = rewrite(expand(claim.statement[0]), lambda part: _at_most(telescope, part))
    solution = guess_solution(relation, unknown)
    if solution is None or has_sums(value := Ring().tidy(solution)):
        return
    horizons = [Sym(name) for name in sorted(claim.integers) if Sym(name) in walk(value)]
    if horizons and not depends_on_index(value):
        moving = substitute(value, {horizons[0]: T})
    elif depends_on_index(value):
        moving = value
    else:
        yield region.formula(region.scalar(value))
        return
    first = 1 if moving != value else max(claim.recurrence.start, 1)
    ends = [region.formula(region.scalar(neat(at(moving, first))))]
    series = Expander(region, 2).of(region.scalar(moving))
    if series.size and Expander(region, 2).compare(series.size, CONSTANT) == 0:
        ends.append(region.formula(series.leading[0]))
    yield region.extreme(ends, "max" if direction > 0 else "min")
    if moving != value:
        yield region.formula(region.scalar(value))


def _at_most(telescope: Telescope, part: Expr) -> Expr:
    """The bound on a sum or a minimum that is a multiple of the telescope's."""
    if not isinstance(part, Over) or part.name not in ("sum", "min_over"):
        return part
    ring = Ring()
    count = ring.tidy(part.high - part.low + 1)
    ours = telescope.total(count) if part.name == "sum" else telescope.least(count)
    share = ring.tidy(part.body / substitute(ours.body, {ours.variable: part.variable}))
    if free_variables(share) or ring.ratio(part.low) != ring.ratio(ours.low):
        return part
    bound = share * next(telescope.bounds(count))
    return bound * telescope.size(count) if part.name == "sum" else bound
