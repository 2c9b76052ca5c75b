"""Show that rules can be followed for ever from where a draft stands.

The argument is an induction over the stages: from any state in some set, the rules give defined
values that meet the stage's hypotheses and lead to a state in the same set.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import ceil, floor, inf

from numerics.refutation.ranges import End, Range, Unsure, decide, enclose
from numerics.refutation.search.draft import Draft
from numerics.refutation.search.scheme import Scheme
from numerics.refutation.search.unknowns import Anchor, Unknown
from numerics.refutation.search.zeros import jumps
from proofs.formula.equations import difference
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Num,
    Rel,
    Sym,
    T,
    Term,
    expand,
    shift,
    substitute,
    terms,
)
from proofs.study.conjecture import Conjecture, Recurrence

WIDENINGS = 8
LEVELS = (-inf, Fraction(-1), Fraction(0), Fraction(1), inf)

Box = dict[Expr, Range]


def lasting_box(draft: Draft, rules: Sequence[Anchor]) -> Box | None:
    """Look for the set among boxes, by interval arithmetic: widen one until it maps into itself.

    The result holds the parameters, and the terms that any later stage reads or chooses.
    """
    if any(rule.implicit for rule in rules):
        return None
    scheme = draft.scheme
    fixed = {**_constants(draft), T: Range(Fraction(draft.t), inf)}
    box, facts = _state(draft), _facts(scheme)
    try:
        for attempt in range(WIDENINGS):
            known = _narrowed({**fixed, **box}, facts)
            for unknown, rule in zip(scheme.stage, rules, strict=True):
                known[unknown.leaf] = enclose(rule.formula, known)
            if not all(_met(scheme, rules, known)):
                return None
            image = {term: known[shift(term, 1)] for term in box}
            if all(box[term].covers(image[term]) for term in box):
                return known
            box = {term: _widened(box[term], image[term], attempt) for term in box}
    except Unsure:
        pass
    return None


def induction_steps(draft: Draft, rules: Sequence[Anchor]) -> Iterator[Conjecture]:
    """Goals without sequences, any one of which makes the induction go through."""
    scheme, state = draft.scheme, _state(draft)
    meaning: dict[Expr, Expr] = {term: _symbol(term) for term in state}
    given: list[Rel] = []
    for leaf, values in _constants(draft).items():
        exact = isinstance(values.low, Fraction) and values.low == values.high
        meaning[leaf] = Num(Fraction(values.low)) if exact else _symbol(leaf)
        given += [] if exact else _within(meaning[leaf], values)
    given += [substitute(expand(fact), meaning) for fact in _facts(scheme)]
    ways = [
        _brackets(draft, rules, unknown, rule)
        for unknown, rule in zip(scheme.stage, rules, strict=True)
    ]
    for box, brackets in product(_shapes(state), product(*ways)):
        when = given + [r for term in box for r in _within(meaning[term], box[term])]
        goals = list(scheme.stage_checks)
        for unknown, rule, bracket in zip(scheme.stage, rules, brackets, strict=True):
            goals += [r for r in unknown.relations if not (bracket and r is rule.tight)]
            if bracket and rule.tight:
                (low, high, sign), share = bracket, _symbol(unknown.leaf)
                when += [Rel("<=", ZERO, share), Rel("<=", share, ONE)]
                meaning[unknown.leaf] = substitute(low + share * (high - low), meaning)
                goals += _crossing(sign * difference(rule.tight), unknown.leaf, low, high)
            else:
                meaning[unknown.leaf] = value = substitute(expand(rule.formula), meaning)
                goals.append(Rel("<=", value, value))
        goals += [r for term in box for r in _within(shift(term, 1), box[term])]
        statement = tuple(dict.fromkeys(substitute(expand(goal), meaning) for goal in goals))
        yield Conjecture("continuation", statement, tuple(when), recurrence=Recurrence(draft.t))


def _met(scheme: Scheme, rules: Sequence[Anchor], known: Box) -> Iterator[bool | None]:
    yield from (decide(relation, known) for relation in scheme.stage_checks)
    for unknown, rule in zip(scheme.stage, rules, strict=True):
        for relation in unknown.relations:
            # Deciding comes first even for a tight relation: it shows that both sides are defined.
            verdict = decide(relation, known)
            yield verdict or (relation.op not in ("<", ">") and unknown.makes_tight(rule, relation))


def _state(draft: Draft) -> Box:
    state = [Term(name, k) for name, lead in draft.scheme.leads.items() for k in range(lead)]
    return {term: Range.around(draft.point.get(term, draft.t)) for term in state}


def _constants(draft: Draft) -> Box:
    return {u.leaf: Range.around(draft.point.get(u.leaf, 0)) for u in draft.scheme.head}


def _facts(scheme: Scheme) -> list[Rel]:
    """What earlier stages have established about the state, and what a derivation guarantees."""
    recurrence = scheme.conjecture.recurrence
    head = {unknown.leaf for unknown in scheme.head}
    instances = (
        shift(rule, steps)
        for rule in (*recurrence.step, *recurrence.always, *recurrence.known)
        for steps in range(max(scheme.leads.values(), default=0))
    )
    return [
        fact
        for fact in instances
        if any(not term.fixed for term in terms(fact))
        and all(x in head if x.fixed else x.offset < scheme.leads[x.name] for x in terms(fact))
    ]


def _narrowed(known: Box, facts: Sequence[Rel]) -> Box:
    for fact in map(Rel.ascending, facts):
        for term, other, side in ((fact.right, fact.left, 1), (fact.left, fact.right, -1)):
            if isinstance(term, Term) and not terms(other):
                own, limit = known[term], enclose(other, known)
                own, limit = (own, limit) if side > 0 else (-own, -limit)
                punctured = own.nonzero or limit.positive or (fact.op == "<" and limit.low >= 0)
                cut = Range(max(own.low, limit.low), own.high, punctured)
                known[term] = cut if side > 0 else -cut
    return known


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


def _within(formula: Expr, values: Range) -> list[Rel]:
    relations = []
    if isinstance(low := values.low, Fraction):
        relations.append(Rel(">" if values.punctured and low == 0 else ">=", formula, Num(low)))
    if isinstance(high := values.high, Fraction):
        relations.append(Rel("<" if values.punctured and high == 0 else "<=", formula, Num(high)))
    return relations


def _symbol(leaf: Expr) -> Expr:
    if isinstance(leaf, Term):
        return Sym(f"{leaf.name}_{'at' if leaf.fixed else 'plus'}_{leaf.offset}_")
    return leaf


def _brackets(
    draft: Draft, rules: Sequence[Anchor], unknown: Unknown, rule: Anchor
) -> list[tuple[Expr, Expr, int] | None]:
    """For a step that is not linear in its new term: ends between which to look for that term."""
    if rule.tight is None or any(bound.anchor is rule for bound in unknown.bounds):
        return [None]
    usable = not jumps(difference(rule.tight), unknown.leaf) and rule.tight.op not in ("<", ">")
    if not (usable and isinstance(unknown.leaf, Term) and unknown.leaf.offset):
        return [] if rule.implicit else [None]
    last = shift(unknown.leaf, -1)
    spans = ((ZERO, last), (last, 2 * last + 1), (ZERO, last + 1))
    # Only spans that work at the next stage can work at all of them.
    function, ahead = difference(rule.tight), draft.copy()
    if not ahead.follow(rules):
        return []
    ahead.stages.pop()
    return [
        (low, high, sign)
        for (low, high), sign in product(spans, (1, -1))
        if all(map(ahead.meets, _crossing(sign * function, unknown.leaf, low, high)[:2]))
    ]


def _crossing(function: Expr, unknown: Expr, low: Expr, high: Expr) -> list[Rel]:
    """That a continuous function is defined on a span and changes sign over it."""
    at_low, at_high = (substitute(function, {unknown: end}) for end in (low, high))
    return [Rel("<=", at_low, ZERO), Rel("<=", ZERO, at_high), Rel("<=", function, function)]
