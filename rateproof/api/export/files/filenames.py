"""File names for claims that TeX, Coq and every file system accept."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofs.language.names import normalize, spell

_LONGEST = 60


def stems(names: Iterable[str]) -> dict[str, str]:
    """ASCII letters, digits and _ for each name, different even where case is ignored."""
    chosen: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9_]+", "_", spell(normalize(name)))[:_LONGEST]
        stem, number = plain, 1
        while stem.lower() in map(str.lower, chosen.values()):
            number += 1
            stem = f"{plain}_{number}"
        chosen[name] = stem
    return chosen
