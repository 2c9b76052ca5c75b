"""The result of a sweep."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from numerics.arithmetic.values import number_text
from proofs.views import Part
from rateproof.report.shown import Tabled


@dataclass(frozen=True, repr=False)
class Place(Part):
    parameters: Mapping[str, Fraction]
    t: int | None
    """None when the claim does not involve the index."""
    note: str = ""
    """The formula that is undefined here, or the condition that fails."""

    def to_json(self) -> dict[str, object]:
        # JSON readers hold whole numbers in doubles, so a huge t is written as a string.
        return {
            "parameters": {name: number_text(value) for name, value in self.parameters.items()},
            "t": self.t if abs(self.t or 0) < 2**53 else str(self.t),
            **({"note": self.note} if self.note else {}),
        }


@dataclass(frozen=True, kw_only=True, repr=False)
class Margin(Place):
    """One relation of the claim at one place. The margin is the room by which it holds, as a
    fraction of its larger side: zero at a tie, and negative where it fails."""

    relation: str
    left: str
    right: str
    margin: str

    def to_json(self) -> dict[str, object]:
        sides = {"left": self.left, "right": self.right, "margin": self.margin}
        return {**super().to_json(), "relation": self.relation, **sides}


@dataclass(frozen=True, repr=False)
class Sweep(Tabled):
    """Evidence about a claim, never a proof. A comparison is the claim at one point and one t."""

    study: str
    claim: str
    statement: tuple[str, ...]
    step: str | None
    """The step rule that was used, if the claim is about one."""
    always: tuple[str, ...]
    """What the problem and the claim assume at every t."""
    index: str
    indices: str
    """The t that were covered, in words."""
    engine: str
    digits: int | None
    points: int
    """All points of the grid, the skipped ones included."""
    skipped: int
    comparisons: int
    violations: int
    violating_points: int
    undecided: int
    """Those with an undefined value, and those not covered, included."""
    undefined: int
    uncovered: int
    """Those neither shown for every sequence that the study allows, nor broken by one."""
    ended: int
    """The points at which no sequence goes on under the hypotheses."""
    decided_by: Mapping[str, int]
    first_violation: Margin | None
    """At the least t; among equals, at the first point of the grid."""
    tightest: Margin | None
    tightest_apart_from_ties: Margin | None
    first_undecided: Place | None
    first_undefined: Place | None
    first_uncovered: Place | None
    first_skipped: Place | None
    first_ended: Place | None
    resumed: int
    """The points that were taken from an earlier run's file."""
    notes: tuple[str, ...]
    files: tuple[Path, ...]

    @property
    def holds(self) -> bool:
        """Whether there were comparisons, and each holds for every sequence allowed."""
        return self.comparisons > 0 and not self.violations and not self.undecided

    def to_json(self) -> dict[str, object]:
        def plain(value: object) -> object:
            if isinstance(value, Place):
                return value.to_json()
            return list(map(str, value)) if isinstance(value, tuple) else value

        return {name: plain(value) for name, value in vars(self).items()}

    _view = "rateproof.api.sweep.view:render"

    def _gist(self) -> str:
        counts = f"{self.violations:,} violated, {self.undecided:,} undecided"
        return f"of {self.claim} in {self.study}: {self.comparisons:,} comparisons, {counts}"
