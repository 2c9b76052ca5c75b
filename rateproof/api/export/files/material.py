"""What every format and section of an export is made from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from proofs.certificate.verdict import Verdict
from proofs.derivation import Derivation
from proofs.language.names import normalize, spell
from proofs.latex.page import Page
from proofs.study.model import Study

_LONGEST_STEM = 60
OPENING = r"\begingroup\allowdisplaybreaks\emergencystretch=6em"
"""Text full of formulas needs these to break well. The group keeps them from the paper."""


@dataclass(frozen=True)
class Material:
    study: Study
    derivation: Derivation
    verdicts: tuple[Verdict, ...]
    page: Page
    values: dict[str, Fraction]
    """The parameters that the user set for the figures."""
    steps: int
    """How far the figures go."""


@dataclass(frozen=True)
class Output:
    """Files by name, and for the user a line on each thing that had to be left out."""

    files: Mapping[str, str] = field(default_factory=dict)
    omitted: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Section(Output):
    r"""A part of the report, which `\input`s each of its .tex files in order."""

    title: str = ""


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
