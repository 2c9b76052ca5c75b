"""Where the results of a sweep go: into its totals, its CSV file and its heat map."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from numerics.sweep.job import Job
from numerics.sweep.summary import Summary
from numerics.sweep.tally import PointResult
from proofs.errors import InputError, argument
from rateproof.api.sweep.table import ResultsFile


class Outputs:
    def __init__(
        self, job: Job, out: str | os.PathLike[str] | None, heat_map: str | os.PathLike[str] | None
    ) -> None:
        self.summary, self._size = Summary(), job.grid.size
        self._table = None if out is None else ResultsFile(Path(out), job)
        self._picture = None
        if heat_map is not None:
            from rateproof.api.sweep.heatmap import HeatMap  # Matplotlib

            if out is not None and Path(out).resolve() == Path(heat_map).resolve():
                message = f"{argument('out')} has the same name. Choose two"
                raise InputError(message, key=argument("heat_map"))
            self._picture = HeatMap(Path(heat_map), job.grid)

    def unfinished(self) -> list[int]:
        """Take in what an earlier run left in the file, and return the places still to do."""
        finished = set()
        for result in self._table.resume() if self._table else ():
            self._count(result)
            finished.add(result.point)
        return [place for place in range(self._size) if place not in finished]

    def add(self, results: Sequence[PointResult]) -> None:
        if self._table:
            self._table.append(results)
        for result in results:
            self._count(result)

    def finish(self, title: str) -> tuple[Path, ...]:
        if self._table:
            self._table.sort()
        if self._picture:
            self._picture.write(title)
        return tuple(output.path for output in (self._table, self._picture) if output)

    def _count(self, result: PointResult) -> None:
        self.summary.add(result)
        if self._picture:
            self._picture.add(result)
