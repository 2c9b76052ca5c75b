"""The names of a study and its claims, as they stand in file names, labels and macros."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import PurePath

from proofs.language.names import normalize, spell
from proofs.study.model import Study

_LONGEST_STEM = 60


def study_name(study: Study) -> str:
    """That of its file, which tells its labels and macros from those of other studies."""
    words = re.findall("[A-Za-z0-9_]+", spell(normalize(PurePath(study.origin).stem)))
    return "-".join(words)[:_LONGEST_STEM] or "study"


def stems(names: Iterable[str]) -> dict[str, str]:
    """File names that TeX, Coq and every file system accept, whether or not case counts."""
    chosen: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9_]+", "_", spell(normalize(name)))[:_LONGEST_STEM]
        stem, number = plain, 1
        while stem.lower() in map(str.lower, chosen.values()):
            number += 1
            stem = f"{plain}_{number}"
        chosen[name] = stem
    return chosen
