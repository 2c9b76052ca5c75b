"""`export`: a study's formulas, theorems, proofs and figures as files for a paper."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numerics.executors import Progress
from numerics.traces.trace import FIGURE_STEPS
from proofs.claims.readings import require_one_reading
from proofs.errors import InputError, argument
from proofs.latex.notation import printer_for
from proofs.latex.page import ARTICLE_WIDTH, Page
from proofs.study.step_rules import as_written
from rateproof.api.export.files.formats import CLASSES_SEARCHES, read_formats
from rateproof.api.export.files.material import Material
from rateproof.api.export.result import Exported
from rateproof.api.export.seal import seal_of, sealed, sources_digest
from rateproof.api.export.stored.archive import Archive
from rateproof.api.export.stored.verdicts import SEARCHES, SUFFIXES, evidence_files, verdicts_on
from rateproof.arguments.parameters import NumberLike, Settings, read_integer
from rateproof.conventions import DEFAULT_STUDY, DEFAULT_TIMEOUT, require_timeout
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

    Results that the folder holds are verified, and not searched for again. With `check`, nothing is
    searched for or written, and the folder is only compared. `values` and `steps` are for the
    figures. `width` is the paper's text width in points, at a font size of 10 pt.
    """
    formats, out = read_formats(format), Path(out)
    if not NARROWEST <= width <= WIDEST:
        raise InputError(
            f"give a text width of {NARROWEST} to {WIDEST} points", key=argument("width")
        )
    require_timeout(timeout)
    stored, seals = folder.untouched(out), folder.seals(out)
    study = load(study)
    page = Page(printer_for(study), width)
    figures = figure_values(study, values), read_integer(steps, argument("steps"), minimum=10)
    if not study.claims:
        require_one_reading(study)
    claims, classes = (Archive(name, stored, frozen=check) for name in (SEARCHES, CLASSES_SEARCHES))
    verdicts = verdicts_on(study, claims, timeout, progress)
    files, omitted = evidence_files(claims, verdicts), dict[str, str]()
    statuses = {verdict.name: verdict.verdict for verdict in verdicts}
    sources = sources_digest(study, files, statuses, width, figures)

    @cache
    def material() -> Material:
        from proofs.derivation import derive  # SymPy

        return Material(study, derive(study), verdicts, page, *figures, classes)

    for chosen in formats:
        output = sealed(seals.get(chosen.name), sources, stored) or chosen.make(material())
        seals[chosen.name] = seal_of(sources, output)
        files |= output.files
        omitted |= output.omitted
    suffixes = (*SUFFIXES, *(suffix for chosen in formats for suffix in chosen.suffixes))
    return Exported(
        out,
        tuple(files),
        folder.compare(out, files, suffixes)
        if check
        else folder.write(out, files, suffixes, seals),
        check,
        omitted,
        statuses,
        study.warnings,
        {verdict.name: as_written(verdict.step, study.index) for verdict in verdicts},
        tuple(claims.missing),
        bool(stored) and not os.path.lexists(out / SEARCHES),
    )
