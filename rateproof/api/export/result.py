"""The result of `export`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from proofs.study.model import Status
from proofs.views import viewed
from rateproof.api.export.stored.verdicts import SEARCHES
from rateproof.report import folder
from rateproof.report.shown import Shown


@dataclass(frozen=True, repr=False)
class Exported(Shown):
    out: Path
    files: tuple[str, ...]
    """The names of all files of the export, in the folder `out`."""
    changes: folder.Changes
    checked: bool
    """Whether the folder was only compared, and nothing written."""
    omitted: Mapping[str, str]
    """What could not be exported, and why."""
    verdicts: Mapping[str, Status]
    warnings: tuple[str, ...]
    steps: Mapping[str, str | None]
    """The step rule of each claim."""
    unverified: tuple[str, ...]
    """The claims for which a check found nothing stored that holds today. They are `undecided`."""
    lacks_searches: bool
    """Whether the folder has an export but no stored searches, as one of the first release has."""

    @property
    def stale(self) -> tuple[str, ...]:
        """The files that are out of date now."""
        if not self.checked:
            return ()
        changed = (*self.changes.stale, *self.changes.obsolete)
        return tuple(dict.fromkeys((*changed, *[SEARCHES] * bool(self.unverified))))

    def to_json(self) -> dict[str, object]:
        return {
            "out": str(self.out),
            "files": [str(self.out / name) for name in self.files],
            "stale": list(self.stale),
            "written": [] if self.checked else list(self.changes.stale),
            "removed": [] if self.checked else list(self.changes.obsolete),
            "kept": list(self.changes.abandoned),
            "unverified": list(self.unverified),
            "omitted": dict(self.omitted),
            "claims": [
                {"name": name, "verdict": status, "step": self.steps[name]}
                for name, status in self.verdicts.items()
            ],
            "warnings": list(self.warnings),
        }

    _view = "rateproof.api.export.view:summary"

    def _gist(self) -> str:
        return f"to {self.out}: {len(self.files)} files, {len(self.stale)} stale"

    def _repr_html_(self) -> str:
        from rateproof.report.html import html

        return html(viewed("rateproof.api.export.view:with_verdicts", self))
