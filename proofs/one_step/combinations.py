"""A relation as a combination of facts: the cheapest level that works, in cases if need be."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from proofs.budget import Budget, OutOfTime
from proofs.certificate.vector_proof import BySplit, Citation, Link
from proofs.formula.tree import ZERO, Expr, Rel, call
from proofs.one_step.demand import Demand
from proofs.one_step.frame import inner
from proofs.one_step.frozen_bounds import frozen_bounds
from proofs.one_step.membership import MembershipProofs
from proofs.one_step.multipliers import is_feasible, solutions
from proofs.one_step.multipliers.problem import Decomposition, Point
from proofs.one_step.premises import HERE, Premises, Unproved, settled
from proofs.one_step.program import MultiplierProgram
from proofs.one_step.question import Attempt, LemmaQuestion
from proofs.one_step.scene import Level
from proofs.one_step.summands import summands
from proofs.one_step.workbench import LemmaBench
from proofs.prover import Open

TRIAL_POINTS, MOST_SOLUTIONS, MOST_CASES = 16, 4, 5
NO_COMBINATION = "no combination of the hypotheses and the inequalities of its classes was found"
NO_WEIGHTS = "it looks like a combination of known inequalities, but no exact weights were found"


class Combinations:
    """Its methods raise `Unproved` and `OutOfReach`."""

    def __init__(self, bench: LemmaBench, premises: Premises, membership: MembershipProofs) -> None:
        self.bench, self.premises, self.membership = bench, premises, membership

    def program(
        self, demands: Sequence[Demand], attempt: Attempt, level: Level
    ) -> MultiplierProgram:
        return MultiplierProgram(
            self.bench, [self._question(demand, attempt, level) for demand in demands]
        )

    def _question(self, demand: Demand, attempt: Attempt, level: Level) -> LemmaQuestion:
        def is_inside(region: Expr, point: Expr) -> bool:
            return self.membership.is_inside(self.membership.place(region, demand.when), point)

        return LemmaQuestion(self.bench, demand, attempt, level, is_inside)

    def is_feasible(self, program: MultiplierProgram, budget: Budget) -> bool:
        points = program.points[:TRIAL_POINTS]
        return bool(points) and is_feasible(program.requirements, points, budget)

    def feasible_programs(
        self, demands: Sequence[Demand], attempt: Attempt, budget: Budget
    ) -> Iterator[MultiplierProgram]:
        """One for each level that offers something new. Raises if even the last looks hopeless."""
        first = self.program(demands, attempt, Level.TEXTBOOK)
        if looks_enough := self.is_feasible(first, budget):
            yield first
        last = self.program(demands, attempt, Level.INTERPOLATION)
        if not looks_enough and (last.key == first.key or not self.is_feasible(last, budget)):
            raise Infeasible(last)
        middle = self.program(demands, attempt, Level.FURTHER)
        if middle.key not in (first.key, last.key) and self.is_feasible(middle, budget):
            yield middle
        if last.key != first.key:
            yield last

    def link(self, demand: Demand, attempt: Attempt, budget: Budget, cases: int = 0) -> Link:
        if not len(self.bench.samples(demand.when)):
            return settled(self.premises.by_scalars(demand, demand.known, budget))
        failure = Open(NO_WEIGHTS)
        for program in self.feasible_programs([demand], attempt, budget):
            splits = [Rel("<=", need.right, need.left) for need in program.questions[0].needs]
            # A maximum in the step size may stay as it is. One in the bound alone joins two bounds.
            if not splits and not (program.region.splits and program.splits_only_the_goal):
                result = self._solved(program, budget, splits)
                if isinstance(result, Link):
                    return result
                failure = result if failure.reason == NO_WEIGHTS else failure
            if (splits := splits or program.region.splits) and cases < MOST_CASES:
                return self._by_cases(demand, splits[0], attempt, budget, cases + 1)
        if cases < MOST_CASES and (zeros := tuple(self._zeros(program, attempt, budget))):
            demand = replace(demand, known=(*demand.known, *zeros))
            return self.link(demand, attempt, budget, cases + 1)
        raise Unproved(failure)

    def _zeros(
        self, program: MultiplierProgram, attempt: Attempt, budget: Budget
    ) -> Iterator[Citation]:
        """Vectors that the facts force to vanish. Without saying so, weights may be unbounded."""
        (question,) = program.questions
        for gram in question.grams if not attempt.freezes else ():
            for vector in gram.members if gram.are_vectors else ():
                length = inner(vector, vector)
                claim = Rel("<=", call("mean", length) if gram.is_averaged else length, ZERO)
                with suppress(Unproved, Infeasible):
                    link = self.link(
                        replace(question.demand, relation=claim), attempt, budget, MOST_CASES
                    )
                    yield Citation(link, 0, HERE)

    def _by_cases(
        self, demand: Demand, on: Rel, attempt: Attempt, budget: Budget, cases: int
    ) -> Link:
        strict = self.link(demand.given(Rel("<", on.right, on.left)), attempt, budget, cases)
        weak = self.link(demand.given(on), attempt, budget, cases)
        defined = self.premises.domain(on.right - on.left, demand, budget)
        return Link(demand.when, (demand.relation,), BySplit(on, (weak, strict), defined))

    def _solved(self, program: MultiplierProgram, budget: Budget, edges: list[Rel]) -> Link | Open:
        """If the weights that serve inside the domain have poles on its edges, those are added."""
        (question,), failure, share = program.questions, Open(NO_WEIGHTS), budget.share(0.5)
        everywhere = islice(_decompositions(program, program.points, share), MOST_SOLUTIONS)
        inside = islice(_decompositions(program, program.inner_points, share), 1)
        try:
            for parts, first in chain(everywhere, inside):
                weights = [*parts.weights, *(square.weight for square in parts.squares)]
                if (
                    poles := []
                    if question.frame.frozen
                    else program.region.edges_with_poles(weights)
                ):
                    edges += poles
                elif (terms := summands(program, parts, first)) is not None:
                    try:
                        bounds = frozen_bounds(question, self.premises, budget)
                        return self.premises.combination(
                            question.demand, terms, budget, question.depth, bounds
                        )
                    except Unproved as unproved:
                        failure = unproved.result
        except OutOfTime:
            budget.check_time()
            failure = replace(failure, timed_out=True)
        return failure


def _decompositions(
    program: MultiplierProgram, points: Sequence[Point], budget: Budget
) -> Iterator[tuple[Decomposition, int]]:
    """Each with the premise that comes first."""
    if not points:
        return
    if program.questions[0].goal.op != "<":
        for found in solutions(program.requirements, points, budget):
            yield found.decompositions[0], 0
        return
    for first, requirement in program.strict_versions():
        for found in islice(solutions([requirement], points, budget), 2):
            (parts,), scale = found.decompositions, found.unknowns["scale"]
            if not scale.is_zero:
                weights = [weight / scale for weight in parts.weights]
                weights[first] += scale**-1
                squares = [replace(s, weight=s.weight / scale) for s in parts.squares]
                yield Decomposition(weights, squares), first


class Infeasible(Exception):
    """No multipliers seem to exist at one of a program's points."""

    def __init__(self, program: MultiplierProgram) -> None:
        super().__init__(NO_COMBINATION)
        self.program = program

    def reason(self, budget: Budget) -> str:
        program, index = self.program, self.program.bench.theorem.index
        points = program.points[:TRIAL_POINTS]
        failing = (p for p in points if not is_feasible(program.requirements, [p], budget))
        point = None if program.questions[0].frame.frozen else next(failing, None)
        if where := point and program.region.described(point, index):
            return f"{NO_COMBINATION}; none seems to exist at {where}"
        return NO_COMBINATION
