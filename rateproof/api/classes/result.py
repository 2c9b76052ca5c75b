"""The result of `classes`."""

from __future__ import annotations

from dataclasses import dataclass

from rateproof.poster.survey import Survey
from rateproof.report.shown import Tabled


@dataclass(frozen=True, repr=False)
class ClassesResult(Tabled, Survey):
    _view = "rateproof.api.classes.view:screen"
    _chart = "rateproof.api.classes.view:chart"

    def _gist(self) -> str:
        return f"of {self.study.origin}: {self.membership.summary()}"
