"""Continue a prefix for ever. One that the hypotheses forbid to go on refutes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product, zip_longest

from numerics.refutation.search.draft import Draft
from numerics.refutation.search.effort import Allowance
from numerics.refutation.search.invariants import induction_steps, lasting_box
from numerics.refutation.search.unknowns import Anchor, Unknown
from proofs.formula.text import text
from proofs.formula.tree import ONE, ZERO, Num, Term, shift

Rules = tuple[Anchor, ...]

STRETCHES = (1, 3, 28)
"""Stages to take before each attempt at an invariant: the first ones are often irregular."""
MAX_POLICIES = 40
PROVED_POLICIES = 3


def continuation(draft: Draft, allowance: Allowance, only: Rules | None = None) -> str | None:
    """How the sequences go on under all hypotheses, in words, if that can be established."""
    scheme = draft.scheme
    if not scheme.stage and not scheme.stage_checks:
        return ""
    survivors: list[tuple[Draft, Rules]] = []
    for rules in [only] if only else islice(_policies(draft), MAX_POLICIES):
        ahead = draft.copy()
        for stretch in STRETCHES:
            allowance.tick()
            if not all(ahead.follow(rules) for _ in range(stretch)):
                break
            if lasting_box(ahead, rules):
                return _describe(draft, rules)
        else:
            survivors.append((ahead, rules))
        if len(survivors) > 2 * PROVED_POLICIES:
            break
    survivors = survivors[:PROVED_POLICIES]
    for goals in zip_longest(*(induction_steps(ahead, rules) for ahead, rules in survivors)):
        for goal, (_, rules) in zip(goals, survivors, strict=True):
            if goal and allowance.holds(goal):
                return _describe(draft, rules)
    return None


def _policies(draft: Draft) -> Iterator[Rules]:
    """Rules for all unknowns of a stage, the earlier options of each first."""
    last = draft.stages[-1] if draft.stages else ()
    options = [
        _options(unknown, last[position].rule if last else None)
        for position, unknown in enumerate(draft.scheme.stage)
    ]
    # Sequences with a step of their own move in one style, and free sequences in another.
    styles = sorted(product(range(max(map(len, options), default=1)), repeat=2), key=sum)
    policies = (
        tuple(
            own[min(free if not unknown.plain else stepped, len(own) - 1)]
            for unknown, own in zip(draft.scheme.stage, options, strict=True)
        )
        for stepped, free in styles
    )
    yield from dict.fromkeys(policies)


def _options(unknown: Unknown, last: Anchor | None) -> list[Anchor]:
    plain = [unknown.anchors[i] for i in unknown.plain]
    if unknown.pinned:
        return sorted(plain, key=lambda anchor: anchor is not last)
    options = [*plain[:1], Anchor(ZERO), *([last] if last else []), *plain[1:]]
    if isinstance(unknown.leaf, Term) and unknown.leaf.offset:
        options.append(Anchor(shift(unknown.leaf, -1)))
    signed = [(b.anchor, b.slope.value > 0) for b in unknown.bounds if isinstance(b.slope, Num)]
    options += [bound.anchor for bound in unknown.bounds if bound.op != "<"]
    options += [
        Anchor((low.formula + high.formula) / 2)
        for (low, low_is_upper), (high, is_upper) in product(signed, repeat=2)
        if is_upper and not low_is_upper
    ]
    options += [Anchor(ONE), *(Anchor(end.formula + (-1 if upper else 1)) for end, upper in signed)]
    return list({(option.formula, option.implicit): option for option in options}.values())


def _describe(draft: Draft, rules: Sequence[Anchor]) -> str:
    index = draft.scheme.conjecture.index
    parts = [
        f"{text(unknown.leaf, index)} = {rule.text(index)}"
        for unknown, rule in zip(draft.scheme.stage, rules, strict=True)
        if not unknown.is_plain(rule)
    ]
    if len(parts) < len(rules):
        equations = all(u.pinned for u in draft.scheme.stage if u.plain)
        steps = "other steps" if parts else "steps"
        parts.append(f"the {steps} {'as written' if equations else 'at equality'}")
    how = f"with {' and '.join(parts)}, " if parts else ""
    return f"{how}every hypothesis holds for all {index} >= {draft.t}"
