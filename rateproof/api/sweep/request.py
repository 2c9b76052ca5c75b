"""Turn a study, a claim and the user's options into a job."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from numerics.arithmetic.values import check_names
from numerics.orbit.iteration import Iteration, iteration_of
from numerics.sweep.grid import Grid
from numerics.sweep.job import MAX_DIGITS, Job, check_size
from proofs.claims.conjectures import find_claim, pose
from proofs.errors import InputError
from proofs.formula.tree import Expr, Num, Rel, Sym, Term, depends_on_index, symbols, terms
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, Study
from proofs.study.step_rules import rule_of
from rateproof.arguments.axes import AxisLike, GridLike, read_axes, read_times
from rateproof.arguments.parameters import (
    NumberLike,
    Settings,
    as_spelled,
    read_integer,
    read_settings,
)

DEFAULT_STEPS = 1000
MAX_START = 10**15
ENGINES = ("fast", "mpmath")


@dataclass(frozen=True)
class Options:
    values: Settings
    grid: GridLike
    steps: NumberLike | None
    at: AxisLike | None
    digits: NumberLike | None
    engine: str
    cluster: bool


def choose_claim(study: Study, name: str | None) -> Claim:
    if name is not None:
        return find_claim(study, name)
    if len(study.claims) != 1:
        names = ", ".join(claim.name for claim in study.claims)
        advice = f"Say which to check: {names}" if names else "Add a [[claim]] to check"
        raise InputError(
            f"the study has {len(study.claims)} claims. {advice}", study.origin, "--claim"
        )
    return study.claims[0]


def job_of(study: Study, claim: Claim, options: Options) -> Job:
    _check_options(options)
    digits = None if options.digits is None else _digits(options.digits)
    given, axes = read_settings(options.values), read_axes(options.grid)
    stand_in = study.algorithm is not None and rule_of(study, claim) == "any"
    least = stand_in and _is_lower_bound(study, claim)
    if least:
        claim = replace(claim, step="optimal")
    conjecture = pose(study, claim, concrete=True)
    if options.engine == "fast":
        conjecture = _shortened(study, claim, conjecture)
    given = as_spelled(given, conjecture.parameters, "--set")
    axes = as_spelled(axes, conjecture.parameters, "--grid")
    if both := sorted(given.keys() & axes.keys()):
        raise InputError(f"{both[0]} has both --set and --grid. Keep one", key="--grid")
    iteration = _iteration(conjecture, {*given, *axes})
    needed = _parameters(conjecture, iteration)
    if not axes:
        axes = read_axes({n: a for n, a in study.grid.items() if n in needed and n not in given})
    values = {**study.values, **_pinned((*conjecture.assume, *conjecture.when)), **given}
    check_names(study, [*given, *axes], {*values, *axes}, needed, conjecture.parameters)
    grid = Grid({name: values[name] for name in needed if name not in axes}, axes)
    indexed = depends_on_index(*conjecture.statement, *conjecture.when)
    times = _times(options, iteration.start) if indexed else (iteration.start,)
    engine = options.engine if isinstance(times, range) else "far"
    count = times.stop - times.start if isinstance(times, range) else len(times)
    check_size(engine, grid.size, count, cluster=options.cluster)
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


def _is_lower_bound(study: Study, claim: Claim) -> bool:
    """Whether Y[t+1] depends on Y[t] and the step alone, and the claim only on Y, from below.

    The factor of Y[t] is a second moment, so no steps make any Y[t] less than the optimal ones do.
    """

    def names(*nodes: Expr | Rel) -> set[str]:
        return {term.name for term in terms(*nodes) if term != first}

    conjecture = pose(study, claim)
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


def _shortened(study: Study, claim: Claim, conjecture: Conjecture) -> Conjecture:
    """Under the optimal step the next error is the least value of a parabola: half the work."""
    steps = conjecture.recurrence.step
    if not (steps and study.problem) or rule_of(study, claim, concrete=True) != "optimal":
        return conjecture
    from proofs.derivation.dynamics import dynamics_of  # SymPy, which only a [problem] needs

    best, following = dynamics_of(study).optimal, Term("Y", 1)
    if Rel("==", Term("eta"), best.step) not in steps:
        return conjecture
    steps = tuple(replace(s, right=best.least) if s.left == following else s for s in steps)
    return replace(conjecture, recurrence=replace(conjecture.recurrence, step=steps))


def _check_options(options: Options) -> None:
    if options.engine not in ENGINES:
        message = f"there is no engine {options.engine!r}. Choose {' or '.join(ENGINES)}"
        raise InputError(message, key="--engine")
    if options.at is not None and options.steps is not None:
        raise InputError("--steps checks every index and --at chosen ones. Keep one", key="--at")
    if options.at is not None and options.engine == "mpmath":
        raise InputError("mpmath takes every step. Use --steps, or drop --engine", key="--at")


def _digits(written: NumberLike) -> int:
    if (digits := read_integer(written, "--digits", 1)) > MAX_DIGITS:
        raise InputError(f"the limit is {MAX_DIGITS} digits", key="--digits")
    return digits


def _iteration(conjecture: Conjecture, given: Collection[str]) -> Iteration:
    uses, recurrence = (*conjecture.statement, *conjecture.when), conjecture.recurrence
    relevant = recurrence if terms(*uses) else Recurrence(recurrence.start)
    return iteration_of(relevant, given, conjecture.index, uses, ranging=True)


def _parameters(conjecture: Conjecture, iteration: Iteration) -> tuple[str, ...]:
    return symbols(
        *conjecture.assume,
        *iteration.first_terms.values(),
        *(rule.formula for rule in iteration.rules.values()),
        *iteration.initial,
        *iteration.always,
        *conjecture.when,
        *conjecture.statement,
    )


def _pinned(conditions: Iterable[Rel]) -> dict[str, Fraction]:
    """A condition such as `dimension == 1` leaves no choice of value."""
    return {
        rel.left.name: rel.right.value
        for rel in conditions
        if rel.op == "==" and isinstance(rel.left, Sym) and isinstance(rel.right, Num)
    }


def _times(options: Options, start: int) -> Sequence[int]:
    if options.at is not None:
        return read_times(options.at, start)
    if abs(start) > MAX_START:
        message = "the limit for the first index is 1e15, so that doubles hold t exactly. Use --at"
        raise InputError(message, key="recurrence.start")
    if options.steps is None:
        return range(start, start + DEFAULT_STEPS + 1)
    return range(start, read_integer(options.steps, "--steps", start) + 1)


def _refuse_empty(job: Job) -> None:
    assumptions = job.assumptions
    if all(assumptions.broken(job.grid.point(place)) for place in range(job.grid.size)):
        reason = assumptions.broken(job.grid.point(0))
        problem = f"the grid is empty: no point is allowed. At the first, {reason}"
        advice = "Choose values that meet `assume` and the claim's `when`"
        raise InputError(f"{problem if job.grid.axes else reason}. {advice}", key="assume")
