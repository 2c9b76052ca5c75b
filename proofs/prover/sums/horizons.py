"""Proofs from hypotheses whose range ends.

The search runs as if they went on for ever. Each lemma that it finds is then kept only as far as
the hypotheses carry it, under a condition such as t ≤ T.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from proofs.budget import Budget, OutOfTime
from proofs.certificate.encoding import decode_theorem, encode_theorem
from proofs.certificate.proof import (
    ByAssumption,
    ByBlock,
    ByCases,
    ByCondition,
    ByCongruence,
    ByHypothesis,
    ByListedLemma,
    ByRangeBlock,
    ByRecall,
    ComputedPosition,
    Fact,
    FactBlock,
    Lemma,
    Position,
    Proof,
    Scaled,
    SumOf,
    cited,
)
from proofs.errors import argument
from proofs.formula.text import text
from proofs.formula.tree import Expr, If, Over, Rel, T, lift, split_offset
from proofs.prover.facts.known import algebra
from proofs.prover.induction.explanation import OUT_OF_TIME
from proofs.prover.induction.hypotheses import normal
from proofs.prover.induction.obligation import Stuck
from proofs.prover.induction.strategy import Certified, Open, certified
from proofs.prover.sums.layout import laid_out, remade
from proofs.prover.sums.site import Outline, Site, plainly
from proofs.study.conjecture import Conjecture
from proofs.study.range_ends import without_an_end
from proofs.study.running_sums import Lowered, plus_offset

MOST_NARROWINGS = 8
Run = Callable[[float, int], Certified | Open]
Place = Position | ComputedPosition


@dataclass
class HorizonSearch:
    """`endless` searches with the hypotheses at every index, and `direct` with them as they are."""

    conjecture: Conjecture
    endless: Run
    direct: Run
    has_precedents: bool
    """Earlier claims were proved from the hypotheses as they are, so only `direct` cites them."""

    def run(self, seconds: float, rounds: int) -> Certified | Open:
        budget = Budget.of(seconds)
        if self.has_precedents and isinstance(found := self.direct(seconds / 2, 0), Certified):
            return found
        found = self.endless(0.8 * budget.seconds, rounds)
        if isinstance(found, Certified):
            assert isinstance(found.proof, Proof)
            found = _within_ranges(self.conjecture, found.proof, budget)
        if isinstance(found, Certified) or found.timed_out or not rounds:
            return found
        # Phases may contradict each other once they overlap, and a step may be undefined later.
        other = self.direct(budget.seconds, rounds)
        return other if isinstance(other, Certified) else replace(found, timed_out=other.timed_out)


class _OutOfRange(Exception):
    """An index that is not known to lie before an end."""

    def __init__(self, end: Rel, place: Place, target: Position) -> None:
        self.end, self.place, self.target = end, place, target

    @property
    def condition(self) -> Rel:
        """The widest bound on the lemma's index that may put this one in range."""
        place, target = self.place, self.target
        is_near = isinstance(place, Position) and place.fixed == target.fixed
        ahead = place.offset - target.offset if isinstance(place, Position) and is_near else -2
        return _earlier(Rel(self.end.op, T, self.end.right), ahead + split_offset(self.end.left)[1])


def _earlier(end: Rel, steps: int) -> Rel:
    return replace(end, right=plus_offset(end.right, -steps))


def _within_ranges(conjecture: Conjecture, proof: Proof, budget: Budget) -> Certified | Open:
    copier = _RangeCopier(Outline(conjecture, Lowered(conjecture), budget))
    try:
        with np.errstate(all="ignore"):
            lemmas = tuple(copier.narrowed(each, each is proof.lemmas[-1]) for each in proof.lemmas)
    except OutOfTime:
        return Open(OUT_OF_TIME.format(argument("timeout")), timed_out=True)
    except _OutOfRange as beyond:
        needed = text(beyond.place.of(beyond.end), conjecture.index)
        return Open(
            "The claim holds if the hypotheses go on for ever, but that proof uses one past the "
            f"end of its range: it needs {needed}.\nTry: a longer range, or a bound on "
            f"{conjecture.index} in the claim's `when`."
        )
    theorem = decode_theorem(encode_theorem(conjecture))
    last = replace(lemmas[-1], statement=lemmas[-1].statement[: len(theorem.statement)])
    return certified(replace(proof, theorem=theorem, lemmas=(*lemmas[:-1], last)), {})


