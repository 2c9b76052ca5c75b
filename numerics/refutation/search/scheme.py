"""A conjecture laid out as a series of choices.

The head chooses the parameters and the first terms. Then stage t chooses X[t + lead] of every
sequence X, under the relations that this completes. Every instance of every hypothesis belongs
to the head or to exactly one stage.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from numerics.refutation.replay.aggregates import aggregates, newest, slack
from numerics.refutation.replay.shape import formulas, shaped
from numerics.refutation.replay.transition import Transition, completed, instance
from numerics.refutation.replay.valuation import Valuation
from numerics.refutation.search.extents import demands
from numerics.refutation.search.unknowns import Unknown, arrange, poles, switches
from proofs.formula.equations import difference
from proofs.formula.tree import (
    Expr,
    Rel,
    Sym,
    T,
    Term,
    at,
    depends_on_index,
    free_variables,
    lift,
    sequence_names,
    substitute,
    terms,
)
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.steps import latest, moving_terms

MOMENT = Sym("the index")
"""Stands for t in a claim that mentions no X[t]: there t is chosen like a parameter."""

MAX_UNROLLED, MAX_UNROLLED_BACK = 60, 300
"""Up to the first many terms are solved for forwards, and up to the second from the last back."""


@dataclass(frozen=True, eq=False)
class Scheme:
    conjecture: Conjecture
    recurrence: Recurrence
    """Its recurrence, with the terms written out that the parameters of this scheme name."""
    leads: Mapping[str, int]
    first: int
    """The first stage."""
    head: tuple[Unknown, ...]
    head_checks: tuple[Rel, ...]
    stage: tuple[Unknown, ...]
    stage_checks: tuple[Rel, ...]
    when: tuple[Rel, ...]
    """The conditions of the claim that the head does not enforce."""
    statement: tuple[Rel, ...]
    moving: bool
    """Whether the claim mentions some X[t], or a sum that varies with t."""
    switching: bool
    """Whether a plan may change its picks at any stage."""

    @cached_property
    def summed(self) -> bool:
        return bool(aggregates(*formulas(self.conjecture)))

    @cached_property
    def demands(self) -> list[tuple[str | None, Expr]]:
        return list(demands(*self.when, *self.statement))

    @property
    def start(self) -> int:
        return self.conjecture.recurrence.start

    @property
    def stage_relations(self) -> tuple[Rel, ...]:
        return (*self.stage_checks, *(r for unknown in self.stage for r in unknown.relations))

    @cached_property
    def claimed(self) -> tuple[Term, ...]:
        return terms(*self.when, *self.statement)

    @cached_property
    def transition(self) -> Transition:
        new = [unknown.leaf for unknown in self.stage if isinstance(unknown.leaf, Term)]
        constants = dict.fromkeys(unknown.leaf for unknown in self.head if unknown.leaf != MOMENT)
        return Transition(self.recurrence, new, constants, self.first)

    def stages_for(self, t: int) -> int:
        """How many stages it takes until the terms that the claim names at t are chosen."""
        places = (
            term.offset + (0 if term.fixed else t) - self.leads[term.name] - self.first + 1
            for term in self.claimed
        )
        return max([0, *places])


def stages_at(scheme: Scheme, point: Valuation, t: int) -> int:
    """How many stages it takes until the claim can be read at t, its sums included."""
    needed = scheme.stages_for(t)
    for name, index in scheme.demands:
        if name and (value := point.value(index, t)):
            needed = max(needed, int(value.roughly) - scheme.leads[name] - scheme.first + 1)
    return needed


def lay_out(
    conjecture: Conjecture, shape: Mapping[str, int], *, switching: bool = False
) -> Scheme | None:
    """The scheme, unless a hypothesis names a term too late to unroll the recurrence up to it.

    `shape` gives the values of the shaping parameters.
    """
    recurrence, summed = shaped(conjecture.recurrence, shape), aggregates(*formulas(conjecture))
    start, switching = recurrence.start, switching or bool(summed)
    rules = (*recurrence.step, *recurrence.always)
    claim = (*conjecture.when, *conjecture.statement)
    leads = dict.fromkeys(sequence_names(*conjecture.recurrence.relations, *claim), 0)
    for name, offset in newest(*rules):
        leads[name] = max(leads[name], offset)
    named = [term for term in terms(*recurrence.initial, *rules) if term.fixed]
    first = max([start, *(term.offset - leads[term.name] + 1 for term in named)])
    if first - start > MAX_UNROLLED_BACK:
        return None

    head = [*conjecture.assume, *(at(relation, start) for relation in recurrence.initial)]
    head += [Rel("==", Sym(name), lift(value)) for name, value in shape.items()]
    for rule in rules:
        reach = first + slack(rule, leads) if depends_on_index(rule) else start + 1
        head += [instance(rule, t, start) for t in range(start, reach)]
    first_terms: list[Expr] = [
        Term(name, t, fixed=True) for name in leads for t in range(start, first + leads[name])
    ]
    first_terms += [x for x in terms(*head, *claim) if x.fixed and x.offset < start]

    moving = bool(moving_terms(*claim)) or bool(aggregates(*claim) and depends_on_index(*claim))
    moment = [] if moving or not depends_on_index(*claim) else [MOMENT]
    when, statement = conjecture.when, conjecture.statement
    if moment:
        head.append(Rel(">=", MOMENT, lift(start)))
        when, statement = (
            tuple(substitute(r, {T: MOMENT}) for r in part) for part in (when, statement)
        )
    early = [r for r in when if not depends_on_index(r) and set(terms(r)) <= set(first_terms)]
    early = [r for r in early if not aggregates(r)]

    marks = [*switches(*statement, *when), *poles(*statement)]
    marks += [*map(difference, (*statement, *when)), *switches(*rules)]
    marks = [mark for mark in marks if not free_variables(mark)]
    chosen, unread = set(first_terms), [r for r in head if sequence_names(*aggregates(r))]
    head_marks = [instance(x, t, start) for t in (start, start + 1) for x in dict.fromkeys(marks)]
    layers = [first_terms]
    if first - start > MAX_UNROLLED:
        numbered = sorted(terms(*first_terms), key=lambda term: -term.offset)
        layers = [list(layer) for _, layer in groupby(numbered, key=lambda term: term.offset)]
    head_order, head_checks = arrange(
        [[Sym(name) for name in conjecture.parameters], moment, *layers],
        [r for r in head + early if r not in unread],
        [mark for mark in head_marks if set(terms(mark)) <= chosen and not aggregates(mark)],
        integers=[MOMENT, *map(Sym, conjecture.integers)],
    )
    stage_order, stage_checks = arrange(
        [[Term(name, lead) for name, lead in leads.items()]],
        [completed(rule, leads, first) for rule in rules if depends_on_index(rule)],
        [
            latest(mark, leads)
            for mark in (*map(difference, recurrence.step), *marks)
            if moving_terms(mark) and not aggregates(mark) and slack(mark, leads) >= 0
        ],
        steps=[completed(rule, leads, first) for rule in recurrence.step],
        corners=switching,
    )
    return Scheme(
        conjecture,
        recurrence,
        leads,
        first,
        head_order,
        (*head_checks, *unread),
        stage_order,
        stage_checks,
        tuple(relation for relation in when if relation not in early),
        statement,
        moving,
        switching,
    )
