"""Where a counterexample fails, in lines of text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from proofs.certificate.counterexample import Counterexample
from proofs.formula.tree import sequence_names


def failure_text(found: Counterexample) -> str:
    index = found.conjecture.index
    return "\n".join(counterexample_lines(found, index, in_full=True))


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