@dataclass
class _RangeCopier:
    outline: Outline
    ends: list[tuple[Rel, ...]] = field(default_factory=list)
    """For each lemma so far, the conditions that were added to its own."""

    def narrowed(self, lemma: Lemma, is_theorem: bool) -> Lemma:
        """The lemma under the widest bounds on t with which its proof stays in range."""
        self.ends.append(())
        for _ in range(0 if is_theorem else MOST_NARROWINGS):
            try:
                return self._copy(lemma)
            except _OutOfRange as beyond:
                self.ends[-1] = _tightened(self.ends[-1], beyond.condition)
        return self._copy(lemma)

    def _copy(self, lemma: Lemma) -> Lemma:
        outline, count, when = self.outline, len(lemma.bases), (*lemma.when, *self.ends[-1])
        sites = [outline.site(Position(outline.start + n, fixed=True)) for n in range(count)]
        sites.append(outline.site(Position(min(count, 1)), count))
        blocks = []
        for site, facts in zip(sites, lemma.blocks, strict=True):
            conditions = tuple(plainly(site.target.of(normal(c)), ByCondition()) for c in when)
            inside = replace(site, conditions=conditions, variables=lemma.variables)
            blocks.append(laid_out(self._block(inside, facts, {})))
        return replace(lemma, when=when, bases=tuple(blocks[:-1]), step=blocks[-1])

    def _block(self, site: Site, facts: FactBlock, copies: dict[Fact, Fact]) -> FactBlock:
        for fact in facts:
            copies[fact] = self._fact(site, fact, copies)
        return tuple(copies[fact] for fact in facts)

    def _fact(self, site: Site, fact: Fact, copies: dict[Fact, Fact]) -> Fact:
        def inner(facts: FactBlock) -> FactBlock:
            assumed = [Fact(claim, ByAssumption()) for claim in _assumptions(fact, facts)]
            block = self._block(site.knowing(*assumed), facts, copies)
            used = set(cited(block))
            return (*(each for each in assumed if each in used), *block)

        rule = remade(fact.rule, copies.__getitem__, inner)
        if isinstance(rule, ByRecall):
            premises = (_in_range(site, end, rule.at) for end in self.ends[rule.lemma])
            rule = replace(rule, premises=(*rule.premises, *premises))
        if isinstance(rule, ByHypothesis) and rule.at:
            relation = getattr(self.outline.theorem.recurrence, rule.source)[rule.number]
            return _given(site, normal(relation), rule, rule.at)
        return Fact(fact.claim, rule)


def _tightened(ends: Sequence[Rel], needed: Rel) -> tuple[Rel, ...]:
    """With the needed bound, or one step short of a like bound that has proved too wide."""
    horizon, offset = split_offset(needed.right)
    for end in ends:
        own_horizon, own = split_offset(end.right)
        if (end.op, own_horizon) == (needed.op, horizon):
            return tuple(_earlier(e, max(own - offset, 1)) if e is end else e for e in ends)
    return (*ends, needed)


def _assumptions(fact: Fact, block: FactBlock) -> Iterator[Rel]:
    """What one of the fact's blocks may assume."""
    rule = fact.rule
    if isinstance(rule, ByCases):
        yield rule.conditions[block is rule.cases[1]]
    elif isinstance(rule, ByBlock):
        over = rule.over if isinstance(rule, ByRangeBlock) else fact.claim.left
        assert isinstance(over, Over)
        yield from (Rel("<=", over.low, rule.variable), Rel("<=", rule.variable, over.high))


def _in_range(site: Site, end: Rel, place: Place) -> Fact:
    bounds = place.bounds if isinstance(place, ComputedPosition) else ()
    try:
        return site.knowing(*bounds).order(place.of(end))
    except Stuck:
        raise _OutOfRange(end, place, site.target) from None


def _given(site: Site, relation: Rel, rule: ByHypothesis, place: Place) -> Fact:
    """The hypothesis at this place, without the guards that end its range."""
    stages = []
    rest = relation
    while found := without_an_end(rest):
        end, rest = found
        stages.append((_in_range(site, end, place), place.of(rest)))
    fact = Fact(place.of(relation), rule, tuple(guard for guard, _ in stages))
    for guard, claim in stages:
        left = _chosen(fact.claim.left, claim.left, guard)
        right = _chosen(fact.claim.right, claim.right, guard)
        fact = algebra(claim, SumOf((fact, right, Scaled(lift(-1), left))))
    return fact


def _chosen(guarded: Expr, plain: Expr, guard: Fact) -> Fact:
    """`guarded == plain`, where they differ by one choice that the guard decides."""
    assert isinstance(guarded, If)
    claim = Rel("==", guarded, plain)
    if guarded.condition == guard.claim:
        name = "if_lt_true" if guard.claim.op == "<" else "if_le_true"
        return Fact(claim, ByListedLemma(name, (guard,)))
    assert isinstance(plain, If)
    return Fact(claim, ByCongruence((_chosen(guarded.then, plain.then, guard),)))
