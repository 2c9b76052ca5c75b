"""A counterexample as `check` and `find` show it: in lines of text, or in their JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from proofs.certificate.counterexample import Counterexample
from proofs.formula.text import text


def counterexample_lines(found: Counterexample, index: str, in_full: bool) -> Iterator[str]:
    values = {**found.parameters, **found.choices} | ({} if found.t is None else {index: found.t})
    place = ", ".join(f"{name} = {value}" for name, value in values.items())
    yield f"fails at {place}" if place else "fails"
    if in_full:
        how = "exactly" if found.checked == "exact" else "in Arb"
        yield f"left side {found.left}, right side {found.right}, checked {how}"


def counterexample_json(found: Counterexample, index: str) -> dict[str, Any]:
    return {
        "parameters": {name: str(value) for name, value in found.parameters.items()},
        "t": found.t if found.t is None or abs(found.t) < 2**53 else str(found.t),
        "relation": text(found.relation, index),
        "left": found.left,
        "right": found.right,
        "checked": found.checked,
        "choices": dict(found.choices),
        "continuation": found.continuation,
    }
