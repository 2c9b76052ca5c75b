"""The Coq format: one self-contained file for each proved claim."""

from __future__ import annotations

from proofs.coq import NotExportable, coq_source
from rateproof.api.export.files.material import Material, Output
from rateproof.api.export.names import stems


def coq_files(material: Material) -> Output:
    stem = stems(verdict.name for verdict in material.verdicts)
    files, omitted = {}, {}
    for verdict in material.verdicts:
        if verdict.certificate is None:
            omitted[f"{verdict.name} in Coq"] = f"it is {verdict.verdict}"
            continue
        try:
            # The prefix makes any name an identifier, which coqc needs of a file name.
            files[f"claim_{stem[verdict.name]}.v"] = coq_source(
                verdict.certificate, verdict.conjecture
            )
        except NotExportable as obstacle:
            omitted[f"{verdict.name} in Coq"] = str(obstacle)
    return Output(files, omitted)
