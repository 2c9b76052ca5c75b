"""Turn a plan into a counterexample that the replay accepts, or into nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from numerics.arithmetic.balls import precision
from numerics.refutation.replay import replay
from numerics.refutation.replay.trajectory import MAX_STEPS
from numerics.refutation.replay.valuation import Valuation
from numerics.refutation.search.account import account_of
from numerics.refutation.search.draft import Draft
from numerics.refutation.search.effort import Allowance
from numerics.refutation.search.picks import Plan
from numerics.refutation.search.scheme import MOMENT, Scheme
from numerics.refutation.search.tails import continuation
from numerics.refutation.search.trials import LOOKAHEAD
from proofs.certificate.counterexample import Counterexample, Reach, Tail
from proofs.checker import Rejected
from proofs.formula.tree import Rel

PRECISIONS = (192, 768, 4096)
PROBING_BITS = 384
SCANNED = 40
SUMMED = 600_000
"""The work on summands that one draft may take."""


@dataclass
class Confirmer:
    scheme: Scheme
    allowance: Allowance
    _blank: Valuation = field(init=False)

    def __post_init__(self) -> None:
        self._blank = Valuation(start=self.scheme.start, work=SUMMED)

    def begin(self, plan: Plan) -> Draft | None:
        """A draft with its head chosen. Call it inside `precision`."""
        draft = Draft(self.scheme, self._blank.copy())
        return draft if draft.begin(plan) else None

    def confirm(self, plan: Plan, length: int, *, patient: bool = True) -> Counterexample | None:
        """The first failure among `length` indices. If `patient`, doubts raise the precision."""
        for bits in PRECISIONS if patient else (PROBING_BITS,):
            with precision(bits):
                draft = Draft(self.scheme, self._blank.copy())
                t = self._first_failure(draft, plan, length) if draft.begin(plan) else None
                if t is not None and (relation := draft.broken(t)):
                    if (sequel := continuation(draft, self.allowance)) is None:
                        return None
                    if found := accepted(*sequel, t, relation, "terms", bits):
                        return found
                    draft.doubtful = True
            if not draft.doubtful:
                break
        return None

    def _first_failure(self, draft: Draft, plan: Plan, length: int) -> int | None:
        scheme = self.scheme
        if draft.stages_for(scheme.start) > length + LOOKAHEAD:
            return None
        for t in range(scheme.start, scheme.start + (length if scheme.moving else 1)):
            if (needed := draft.stages_for(t)) > MAX_STEPS:
                return None
            while len(draft.stages) < needed:
                self.allowance.tick()
                if not draft.advance(plan):
                    return None
            if (moment := draft.point.rationals.get(MOMENT.name)) is not None:
                if not draft.broken(int(moment)):
                    return None
                return earliest(lambda s: draft.broken(s) is not None, t, int(moment))
            if draft.broken(t):
                return t
        return None


def accepted(
    draft: Draft, tail: Tail, t: int, relation: Rel, reach: Reach, bits: int
) -> Counterexample | None:
    """The only way out of the search: the draft as exact data, if the replay accepts that."""
    scheme, conjecture = draft.scheme, draft.scheme.conjecture
    trajectory = draft.head_choices(), scheme.first, draft.stretches(), tail
    failing = conjecture.statement.index(relation)
    found = Counterexample(conjecture, *trajectory, t, failing, reach, bits)
    try:
        replayed = replay(conjecture, found)
    except Rejected:
        return None
    return replace(found, account=account_of(scheme, found, replayed))


def earliest(fails: Callable[[int], bool], start: int, failing: int) -> int:
    """The first failure near the start, or else one that comes directly after a success."""
    for t in range(start, min(start + SCANNED, failing)):
        if fails(t):
            return t
    passing = min(start + SCANNED, failing) - 1
    while failing - passing > 1:
        # Doubling comes first, so that an early stretch of failures is not jumped over.
        t = min((passing + failing) // 2, 2 * passing - start)
        passing, failing = (passing, t) if fails(t) else (t, failing)
    return failing
