"""A case that meets the hypotheses of a conjecture, which shows that they are not contradictory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from proofs.certificate.counterexample import Counterexample
from proofs.certificate.encoding import Certificate


@dataclass(frozen=True)
class Witness:
    """A case that a conjecture speaks of. The fields are those of a `Counterexample`."""

    parameters: Mapping[str, Fraction]
    t: int | None
    choices: Mapping[str, str]
    continuation: str
    case: Counterexample | None = field(default=None, repr=False, compare=False)
    """The same as data for the replay: a counterexample to a claim that is false everywhere."""
    lemmas: tuple[Certificate, ...] = field(default=(), repr=False, compare=False)
    """If that case meets easier hypotheses, the proofs that they may stand in."""


@dataclass(frozen=True)
class NoWitness:
    """The first thing that was not found. It is false in a condition."""

    missing: Literal["parameters", "members", "sequence", "when"]
    """Parameters that meet `assume`, members for `[let]`, infinite sequences for them, or a case
    where `when` holds."""

    def __bool__(self) -> bool:
        return False
