"""A conjecture in the form in which it is swept."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from numerics.orbit.iteration import Iteration, iteration_of
from numerics.sweep.grid import Grid
from numerics.sweep.job import Job
from proofs.errors import InputError
from proofs.formula.tree import Expr, Num, Rel, Sym, Term, depends_on_index, symbols, terms
from proofs.study.conjecture import Conjecture, Recurrence


@dataclass(frozen=True)
class Subject:
    conjecture: Conjecture
    iteration: Iteration

    @staticmethod
    def of(conjecture: Conjecture, given: Collection[str]) -> Subject:
        """`given` names what the user has set, first terms and free sequences among it."""
        uses, recurrence = (*conjecture.statement, *conjecture.when), conjecture.recurrence
        relevant = recurrence if terms(*uses) else Recurrence(recurrence.start)
        return Subject(
            conjecture, iteration_of(relevant, given, conjecture.index, uses, ranging=True)
        )

    @property
    def parameters(self) -> tuple[str, ...]:
        """Those that need a value."""
        conjecture = self.conjecture
        claim = (*conjecture.when, *conjecture.statement)
        return symbols(*conjecture.assume, *self.iteration.formulas, *claim)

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
        )
        _refuse_empty(job)
        return job


def is_lower_bound(conjecture: Conjecture) -> bool:
    """Whether Y[t+1] depends on Y[t] and the step alone, and the claim only on Y, from below.

    The factor of Y[t] is a second moment, so no steps make any Y[t] less than the optimal ones do.
    """

    def names(*nodes: Expr | Rel) -> set[str]:
        return {term.name for term in terms(*nodes) if term != first}

    first = Term("Y", conjecture.recurrence.start, fixed=True)
    own = [step for step in conjecture.recurrence.step if step.left == Term("Y", 1)]
    lesser = (relation.ascending().left for relation in conjecture.statement)
    return (
        bool(own)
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


def _refuse_empty(job: Job) -> None:
    assumptions = job.assumptions
    if all(assumptions.broken(job.grid.point(place)) for place in range(job.grid.size)):
        reason = assumptions.broken(job.grid.point(0))
        problem = f"the grid is empty: no point is allowed. At the first, {reason}"
        advice = "Choose values that meet `assume` and the claim's `when`"
        raise InputError(f"{problem if job.grid.axes else reason}. {advice}", key="assume")
