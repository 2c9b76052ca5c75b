"""The searches for a theorem about vectors. A scalar study loads none of them."""

from __future__ import annotations

from collections.abc import Sequence

from numerics.instances import search
from proofs.certificate.verdict import Verdict
from proofs.decision import decide
from proofs.rates import TheoremSearch
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def decide_theorem(
    conjecture: Conjecture, hints: Sequence[Hint], offered: Sequence[Hint], seconds: float
) -> Verdict:
    return decide(
        conjecture, hints, refuter=search, prover=TheoremSearch, offered=offered, seconds=seconds
    )
