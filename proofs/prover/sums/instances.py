"""Which instances of the hypotheses and lemmas bear on goals whose terms are at any indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Literal

from proofs.certificate.proof import ComputedPosition, HypothesisKind, Lemma, Position
from proofs.formula.tree import (
    Expr,
    Rel,
    T,
    Term,
    TermAt,
    depends_on_index,
    index_of,
    lift,
    offset_by,
    split_offset,
    terms,
)
from proofs.prover.induction.hypotheses import normal
from proofs.prover.sums.site import Site, has_sequences, outside_sums
from proofs.study.steps import reach

LONGEST_RUN = 12
Breadth = Literal["none", "plain", "any"]
Place = Position | ComputedPosition
Span = dict[Expr | None, range]
"""For each base of an index, such as t, k or none, the offsets from it that are in view."""


@dataclass(frozen=True)
class Placement:
    relation: Rel
    source: HypothesisKind | int
    """A kind of hypothesis of the lowered conjecture, or the number of a lemma."""
    number: int
    place: Place | None
    bounds: tuple[Rel, ...] = ()
    """What a computed place has to satisfy."""
    when: tuple[Rel, ...] = ()
    values: tuple[Expr, ...] = ()
    is_own: bool = False
    """Whether it is the induction hypothesis."""

    @cached_property
    def terms(self) -> set[Term | TermAt]:
        return terms_of([self.relation, *self.when])

    def bears_on(self, needed: set[Term | TermAt], breadth: Breadth) -> bool:
        """A step tells about its newest terms, and another relation about one that stands alone."""
        own, sides = terms_of([self.relation]), (self.relation.left, self.relation.right)
        if own <= needed or (self.is_own and isinstance(self.place, Position)):
            return True
        if self.source == "step":
            newest = max(split_offset(index_of(term))[1] for term in own)
            own = {term for term in own if split_offset(index_of(term))[1] == newest}
        elif isinstance(self.source, int):
            is_plain = not any(isinstance(term, TermAt) for term in own - needed)
            allowed = breadth == "any" or (breadth == "plain" and is_plain)
            return allowed and bool(needed & own)
        alone = own.intersection(sides[:1] if self.relation.op == "==" else sides)
        return bool(needed & (alone if alone and breadth != "any" else own))


def terms_of(relations: Iterable[Rel]) -> set[Term | TermAt]:
    return {n for r in relations for n in outside_sums(r) if isinstance(n, Term | TermAt)}


def instances(
    site: Site, goals: Sequence[Rel], local: Sequence[Rel], back: int, breadth: Breadth
) -> list[Placement]:
    """Those within `back` steps before the goals' terms, then those at the terms that they name.

    `breadth` says which further terms a lemma may bring in.
    """
    needed = terms_of([*goals, *local])
    span = _span(site, terms_of(goals), back)
    chosen: list[Placement] = []
    for _ in range(2):
        span = _span(site, needed, 0) | span
        pool = [i for i in _within(site, span) if i not in chosen and not _leads_on(i, span)]
        while found := [i for i in pool if i.bears_on(needed, breadth)]:
            chosen += found
            needed = needed.union(*(instance.terms for instance in found))
            pool = [instance for instance in pool if instance not in found]
    return [*chosen, *_comparisons(site, needed)]


def _leads_on(instance: Placement, span: Span) -> bool:
    """Whether it stands at a computed index and names yet another."""
    bases = {split_offset(index_of(term))[0] for term in instance.terms}
    return isinstance(instance.place, ComputedPosition) and not bases <= span.keys()


def _span(site: Site, named: Iterable[Term | TermAt], back: int) -> Span:
    offsets: dict[Expr | None, list[int]] = {None: [site.outline.start]}
    if site.own and not site.target.fixed:
        offsets[T] = [site.target.offset]
    for base, offset in sorted((split_offset(index_of(term)) for term in named), key=repr):
        offsets.setdefault(base, []).append(offset)
    if site.target.fixed:
        offsets[None].append(site.target.offset)
    return {
        base: range(max(min(found) - back, max(found) - LONGEST_RUN), max(found) + 1)
        for base, found in offsets.items()
    }


def _within(site: Site, span: Span) -> Iterator[Placement]:
    recurrence, lemmas = site.outline.lowered.conjecture.recurrence, site.outline.usable
    for number, relation in enumerate(recurrence.initial):
        yield Placement(normal(relation), "initial", number, None)
    sources: dict[HypothesisKind, tuple[Rel, ...]] = {
        "always": recurrence.always,
        "known": recurrence.known,
        "step": recurrence.step,
    }
    for base, offsets in span.items():
        for offset in offsets:
            if (found := _place(site, base, offset)) is None:
                continue
            (place, bounds), room = found, offsets[-1] - offset
            for source, relations in sources.items():
                for number, relation in enumerate(relations):
                    if reach([relation]) <= room and (terms(relation) or base is not None):
                        yield Placement(place.of(normal(relation)), source, number, place, bounds)
            for number, lemma in lemmas:
                if not lemma.variables and reach(lemma.statement) <= room:
                    yield from _recalled(lemma, number, place, bounds)
            if site.own and reach(site.own.statement) <= room:
                yield from _earlier(site, site.own, place, bounds)


def _place(site: Site, base: Expr | None, offset: int) -> tuple[Place, tuple[Rel, ...]] | None:
    start = site.outline.start
    if base is None:
        return (Position(offset, fixed=True), ()) if offset >= start else None
    if base == T and site.lowest is not None and site.lowest + offset >= start:
        return Position(offset), ()
    index = offset_by(base, offset)
    return ComputedPosition(index, ()), (Rel("<=", lift(start), index),)


def _recalled(
    lemma: Lemma, number: int, place: Place, bounds: tuple[Rel, ...], values: tuple[Expr, ...] = ()
) -> Iterator[Placement]:
    when = tuple(lemma.instance(normal(guard), place, values) for guard in lemma.when)
    if not has_sequences(*lemma.statement) and isinstance(place, ComputedPosition):
        return
    if depends_on_index(*lemma.statement, *lemma.when) or (
        isinstance(place, Position) and place.fixed
    ):
        for part, relation in enumerate(lemma.statement):
            claim = lemma.instance(normal(relation), place, values)
            yield Placement(claim, number, part, place, bounds, when, values)


def _earlier(site: Site, own: Lemma, place: Place, bounds: tuple[Rel, ...]) -> Iterator[Placement]:
    """The induction hypothesis, which holds at every index before the target."""
    target = site.target
    if isinstance(place, ComputedPosition):
        if own.variables:
            return
        bounds = (*bounds, Rel("<", place.index, target.of(T)))
    elif place.fixed != target.fixed or place.offset >= target.offset:
        return
    for instance in _recalled(own, len(site.outline.lemmas), place, bounds, own.variables):
        yield replace(instance, is_own=True)


def _comparisons(site: Site, needed: set[Term | TermAt]) -> Iterator[Placement]:
    """A lemma about x[t] and x[k], at each two terms of x that no run of steps joins."""
    for number, lemma in site.outline.usable:
        names = {term.name for term in terms(*lemma.statement)} if lemma.variables else set()
        own = sorted((term for term in needed if term.name in names), key=repr)
        for later, earlier in permutations(map(index_of, own), 2):
            (base, offset), (other, _) = split_offset(later), split_offset(earlier)
            if base != other and (found := _place(site, base, offset)):
                yield from _recalled(lemma, number, *found, (earlier,))
