"""The CSV file of a sweep: one row for each grid point, and all that resuming needs."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from numerics.arithmetic.values import number_text
from numerics.sweep.job import Job
from numerics.sweep.ranges.coverage import Coverage
from numerics.sweep.tally import LEVELS, PointResult, Record
from proofs.errors import InputError
from rateproof.report import files

FORMAT, FIRST_FORMAT = "rateproof-sweep-2", "rateproof-sweep-1"
STATUSES = ("skipped", "violated", "not covered", "undecided", "holds", "nothing compared")
COUNTS = ("comparisons", "violations", "undecided", "undefined")
FINDINGS = ("closest", "violation", "tie")
INDICES = ("first_undecided", "first_undefined", "ended")
TEXTS = ("skipped", "undefined_formula")
SIDES = tuple(field.name for field in fields(Record))
COLUMNS = (
    "status",
    *COUNTS,
    *(f"{finding}_{side}" for finding in FINDINGS for side in SIDES),
    *INDICES,
    *TEXTS,
    *(f"by_{level}" for level in LEVELS),
    "uncovered",
    "first_uncovered",
    "point",
    "job",
)
ADDED = {"by_intervals": "0", "uncovered": "0", "first_uncovered": ""}
"""The columns that version 1 lacks. They come just before `point`."""


class ResultsFile:
    """Rows are added as points finish, so an interrupted run loses only those in progress."""

    def __init__(self, path: Path, job: Job) -> None:
        self.path, self._job = path, job
        self._header = [*job.grid.names, *COLUMNS]
        csv.field_size_limit(2**31 - 1)  # An exact value may be very long.
        self._fingerprint = fingerprint(job)
        self._label = f"{FORMAT}:{self._fingerprint}"

    def resume(self) -> Iterator[PointResult]:
        """The results that the file already has. A file that is not this job's is left alone."""
        lines = self._lines()
        yield from map(self._result, csv.reader(lines.values()))
        self._replace(lines)

    def append(self, results: Iterable[PointResult]) -> None:
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write("".join(_line(self._row(result)) for result in results))

    def sort(self) -> None:
        self._replace(self._lines())

    def _lines(self) -> dict[int, str]:
        if not files.exists(self.path, "out"):
            return {}
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(1 << 20)
            whole = (line for line in file if line.strip() and not self._is_cut_short(line))
            if header.rstrip("\n") == _line(c for c in self._header if c not in ADDED).rstrip("\n"):
                rows = {self._place(line, FIRST_FORMAT): self._upgraded(line) for line in whole}
                return {place: line for place, line in rows.items() if line}
            if header and header.rstrip("\n") != _line(self._header).rstrip("\n"):
                raise self._refusal("is not the results file of this sweep")
            return {self._place(line, FORMAT): line.rstrip("\n") + "\n" for line in whole}

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self._job)

    def _upgraded(self, line: str) -> str | None:
        """A row of version 1, unless its point has to be run again.

        That version followed one sequence of many, and only until it broke `always`.
        """
        *cells, place, _ = next(csv.reader([line]))
        row = [*cells, *ADDED.values(), place, self._label]
        return _line(row) if self._coverage.confirms(self._result(row)) else None

    def _is_cut_short(self, line: str) -> bool:
        """Whether this is the beginning of a row that an interruption left unfinished."""
        if line.endswith(("\n", self._fingerprint)):
            return False
        count, cells = len(self._job.grid.names), [*line.split(","), ""]
        numbers = all(set(cell) <= set("-./0123456789") for cell in cells[:count])
        return numbers and any(
            word.startswith(cells[min(count, len(cells) - 1)]) for word in STATUSES
        )

    def _place(self, line: str, version: str) -> int:
        place, _, label = line.rstrip("\n").rpartition(",")
        if label != f"{version}:{self._fingerprint}":
            if label.startswith(f"{version}:"):
                raise self._refusal(
                    "holds a different sweep (another claim, grid, range or engine)"
                )
            raise self._refusal(f"has a row that is not in the format {version}")
        place = place.rpartition(",")[2]
        if not (place.isdecimal() and int(place) < self._job.grid.size):
            raise self._refusal("has a damaged row")
        return int(place)

    def _replace(self, lines: dict[int, str]) -> None:
        files.write(self.path, [_line(self._header), *(lines[place] for place in sorted(lines))])

    def _parameters(self, place: int) -> list[str]:
        return [number_text(value) for value in self._job.grid.point(place).values()]

    def _row(self, result: PointResult) -> list[object]:
        findings = (getattr(result, name) for name in FINDINGS)
        return [
            *self._parameters(result.point),
            status(result),
            *(getattr(result, name) for name in COUNTS),
            *(cell for one in findings for cell in (astuple(one) if one else [""] * len(SIDES))),
            *(getattr(result, name) for name in INDICES),
            # In brackets, a spreadsheet takes -x < 0 for text and not for a formula.
            *(f"({cell})" if (cell := getattr(result, name)) else "" for name in TEXTS),
            *result.decided_by,
            result.uncovered,
            result.first_uncovered,
            result.point,
            self._label,
        ]

    def _result(self, row: Sequence[str]) -> PointResult:
        count = len(self._job.grid.names)
        try:
            cells = dict(zip(COLUMNS, row[count:], strict=True))
            comparisons, violations, undecided, undefined = (int(cells[name]) for name in COUNTS)
            closest, violation, tie = (_comparison(cells, name) for name in FINDINGS)
            first_undecided, first_undefined, ended = (
                int(cells[name]) if cells[name] else None for name in INDICES
            )
            result = PointResult(
                int(cells["point"]),
                cells["skipped"][1:-1],
                comparisons,
                violations,
                undecided,
                undefined,
                tuple(int(cells[f"by_{level}"]) for level in LEVELS),
                violation,
                closest,
                tie,
                first_undecided,
                first_undefined,
                cells["undefined_formula"][1:-1],
                ended,
                int(cells["uncovered"]),
                int(cells["first_uncovered"]) if cells["first_uncovered"] else None,
            )
        except ValueError:
            raise self._refusal("has a damaged row") from None
        if list(row[:count]) != self._parameters(result.point) or cells["status"] != status(result):
            raise self._refusal("has been edited")
        return result

    def _refusal(self, problem: str) -> InputError:
        return files.refusal(self.path, problem, "out")


def fingerprint(job: Job) -> str:
    """A digest of the job as version 1 wrote it, whether Python or the command line asks."""
    written = re.sub(r"Gram\((name='[^']*'), left=.*?\)\)", r"Sym(\1)", repr(job))
    written = written.replace("equality; values='", "equality; --set '")
    return sha256(written.encode()).hexdigest()[:16]


def status(result: PointResult) -> str:
    signs = (
        result.skipped,
        result.violations,
        result.uncovered,
        result.undecided,
        result.comparisons,
        True,
    )
    return next(word for word, sign in zip(STATUSES, signs, strict=True) if sign)


def _comparison(cells: dict[str, str], name: str) -> Record | None:
    t, relation, left, right, margin = (cells[f"{name}_{side}"] for side in SIDES)
    if not t:
        return None
    float(margin)  # Raises ValueError unless it is a number.
    return Record(int(t), int(relation), left, right, margin)


def _line(row: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(row)
    return line.getvalue()
