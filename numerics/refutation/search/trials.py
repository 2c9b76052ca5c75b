"""Run many candidates through the scheme in floats, and see how near each comes to failing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numerics.refutation.search.extents import Totals
from numerics.refutation.search.floats import NOISE, AllStages, Array, Row, Sheet, zero_of
from numerics.refutation.search.picks import (
    ANCHOR,
    DECAY,
    EARLY,
    INSIDE,
    SAME,
    SWITCHED,
    TIMES,
    Pick,
    Plan,
    rational,
    stage_slot,
)
from numerics.refutation.search.scheme import MOMENT, Scheme
from numerics.refutation.search.unknowns import Unknown
from proofs.formula.program import Program
from proofs.formula.tree import Expr, Num, Term

NUDGE = 1e-7
"""How far, relatively, a value stays from a strict bound."""
LOOKAHEAD = 100
"""A claim about a term further ahead than this is left to longer runs, or to far horizons."""
BEYOND = 6
"""Stages run past the last claim, to see who is about to break a hypothesis."""


@dataclass(frozen=True, eq=False)
class Population:
    """Candidates' picks: a row for each slot and a column for each candidate."""

    kinds: Array
    xs: Array

    def __len__(self) -> int:
        return int(self.kinds.shape[1])

    def __getitem__(self, columns: Array | list[int] | slice) -> Population:
        return Population(self.kinds[:, columns], self.xs[:, columns])

    def __add__(self, other: Population) -> Population:
        return Population(np.hstack([self.kinds, other.kinds]), np.hstack([self.xs, other.xs]))

    def plan(self, column: int) -> Plan:
        picks = zip(self.kinds[:, column].tolist(), self.xs[:, column].tolist(), strict=True)
        return tuple(Pick(kind, rational(x)) for kind, x in picks)


@dataclass(frozen=True, eq=False)
class Trial:
    population: Population
    values: Array
    """What the head's unknowns came to."""
    admissible: Array
    """Whether the head meets its hypotheses."""
    lasting: Array
    """Whether every stage that was run does too."""
    margins: Array
    """The claim's margin at each t from the start: infinite where it says nothing."""
    failing: Array
    """Where it may be false."""


def run(
    scheme: Scheme, program: Program, population: Population, length: int, tick: Callable[[], None]
) -> Trial:
    """Try the claim at the first `length` indices."""
    size = len(population)
    chosen: dict[Expr, Array] = {}
    span = scheme.start - length, scheme.first + length + BEYOND
    head = Sheet(program, Totals(program, {}, scheme.start, span).reader(chosen.__getitem__))
    admissible = np.ones(size, dtype=bool)
    for slot, unknown in enumerate(scheme.head):
        chooser = _Chooser(unknown, population.kinds[slot], population.xs[slot])
        chosen[unknown.leaf] = value = chooser(head, 0)
        admissible &= np.isfinite(value)

    rows = length if scheme.moving else 1
    needed = [scheme.stages_for(scheme.start + i) for i in (0, rows - 1)]
    stages = (needed[1] if needed[1] <= length + LOOKAHEAD else 0) + BEYOND
    if scheme.demands:
        demand, extent = _demand(scheme, program, chosen, rows, size)
        stages = max(stages, int(np.max(demand, where=extent <= length, initial=0)) + BEYOND)
    history = _History(scheme, program, chosen, stages, size, span)
    head = Sheet(program, history.table(scheme.start, 1))
    for relation in (*scheme.head_checks, *(r for u in scheme.head for r in u.relations)):
        admissible &= head.allows(relation)
    alive = _run_stages(scheme, program, population, history, stages, tick) & admissible
    values = np.array([chosen[unknown.leaf] for unknown in scheme.head]).reshape(-1, size)
    if needed[1] + BEYOND > stages:
        margins = np.full((rows, size), np.inf)
        return Trial(population, values, admissible, alive[-1], margins, margins < 0)

    frame = Sheet(program, history.table(scheme.start, rows))
    # A prefix that cannot take even one more step is of no use.
    active = alive[np.maximum(needed[0], needed[1] - np.arange(rows)[::-1])]
    if scheme.demands:
        within = np.take_along_axis(alive, np.clip(demand, 0, stages - 1).astype(int), axis=0)
        active = active & within & (extent <= length)
    for relation in scheme.when:
        active = active & frame.allows(relation)
    margins, failing = np.full((rows, size), np.inf), np.zeros((rows, size), dtype=bool)
    for relation in scheme.statement:
        margin = frame.margin(relation)
        margins = np.minimum(margins, np.where(active, margin, np.inf))
        failing |= active & ~(margin > (1e-15 if relation.op in ("<", ">") else -NOISE))
    if scheme.demands and not scheme.moving:
        # A claim at a horizon counts as one at the t that it reaches.
        there = np.arange(length + 1)[:, None] == extent
        margins, failing = np.where(there, margins, np.inf), there & failing
    return Trial(population, values, admissible, alive[-1], margins, failing)


