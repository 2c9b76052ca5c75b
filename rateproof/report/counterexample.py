"""A counterexample as `check` and `find` show it: in lines of text, or in their JSON."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from proofs.certificate.counterexample import Counterexample
from proofs.formula.text import text
from proofs.formula.tree import sequence_names


def counterexample_lines(found: Counterexample, index: str, in_full: bool) -> Iterator[str]:
    choices = {} if found.instance else found.choices
    values = {**found.parameters, **choices} | ({} if found.t is None else {index: found.t})
    place = ", ".join(f"{name} = {value}" for name, value in values.items())
    dimension = f" in dimension {found.instance.cast.dimension}" if found.instance else ""
    yield f"fails{dimension}" + (f" at {place}" if place else "") + ", with" * bool(found.instance)
    if found.instance:
        yield from (f"  {name} = {value}" for name, value in found.choices.items())
    if in_full and found.iterates:
        yield "so that"
        yield from (f"  {line}" for line in _iterate_lines(found, index))
    if in_full:
        how = "exactly" if found.checked == "exact" else "in Arb"
        yield f"left side {found.left}, right side {found.right}, checked {how}"


def _iterate_lines(found: Counterexample, index: str) -> Iterator[str]:
    """The terms of a sequence share a line, unless they are random."""
    for _, own in groupby(
        found.iterates, lambda x: (sequence_names(x.subject), len(x.alternatives) > 1 and x)
    ):
        yield ", ".join(f"{x.name(index)} = {x.value(index)}" for x in own)


def counterexample_json(found: Counterexample, index: str) -> dict[str, Any]:
    data = {
        "parameters": {name: str(value) for name, value in found.parameters.items()},
        "t": found.t if found.t is None or abs(found.t) < 2**53 else str(found.t),
        "relation": text(found.relation, index),
        "left": found.left,
        "right": found.right,
        "checked": found.checked,
        "choices": dict(found.choices),
        "continuation": found.continuation,
    }
    if found.instance is None:
        return data
    iterates = {x.name(index): x.value(index) for x in found.iterates}
    return data | {"dimension": found.instance.cast.dimension, "iterates": iterates}
