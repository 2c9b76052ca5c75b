"""The axes of a grid, and the indices to look at."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from numerics.sweep.grid import Axis, Span
from numerics.sweep.job import MAX_POINTS
from proofs.errors import InputError, argument
from rateproof.arguments.parameters import NumberLike, named_items, read_integer, read_number

AxisLike: TypeAlias = NumberLike | Iterable[NumberLike]
"""`"19:1e6:1000:log"`, `"19,20,100"`, or the values themselves."""
GridLike: TypeAlias = Mapping[str, AxisLike] | Iterable[str] | None

FORMS = "LOW:HIGH:COUNT, LOW:HIGH:COUNT:log or a,b,c"
MAX_TIMES = 10_000
MAX_INDEX = 10**100


def read_axes(grid: GridLike) -> dict[str, Axis]:
    items = named_items(grid, argument("grid"), f"NAME={FORMS}")
    return {name: read_axis(axis, f"{argument('grid')} {name}") for name, axis in items.items()}


def read_axis(axis: AxisLike, key: str) -> Axis:
    if isinstance(axis, str) and ":" in axis:
        return _span(axis, key)
    if isinstance(axis, str):
        axis = [item for item in axis.split(",") if item.strip()]
    values = tuple(read_number(x, key) for x in (axis if isinstance(axis, Iterable) else [axis]))
    if not values:
        raise InputError(f"the grid is empty. Write {FORMS}", key=key)
    return values


def read_times(at: AxisLike, start: int) -> tuple[int, ...]:
    """Rising indices. Those of a range are rounded to whole numbers."""
    axis = read_axis(at, argument("at"))
    if len(axis) > MAX_TIMES:
        raise InputError(f"the limit is {MAX_TIMES:,} indices. Use fewer", key=argument("at"))
    whole = (
        map(round, axis)
        if isinstance(axis, Span)
        else (read_integer(t, argument("at"), None) for t in axis)
    )
    times = tuple(sorted(set(whole)))
    if times[0] < start:
        raise InputError(f"{times[0]} is before the first index, {start}", key=argument("at"))
    if times[-1] > MAX_INDEX:
        raise InputError("the limit for an index is 1e100", key=argument("at"))
    return times


def _span(written: str, key: str) -> Span:
    parts = [part.strip() for part in written.split(":")]
    if len(parts) < 3 or [part.lower() for part in parts[3:]] not in ([], ["log"]):
        raise InputError(f"cannot read {written!r}. Write {FORMS}", key=key)
    low, high = read_number(parts[0], key), read_number(parts[1], key)
    span = Span(low, high, read_integer(parts[2], key, None), logarithmic=len(parts) == 4)
    if problem := _problem(span):
        raise InputError(problem, key=key)
    return span


def _problem(span: Span) -> str | None:
    if span.count < 1:
        return "the grid is empty: COUNT must be at least 1"
    if span.count > MAX_POINTS:
        return f"COUNT is past the limit of {MAX_POINTS:,} points. Use fewer"
    if span.low > span.high:
        return "the grid is empty: LOW is above HIGH. Swap them"
    if span.logarithmic and span.low <= 0:
        return "a logarithmic range needs LOW above 0"
    return None
