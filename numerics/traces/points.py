"""The parameter values at which figures are drawn."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import prod

from numerics.arithmetic.values import Assumptions
from numerics.refutation import find_witness
from numerics.refutation.search.effort import Certify
from numerics.sweep.grid import Axis
from numerics.traces.specimens import ranges_in
from numerics.traces.trace import NothingToDraw
from proofs.certificate.witness import Witness
from proofs.errors import argument
from proofs.formula.tree import Comparison, Num, Rel, Sym, depends_on_index, symbols, terms
from proofs.study.conjecture import Conjecture, Recurrence

Point = dict[str, Fraction]

_MOST_CURVES, _MOST_GRID_POINTS, _MOST_TRIES = 5, 1000, 2000
_PLAIN_VALUES = tuple(map(Fraction, ("1", "2", "1/2", "10", "1/10", "100", "1/100", "-1")))
_STRICT: Mapping[Comparison, Comparison] = {"<=": "<", ">=": ">"}


def base_point(
    conjecture: Conjecture, fixed: Point, grid: Mapping[str, Axis], certify: Certify
) -> Point:
    """The values that are fixed, then the plainest point of the grid, then any."""
    axes = {name: _some(axis) for name, axis in grid.items() if name not in fixed}
    on_grid = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    candidates = [{**fixed, **point} for point in islice(on_grid, _MOST_GRID_POINTS)]
    # The claim's own conditions are met if they can be.
    for conditions in (_conditions(conjecture), conjecture.assume):
        assumptions = Assumptions(conditions, conjecture.integers)
        allowed = [point for point in candidates if assumptions.broken(point) is None]
        point = min(allowed, key=_distance_from_ones, default=fixed)
        if assumptions.broken(point) is None:
            for completed in _completions(conjecture, conditions, point, certify):
                return completed
    raise NothingToDraw(
        f"no values were found for the parameters; give them with {argument('values')}"
    )


def with_long_ranges(conjecture: Conjecture, fixed: Point, length: int) -> Point:
    """An integer at which a step's range ends is this long, unless it is set or may not be."""
    assumptions = Assumptions(_conditions(conjecture), conjecture.integers)
    for name in symbols(*ranges_in(conjecture.recurrence)):
        longer = {name: Fraction(length), **fixed}
        if name in conjecture.integers and assumptions.broken(longer) is None:
            fixed = longer
    return fixed


def along_the_horizon(conjecture: Conjecture, base: Point, name: str) -> list[Point]:
    """Points that differ from `base` in this integer alone: 1, 2, 3, 5, 10, ... up to its own."""
    earlier = (n * 10**k for k in range(len(str(base[name]))) for n in (1, 2, 3, 5))
    values = [*(Fraction(n) for n in earlier if n < base[name]), base[name]]
    assumptions = Assumptions(_conditions(conjecture), conjecture.integers)
    return [point for n in values if assumptions.broken(point := {**base, name: n}) is None]


def along_the_grid(
    conjecture: Conjecture, base: Point, grid: Mapping[str, Axis]
) -> tuple[str, list[Point]]:
    """The grid's longest axis, and points that differ from `base` along it."""
    axes = {n: axis for n, axis in grid.items() if n in conjecture.parameters}
    assumptions = Assumptions(_conditions(conjecture), conjecture.integers)
    for name in sorted(axes, key=lambda name: len(axes[name]))[::-1]:
        points = [{**base, name: value} for value in _some(axes[name])]
        if len(allowed := [point for point in points if assumptions.broken(point) is None]) > 1:
            return name, allowed
    return "", []


def _conditions(conjecture: Conjecture) -> tuple[Rel, ...]:
    when = (rel for rel in conjecture.when if not depends_on_index(rel) and not terms(rel))
    return (*conjecture.assume, *when)


def _completions(
    conjecture: Conjecture, conditions: Sequence[Rel], point: Point, certify: Certify
) -> Iterator[Point]:
    """Plain numbers if some will do, and off the boundary: at σ = 0 a figure shows little."""
    missing = [name for name in conjecture.parameters if name not in point]
    inside = [
        Rel(_STRICT.get(rel.op, rel.op), rel.left, rel.right)
        if set(symbols(rel)) & set(missing)
        else rel
        for rel in conditions
    ]
    pinned = [Rel("==", Sym(name), Num(value)) for name, value in point.items()]
    for assume in (inside, conditions):
        tried = _extensions(Assumptions(assume, conjecture.integers), point, missing)
        yield from (found for found in islice(tried, _MOST_TRIES) if found is not None)
    bare = replace(conjecture, assume=(*conditions, *pinned), when=(), recurrence=Recurrence())
    if isinstance(witness := find_witness(bare, certify=certify), Witness) and not witness.choices:
        yield {**dict.fromkeys(missing, Fraction(1)), **witness.parameters, **point}


def _extensions(
    assumptions: Assumptions, point: Point, missing: Sequence[str]
) -> Iterator[Point | None]:
    """Depth first through the plain values, with a None for each dead end."""
    if assumptions.broken(point) is not None:
        yield None
    elif not missing:
        yield point
    else:
        for value in _PLAIN_VALUES:
            yield from _extensions(assumptions, {**point, missing[0]: value}, missing[1:])


def _some(axis: Axis) -> list[Fraction]:
    """At most a few values, evenly chosen."""
    places = (k * (len(axis) - 1) // (_MOST_CURVES - 1) for k in range(_MOST_CURVES))
    return [axis[place] for place in dict.fromkeys(places)]


def _distance_from_ones(point: Point) -> Fraction:
    sizes: Iterable[Fraction] = (abs(value) or Fraction(1, 1000) for value in point.values())
    return prod((max(size, 1 / size) for size in sizes), start=Fraction(1))
