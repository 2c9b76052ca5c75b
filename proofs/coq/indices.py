"""The type of the index: nat, or Z where the indices are negative or too large for unary.

Where any formula may be an index, it is R with the hypothesis `integer t`. Putting a formula for t
or for a bound variable is then plain substitution.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from proofs.certificate.proof import ByCongruence, ByHypothesis, ByRecall, ComputedPosition, Proof
from proofs.formula.tree import Expr, Over, Rel, TermAt, terms, walk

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
        if self == REALS:
            return f"({value})" if value < 0 else str(value)
        digits = natural(value) if self == NATURALS else f"({value})" if value < 0 else value
        return f"{digits}%{self.type}"

    def shifted(self, index: str, offset: int) -> str:
        steps = natural(abs(offset)) if self == NATURALS else abs(offset)
        scope = "" if self == REALS else f"%{self.type}"
        return f"({index} {'+' if offset > 0 else '-'} {steps}){scope}" if offset else index

    def at_least(self, start: int, index: str) -> str:
        if self == REALS:
            return f"integer {index} -> {start} <= {index}"
        return f"({start} <= {index})%{self.type}"

    def covers_all_from(self, start: int) -> bool:
        return self == NATURALS and start == 0


NATURALS, INTEGERS, REALS = Indexing("nat", "INR"), Indexing("Z", "IZR"), Indexing("R", "")


def indexing_of(proof: Proof, formulas: Iterable[Expr | Rel]) -> Indexing:
    """`formulas` are all those of the theorem and of the proof."""
    rules = [fact.rule for fact in proof.facts]
    cited_at = (rule.at for rule in rules if isinstance(rule, ByHypothesis | ByRecall))
    if (
        proof.definitions
        or any(lemma.variables for lemma in proof.lemmas)
        or any(isinstance(rule, ByCongruence) for rule in rules)
        or any(isinstance(position, ComputedPosition) for position in cited_at)
        or any(isinstance(part, Over | TermAt) for part in walk(*formulas))
    ):
        return REALS
    conjecture = proof.theorem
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
