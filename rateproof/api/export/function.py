"""`export`: a study's formulas, theorems, proofs and figures as files for a paper."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from numerics.executors import Progress
from numerics.traces.trace import FIGURE_STEPS
from proofs.certificate.verdict import Verdict
from proofs.claims.readings import require_one_reading
from proofs.derivation import derive
from proofs.errors import InputError, argument
from proofs.latex.notation import printer_for
from proofs.latex.page import ARTICLE_WIDTH, Page
from proofs.study.step_rules import as_written
from rateproof.api.check.function import check as check_claims
from rateproof.api.export.files.formats import read_formats
from rateproof.api.export.files.material import Material
from rateproof.api.export.result import Exported
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT
from rateproof.report import folder
from rateproof.report.figures import figure_values
from rateproof.studies import StudyLike, load

NARROWEST, WIDEST = 200, 550


def export(
    study: StudyLike = DEFAULT_STUDY,
    *,
    out: str | os.PathLike[str],
    format: str | Iterable[str] = "latex",
    check: bool = False,
    values: Settings = None,
    steps: NumberLike = FIGURE_STEPS,
    width: int = ARTICLE_WIDTH,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Exported:
    """Check the study's claims, and write the results to the folder `out`.

    With `check`, only compare the folder with what would be written. `values` and `steps` are for
    the figures. `width` is the paper's text width in points, at a font size of 10 pt.
    """
    formats, out = read_formats(format), Path(out)
    if not NARROWEST <= width <= WIDEST:
        raise InputError(
            f"give a text width of {NARROWEST} to {WIDEST} points", key=argument("width")
        )
    folder.refuse_conflicts(out, ())
    study = load(study)
    page = Page(printer_for(study), width)
    figures = figure_values(study, values), read_integer(steps, argument("steps"), minimum=10)
    verdicts: tuple[Verdict, ...] = ()
    if study.claims:
        verdicts = check_claims(study, timeout=timeout, evidence=False, progress=progress).verdicts
    else:
        require_one_reading(study)
    material = Material(study, derive(study), verdicts, page, *figures)
    outputs = [chosen.make(material) for chosen in formats]
    files = {name: text for output in outputs for name, text in output.files.items()}
    suffixes = tuple(suffix for chosen in formats for suffix in chosen.suffixes)
    return Exported(
        out,
        tuple(files),
        (folder.compare if check else folder.write)(out, files, suffixes),
        check,
        {what: why for output in outputs for what, why in output.omitted.items()},
        {verdict.name: verdict.verdict for verdict in verdicts},
        study.warnings,
        {verdict.name: as_written(verdict.step, study.index) for verdict in verdicts},
    )
