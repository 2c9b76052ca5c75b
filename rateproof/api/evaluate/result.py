"""The result of an evaluation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from numerics.orbit.evaluation import Value
from proofs.views import viewed
from rateproof.report.shown import Shown


@dataclass(frozen=True, repr=False)
class Evaluation(Shown):
    study: str
    sequence: str
    index: str
    parameters: Mapping[str, Fraction]
    digits: int
    values: tuple[Value, ...]
    notes: tuple[str, ...]
    step: str | None = None
    """The step rule that was used, for a `[problem]`."""

    def to_json(self) -> dict[str, object]:
        return {
            "study": self.study,
            "sequence": self.sequence,
            "parameters": {name: str(value) for name, value in self.parameters.items()},
            "step": self.step,
            "digits": self.digits,
            "values": [
                {
                    "t": term.t if abs(term.t) < 2**53 else str(term.t),
                    "value": term.value,
                    "lower": term.lower,
                    "upper": term.upper,
                    "exact": None if term.exact is None else str(term.exact),
                    "methods": list(term.methods),
                }
                for term in self.values
            ],
            "notes": list(self.notes),
        }

    _view = "rateproof.api.evaluate.view:plain"

    def _gist(self) -> str:
        return f"of {self.sequence} in {self.study}, up to {self.index} = {self.values[-1].t}"

    def _repr_html_(self) -> str:
        from rateproof.report.html import html

        return html(viewed("rateproof.api.evaluate.view:tabled", self))
