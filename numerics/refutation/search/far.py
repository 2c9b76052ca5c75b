"""Follow one trajectory to indices that no loop can reach."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import floor

from numerics.arithmetic.balls import precision
from numerics.arithmetic.formula import Undefined
from numerics.orbit.horizon import Horizon, TooFar
from numerics.orbit.horizon.driver import GUARD_BITS
from numerics.orbit.iteration import Iteration, Rule
from numerics.refutation.ranges import Range, Unsure, decide, enclose
from numerics.refutation.replay.valuation import Real
from numerics.refutation.search.account import broken, counterexample, written
from numerics.refutation.search.confirmation import Confirmer, earliest
from numerics.refutation.search.draft import Draft
from numerics.refutation.search.effort import Allowance
from numerics.refutation.search.invariants import Box, lasting_box
from numerics.refutation.search.picks import EARLY, Plan
from numerics.refutation.search.tails import Rules, continuation
from numerics.refutation.search.unknowns import poles, switches
from proofs.certificate.counterexample import Counterexample
from proofs.formula.equations import difference, roots
from proofs.formula.tree import Num, Rel, T, Term, depends_on_index, lift, terms, walk

SETTLING = 10
EXPONENTS = (2, 3, 4, 5, 6, 8, 10, 13, 18, 24, 32, 42, 60, 100)


def far_failure(confirmer: Confirmer, plan: Plan) -> Counterexample | None:
    """Keep to the rules that the plan settles into, from the first stage on, and look far ahead."""
    with precision(confirmer.allowance.effort.far_bits + GUARD_BITS):
        if (draft := confirmer.begin(plan)) is None:
            return None
        scout = draft.copy()
        for _ in range(EARLY + 1):
            if not scout.advance(plan) or any(c.rule.implicit for c in scout.stages[-1]):
                return None
        rules = tuple(choice.rule for choice in scout.stages[-1])
        times = sorted(set(_times(draft)))
        found = _by_horizon(draft, rules, times, confirmer.allowance)
        return found or _by_box(draft, rules, times, confirmer.allowance)


def _by_box(
    draft: Draft, rules: Rules, times: list[int], allowance: Allowance
) -> Counterexample | None:
    """Where the terms cannot be computed, the claim may still fail in all of a box they stay in."""
    ahead, conjecture = draft.copy(), draft.scheme.conjecture
    box = all(ahead.follow(rules) for _ in range(SETTLING)) and lasting_box(ahead, rules)
    if not box or not all(term in box for term in draft.scheme.claimed):
        return None
    anywhere = box

    def there(t: int) -> Box:
        return {**anywhere, T: Range(Fraction(t), Fraction(t))}

    def failures(t: int) -> list[Rel]:
        with suppress(Unsure):
            if t >= ahead.t and all(decide(r, there(t)) for r in conjecture.when):
                return [r for r in conjecture.statement if decide(r, there(t)) is False]
        return []

    t = next(filter(failures, times), None)
    if t is None or (tail := continuation(draft, allowance, only=rules)) is None:
        return None
    t = earliest(lambda t: bool(failures(t)), ahead.t, t)
    relation = failures(t)[0]
    sides = [str(enclose(side, there(t))) for side in (relation.left, relation.right)]
    return written(draft, t, relation, sides, False, tail, rules)


def _by_horizon(
    draft: Draft, rules: Rules, times: list[int], allowance: Allowance
) -> Counterexample | None:
    if (iteration := _iteration(draft, rules)) is None:
        return None
    horizon = Horizon(
        iteration,
        draft.point.rationals,
        allowance.effort.far_bits,
        limit=allowance.effort.far_steps,
        progress=allowance.tick,
    )
    path = _Path(draft.copy(), rules, iteration, horizon)
    t = next(filter(path.fails, times), None)
    # The enclosures are of the rules alone. The continuation shows that the rules are allowed.
    if t is None or (tail := continuation(draft, allowance, only=rules)) is None:
        return None
    t = earliest(path.fails, draft.scheme.start, t)
    relation = broken(path.draft, t)
    return counterexample(path.draft, t, relation, tail, rules) if relation else None


class _Path:
    def __init__(self, draft: Draft, rules: Rules, iteration: Iteration, horizon: Horizon):
        self.draft, self.rules, self.iteration, self.horizon = draft, rules, iteration, horizon

    def fails(self, t: int) -> bool:
        with suppress(TooFar, Undefined):
            claimed = self.draft.scheme.claimed
            if all(self._load(x.name, x.offset + (0 if x.fixed else t)) for x in claimed):
                return broken(self.draft, t) is not None
        return False

    def _load(self, name: str, index: int) -> bool:
        """Enclose one term, by taking the stage that chooses it."""
        point, scheme = self.draft.point, self.draft.scheme
        if (name, index) not in point.terms:
            t = index - scheme.leads[name]
            for term, ball in zip(self.iteration.state, self.horizon.at(t), strict=True):
                point.terms.setdefault((term.name, t + term.offset), Real(ball))
            for unknown, rule in zip(scheme.stage, self.rules, strict=True):
                if (value := point.value(rule.formula, t)) is None:
                    return False
                point.set(unknown.leaf, t, value)
        return True


def _iteration(draft: Draft, rules: Rules) -> Iteration | None:
    known = {key: value.rational for key, value in draft.point.terms.items()}
    irrational = len(draft.point.rationals) < len(draft.point.parameters)
    if irrational or None in known.values():
        return None
    steps = {
        unknown.leaf.name: Rule(unknown.leaf.offset, rule.formula)
        for unknown, rule in zip(draft.scheme.stage, rules, strict=True)
        if isinstance(unknown.leaf, Term)
    }
    first = {Term(*key, fixed=True): lift(value or 0) for key, value in known.items()}
    return Iteration(draft.t, steps, first)


def _times(draft: Draft) -> Iterator[int]:
    """Powers of ten, and the neighbours of each index that the conjecture singles out."""
    conjecture, start = draft.scheme.conjecture, draft.scheme.start
    claim, steps = (*conjecture.when, *conjecture.statement), conjecture.recurrence.step
    if not depends_on_index(*claim):
        yield start
        return
    yield from (max(start, 0) + 10**exponent for exponent in EXPONENTS)
    marks = [
        mark
        for mark in (*switches(*claim, *steps), *poles(*claim), *map(difference, claim))
        if not terms(mark)
    ]
    zeros = (draft.point.value(root, 0) for mark in marks for root in roots(mark, T) or ())
    special = [zero.roughly for zero in zeros if zero]
    special += [node.value for node in walk(*claim) if isinstance(node, Num)]
    for t in map(floor, special):
        if start + 100 < t < 10**200:
            yield from (t - 1, t, t + 1, t + 2, 2 * t)