def _demand(
    scheme: Scheme, program: Program, head: dict[Expr, Array], rows: int, size: int
) -> tuple[Array, Array]:
    """How many stages the claim needs at each t, and how far its ranges extend."""
    times = (scheme.start + np.arange(rows, dtype=float))[:, None]
    frame = Sheet(program, lambda leaf: head.get(leaf, times))
    demand = extent = np.zeros((rows, size))
    for name, index in scheme.demands:
        if name:
            demand = np.fmax(demand, frame(index) - scheme.leads[name] - scheme.first + 1)
        else:
            extent = np.fmax(extent, np.abs(frame(index) - scheme.start))
    return demand, np.fmax(extent, demand)


def moments(scheme: Scheme, trial: Trial) -> Array:
    """How long after the start each candidate first seems to fail."""
    for slot, unknown in enumerate(scheme.head):
        if unknown.leaf == MOMENT:
            return np.asarray(trial.values[slot] - scheme.start)
    return np.asarray(np.argmax(trial.failing, axis=0))


class _History:
    def __init__(
        self,
        scheme: Scheme,
        program: Program,
        head: dict[Expr, Array],
        stages: int,
        size: int,
        span: tuple[int, int],
    ) -> None:
        self.start, self.head, self.summed = scheme.start, head, scheme.summed
        self.terms: dict[str, Array] = {}
        for name, lead in scheme.leads.items():
            known = scheme.first + lead - self.start
            self.terms[name] = np.full((known + stages, size), np.nan)
            for row in range(known):
                self.terms[name][row] = head[Term(name, self.start + row, fixed=True)]
        self.totals = Totals(
            program, self.terms, self.start, (span[0], max(span[1], scheme.first + stages + BEYOND))
        )

    def table(self, first: int, rows: int) -> Callable[[Expr], Array]:
        def leaf(node: Expr) -> Array:
            if node in self.head:
                return self.head[node]
            if not isinstance(node, Term):
                return (first + np.arange(rows, dtype=float))[:, None]
            row = node.offset - self.start + (0 if node.fixed else first)
            return self.terms[node.name][row if node.fixed else slice(row, row + rows)]

        return self.totals.reader(leaf)

    def row(self, t: int) -> Callable[[Expr], Array]:
        def leaf(node: Expr) -> Array:
            if not isinstance(node, Term) or node.fixed:
                return self.head.get(node, np.asarray(float(t)))
            values: Array = self.terms[node.name][t + node.offset - self.start]
            return values

        return self.totals.reader(leaf) if self.summed else leaf


