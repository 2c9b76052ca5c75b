"""`classes`: a problem's assumptions and classes, and the old and new bounds on γ_t."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path

from proofs.claims.readings import require_one_reading
from proofs.errors import InputError, argument
from rateproof.api.classes.result import ClassesResult
from rateproof.arguments.parameters import NumberLike, read_integer
from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT, require_timeout
from rateproof.poster.survey import Survey, searching, survey
from rateproof.report import folder
from rateproof.studies import StudyLike, load_without_let

FIGURES = ("classes.png", "classes.pdf")
CERTIFICATE = ".classes.json"
LARGEST_DIMENSION = 10**18


def classes(
    study: StudyLike = DEFAULT_STUDY,
    *,
    dim: NumberLike = 1,
    out: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> ClassesResult:
    """Place the study's problem among the poster's classes, and prove the bounds on their rates.

    `out` is a folder that gets the figure, drawn for dimension `dim`, and the certificates.
    """
    require_timeout(timeout)
    dimension = read_integer(dim, argument("dim"), minimum=1)
    if dimension > LARGEST_DIMENSION:
        raise InputError(f"the limit is {LARGEST_DIMENSION:.0e}", key=argument("dim"))
    if out is not None:
        folder.refuse_conflicts(Path(out), FIGURES)
    study = load_without_let(study, "classes")
    require_one_reading(study)
    result = ClassesResult(**vars(survey(study, searching(timeout), dimension)))
    return result if out is None else replace(result, files=_write(result, Path(out)))


def _write(result: Survey, out: Path) -> tuple[Path, ...]:
    from rateproof.report.matplotlib import image  # Slow to import.

    canvas = result.figure()
    files: dict[str, str | bytes] = {name: image(canvas, name[-3:]) for name in FIGURES}
    own = [result.instance.lower] if result.instance else []
    for verdict in (*result.landscape.verdicts, *own):
        if verdict.certificate:
            name = verdict.name.replace(" ", "_") + CERTIFICATE
            files[name] = json.dumps(verdict.certificate) + "\n"
    folder.write(out, files, (*FIGURES, CERTIFICATE))
    return tuple(out / name for name in files)
