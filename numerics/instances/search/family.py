"""Families of instances, and the order in which they are searched."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from numerics.instances.search.outline import TheoremOutline

EffortName: TypeAlias = Literal["quick", "thorough"]


@dataclass(frozen=True)
class InstanceFamily:
    """All that the candidates of one batch share."""

    steps: int = 4
    dimension: int = 1
    pieces: int = 0
    """Of a function, on each side of its centre. With none it is one quadratic."""
    mirrored: bool = False
    walled: bool = False
    """Whether a function that may be infinite is so, outside a box."""
    shifted: bool = False
    """Whether the centre may be away from the origin."""
    draws: int = 0
    """How many draws may have two outcomes. The run ends at the next."""
    noisy: tuple[int, int | None] = (0, None)
    """The steps with noise, counted from the first. Components are random at all or at none."""
    varied: bool = False
    """Whether free scalars and biases have values of their own in the first steps."""
    fading: int = 0
    """The power of 1/t like which free scalars tend to their lower bound."""
    adaptive: bool = False
    """Whether free scalars follow the bounds that the run itself sets them."""
    horizons: int = 0
    """Which values, from the least on, the parameters in indices have."""


@dataclass(frozen=True)
class SearchPlan:
    family: InstanceFamily
    candidates: int
    rounds: int


QUADRATIC = InstanceFamily()
HUBER = InstanceFamily(pieces=2, mirrored=True)
PLANE = InstanceFamily(dimension=2)
NOISY = InstanceFamily(draws=4)
WALLED = InstanceFamily(pieces=1, walled=True)
LONGER = (
    replace(QUADRATIC, steps=16),
    replace(NOISY, steps=7, draws=7),
    replace(HUBER, steps=12),
    replace(HUBER, draws=4),
    replace(NOISY, noisy=(0, 1)),
)
RARER = (
    replace(PLANE, pieces=1),
    replace(PLANE, steps=24),
    InstanceFamily(pieces=2, varied=True, shifted=True),
    replace(QUADRATIC, steps=48),
    replace(WALLED, steps=8),
    replace(NOISY, varied=True, shifted=True, pieces=1),
    replace(HUBER, adaptive=True),
    replace(NOISY, adaptive=True),
    replace(HUBER, steps=16, draws=4, noisy=(0, 1)),
    replace(NOISY, steps=16, draws=6, noisy=(10, None)),
    replace(PLANE, draws=4, pieces=1),
    InstanceFamily(steps=8, pieces=4, varied=True),
    replace(PLANE, pieces=2, walled=True),
    replace(NOISY, steps=10, draws=10),
    replace(QUADRATIC, steps=12, fading=1),
    replace(QUADRATIC, steps=12, fading=2),
    replace(HUBER, steps=64),
    replace(QUADRATIC, steps=200),
    replace(PLANE, dimension=3, pieces=1, shifted=True),
)


def witness_families(outline: TheoremOutline) -> Iterator[InstanceFamily]:
    bare = InstanceFamily(steps=1)
    fading = [replace(bare, fading=2, steps=20), replace(bare, fading=1, steps=20)]
    shapes = [bare, replace(HUBER, steps=1), replace(bare, steps=12), replace(bare, pieces=1)]
    shapes += [replace(bare, draws=3, shifted=True), *fading, replace(bare, adaptive=True)]
    shapes += [replace(bare, dimension=2, shifted=True), replace(bare, pieces=3, shifted=True)]
    shapes += [replace(shape, horizons=n) for n in (1, 2, 3, 5, 8) for shape in shapes[:2]]
    shapes += [replace(bare, steps=100), replace(bare, dimension=3, shifted=True, draws=3)]
    shapes = fading * outline.has_summed_conditions + shapes
    return iter(dict.fromkeys(_relevant(shape, outline) for shape in shapes))


def plans(outline: TheoremOutline, effort: EffortName) -> Iterator[SearchPlan]:
    """Simple and short first, so that the example is small."""
    first = [QUADRATIC, NOISY, HUBER, PLANE, WALLED]
    passes = [(4, first), (4, LONGER)] if effort == "quick" else [(24, [*first, *LONGER, *RARER])]
    tried: set[InstanceFamily] = set()
    for rounds, families in passes:
        for turn, wanted in enumerate(families):
            horizons = turn % 3 + wanted.steps // 3
            steps = wanted.steps * outline.moves
            fading = wanted.fading or 2 * outline.has_summed_conditions
            family = replace(wanted, steps=steps, fading=fading, horizons=horizons)
            family = _relevant(family, outline)
            if family not in tried:
                tried.add(family)
                size = (
                    32
                    if family.draws > 7
                    else 64
                    if family.draws > 4
                    else 192
                    if family.draws
                    else 384
                )
                yield SearchPlan(family, size, max(rounds * 16 // max(family.steps, 16), 3))


def _relevant(family: InstanceFamily, outline: TheoremOutline) -> InstanceFamily:
    """Without the features that the theorem has no use for."""
    has_noise, free = outline.has_noise, outline.has_free_sequences
    random = has_noise or outline.has_components or outline.has_coins
    return replace(
        family,
        steps=family.steps * bool(outline.agenda.steps or outline.sequences or outline.moves),
        walled=family.walled and outline.may_be_infinite,
        draws=family.draws * random,
        noisy=family.noisy if has_noise and family.draws else (0, None),
        varied=family.varied and (free or has_noise),
        fading=family.fading * free,
        adaptive=family.adaptive and outline.may_adapt,
        horizons=family.horizons * bool(outline.indices),
    )
