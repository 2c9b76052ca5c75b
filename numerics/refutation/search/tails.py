"""Continue a prefix for ever. One that the hypotheses forbid to go on refutes nothing.

This guesses rules and a box. What makes them an induction is in `replay.transition`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice, product, starmap, zip_longest
from math import ceil, floor, inf
from typing import cast

from flint import arb, ctx

from numerics.refutation.replay.aggregates import aggregates, replaced, slack
from numerics.refutation.replay.ranges import End, Range, Unsure
from numerics.refutation.replay.transition import Box, crossing, jumps
from numerics.refutation.replay.valuation import Real
from numerics.refutation.search.draft import Draft
from numerics.refutation.search.effort import Allowance
from numerics.refutation.search.patterns import pattern
from numerics.refutation.search.scheme import Scheme
from numerics.refutation.search.unknowns import Anchor, Unknown
from proofs.certificate.counterexample import Choice, Extent, Tail, Zero
from proofs.certificate.encoding import Certificate
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Num,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    offset_by,
    shift,
    split_offset,
)
from proofs.study.steps import moving_terms

Rules = tuple[Anchor, ...]

LEAD_INS = (1, 3, 28)
"""Stages to take before each attempt at a box: the first ones are often irregular."""
MAX_POLICIES = 40
PROVED_POLICIES = 3
WIDENINGS = 8
LEVELS = (-inf, Fraction(-1), Fraction(0), Fraction(1), inf)


@dataclass(frozen=True)
class Sequel:
    """A draft that has gone on a little, and how it might go on from there for ever."""

    draft: Draft
    choices: tuple[Choice, ...]
    box: Box
    invariant: tuple[Rel, ...] = ()

    def tail(self, certificate: Certificate | None = None) -> Tail:
        def extent(x: Range) -> Extent:
            low, high = (end if isinstance(end, Fraction) else None for end in (x.low, x.high))
            return Extent(low, high, x.punctured)

        transition = self.draft.scheme.transition
        sides = {
            leaf: extent(x)
            for leaf, x in self.box.items()
            if leaf not in transition.constants or x.low != x.high
        }
        return Tail(self.choices, sides, certificate, self.invariant)


def continuation(
    draft: Draft, allowance: Allowance, only: Rules | None = None
) -> tuple[Draft, Tail] | None:
    """The draft taken as far as a tail, and the tail. With `only`, by just these formulas."""
    survivors: list[tuple[Draft, Rules]] = []
    for rules in [only] if only else islice(_policies(draft), MAX_POLICIES):
        ahead = draft.copy()
        for steps in LEAD_INS:
            allowance.tick()
            if not all(ahead.follow(rules) for _ in range(steps)):
                break
            if sequel := lasting_box(ahead, rules):
                return ahead, sequel.tail()
        else:
            survivors.append((ahead, rules))
        if len(survivors) > 2 * PROVED_POLICIES:
            break
    guesses = (_guesses(*survivor, explicit=bool(only)) for survivor in survivors[:PROVED_POLICIES])
    patterns = [] if only else [_patterned(ahead) for ahead, _ in survivors[:PROVED_POLICIES]]
    rows = chain([patterns], zip_longest(*guesses))
    for sequel in (sequel for row in rows for sequel in row if sequel):
        ahead, transition = sequel.draft, draft.scheme.transition
        try:
            goal = transition.induction_step(
                sequel.choices, sequel.box, ahead.t, ahead.point, sequel.invariant
            )
        except Unsure:
            continue
        if certificate := allowance.certify(goal):
            return sequel.draft, sequel.tail(certificate)
    return None


def as_choices(scheme: Scheme, rules: Rules) -> tuple[Choice, ...]:
    return tuple(Choice(u.leaf, rule.formula) for u, rule in zip(scheme.stage, rules, strict=True))


def lasting_box(draft: Draft, rules: Rules) -> Sequel | None:
    """Widen a box around the state until interval arithmetic maps it into itself."""
    if any(rule.implicit for rule in rules):
        return None
    transition, (constants, state) = draft.scheme.transition, _surroundings(draft, rules)
    choices = as_choices(draft.scheme, rules)
    for attempt in range(WIDENINGS):
        if (ranges := transition.ranges(choices, constants | state, draft.t, draft.point)) is None:
            return None
        image = transition.image(ranges, choices)
        if all(state[term].covers(image[term]) for term in state):
            return Sequel(draft, choices, constants | state)
        state = {term: _widened(state[term], image[term], attempt) for term in state}
    return None


def _guesses(draft: Draft, rules: Rules, *, explicit: bool) -> Iterator[Sequel]:
    """Sequels to put to the prover."""
    constants, state = _surroundings(draft, rules)
    ways = [
        [Choice(unknown.leaf, rule.formula)] if explicit else _ways(draft, rules, unknown, rule)
        for unknown, rule in zip(draft.scheme.stage, rules, strict=True)
    ]
    invariants = dict.fromkeys([_carried(draft), ()])
    for box, choices, invariant in product(_shapes(state), product(*ways), invariants):
        yield Sequel(draft, choices, constants | box, invariant)


def _patterned(draft: Draft) -> Sequel | None:
    """Every sequence as a formula in t, if all of the lead-in suggests one."""
    count = sum(LEAD_INS)
    formulas: dict[Term, Expr] = {}
    for position, unknown in enumerate(draft.scheme.stage):
        values = [stage[position].value.rational for stage in draft.stages[-count:]]
        exact = [value for value in values if value is not None]
        if len(exact) < count or (formula := pattern(exact, draft.t - count)) is None:
            return None
        formulas[cast("Term", unknown.leaf)] = formula
    if all(isinstance(formula, Num) for formula in formulas.values()):
        return None
    constants, state = _surroundings(draft, tuple(taken.rule for taken in draft.stages[-1]))
    box = constants | dict.fromkeys(state, Range(-inf, inf))
    invariant = tuple(
        shift(Rel("==", term, formula), -back)
        for term, formula in formulas.items()
        for back in range(1, term.offset + 1)
    )
    choices = tuple(starmap(Choice, formulas.items()))
    return Sequel(draft, choices, box, invariant) if all(map(draft.meets, invariant)) else None


def _carried(draft: Draft) -> tuple[Rel, ...]:
    """What the hypotheses with sums said one stage ago, strictly where that is true now."""

    def tidy(x: Over | TermAt) -> Expr:
        if isinstance(x, Over) and (high := split_offset(x.high))[0] == T:
            return replace(x, high=offset_by(T, high[1]))
        return x

    scheme = draft.scheme
    found: list[Rel] = []
    for rule in filter(aggregates, (*scheme.recurrence.step, *scheme.recurrence.always)):
        before = replaced(shift(rule, slack(rule, scheme.leads) - 1), tidy).ascending()
        if all(term.offset >= 0 for term in moving_terms(before)):
            found += islice(filter(draft.meets, (replace(before, op="<"), before)), 1)
    return tuple(found)


def _ways(draft: Draft, rules: Rules, unknown: Unknown, rule: Anchor) -> list[Choice]:
    """The rule itself or, where the step is not linear in its new term, spans to look for it in."""
    leaf = unknown.leaf
    itself = [] if rule.implicit else [Choice(leaf, rule.formula)]
    if rule.tight is None or any(bound.anchor is rule for bound in unknown.bounds):
        return itself
    usable = not jumps(rule.equations[0], leaf) and rule.tight.op not in ("<", ">")
    if not (usable and isinstance(leaf, Term) and leaf.offset):
        return itself
    last = shift(leaf, -1)
    spans = ((ZERO, last), (last, 2 * last + 1), (ZERO, last + 1))
    # Only spans that work at the next stage can work at all of them.
    if not (ahead := draft.copy()).follow(rules):
        return []
    ahead.stages.pop()
    zeros = (Zero(formula, span) for span, formula in product(spans, rule.equations))
    return [Choice(leaf, zero) for zero in zeros if all(map(ahead.meets, crossing(leaf, zero)))]


def _surroundings(draft: Draft, rules: Rules) -> tuple[Box, Box]:
    """Small boxes around the constants, and around the state and the last terms chosen."""
    point, transition = draft.point, draft.scheme.transition
    recalled = transition.recalled(as_choices(draft.scheme, rules))
    return (
        {leaf: _roomy(point.get(leaf, 0)) for leaf in transition.constants},
        {term: _roomy(point.get(term, draft.t)) for term in transition.state}
        | {term: _roomy(point.get(term, draft.t - 1)) for term in recalled},
    )


def _roomy(value: Real) -> Range:
    """Wider than its ball, since a replay may round differently, but of the same sign."""
    x = value.ball
    if value.rational is None and x.is_finite():
        wider = x + arb(0, x.rad() + abs(x.mid()) * arb(2) ** (32 - ctx.prec))
        if not (wider.contains(0) and (x >= 0 or x <= 0)):
            return Range.around(Real(wider))
    return Range.around(value)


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
    # Half of what a bound on a sum leaves can be taken for ever.
    roots = (anchor for anchor in unknown.anchors if anchor.curved and not anchor.implicit)
    options += [anchor.times(Fraction(1, 2)) for anchor in roots if aggregates(anchor.formula)]
    options += [Anchor(ONE), *(Anchor(end.formula + (-1 if upper else 1)) for end, upper in signed)]
    return list({(option.formula, option.implicit): option for option in options}.values())


def _widened(old: Range, image: Range, attempt: int) -> Range:
    def outward(end: End, was: End) -> End:
        if end <= was:
            return was
        level = min(level for level in LEVELS if level >= end)
        return 2 * Fraction(ceil(end)) if level == inf and end < inf and attempt < 3 else level

    low, high = -outward(-image.low, -old.low), outward(image.high, old.high)
    return Range(low, high, old.nonzero and image.nonzero)


def _shapes(state: Box) -> list[Box]:
    """Sets to try around a state: its orthant, bounded or not, all of space, and one-sided."""

    def orthant(x: Range, *, bounded: bool, strict: bool = True) -> Range:
        if x.low < 0:
            flipped = x.high <= 0
            return -orthant(-x, bounded=bounded, strict=strict) if flipped else Range(-inf, inf)
        return Range(Fraction(0), _round_up(x.high) if bounded else inf, strict and x.nonzero)

    shapes = [
        {term: orthant(x, bounded=False) for term, x in state.items()},
        {term: orthant(x, bounded=True) for term, x in state.items()},
        {term: Range(-inf, inf) for term in state},
        {term: Range(-_round_up(-x.low), inf) for term, x in state.items()},
        {term: orthant(x, bounded=False, strict=False) for term, x in state.items()},
    ]
    return [shape for i, shape in enumerate(shapes) if shape not in shapes[:i]]


def _round_up(x: End) -> End:
    """To a few binary digits, which keeps the prover's numbers short."""
    if isinstance(x, float) or x == 0:
        return x
    unit = Fraction(2) ** max(x.numerator.bit_length() - x.denominator.bit_length() - 6, -60)
    return -floor(-x / unit) * unit
