"""From one relation about vectors to a link that the checker accepts (docs/method-proofs.md)."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from proofs.budget import Budget, OutOfTime, OutOfWork
from proofs.certificate.vector_proof import ByFirstIndices, Citation, Link, WeightedFact
from proofs.checker import Rejected
from proofs.formula.rationals import rational_value
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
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
    sequence_names,
    substitute,
    walk,
)
from proofs.one_step.combinations import Combinations, Infeasible
from proofs.one_step.demand import Demand, OutOfReach
from proofs.one_step.membership import MembershipProofs
from proofs.one_step.multipliers import solutions, solve_at
from proofs.one_step.nonexpansive import shortcut
from proofs.one_step.premises import HERE, Premises, Unproved, settled
from proofs.one_step.program import MultiplierProgram
from proofs.one_step.question import Attempt
from proofs.one_step.samples import can_draw, position
from proofs.one_step.scalar_links import tidy
from proofs.one_step.scene import Level
from proofs.one_step.squaring import squared
from proofs.one_step.summands import Summand
from proofs.one_step.workbench import LemmaBench
from proofs.prover import Open
from proofs.study.conjecture import Conjecture

__all__ = ["Demand", "LemmaSearch"]

Result = TypeVar("Result")
MOST_POINTS_UNASKED = 5
"""Where the relation does not look back, the step before is put in only if it adds little."""
FAILURES = (Unproved, Infeasible, OutOfReach, OutOfWork, Rejected)


class LemmaSearch:
    """One for a theorem. It keeps its samples, signs and lemmas."""

    def __init__(self, theorem: Conjecture) -> None:
        self.theorem, self._bench = theorem, LemmaBench(theorem)
        self._premises = Premises(self._bench, self.prove)
        self._membership = MembershipProofs(self._bench, self._premises)
        self._combinations = Combinations(self._bench, self._premises, self._membership)
        self._results: dict[Demand, Link | Open] = {}

    def prove(self, demand: Demand, budget: Budget) -> Link | Open:
        demand = _tidy(demand)
        if demand not in self._results:
            # A condition of a lemma must not rest on the lemma.
            self._results[demand] = Open(f"{self._text(demand.relation)} was not proved")
            result = self._guarded(demand, lambda: self._link(demand, budget), budget)
            self._results[demand] = result
            if isinstance(result, Open) and result.timed_out:
                return self._results.pop(demand)
        return self._results[demand]

    def is_plausible(self, demand: Demand, budget: Budget) -> bool:
        """Whether multipliers seem to exist at a few points, in floating point."""
        demand = _tidy(demand)
        square = squared(demand.relation)
        if square and self.is_plausible(replace(demand, relation=square), budget):
            return True
        with suppress(*FAILURES):
            return any(self._looks_true(*pair, budget) for pair in self._attempts(demand, budget))
        return False

    def seems_false(self, relation: Rel, when: Sequence[Rel]) -> bool:
        """Whether a relation on the parameters and t fails at a sample."""
        is_sampled = self._bench.is_plain(relation) and all(map(can_draw, (relation, *when)))
        if not is_sampled or sequence_names(relation, *when):
            return False
        return bool(self._bench.samples(tidy(when)).fails(relation).any())

    def fit(
        self, demands: Sequence[Demand], unknowns: Sequence[Sym], budget: Budget
    ) -> Iterator[Mapping[Sym, Expr]]:
        """Exact values for the unknowns, in which the relations are linear, that look provable."""
        demands, seen = [*map(_tidy, demands)], []
        attempt = Attempt(_steps_back(demands), unknowns=tuple(unknowns))
        with suppress(*FAILURES, OutOfTime):
            for program in self._combinations.feasible_programs(demands, attempt, budget):
                for found in solutions(program.requirements, program.points, budget):
                    exact = (found.unknowns.get(name, self._bench.field.zero) for name in unknowns)
                    values = dict(zip(unknowns, map(program.formula, exact), strict=True))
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
        attempt = Attempt(_steps_back(demands), unknowns=tuple(unknowns))
        with suppress(*FAILURES, OutOfTime, ArithmeticError, ValueError):
            program = self.program(demands, unknowns)
            if any(_fails_at(need, values) for q in program.questions for need in q.needs):
                program = self._combinations.program(demands, attempt, Level.FURTHER)
            point = program.region.nearest(values, program.variables)
            present = {name for r in program.requirements for name in r.unknowns}
            cost: dict[Hashable, float] = {
                k: v for k, v in (minimise or {}).items() if k in present
            }
            if (found := solve_at(program.requirements, point, budget, cost)) is not None:
                return {name: found.get(name, 0.0) for name in unknowns}
        return None

    def program(self, demands: Sequence[Demand], unknowns: Sequence[Sym]) -> MultiplierProgram:
        """The whole problem, with all facts on offer. It may raise one of `FAILURES`."""
        demands = [*map(_tidy, demands)]
        attempt = Attempt(_steps_back(demands), unknowns=tuple(unknowns))
        return self._combinations.program(demands, attempt, Level.INTERPOLATION)

    def domain(
        self, formula: Expr, when: Sequence[Rel], budget: Budget
    ) -> tuple[Citation, ...] | Open:
        """Premises that show a quantity to be defined."""
        demand, premises = _tidy(Demand(Rel("==", formula, formula), tuple(when))), self._premises
        return self._guarded(
            demand, lambda: premises.domain(expand(formula), demand, budget), budget
        )

    def combination(
        self, demand: Demand, terms: Sequence[WeightedFact], budget: Budget, depth: int = 0
    ) -> Link | Open:
        """The link with these terms, and with all the premises that they need."""
        demand, premises = _tidy(demand), self._premises
        return self._guarded(
            demand, lambda: premises.combination(demand, terms, budget, depth), budget
        )

    def _guarded(
        self, demand: Demand, search: Callable[[], Result], budget: Budget
    ) -> Result | Open:
        def opened(why: str, timed_out: bool = False) -> Open:
            return Open(f"{self._text(demand.relation)} is open: {why}", timed_out)

        try:
            try:
                return search()
            except Infeasible as failure:
                return opened(failure.reason(budget))
        except Unproved as failure:
            return opened(failure.result.reason, failure.result.timed_out)
        except (OutOfReach, Rejected) as failure:
            return opened(str(failure))
        except OutOfWork:
            return opened("its formulas grew too large")
        except OutOfTime:
            return opened("the time ran out", timed_out=True)

    def _link(self, demand: Demand, budget: Budget) -> Link:
        budget.check_time()
        if self._bench.is_plain(demand.relation):
            with suppress(Unproved):
                return settled(self._premises.by_scalars(demand, demand.known, budget))
        failures: list[Exception] = []
        routes = (
            self._by_membership,
            self._by_squares,
            self._by_shortcut,
            self._by_steps,
            self._both_ways,
        )
        for route in routes:
            try:
                if link := route(demand, budget):
                    return link
            except FAILURES as failure:
                failures.append(failure)
        raise _most_telling(failures)

    def _by_membership(self, demand: Demand, budget: Budget) -> Link | None:
        match demand.relation:
            case Rel("<=", Op("outside", (region, point)), right) if right == ZERO:
                place = self._membership.place(region, demand.when)
                link = self._membership.prove(place, point, budget)
                if link.when == demand.when:
                    return link
                terms = [Summand(ONE, Citation(link, 0, HERE))]
                return self._premises.combination(demand, terms, budget)
        return None

    def _by_squares(self, demand: Demand, budget: Budget) -> Link | None:
        if not (square := squared(demand.relation)):
            return None
        known = [Citation(self._link(replace(demand, relation=square), budget), 0, HERE)]
        known += self._premises.norm_signs(demand.relation, demand.when, budget)
        return settled(self._premises.by_scalars(demand, known, budget))

    def _by_shortcut(self, demand: Demand, budget: Budget) -> Link | None:
        """It loses something, so its failure says nothing."""
        if demand.relation.op == "<=" and self._bench.timeline.random:
            with suppress(*FAILURES):
                found = shortcut(
                    self._bench.frame(self._bench.lowest(demand.when)), demand.relation
                )
                if found and self.is_plausible(
                    earlier := replace(demand, relation=found.relation), budget
                ):
                    rest = Summand(ONE, Citation(self._link(earlier, budget), 0, HERE))
                    return self._premises.combination(demand, [*found.terms, rest], budget)
        return None

    def _both_ways(self, demand: Demand, budget: Budget) -> Link | None:
        if demand.relation.op != "==":
            return None
        left, right = demand.relation.left, demand.relation.right
        halves = (Rel("<=", left, right), Rel("<=", right, left))
        links = (self._link(replace(demand, relation=half), budget) for half in halves)
        known = [Citation(link, 0, HERE) for link in links]
        return settled(self._premises.by_scalars(demand, known, budget))

    def _by_steps(self, demand: Demand, budget: Budget) -> Link:
        """With more and more earlier lines put in, and then with the first indices apart."""
        failures: list[Exception] = []
        lowest = self._bench.lowest(demand.when)
        for version, attempt in self._attempts(demand, budget, thorough=True):
            if attempt.depth and any(isinstance(failure, Unproved) for failure in failures):
                continue  # The facts sufficed, and more of them would only make the search longer.
            firsts = [demand.at(k) for k in range(lowest, self._bench.lowest(version.when))]
            if not all(self.is_plausible(first, budget) for first in firsts):
                continue
            try:
                rest = self._combinations.link(version, attempt, budget)
                links = tuple(self._link(first, budget) for first in firsts)
            except FAILURES as failure:
                failures.append(failure)
                continue
            return Link(demand.when, rest.statement, ByFirstIndices(links, rest)) if links else rest
        raise _most_telling(failures)

    def _attempts(
        self, demand: Demand, budget: Budget, thorough: bool = False
    ) -> Iterator[tuple[Demand, Attempt]]:
        """Ways to expand the demand, each from the index at which the lines that it needs exist."""
        bench = self._bench
        lowest, back = bench.lowest(demand.when), _steps_back([demand])
        freezes = [False, True] if bench.frame(lowest, 0, demand.relation).frozen else [False]
        yield from ((demand, Attempt(0, is_frozen)) for is_frozen in freezes)
        firsts = [line.first for line in bench.setting.lines if line.first is not None]
        if not (firsts and depends_on_index(demand.relation)):
            return

        def since(index: int) -> Demand:
            return demand if index <= lowest else demand.given(Rel("<=", lift(index), T))

        if back:
            yield demand, Attempt(back)
        if max(firsts) > lowest:
            yield since(max(firsts)), Attempt(back)
        elif thorough and self._varies_with_index(demand):
            yield since(lowest + 1), Attempt(back)
        if thorough and not back and self.is_plausible(demand.at(lowest), budget):
            yield since(max(firsts) + 1), Attempt(1, most_points=MOST_POINTS_UNASKED)

    def _varies_with_index(self, demand: Demand) -> bool:
        """Whether a coefficient may do so, and hence a weight be undefined at the first index."""
        with suppress(*FAILURES):
            used = self._combinations.program([demand], Attempt(), Level.TEXTBOOK).region.used
            return depends_on_index(*(self._bench.field.ring.meanings[x] for x in used))
        return False

    def _looks_true(self, demand: Demand, attempt: Attempt, budget: Budget) -> bool:
        with suppress(*FAILURES, OutOfTime):
            if not len(self._bench.samples(demand.when)):
                return True
            weak = replace(demand, relation=replace(demand.relation, op="<="))
            program = self._combinations.program([weak], attempt, Level.INTERPOLATION)
            return self._combinations.is_feasible(program, budget)
        return False

    def _text(self, relation: Rel) -> str:
        return text(relation, self.theorem.index)


def _tidy(demand: Demand) -> Demand:
    return Demand(tidy([demand.relation])[0], tidy(demand.when), tuple(demand.known))


def _steps_back(demands: Sequence[Demand]) -> int:
    parts = walk(*(demand.relation for demand in demands))
    places = [position(part) for part in parts if isinstance(part, TermAt)]
    return max((-place.offset for place in places if place), default=0)


def _fails_at(condition: Rel, values: Mapping[Expr, Fraction]) -> bool:
    gap = substitute(condition.right - condition.left, {k: lift(v) for k, v in values.items()})
    return (value := rational_value(gap)) is not None and value <= 0


def _most_telling(failures: Sequence[Exception]) -> Exception:
    """That of the attempt which came furthest, and of two such the first."""
    order = (Unproved, Infeasible, Exception)
    return next(failure for kind in order for failure in failures if isinstance(failure, kind))
