"""Follow one trajectory to indices that no loop can reach."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import floor

from numerics.arithmetic.balls import precision
from numerics.orbit.horizon.driver import GUARD_BITS
from numerics.refutation.replay.leap import Leap
from numerics.refutation.replay.ranges import Range, Unsure, decide
from numerics.refutation.search.confirmation import Confirmer, accepted, earliest
from numerics.refutation.search.draft import Draft
from numerics.refutation.search.effort import Allowance
from numerics.refutation.search.picks import EARLY, Plan
from numerics.refutation.search.tails import Rules, as_choices, continuation, lasting_box
from numerics.refutation.search.unknowns import poles, switches
from proofs.certificate.counterexample import Counterexample
from proofs.checker import Rejected
from proofs.formula.equations import difference, roots
from proofs.formula.tree import Num, Rel, T, depends_on_index, terms, walk

SETTLING = 10
SPARE_BITS = 160
EXPONENTS = (2, 3, 4, 5, 6, 8, 10, 13, 18, 24, 32, 42, 60, 100)


def far_failure(confirmer: Confirmer, plan: Plan) -> Counterexample | None:
    """Keep to the rules that the plan settles into, from the first stage on, and look far ahead."""
    bits = confirmer.allowance.effort.far_bits + GUARD_BITS
    with precision(bits):
        if (draft := confirmer.begin(plan)) is None:
            return None
        scout = draft.copy()
        for _ in range(EARLY + 1):
            if not scout.advance(plan) or any(c.rule.implicit for c in scout.stages[-1]):
                return None
        rules = tuple(choice.rule for choice in scout.stages[-1])
        times = sorted(set(_times(draft)))
        found = _by_horizon(draft, rules, times, bits, confirmer.allowance)
        return found or _by_box(draft, rules, times, bits)


def _by_horizon(
    draft: Draft, rules: Rules, times: list[int], bits: int, allowance: Allowance
) -> Counterexample | None:
    scheme, steps = draft.scheme, allowance.effort.far_steps
    choices = as_choices(scheme, rules)
    try:
        leap = Leap(draft.point, draft.t, choices, bits, steps=steps, progress=allowance.tick)
    except Rejected:
        return None
    there = Draft(scheme, leap.point)

    def fails(t: int) -> bool:
        with suppress(Rejected):
            leap.load(scheme.claimed, t)
            return there.broken(t) is not None
        return False

    t = next(filter(fails, times), None)
    if t is None or (sequel := continuation(draft, allowance, only=rules)) is None:
        return None
    t = earliest(fails, scheme.start, t)
    if (relation := there.broken(t)) is None:
        return None
    # Bisection ends where the failure is barely visible, and one leap may round worse than many.
    attempts = (accepted(*sequel, t, relation, "horizon", bits + more) for more in (0, SPARE_BITS))
    return next(filter(None, attempts), None)


def _by_box(draft: Draft, rules: Rules, times: list[int], bits: int) -> Counterexample | None:
    """Where the terms cannot be computed, the claim may still fail in all of a box they stay in."""
    ahead, scheme = draft.copy(), draft.scheme
    if not (
        sequel := all(ahead.follow(rules) for _ in range(SETTLING)) and lasting_box(ahead, rules)
    ):
        return None
    ranges = scheme.transition.ranges(sequel.choices, sequel.box, ahead.t, ahead.point) or {}
    if not all(term in ranges for term in scheme.claimed):
        return None

    def failures(t: int) -> list[Rel]:
        there = {**ranges, T: Range(Fraction(t), Fraction(t))}
        with suppress(Unsure):
            if t >= ahead.t and all(decide(r, there) for r in scheme.conjecture.when):
                return [r for r in scheme.conjecture.statement if decide(r, there) is False]
        return []

    if (t := next(filter(failures, times), None)) is None:
        return None
    t = earliest(lambda t: bool(failures(t)), ahead.t, t)
    return accepted(ahead, sequel.tail(), t, failures(t)[0], "box", bits)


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
