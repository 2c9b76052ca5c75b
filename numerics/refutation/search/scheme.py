"""A conjecture laid out as a series of choices.

The head chooses the parameters and the first terms. Then stage t chooses X[t + lead] of every
sequence X, under the relations that this completes. Every instance of every hypothesis belongs
to the head or to exactly one stage.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from numerics.refutation.replay.transition import Transition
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
    lift,
    substitute,
    terms,
)
from proofs.study.conjecture import Conjecture
from proofs.study.steps import latest, leads_of, moving_terms, slack

MOMENT = Sym("the index")
"""Stands for t in a claim that mentions no X[t]: there t is chosen like a parameter."""

MAX_UNROLLED = 60


@dataclass(frozen=True, eq=False)
class Scheme:
    conjecture: Conjecture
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
    """Whether the claim mentions some X[t]."""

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
        return Transition(self.conjecture.recurrence, new, constants)

    def stages_for(self, t: int) -> int:
        """How many stages it takes until the claim can be read at t."""
        places = (
            term.offset + (0 if term.fixed else t) - self.leads[term.name] - self.first + 1
            for term in self.claimed
        )
        return max([0, *places])


def lay_out(conjecture: Conjecture) -> Scheme | None:
    """The scheme, unless a hypothesis names a term too late to unroll the recurrence up to it."""
    recurrence = conjecture.recurrence
    start = recurrence.start
    rules = (*recurrence.step, *recurrence.always)
    claim = (*conjecture.when, *conjecture.statement)
    leads = leads_of((term.name for term in terms(*recurrence.relations, *claim)), rules)
    named = [term for term in terms(*recurrence.initial, *rules) if term.fixed]
    first = max([start, *(term.offset - leads[term.name] + 1 for term in named)])
    if first - start > MAX_UNROLLED:
        return None

    head = [*conjecture.assume, *(at(relation, start) for relation in recurrence.initial)]
    for rule in rules:
        reach = first + slack(rule, leads) if depends_on_index(rule) else start + 1
        head += [at(rule, t) for t in range(start, reach)]
    first_terms: list[Expr] = [
        Term(name, t, fixed=True) for name in leads for t in range(start, first + leads[name])
    ]
    first_terms += [x for x in terms(*head, *claim) if x.fixed and x.offset < start]

    moving = bool(moving_terms(*claim))
    moment = [] if moving or not depends_on_index(*claim) else [MOMENT]
    when, statement = conjecture.when, conjecture.statement
    if moment:
        head.append(Rel(">=", MOMENT, lift(start)))
        when, statement = (
            tuple(substitute(r, {T: MOMENT}) for r in part) for part in (when, statement)
        )
    early = [r for r in when if not depends_on_index(r) and set(terms(r)) <= set(first_terms)]

    marks = [*switches(*statement, *when), *poles(*statement)]
    marks += [*map(difference, (*statement, *when)), *switches(*rules)]
    chosen = set(first_terms)
    head_marks = [at(mark, t) for t in (start, start + 1) for mark in dict.fromkeys(marks)]
    head_order, head_checks = arrange(
        [[Sym(name) for name in conjecture.parameters], moment, first_terms],
        head + early,
        [mark for mark in head_marks if set(terms(mark)) <= chosen],
        integers=[MOMENT, *map(Sym, conjecture.integers)],
    )
    stage_order, stage_checks = arrange(
        [[Term(name, lead) for name, lead in leads.items()]],
        [latest(rule, leads) for rule in rules if depends_on_index(rule)],
        [
            latest(mark, leads)
            for mark in (*map(difference, recurrence.step), *marks)
            if moving_terms(mark) and slack(mark, leads) >= 0
        ],
        steps=[latest(rule, leads) for rule in recurrence.step],
    )
    return Scheme(
        conjecture,
        leads,
        first,
        head_order,
        head_checks,
        stage_order,
        stage_checks,
        tuple(relation for relation in when if relation not in early),
        statement,
        moving,
    )
