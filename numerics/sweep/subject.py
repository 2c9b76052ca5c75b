"""A conjecture in the form in which it is swept."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from numerics.arithmetic.values import Assumptions
from numerics.orbit.explicit_form import March, march_of
from numerics.orbit.iteration import Iteration, iteration_of
from numerics.sweep.grid import Grid
from numerics.sweep.job import MAX_STEPS, Job
from proofs.errors import InputError
from proofs.formula.tree import (
    Expr,
    Num,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    depends_on_index,
    sequence_names,
    symbols,
    terms,
    walk,
)
from proofs.study.conjecture import Conjecture, Recurrence


@dataclass(frozen=True)
class Subject:
    march: March
    iteration: Iteration

    @staticmethod
    def of(
        conjecture: Conjecture, given: Collection[str], fixed: Mapping[str, Fraction]
    ) -> Subject:
        """`given` names what the user has set, first terms and free sequences among it, and
        `fixed` has the values that are the same at every point."""
        if not sequence_names(*conjecture.statement, *conjecture.when):
            conjecture = replace(conjecture, recurrence=Recurrence(conjecture.recurrence.start))
        march = march_of(conjecture, fixed)
        conjecture = march.conjecture
        uses, recurrence = (*conjecture.statement, *conjecture.when), conjecture.recurrence
        return Subject(march, iteration_of(recurrence, given, conjecture.index, uses, ranging=True))

    @property
    def conjecture(self) -> Conjecture:
        return self.march.conjecture

    @property
    def parameters(self) -> tuple[str, ...]:
        """Those that need a value."""
        conjecture = self.conjecture
        claim = (*conjecture.when, *conjecture.statement)
        return symbols(*conjecture.assume, *self.iteration.formulas, *claim, *self.march.provided)

    @property
    def pinned(self) -> dict[str, Fraction]:
        """A condition such as `dimension == 1` leaves no choice of value."""
        return {
            rel.left.name: rel.right.value
            for rel in (*self.conjecture.assume, *self.conjecture.when)
            if rel.op == "==" and isinstance(rel.left, Sym) and isinstance(rel.right, Num)
        }

    @property
    def is_indexed(self) -> bool:
        return depends_on_index(*self.conjecture.statement, *self.conjecture.when)

    def job(
        self,
        grid: Grid,
        times: Sequence[int],
        engine: str,
        digits: int | None,
        *,
        stand_in: bool,
        least: bool,
    ) -> Job:
        """With `stand_in` one step rule is followed for any, and with `least` it is the worst."""
        conjecture, iteration = self.conjecture, self.iteration
        constant = [rel for rel in conjecture.when if not depends_on_index(rel)]
        job = Job(
            iteration,
            conjecture.statement,
            tuple(rel for rel in conjecture.when if rel not in constant),
            (*conjecture.assume, *constant, *iteration.initial),
            tuple(sorted(conjecture.integers)),
            grid,
            times,
            engine,
            digits,
            conjecture.index,
            stand_in=stand_in and bool(iteration.rules),
            least="Y" if least else None,
            horizon=self.march.horizon,
            partial=self.march.partial,
            written=tuple(self.march.written.get(rel, rel) for rel in conjecture.statement),
        )
        _refuse_empty(job)
        if job.horizon is None and not self.march.provided:
            return job
        points = _points_with(job, self.march.provided)
        if job.horizon is None:
            return job
        last = max(job.horizons(points))
        if last - iteration.start > MAX_STEPS:
            return replace(job, times=(last,), engine="far")
        return replace(job, times=range(iteration.start, last + 1))


def is_lower_bound(conjecture: Conjecture) -> bool:
    """Whether Y[t+1] depends on Y[t] and the step alone, and the claim only on Y, from below.

    The factor of Y[t] is a second moment, so no steps make any Y[t] less than the optimal ones do.
    """

    def names(*nodes: Expr | Rel) -> set[str]:
        return {term.name for term in terms(*nodes) if term != first}

    claim = (*conjecture.statement, *conjecture.when)
    first = Term("Y", conjecture.recurrence.start, fixed=True)
    own = [step for step in conjecture.recurrence.step if step.left == Term("Y", 1)]
    lesser = (relation.ascending().left for relation in conjecture.statement)
    return (
        bool(own)
        and not any(isinstance(part, Over | TermAt) for part in walk(*claim))
        and names(*own) <= {"Y", "eta"}
        and names(*conjecture.statement) <= {"Y", "Y_optimal", "eta_optimal"}
        and not names(*lesser, *conjecture.when) & {"Y", "eta"}
        and not any(term.fixed and term != first for term in terms(*conjecture.statement))
    )


def with_least_value(conjecture: Conjecture, optimal_step: Expr, least: Expr) -> Conjecture:
    """Under the optimal step the next error is the least value of a parabola: half the work."""
    steps = conjecture.recurrence.step
    if Rel("==", Term("eta"), optimal_step) not in steps:
        return conjecture
    steps = tuple(replace(s, right=least) if s.left == Term("Y", 1) else s for s in steps)
    return replace(conjecture, recurrence=replace(conjecture.recurrence, step=steps))


def _points_with(job: Job, provided: Sequence[Rel]) -> dict[int, Mapping[str, Fraction]]:
    """The allowed points. At each, the terms must exist and the ranges run forwards."""
    assumptions, needs = job.assumptions, Assumptions(provided)
    points = {place: job.grid.point(place) for place in range(job.grid.size)}
    points = {place: values for place, values in points.items() if not assumptions.broken(values)}
    for reason in filter(None, map(needs.broken, points.values())):
        raise InputError(
            f"{reason}, so a term is missing or a range cannot be followed. Choose other values, "
            "or use `rateproof check`"
        )
    return dict(points)


def _refuse_empty(job: Job) -> None:
    assumptions = job.assumptions
    if all(assumptions.broken(job.grid.point(place)) for place in range(job.grid.size)):
        reason = assumptions.broken(job.grid.point(0))
        problem = f"the grid is empty: no point is allowed. At the first, {reason}"
        advice = "Choose values that meet `assume` and the claim's `when`"
        raise InputError(f"{problem if job.grid.axes else reason}. {advice}", key="assume")
