"""Turn a plan into a counterexample, rigorously or not at all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from numerics.arithmetic.balls import precision
from numerics.refutation.effort import Allowance
from numerics.refutation.judging import broken, counterexample
from numerics.refutation.picks import Plan
from numerics.refutation.point import Valuation
from numerics.refutation.scheme import MOMENT, Scheme
from numerics.refutation.search.walk import Replay
from numerics.refutation.tails import continuation
from numerics.refutation.trials import LOOKAHEAD
from proofs.certificate.counterexample import Counterexample

PRECISIONS = (192, 768, 4096)
PROBING_BITS = 384
SCANNED = 40


@dataclass
class Confirmer:
    scheme: Scheme
    allowance: Allowance
    _blank: Valuation = field(default_factory=Valuation)

    def begin(self, plan: Plan) -> Replay | None:
        """A replay with its head chosen. Call it inside `precision`."""
        replay = Replay(self.scheme, self._blank.copy())
        return replay if replay.begin(plan) else None

    def confirm(self, plan: Plan, length: int, *, patient: bool = True) -> Counterexample | None:
        """The first failure among `length` indices. If `patient`, doubts raise the precision."""
        for bits in PRECISIONS if patient else (PROBING_BITS,):
            with precision(bits):
                replay = Replay(self.scheme, self._blank.copy())
                t = self._first_failure(replay, plan, length) if replay.begin(plan) else None
                if t is not None and (relation := broken(replay, t)):
                    tail = continuation(replay, self.allowance)
                    return None if tail is None else counterexample(replay, t, relation, tail)
            if not replay.doubtful:
                break
        return None

    def _first_failure(self, replay: Replay, plan: Plan, length: int) -> int | None:
        scheme = self.scheme
        if scheme.stages_for(scheme.start) > length + LOOKAHEAD:
            return None
        for t in range(scheme.start, scheme.start + (length if scheme.moving else 1)):
            while len(replay.stages) < scheme.stages_for(t):
                self.allowance.tick()
                if not replay.advance(plan):
                    return None
            if (moment := replay.point.rationals.get(MOMENT.name)) is not None:
                if not broken(replay, int(moment)):
                    return None
                return earliest(lambda s: broken(replay, s) is not None, t, int(moment))
            if broken(replay, t):
                return t
        return None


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
