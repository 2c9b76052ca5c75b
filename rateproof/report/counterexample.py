"""A counterexample as `check` and `find` show it: in their JSON."""

from __future__ import annotations

from typing import Any

from proofs.certificate.counterexample import Counterexample
from proofs.formula.text import text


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
