"""`check`: a verdict on each claim of a study."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rateproof.api.check.process import woken_worker
from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT, require_timeout

if TYPE_CHECKING:
    from numerics.executors import Progress
    from rateproof.api.check.result import Report
    from rateproof.studies import StudyLike


def check(
    study: StudyLike = DEFAULT_STUDY,
    claims: str | Iterable[str] | None = None,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    certificates: str | os.PathLike[str] | None = None,
    evidence: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Prove or refute the named claims, or all of them, within `timeout` seconds each.

    `certificates` is a folder that gets NAME.json for each proof or counterexample. With
    `evidence`, undecided claims and the study's first bound are also checked numerically on a grid.
    """
    require_timeout(timeout)
    with woken_worker() as worker:
        # The worker starts first, so that it loads the searches while the study is read here.
        from rateproof.api.check.claims import report_on

        return report_on(
            study,
            claims,
            worker,
            timeout=timeout,
            certificates=certificates,
            evidence=evidence,
            progress=progress,
        )