def _run_stages(
    scheme: Scheme,
    program: Program,
    population: Population,
    history: _History,
    stages: int,
    tick: Callable[[], None],
) -> Array:
    """For each stage, who has met all hypotheses up to and including it."""
    table = AllStages(program, history.table(scheme.first, stages))
    choosers: list[tuple[Term, _Chooser]] = []
    switched = _choosers(scheme, population, SWITCHED, switch=True) if scheme.switching else []
    begin, duration = population.xs[-len(TIMES) :] if switched else np.zeros((2, 1))
    for n in range(stages):
        tick()
        if n <= EARLY:
            choosers = _choosers(scheme, population, n)
        t = scheme.first + n
        frame = Row(table, n, history.row(t))
        for position, (term, chooser) in enumerate(choosers):
            value = chooser(frame, n)
            if switched and (now := (begin <= n) & (n < begin + duration)).any():
                value = np.where(now, switched[position][1](frame, n), value)
            history.terms[term.name][t + term.offset - scheme.start] = value
    allowed = np.ones((stages, len(population)), dtype=bool)
    for term, _ in choosers:
        allowed &= np.isfinite(table(term))
    for relation in scheme.stage_relations:
        allowed &= table.allows(relation)
    return np.logical_and.accumulate(allowed, axis=0)


def _choosers(
    scheme: Scheme, population: Population, n: int, *, switch: bool = False
) -> list[tuple[Term, _Chooser]]:
    found = []
    for position, unknown in enumerate(scheme.stage):
        usual = stage_slot(scheme, position)
        own = stage_slot(scheme, position, n if n < EARLY or switch else None)
        same = population.kinds[own] == SAME
        kinds, xs = (np.where(same, a[usual], a[own]) for a in (population.kinds, population.xs))
        if isinstance(unknown.leaf, Term):
            found.append((unknown.leaf, _Chooser(unknown, kinds, xs)))
    return found


class _Chooser:
    """Turns the picks for one unknown into values."""

    def __init__(self, unknown: Unknown, kinds: Array, xs: Array) -> None:
        self.unknown, self.xs = unknown, xs
        self.groups = [(kind, kinds == kind) for kind in np.unique(kinds).tolist()]
        self.forced = next(
            (b.anchor.formula for b in unknown.bounds if b.op == "==" and isinstance(b.slope, Num)),
            None,
        )

    def __call__(self, frame: Sheet, n: int) -> Array:
        if self.forced is not None and not self.unknown.integer:
            value = frame(self.forced)
            return value if value.shape == self.xs.shape else np.full_like(self.xs, value)
        low, high = self._range(frame)
        value = self.xs
        for kind, members in self.groups:
            value = np.where(members, self._wish(kind, frame, n, low, high), value)
        if self.unknown.integer:
            value, low, high = np.round(value), np.ceil(low), np.floor(high)
        return np.minimum(np.maximum(value, low), high)

    def _wish(self, kind: int, frame: Sheet, n: int, low: Array, high: Array) -> Array:
        if kind >= ANCHOR:
            anchor = self.unknown.anchors[kind - ANCHOR]
            if anchor.implicit:
                function = frame.function(anchor.formula, self.unknown.leaf)
                return zero_of(function, self.xs, low, high)
            return self.xs * frame(anchor.formula)
        if kind == INSIDE:
            x = np.abs(self.xs)
            above = np.where(np.isinf(high), low + x, (low + x * high) / (1 + x))
            return np.where(np.isinf(low), np.where(np.isinf(high), self.xs, high - x), above)
        return self.xs / (n + 1) if kind == DECAY else self.xs

    def _range(self, frame: Sheet) -> tuple[Array, Array]:
        low, high = np.asarray(-np.inf), np.asarray(np.inf)
        for bound in self.unknown.bounds:
            end = frame(bound.anchor.formula)
            nudge = np.where(end == 0, NUDGE, NUDGE * np.abs(end)) if bound.op == "<" else None
            bottom, top = (end, end) if nudge is None else (end + nudge, end - nudge)
            if bound.op == "==":
                low, high = np.fmax(low, end), np.fmin(high, end)
            elif not isinstance(bound.slope, Num):
                slope = frame(bound.slope)
                low = np.fmax(low, np.where(slope < 0, bottom, -np.inf))
                high = np.fmin(high, np.where(slope > 0, top, np.inf))
            elif bound.slope.value > 0:
                high = np.fmin(high, top)
            elif bound.slope.value < 0:
                low = np.fmax(low, bottom)
        return low, high
