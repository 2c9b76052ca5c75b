"""A recurrence as choices: each term in turn lies between bounds that the earlier ones set."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter

from numerics.arithmetic.slopes import derivative
from numerics.orbit.iteration import Iteration
from proofs.formula.equations import solve
from proofs.formula.program import Program
from proofs.formula.tree import Expr, Rel, T, Term, at, shift, terms
from proofs.study.steps import slack


@dataclass(frozen=True)
class Limit:
    """A hypothesis, as registers. `edge` solves it for its last term, if that occurs linearly."""

    truth: int
    test: str
    edge: int | None = None
    slope: int | None = None
    """Positive where the edge is a lower bound, and negative where it is an upper one."""


@dataclass(frozen=True, eq=False)
class TermStage:
    """Terms in the order in which they are chosen. Those in `new` are not known beforehand."""

    limits: Mapping[int, tuple[Limit, ...]]
    new: tuple[int, ...] = ()
    general: tuple[Limit, ...] = ()
    """Hypotheses that mention no term."""
    result: tuple[int, ...] = ()
    """The state that the stage leaves."""

    def equation(self, term: int) -> int | None:
        edges = (limit.edge for limit in self.limits[term] if limit.test == "zero")
        return next((edge for edge in edges if edge is not None), None)


UNCONSTRAINED = TermStage({})


class Stages:
    """The state is a window on each sequence, just long enough for every relation to fit.

    `first` chooses the first state and `step` the next term of each sequence. `compared` is the
    step where `when` holds. A fixed term, such as x[0], is a part of the state that never moves.
    """

    def __init__(self, iteration: Iteration, statement: Sequence[Rel], when: Sequence[Rel]) -> None:
        self.program = program = Program()
        self.index, self.start = program.add(T), iteration.start
        initial, lasting = iteration.hypotheses
        used = terms(*initial, *lasting, *statement, *when)
        width = dict.fromkeys(iteration.rules, 0)
        for term in used:
            reach = term.offset - self.start + 1 if term.fixed else term.offset
            width[term.name] = max(width[term.name], reach)
        names = _in_order(iteration, width)
        window = [Term(name, k) for name in names for k in range(width[name])]
        window.sort(key=lambda term: term.offset - width[term.name])
        fixed = [term for term in terms(*lasting, *statement, *when) if term.fixed]
        newest = [Term(name, width[name]) for name in names]
        # Each relation is moved up until it meets a newest term. What it passes is in the state.
        early: list[Rel] = []
        latest: list[Rel] = []
        for relation in lasting:
            room = slack(relation, width)
            early += (shift(relation, k) for k in range(room))
            latest.append(shift(relation, room))
        self.state = tuple(map(program.add, (*fixed, *window)))
        opening = [at(term, self.start) for term in window]
        self.first = self._stage(
            (), opening, (*initial, *(at(rel, self.start) for rel in early)), (*fixed, *opening)
        )
        following = (*fixed, *(shift(term, 1) for term in window))
        self.step = self._stage((*fixed, *window), newest, latest, following)
        self.compared = self._stage((*fixed, *window), newest, (*latest, *early, *when), following)
        self.needed = cache(lambda register: program.needed([register]))
        self.between = cache(lambda register, x: program.dependents(register, x))
        self.slope = cache(lambda register, x: derivative(program, register, x))
        self.put = cache(lambda register, x, value: program.replaced(register, {x: value}))

    def leaves(self, register: int) -> list[int]:
        """The terms that a register depends on."""
        steps = ((r, self.program[r]) for r in self.needed(register))
        return [r for r, step in steps if not step.args and isinstance(step.source, Term)]

    def _stage(
        self,
        known: Sequence[Expr],
        new: Sequence[Expr],
        relations: Iterable[Rel],
        result: Sequence[Expr],
    ) -> TermStage:
        program = self.program
        order = [term for term in (*known, *new) if isinstance(term, Term)]
        limits: dict[Term | None, list[Limit]] = {term: [] for term in (*order, None)}
        for relation in relations:
            truth, last = program.add(relation), max(terms(relation), key=order.index, default=None)
            limit = Limit(truth, program[truth].op)
            if last is not None and (edge := solve(relation, last)) is not None:
                slope = derivative(program, program[truth].args[0], program.add(last))
                limit = Limit(truth, limit.test, program.add(edge), slope)
            limits[last].append(limit)
        return TermStage(
            {program.add(term): tuple(limits[term]) for term in order},
            tuple(map(program.add, order[len(known) :])),
            tuple(limits[None]),
            tuple(map(program.add, result)),
        )


def _in_order(iteration: Iteration, width: Mapping[str, int]) -> list[str]:
    """The sequences, each after those whose newest terms its own newest term is made from."""
    inputs = {
        name: [
            x.name
            for x in terms(rule.formula)
            if not x.fixed and x.name != name and x.offset == width[x.name]
            if rule.order == width[name]
        ]
        for name, rule in iteration.rules.items()
    }
    return list(TopologicalSorter(inputs).static_order())
