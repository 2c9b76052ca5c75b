"""A counterexample in words. What the hypotheses force, and steps at equality, go unsaid."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

from numerics.arithmetic.balls import precision
from numerics.refutation.readout import sides
from numerics.refutation.replay import Replayed, replay
from numerics.refutation.replay.shape import shaping_parameters
from numerics.refutation.replay.valuation import Real, Valuation
from numerics.refutation.search.scheme import MOMENT, Scheme, lay_out, stages_at
from numerics.refutation.search.unknowns import Anchor, Unknown
from proofs.budget import OutOfWork
from proofs.certificate.counterexample import Account, Choice, Counterexample, Zero
from proofs.checker import Rejected
from proofs.formula.ratio import Ring
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Num, Rel, Sym, Term, expand

LISTED = 12
"""Up to this many chosen terms of a sequence are listed one by one."""

LONG = 24
"""With sums, a bound whose formula has more characters than this is given in words."""

Rules = tuple[Anchor, ...]


def retold(found: Counterexample) -> Counterexample:
    """A stored counterexample, replayed and with its account. Raises `Rejected` if it is none."""
    conjecture = found.conjecture
    replayed = replay(conjecture, found)
    shape = {name: int(replayed.point.rationals[name]) for name in shaping_parameters(conjecture)}
    scheme = lay_out(conjecture, shape)
    chosen = {choice.leaf for choice in found.tail.choices}
    if not scheme or scheme.first != found.first or {x.leaf for x in scheme.stage} != chosen:
        raise Rejected("the counterexample chooses its terms in another order than the search")
    return replace(found, account=account_of(scheme, found, replayed))


def account_of(scheme: Scheme, found: Counterexample, replayed: Replayed) -> Account:
    """The choices are told up to the failure, or as rules for every t if that is far away."""
    count = 0
    if found.reach == "terms":
        with precision(found.bits):
            count = stages_at(scheme, replayed.point, found.index)
    stretches = ((s.length, _rules(scheme, s.choices)) for s in found.stretches)
    stages = list(islice((rules for n, rules in stretches for _ in range(n)), count))
    onwards, point = _rules(scheme, found.tail.choices), replayed.point
    with precision(found.bits):
        choices = dict(_head_choices(scheme, point))
        choices |= _stage_choices(scheme, point, stages, () if found.reach == "terms" else onwards)
    rationals = point.rationals
    return Account(
        {name: rationals[name] for name in scheme.conjecture.parameters if name in rationals},
        *sides(found, replayed),
        choices,
        _continuation(scheme, onwards, scheme.first + count),
    )


def _rules(scheme: Scheme, choices: Iterable[Choice]) -> Rules:
    by_leaf = {choice.leaf: choice for choice in choices}
    return tuple(_rule(unknown, by_leaf[unknown.leaf]) for unknown in scheme.stage)


def _rule(unknown: Unknown, choice: Choice) -> Anchor:
    """The special value that a choice takes, which may have a name."""
    value, plain = choice.value, [unknown.anchors[i] for i in unknown.plain]
    if isinstance(value, Zero):
        zero = expand(value.formula)
        roots = (a for a in (*plain, *unknown.anchors) if zero in map(expand, a.equations))
        return next(roots, Anchor(zero, Rel("==", zero, ZERO), implicit=True, curved=True))
    named = plain if isinstance(value, Num) else (*plain, *unknown.anchors)
    formula = expand(value)  # A stored choice has no abbreviations.
    same = (a for a in named if not a.implicit and expand(a.formula) == formula)
    return next(same, Anchor(value))


def _head_choices(scheme: Scheme, point: Valuation) -> Iterator[tuple[str, str]]:
    for unknown in (unknown for unknown in scheme.head if unknown.leaf != MOMENT):
        leaf, value = unknown.leaf, point.get(unknown.leaf, 0)
        if isinstance(leaf, Sym) and value.rational is None:
            yield leaf.name, value.text(30)
        elif isinstance(leaf, Term) and not _determined(unknown):
            yield text(leaf), value.text(30) if value.rational is None else str(value.rational)


def _determined(unknown: Unknown) -> bool:
    return any(bound.op == "==" for bound in unknown.bounds)


def _stage_choices(
    scheme: Scheme, point: Valuation, stages: Sequence[Rules], onwards: Rules
) -> Iterator[tuple[str, str]]:
    """All but steps taken at equality: as one rule, term by term, or as stretches of one rule."""
    index = scheme.conjecture.index
    for position, unknown in enumerate(scheme.stage):
        if not isinstance(term := unknown.leaf, Term) or _determined(unknown):
            continue
        rules = [stage[position] for stage in stages] or list(onwards[position : position + 1])
        named = {rule: _label(scheme, rule) for rule in {*rules} if not unknown.is_plain(rule)}
        labels = [named.get(rule) for rule in rules]
        if scheme.summed:
            labels = [
                (label and (_extreme(unknown, rule, point, t) if len(label) > LONG else ""))
                or label
                for t, (rule, label) in enumerate(zip(rules, labels, strict=True), scheme.first)
            ]
        values = [point.get(term, scheme.first + n) for n in range(len(stages))]
        if len(set(labels)) == 1 and (onwards or isinstance(rules[0].formula, Num)):
            yield from [(text(term, index), labels[0])] if labels[0] else []
        elif sum(label is not None for label in labels) <= LISTED and (
            unknown.pinned or all(map(_short, values))
        ):
            for n, (value, label) in enumerate(zip(values, labels, strict=True)):
                place = scheme.first + term.offset + n
                yield from [(f"{term.name}[{place}]", value.text())] if label else []
        else:
            yield from _stretches(term, labels, scheme.first, index)


def _label(scheme: Scheme, rule: Anchor) -> str:
    index = scheme.conjecture.index
    labels = [rule.text(index)]
    if scheme.summed and not rule.curved:
        with suppress(OutOfWork):
            labels.append(text(Ring().tidy(rule.formula), index))
    return min(labels, key=len)


def _extreme(unknown: Unknown, rule: Anchor, point: Valuation, t: int) -> str:
    """Words for a rule that is one of the unknown's bounds."""
    for bound in unknown.bounds:
        slope = point.value(bound.slope, t) if bound.anchor is rule else None
        if slope and not slope.ball.contains(0):
            return f"the {'largest' if slope.ball > 0 else 'smallest'} value allowed"
    return ""


def _short(value: Real) -> bool:
    return value.text() == str(value.rational)


def _stretches(
    term: Term, labels: list[str | None], first: int, index: str
) -> Iterator[tuple[str, str]]:
    for label, group in groupby(enumerate(labels, first), key=lambda entry: entry[1]):
        times = [t for t, _ in group]
        span = f"{times[0]} <= {index} <= {times[-1]}" if times[1:] else f"{index} = {times[0]}"
        if label:
            yield text(term, index) + ("" if len(times) == len(labels) else f" for {span}"), label


def _continuation(scheme: Scheme, rules: Rules, first: int) -> str:
    if not scheme.stage and not scheme.stage_checks:
        return ""
    index = scheme.conjecture.index
    parts = [
        f"{text(unknown.leaf, index)} = {_label(scheme, rule)}"
        for unknown, rule in zip(scheme.stage, rules, strict=True)
        if not unknown.is_plain(rule)
    ]
    if len(parts) < len(rules):
        equations = all(u.pinned for u in scheme.stage if u.plain)
        steps = "other steps" if parts else "steps"
        parts.append(f"the {steps} {'as written' if equations else 'at equality'}")
    how = f"with {' and '.join(parts)}, " if parts else ""
    return f"{how}every hypothesis holds for all {index} >= {first}"
