"""A digest that ties a format's files to all that they were made from.

While it matches, they need not be made again: no proof is worded, and no figure's point or Coq
side condition is searched for. It never stands in for the verification of a claim.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from proofs.study.model import Study
from rateproof.api.export.files.material import Output
from rateproof.api.export.names import study_name
from rateproof.api.export.stored.digests import code_digest, digest


def sources_digest(study: Study, *others: object) -> str:
    """Where the study lies is no part of it."""
    content = replace(study, origin=study_name(study), doubts=(), warnings=())
    return digest(code_digest(), content, *others)


def seal_of(sources: str, output: Output) -> dict[str, object]:
    files, omitted = dict(sorted(output.files.items())), dict(sorted(output.omitted.items()))
    return {"digest": digest(sources, files, omitted), "files": [*output.files], "omitted": omitted}


def sealed(seal: object, sources: str, stored: Mapping[str, str]) -> Output | None:
    """The stored files, if they are what these sources gave."""
    match seal:
        case {"files": list(names), "omitted": dict(omitted)}:
            output = Output({n: stored[n] for n in map(str, names) if n in stored}, omitted)
            return output if seal_of(sources, output) == seal else None
    return None
