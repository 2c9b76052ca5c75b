"""Carry bounds along inclusions: a larger F or a smaller A never lowers γ_t(F, A)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from proofs.classes.definitions import AlgorithmClass, FunctionClass, Rate
from proofs.classes.inclusions import Inclusion

Side = Literal["lower", "upper"]
Trust = Literal["proved", "cited", "undecided"]
_STRONGEST_FIRST: tuple[Trust, ...] = ("proved", "cited", "undecided")


@dataclass(frozen=True)
class Basis:
    """Why something is believed. It is never stronger than its weakest part."""

    status: Trust
    through: tuple[Inclusion, ...] = ()
    """The inclusions used that do not hold by definition."""
    caveats: tuple[str, ...] = ()

    def __add__(self, other: Basis) -> Basis:
        return Basis(
            max(self.status, other.status, key=_STRONGEST_FIRST.index),
            tuple(dict.fromkeys(self.through + other.through)),
            tuple(dict.fromkeys(self.caveats + other.caveats)),
        )

    @property
    def is_conditional(self) -> bool:
        return any(inclusion.status == "conditional" for inclusion in self.through)

    @property
    def weakness(self) -> tuple[int, bool, int]:
        doubts = len(self.through) + len(self.caveats)
        return _STRONGEST_FIRST.index(self.status), self.is_conditional, doubts


def carry(
    side: Side, known: Mapping[Rate, Basis], inclusions: Sequence[Inclusion]
) -> dict[Rate, Basis]:
    """Every rate that a bound on the known ones also bounds, each by its strongest route."""
    best, pending = dict(known), list(known)
    while pending:
        rate = pending.pop(0)
        for reached, inclusion in _neighbours(rate, side, inclusions):
            basis = best[rate]
            if inclusion.status != "by definition":
                basis += Basis("cited", (inclusion,))
            if reached not in best or basis.weakness < best[reached].weakness:
                best[reached] = basis
                pending.append(reached)
    return best


def _neighbours(
    rate: Rate, side: Side, inclusions: Iterable[Inclusion]
) -> Iterator[tuple[Rate, Inclusion]]:
    """The rates one inclusion away that are no smaller, for a lower bound, or no larger."""
    for inclusion in inclusions:
        if inclusion.status == "false":
            continue
        start, end = inclusion.smaller, inclusion.larger
        if (side == "lower") != isinstance(start, FunctionClass):
            start, end = end, start
        if start == rate.functions and isinstance(end, FunctionClass):
            yield replace(rate, functions=end), inclusion
        elif start == rate.algorithms and isinstance(end, AlgorithmClass):
            yield replace(rate, algorithms=end), inclusion
