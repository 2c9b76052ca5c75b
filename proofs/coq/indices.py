"""The type of the index: nat, or Z where the indices are negative or too large for unary."""

from __future__ import annotations

from dataclasses import dataclass

from proofs.formula.tree import terms
from proofs.study.conjecture import Conjecture

LARGEST_NATURAL = 2_000
"""Coq writes a nat in unary."""


class NotExportable(Exception):
    """The certificate has no Coq version. The message says why."""


@dataclass(frozen=True)
class Indexing:
    type: str
    """Also the name of its notation scope, and the prefix of its lemmas in theory/rules.v."""
    to_real: str

    def literal(self, value: int) -> str:
        digits = natural(value) if self == NATURALS else f"({value})" if value < 0 else value
        return f"{digits}%{self.type}"

    def shifted(self, index: str, offset: int) -> str:
        steps = natural(abs(offset)) if self == NATURALS else abs(offset)
        return f"({index} {'+' if offset > 0 else '-'} {steps})%{self.type}" if offset else index

    def at_least(self, start: int, index: str) -> str:
        return f"({start} <= {index})%{self.type}"

    def covers_all_from(self, start: int) -> bool:
        return self == NATURALS and start == 0


NATURALS, INTEGERS = Indexing("nat", "INR"), Indexing("Z", "IZR")


def indexing_of(conjecture: Conjecture) -> Indexing:
    recurrence = conjecture.recurrence
    written = terms(
        *conjecture.assume, *recurrence.relations, *conjecture.when, *conjecture.statement
    )
    indices = [recurrence.start, *(term.offset for term in written)]
    # Half of the range is left for base cases and shifts.
    return NATURALS if all(0 <= index <= LARGEST_NATURAL // 2 for index in indices) else INTEGERS


def natural(value: int) -> str:
    if not 0 <= value <= LARGEST_NATURAL:
        raise NotExportable(
            f"it needs {value} as a Coq nat, and the export takes only 0 to {LARGEST_NATURAL:,}"
        )
    return str(value)
