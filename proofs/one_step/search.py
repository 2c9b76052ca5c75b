"""From one relation about vectors to a link that the checker accepts (docs/one-step.md)."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TypeVar

from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.certificate.vector_proof import ByFirstIndices, BySplit, Citation, Link, WeightedFact
from proofs.checker import Rejected
from proofs.formula.rationals import rational_value
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    Op,
    Rel,
    Sym,
    T,
    TermAt,
    depends_on_index,
    expand,
    lift,
    substitute,
    walk,
)
from proofs.one_step.demand import Demand, OutOfReach
from proofs.one_step.membership import Membership
from proofs.one_step.multipliers import is_feasible, solutions, solve_at
from proofs.one_step.multipliers.problem import Decomposition
from proofs.one_step.premises import HERE, Premises, Unproved, settled
from proofs.one_step.program import Program, Summand
from proofs.one_step.question import Question
from proofs.one_step.samples import position
from proofs.one_step.scalar_links import tidy
from proofs.one_step.scene import Level
from proofs.one_step.squaring import squared
from proofs.one_step.workbench import Workbench
from proofs.prover import Open
from proofs.study.conjecture import Conjecture

__all__ = ["Demand", "LemmaSearch"]

Result = TypeVar("Result")
TRIAL_POINTS, MOST_SOLUTIONS, MOST_CASES = 8, 4, 3
NO_COMBINATION = "no combination of the hypotheses and the inequalities of its classes was found"
NO_WEIGHTS = "it looks like a combination of known inequalities, but no exact weights were found"
FAILURES = (Unproved, OutOfReach, OutOfWork, Rejected)


class LemmaSearch:
    """One for a theorem. It keeps its samples, signs and lemmas."""

    def __init__(self, theorem: Conjecture) -> None:
        self.theorem, self._bench = theorem, Workbench(theorem)
        self._premises = Premises(self._bench, self.prove)
        self._membership = Membership(self._bench, self._premises)
        self._results: dict[Demand, Link | Open] = {}

    def prove(self, demand: Demand, budget: Budget) -> Link | Open:
        demand = _tidy(demand)
        if demand not in self._results:
            # A condition of a lemma must not rest on the lemma.
            self._results[demand] = Open(f"{self._text(demand.relation)} was not proved")
            result = self._guarded(demand, lambda: self._link(demand, budget))
            self._results[demand] = result
            if isinstance(result, Open) and result.timed_out:
                return self._results.pop(demand)
        return self._results[demand]

    def is_plausible(self, demand: Demand, budget: Budget) -> bool:
        """Whether multipliers seem to exist at a few points, in floating point."""
        demand = _tidy(demand)
        demand = replace(demand, relation=squared(demand.relation) or demand.relation)
        for version, depth in self._depths(demand):
            with suppress(*FAILURES, OutOfTime):
                program = self._program([version], depth, Level.INTERPOLATION)
                if self._is_feasible(program, budget):
                    return True
        return False

    def fit(
        self, demands: Sequence[Demand], unknowns: Sequence[Sym], budget: Budget
    ) -> Iterator[Mapping[Sym, Expr]]:
        """Exact values for the unknowns, in which the relations are linear, that look provable."""
        demands, seen = [*map(_tidy, demands)], []
        with suppress(*FAILURES, OutOfTime):
            for program in self._programs(demands, self._depth(demands), unknowns):
                if not self._is_feasible(program, budget):
                    continue
                for found in solutions(program.requirements, program.points, budget):
                    values = {
                        name: program.formula(found.unknowns[name])
                        if name in found.unknowns
                        else ZERO
                        for name in unknowns
                    }
                    if values not in seen:
                        seen.append(values)
                        yield values

    def probe(
        self,
        demands: Sequence[Demand],
        unknowns: Sequence[Sym],
        values: Mapping[Expr, Fraction],
        budget: Budget,
        minimise: Mapping[Sym, float] | None = None,
    ) -> Mapping[Sym, float] | None:
        """The same at one point, in floats: least in the sum that `minimise` weighs, if given."""
        demands = [*map(_tidy, demands)]
        with suppress(*FAILURES, OutOfTime, ArithmeticError, ValueError):
            program = self._program(demands, self._depth(demands), Level.INTERPOLATION, unknowns)
            point = program.region.nearest(values, program.variables)
            if any(self._fails_at(need, values) for q in program.questions for need in q.needs):
                program = self._program(demands, self._depth(demands), Level.FURTHER, unknowns)
            present = {name for r in program.requirements for name in r.unknowns}
            cost: dict[Hashable, float] = {
                k: v for k, v in (minimise or {}).items() if k in present
            }
            if (found := solve_at(program.requirements, point, budget, cost)) is not None:
                return {name: found.get(name, 0.0) for name in unknowns}
        return None

    def program(self, demands: Sequence[Demand], unknowns: Sequence[Sym]) -> Program:
        """The whole problem, with all facts on offer. It may raise one of `FAILURES`."""
        demands = [*map(_tidy, demands)]
        return self._program(demands, self._depth(demands), Level.INTERPOLATION, unknowns)

    def _fails_at(self, condition: Rel, values: Mapping[Expr, Fraction]) -> bool:
        gap = substitute(condition.right - condition.left, {k: lift(v) for k, v in values.items()})
        return (value := rational_value(gap)) is not None and value <= 0

    def domain(
        self, formula: Expr, when: Sequence[Rel], budget: Budget
    ) -> tuple[Citation, ...] | Open:
        """Premises that show a quantity to be defined."""
        demand = _tidy(Demand(Rel("==", formula, formula), tuple(when)))
        return self._guarded(demand, lambda: self._premises.domain(expand(formula), demand, budget))

    def combination(
        self, demand: Demand, terms: Sequence[WeightedFact], budget: Budget, depth: int = 0
    ) -> Link | Open:
        """The link with these terms, and with all the premises that they need."""
        demand = _tidy(demand)
        return self._guarded(
            demand, lambda: self._premises.combination(demand, terms, budget, depth)
        )

    def _guarded(self, demand: Demand, search: Callable[[], Result]) -> Result | Open:
        def opened(why: str, timed_out: bool = False) -> Open:
            return Open(f"{self._text(demand.relation)} is open: {why}", timed_out)

        try:
            return search()
        except Unproved as failure:
            return opened(failure.result.reason, failure.result.timed_out)
        except (OutOfReach, Rejected) as failure:
            return opened(str(failure))
        except OutOfWork:
            return opened("its formulas grew too large")
        except OutOfTime:
            return opened("the time ran out", timed_out=True)

    def _link(self, demand: Demand, budget: Budget, cases: int = 0) -> Link:
        budget.check_time()
        relation, premises = demand.relation, self._premises
        match relation:
            case Rel("<=", Op("outside", (region, point)), right) if right == ZERO:
                link = self._membership.prove(
                    self._membership.place(region, demand.when), point, budget
                )
                if link.when == demand.when:
                    return link
                return premises.combination(
                    demand, [Summand(lift(1), Citation(link, 0, HERE))], budget
                )
        if self._bench.is_plain(relation) or not len(self._bench.samples(demand.when)):
            with suppress(Unproved):
                return settled(premises.by_scalars(demand, demand.known, budget))
        failures: list[Exception] = []
        for route in (self._by_squares, self._by_steps, self._both_ways):
            try:
                if link := route(demand, budget, cases):
                    return link
            except FAILURES as failure:
                failures.append(failure)
        raise failures[0]

    def _by_squares(self, demand: Demand, budget: Budget, cases: int) -> Link | None:
        if not (square := squared(demand.relation)):
            return None
        known = [Citation(self._link(replace(demand, relation=square), budget, cases), 0, HERE)]
        known += self._premises.norm_signs(demand.relation, demand.when, budget)
        return settled(self._premises.by_scalars(demand, known, budget))

    def _both_ways(self, demand: Demand, budget: Budget, cases: int) -> Link | None:
        if demand.relation.op != "==":
            return None
        left, right = demand.relation.left, demand.relation.right
        halves = (
            replace(demand, relation=Rel("<=", *pair)) for pair in ((left, right), (right, left))
        )
        known = [Citation(self._link(half, budget, cases), 0, HERE) for half in halves]
        return settled(self._premises.by_scalars(demand, known, budget))

    def _by_steps(self, demand: Demand, budget: Budget, cases: int) -> Link:
        """With more and more earlier lines put in, and then with the first indices apart."""
        failures: list[Exception] = []
        lowest = self._bench.lowest(demand.when)
        for version, depth in self._depths(demand, thorough=True):
            try:
                firsts = [demand.at(k) for k in range(lowest, self._bench.lowest(version.when))]
                rest = self._by_multipliers(version, depth, budget, cases)
                if not firsts:
                    return rest
                links = tuple(self._link(first, budget, cases) for first in firsts)
                return Link(demand.when, (demand.relation,), ByFirstIndices(links, rest))
            except FAILURES as failure:
                failures.append(failure)
        raise failures[0]

    def _depths(self, demand: Demand, thorough: bool = False) -> Iterator[tuple[Demand, int]]:
        """Numbers of earlier steps to put in, each with the demand from where those exist."""
        yield demand, 0
        if not depends_on_index(demand.relation):
            return
        bench = self._bench
        lowest, back = bench.lowest(demand.when), self._depth([demand])
        firsts = [line.first for line in bench.setting.lines if line.first is not None]
        if back:
            yield demand, back
        if firsts and (thorough or max(firsts) > lowest):
            later = max(lowest + 1, *firsts)
            yield demand.given(Rel("<=", lift(later), T)), 0
        if firsts and thorough and not back:
            later = max(firsts) + 1
            yield demand if later <= lowest else demand.given(Rel("<=", lift(later), T)), 1

    def _depth(self, demands: Sequence[Demand]) -> int:
        """How many steps the relations look back."""
        parts = walk(*(demand.relation for demand in demands))
        places = [position(part) for part in parts if isinstance(part, TermAt)]
        return max((-place.offset for place in places if place), default=0)

    def _program(
        self, demands: Sequence[Demand], depth: int, level: Level, unknowns: Sequence[Sym] = ()
    ) -> Program:
        return Program(self._bench, [self._question(d, depth, level, unknowns) for d in demands])

    def _question(
        self, demand: Demand, depth: int, level: Level, unknowns: Sequence[Sym]
    ) -> Question:
        def is_inside(region: Expr, point: Expr) -> bool:
            return self._membership.is_inside(self._membership.place(region, demand.when), point)

        return Question(self._bench, demand, depth, level, is_inside, unknowns)

    def _programs(
        self, demands: Sequence[Demand], depth: int, unknowns: Sequence[Sym] = ()
    ) -> Iterator[Program]:
        """One for each level that offers something new."""
        seen = set()
        for level in Level:
            questions = [self._question(demand, depth, level, unknowns) for demand in demands]
            if (key := tuple(question.key for question in questions)) not in seen:
                seen.add(key)
                yield Program(self._bench, questions)

    def _is_feasible(self, program: Program, budget: Budget) -> bool:
        points = program.points[: 2 * TRIAL_POINTS]
        return bool(points) and is_feasible(program.requirements, points, budget)

    def _by_multipliers(self, demand: Demand, depth: int, budget: Budget, cases: int) -> Link:
        failure: Unproved | None = None
        for program in self._programs([demand], depth):
            if not self._is_feasible(program, budget):
                continue
            splits = [Rel("<=", need.right, need.left) for need in program.questions[0].needs]
            try:
                if not splits:
                    return self._solved(program, budget)
            except Unproved as unproved:
                failure = failure or unproved
            if (splits := splits or program.region.splits) and cases < MOST_CASES:
                return self._by_cases(demand, splits[0], budget, cases + 1)
        raise failure or Unproved(Open(self._infeasible(program, budget)))

    def _by_cases(self, demand: Demand, on: Rel, budget: Budget, cases: int) -> Link:
        strict = self._link(demand.given(Rel("<", on.right, on.left)), budget, cases)
        weak = self._link(demand.given(on), budget, cases)
        defined = self._premises.domain(on.right - on.left, demand, budget)
        return Link(demand.when, (demand.relation,), BySplit(on, (weak, strict), defined))

    def _solved(self, program: Program, budget: Budget) -> Link:
        (question,) = program.questions
        failure = Unproved(Open(NO_WEIGHTS))
        try:
            for found, first in islice(
                self._decompositions(program, budget.share(0.5)), MOST_SOLUTIONS
            ):
                try:
                    if (terms := program.summands(found, first)) is not None:
                        return self._premises.combination(
                            question.demand, terms, budget, question.depth
                        )
                except Unproved as unproved:
                    failure = unproved
        except OutOfTime:
            budget.check_time()
            failure = Unproved(replace(failure.result, timed_out=True))
        raise failure

    def _decompositions(
        self, program: Program, budget: Budget
    ) -> Iterator[tuple[Decomposition, int]]:
        """Each with the premise that comes first."""
        if program.questions[0].goal.op != "<":
            for found in solutions(program.requirements, program.points, budget):
                yield found.decompositions[0], 0
            return
        one = self._bench.field.one
        for first, requirement in program.strict_versions():
            for found in islice(solutions([requirement], program.points, budget), 2):
                (parts,), scale = found.decompositions, found.unknowns["scale"]
                if not scale.is_zero:
                    weights = [
                        (w + one if n == first else w) / scale for n, w in enumerate(parts.weights)
                    ]
                    squares = [replace(s, weight=s.weight / scale) for s in parts.squares]
                    yield Decomposition(weights, squares), first

    def _infeasible(self, program: Program, budget: Budget) -> str:
        reason = NO_COMBINATION
        points = program.points[: 2 * TRIAL_POINTS]
        point = next(
            (p for p in points if not is_feasible(program.requirements, [p], budget)), None
        )
        if where := point and program.region.described(point, self.theorem.index):
            return f"{reason}; none seems to exist at {where}"
        return reason

    def _text(self, relation: Rel) -> str:
        return text(relation, self.theorem.index)


def _tidy(demand: Demand) -> Demand:
    return Demand(tidy([demand.relation])[0], tidy(demand.when), tuple(demand.known))
