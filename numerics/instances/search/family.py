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
    turned: bool = False
    """Whether functions and sets in the plane have axes of their own."""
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
    samples: int
    """The batches that are drawn at random, before the rounds of climbing."""
    rounds: int


BATCH_SIZES = ((0, 384), (4, 192), (7, 96), (10, 32), (12, 16))
"""The candidates in a batch, by the most draws. Each draw doubles the outcomes."""
QUADRATIC = InstanceFamily()
HUBER = InstanceFamily(pieces=2, mirrored=True)
PLANE = InstanceFamily(dimension=2)
NOISY = InstanceFamily(draws=4)
WALLED = InstanceFamily(pieces=1, walled=True)
LONGER = (
    replace(QUADRATIC, steps=16),
    replace(NOISY, steps=7, draws=7),
    replace(HUBER, steps=12),
    replace(HUBER, steps=6, draws=6),
    replace(NOISY, noisy=(0, 1)),
)
RARER = (
    replace(PLANE, pieces=1),
    replace(PLANE, steps=24),
    InstanceFamily(pieces=2, varied=True, shifted=True),
    replace(PLANE, turned=True),
    replace(QUADRATIC, steps=48),
    InstanceFamily(steps=32, pieces=3),
    replace(PLANE, turned=True, pieces=1, walled=True),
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
    replace(NOISY, steps=12, draws=12),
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
    families = [QUADRATIC, NOISY, HUBER, PLANE, WALLED, *LONGER, *RARER * (effort != "quick")]
    samples, rounds, usual = (1, 3, 7) if effort == "quick" else (6, 16, 12)
    fitted = [_fitted(family, turn, outline) for turn, family in enumerate(families)]
    # A constant that is slightly off may fail at the least horizon alone.
    fitted[3:3] = [replace(family, horizons=0) for family in fitted[:3]]
    for family in dict.fromkeys(fitted):
        size = next(size for draws, size in BATCH_SIZES if family.draws <= draws)
        yield SearchPlan(family, size, samples, max(rounds * usual // max(family.steps, usual), 1))


def _fitted(family: InstanceFamily, turn: int, outline: TheoremOutline) -> InstanceFamily:
    """Noise is of most use just before the indices at which the claim is read."""
    late = outline.first_index - outline.start
    since = max(0, late - (family.draws + 1) // 2)
    fitted = replace(
        family,
        steps=family.steps * outline.moves,
        noisy=(since, None) if family.noisy == (0, None) else family.noisy,
        fading=family.fading or 2 * outline.has_summed_conditions,
        horizons=turn % 3 + family.steps // 3,
    )
    return _relevant(fitted, outline)


def _relevant(family: InstanceFamily, outline: TheoremOutline) -> InstanceFamily:
    """Without the features that the theorem has no use for."""
    has_noise, free = outline.has_noise, outline.has_free_sequences
    random = has_noise or outline.has_components or outline.has_coins
    return replace(
        family,
        steps=family.steps * bool(outline.agenda.steps or outline.sequences or outline.moves),
        walled=family.walled and outline.may_be_infinite,
        turned=family.turned and outline.separable_members > 1,
        draws=family.draws * random,
        noisy=family.noisy if has_noise and family.draws else (0, None),
        varied=family.varied and (free or has_noise),
        fading=family.fading * free,
        adaptive=family.adaptive and outline.may_adapt,
        horizons=family.horizons * bool(outline.indices),
    )
