"""Where a conjecture fails."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from proofs.formula.tree import Rel


@dataclass(frozen=True)
class Counterexample:
    """Where a conjecture fails. Values are exact (`743/800`) or show only confirmed digits."""

    parameters: Mapping[str, Fraction]
    t: int | None
    """None when the claim does not involve the index."""
    relation: Rel
    left: str
    right: str
    checked: str
    """How it was re-checked: `exact` or `arb`."""
    choices: Mapping[str, str]
    """What the parameters leave open: first terms, free sequences, slack in a step."""
    continuation: str = ""
    """Why the sequences go on for ever under the hypotheses."""
