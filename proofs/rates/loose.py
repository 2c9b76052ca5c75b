"""Proofs without a potential: the scalar prover is given every inequality as it stands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from proofs.budget import OutOfWork
from proofs.certificate.vector_proof import Citation, Link
from proofs.formula.constants import times
from proofs.formula.tree import (
    ZERO,
    Expr,
    Rel,
    T,
    Term,
    at,
    depends_on_index,
    free_variables,
    shift,
    substitute,
    walk,
)
from proofs.one_step.quantities import QuantityNames
from proofs.one_step.scalar_links import hypotheses
from proofs.rates.argument import Stage, citations, is_step
from proofs.rates.forms import is_call
from proofs.rates.target import BoundedError, measures


def by_comparison(target: BoundedError, rate: Citation) -> Iterator[Link | None]:
    """A corollary: the claim's error is at most a multiple of one whose rate is known."""
    assert isinstance(rate.source, Link)
    argument, forms, goal = target.argument, target.forms, target.goal
    known = rate.source.statement[rate.number]
    if target.error is None or target.is_summed or (level := target.level()) is None:
        return
    bound = forms.of(known.right)
    own = target.in_own_constants(bound)
    ratios = [*bound.ratios(level), *(own.ratios(level) if own else ())]
    for ratio in filter(forms.ring.is_steady, ratios or target.conversions):
        lower = Rel("<=", times(forms.ring.quotient(ratio), target.excess), known.left)
        if found := argument.promise(lower, argument.since(target.lowest, goal.steady)):
            yield by_loose_facts(target, [rate, found])


def by_loose_facts(target: BoundedError, facts: Sequence[Citation]) -> Link | None:
    """With the signs and first values of their quantities, and what is assumed of these."""
    argument, goal = target.argument, target.goal
    links = [fact.source for fact in facts if isinstance(fact.source, Link)]
    starts = [argument.lowest(link.when) for link in links]
    first = min(max(starts, default=argument.start), target.lowest)
    when = argument.since(first, goal.steady)
    said = [goal.relation, *(relation for link in links for relation in link.statement)]
    written = list(dict.fromkeys(map(_in_t, measures(*said))))
    quantities = [q for measure in written for q in target.forms.of(measure).quantities]
    quantities = list(dict.fromkeys(map(_in_t, quantities)))
    known = [*facts, *respellings(target, written)]
    for quantity in quantities:
        if not is_call(quantity, "apply", "dot"):
            moves = depends_on_index(quantity)
            sign = argument.promise(Rel("<=", ZERO, quantity), when if moves else goal.steady)
            known += filter(None, [sign])
    if any(map(is_step, said[1:])):
        known += _first_values(target, filter(depends_on_index, quantities), first)
    for citation, relation in hypotheses(argument.theorem):
        shared = {_root(_in_t(m)) for m in measures(relation)} & {*map(_root, written)}
        known += [citation] if shared else []
        for root in (m for m in measures(relation) if shared and is_call(m, "norm")):
            known += filter(None, [argument.promise(Rel("<=", ZERO, root), goal.steady)])
    # A gap is one sequence, unless its values also stand on their own.
    gaps = argument.names(q for q in quantities if is_call(q, "+") and depends_on_index(q))
    others = QuantityNames(said, gaps, gaps).formulas.values()
    if any(is_call(other, "apply") and depends_on_index(other) for other in others):
        gaps = {}
    return argument.scalars(
        [goal.relation], goal.when, known, quantities=gaps, start=first, stage=Stage.ENDS
    )


def _first_values(
    target: BoundedError, quantities: Iterable[Expr], first: int
) -> Iterator[Citation]:
    forms = target.forms
    for quantity in quantities:
        with suppress(OutOfWork):
            value = forms.at_index(forms.of(quantity), first)
            if (bound := target.in_own_constants(value)) is not None:
                relation = Rel(
                    "==" if bound == value else "<=", at(quantity, first), forms.formula(bound)
                )
                if relation.left != relation.right:
                    yield from filter(None, [target.argument.promise(relation, target.goal.steady)])


def respellings(target: BoundedError, written: Iterable[Expr]) -> list[Citation]:
    """Equations between the ways in which one quantity is written."""
    argument, forms, links = target.argument, target.forms, []
    for measure in written:
        form = forms.of(measure)
        if set(measures(usual := forms.formula(form))) != {measure} and not (
            is_call(measure, "apply") and measure in walk(usual)
        ):
            relation = Rel("==", measure, usual)
            when = target.goal.steady
            links.append(
                argument.pledge(relation, when, partial(argument.combined, relation, when))
            )
    return citations(links)


def _in_t(measure: Expr) -> Expr:
    """The formula in t of which it is an instance, beginning at t."""
    if not depends_on_index(measure):
        measure = substitute(measure, dict.fromkeys(free_variables(measure), T))
    offsets = [p.offset for p in walk(measure) if isinstance(p, Term) and not p.fixed]
    return measure if T in walk(measure) else shift(measure, -min(offsets, default=0))


def _root(measure: Expr) -> Expr:
    return (
        next(
            (part for part in walk(measure) if is_call(part, "norm") and isinstance(part, Expr)),
            measure,
        )
        if is_call(measure, "^")
        else measure
    )
