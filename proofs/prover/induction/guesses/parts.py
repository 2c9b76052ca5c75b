"""The parts of a claim, each alone."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.tree import Expr, Op, Rel
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def parts(conjecture: Conjecture) -> Iterator[Hint]:
    """x ≤ min(a, b) is two claims, and x ≤ max(a, b) may hold for one side alone."""
    for relation in map(normal, conjecture.statement):
        if len(conjecture.statement) > 1:
            yield Hint((relation,), conjecture.when)
        for left, right in product(_branches(relation.left), _branches(relation.right)):
            if (left, right) != (relation.left, relation.right):
                yield Hint((Rel(relation.op, left, right),), conjecture.when)


def _branches(side: Expr) -> tuple[Expr, ...]:
    return side.args if isinstance(side, Op) and side.name in ("min", "max") else (side,)
