"""What every format and section of an export is made from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from proofs.certificate.verdict import Verdict
from proofs.study.model import Study

if TYPE_CHECKING:
    from proofs.derivation import Derivation
    from proofs.latex.page import Page
    from rateproof.api.export.stored.archive import Archive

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
    classes: Archive
    """The verdicts on the claims that the poster's bounds rest on."""


@dataclass(frozen=True)
class Output:
    """Files by name, and for the user a line on each thing that had to be left out."""

    files: Mapping[str, str] = field(default_factory=dict)
    omitted: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Section(Output):
    r"""A part of the report, which `\input`s each of its .tex files in order."""

    title: str = ""
