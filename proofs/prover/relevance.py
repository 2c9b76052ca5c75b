"""What samples suggest before a search: which earlier claims help, and whether a claim fails."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

from proofs.budget import Budget, OutOfTime
from proofs.prover.induction.development import Development
from proofs.prover.induction.strategy import Certified
from proofs.prover.sums.strategy import prove
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.running_sums import lowered


def seems_false(conjecture: Conjecture) -> bool:
    """Whether the claim fails on the first terms of sampled sequences, in floating point."""
    running = found.conjecture if (found := lowered(conjecture)) else conjecture
    with np.errstate(all="ignore"):
        return not Development(running, Budget()).seems_true(Hint(running.statement, running.when))


def relevant(conjecture: Conjecture, earlier: Mapping[str, Hint], seconds: float) -> list[str]:
    """Those that seem to imply the claim, or to make it inductive, unless it is plain anyway."""
    development = Development(conjecture, Budget.of(seconds))
    claim = Hint(conjecture.statement, conjecture.when)

    def bases(names: Iterable[str]) -> float:
        return next(development.plausible(claim, [earlier[name] for name in names]), math.inf)

    with suppress(OutOfTime), np.errstate(all="ignore"):
        if not earlier or bases(earlier) == math.inf:
            return []
        names = [name for name, hint in earlier.items() if development.seems_true(hint)]
        if (least := bases(names)) >= bases([]):
            return []
        if isinstance(prove(conjecture, seconds=development.budget.seconds, rounds=0), Certified):
            return []
        # One that suffices may turn out false or undecided, so all such are kept.
        if sufficient := [name for name in names if bases([name]) <= least]:
            return sufficient
        for name in list(names):
            if bases(others := [other for other in names if other != name]) <= least:
                names = others
        return names
    return []
