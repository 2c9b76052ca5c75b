"""Turn a study, a claim and the user's options into a job."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numerics.arithmetic.values import check_names
from numerics.sweep.grid import Grid
from numerics.sweep.job import MAX_DIGITS, Job, check_size
from numerics.sweep.subject import Subject, is_lower_bound, with_least_value
from proofs.claims.conjectures import find_claim, pose
from proofs.errors import InputError, argument
from proofs.study.conjecture import Conjecture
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
            f"the study has {len(study.claims)} claims. {advice}", study.origin, argument("claim")
        )
    return study.claims[0]


def job_of(study: Study, claim: Claim, options: Options) -> Job:
    _check_options(options)
    digits = None if options.digits is None else _digits(options.digits)
    given, axes = read_settings(options.values), read_axes(options.grid)
    stand_in = study.algorithm is not None and rule_of(study, claim) == "any"
    least = stand_in and is_lower_bound(pose(study, claim))
    if least:
        claim = replace(claim, step="optimal")
    conjecture = pose(study, claim, concrete=True)
    if options.engine == "fast":
        conjecture = _shortened(study, claim, conjecture)
    given = as_spelled(given, conjecture.parameters, argument("values"))
    axes = as_spelled(axes, conjecture.parameters, argument("grid"))
    if both := sorted(given.keys() & axes.keys()):
        raise InputError(
            f"{both[0]} has both {argument('values')} and {argument('grid')}. Keep one",
            key=argument("grid"),
        )
    ranging = axes.keys() or study.grid.keys()
    fixed = {name: value for name, value in study.values.items() if name not in ranging}
    subject = Subject.of(conjecture, {*given, *axes}, fixed | given)
    needed, start = subject.parameters, conjecture.recurrence.start
    if not axes:
        axes = read_axes({n: a for n, a in study.grid.items() if n in needed and n not in given})
    values = {**study.values, **subject.pinned, **given}
    check_names(study, [*given, *axes], {*values, *axes}, needed, conjecture.parameters)
    grid = Grid({name: values[name] for name in needed if name not in axes}, axes)
    times = _times(options, start) if subject.is_indexed else (start,)
    if subject.march.horizon is not None:
        times = range(start, start + 1)  # Until the job has found how far the horizons reach.
    engine = options.engine if isinstance(times, range) else "far"
    _check_size(engine, grid, times, options)
    job = subject.job(grid, times, engine, digits, stand_in=stand_in, least=least)
    _check_size(job.engine, grid, job.times, options)
    return job


def _check_size(engine: str, grid: Grid, times: Sequence[int], options: Options) -> None:
    count = times.stop - times.start if isinstance(times, range) else len(times)
    check_size(engine, grid.size, count, cluster=options.cluster)


def _shortened(study: Study, claim: Claim, conjecture: Conjecture) -> Conjecture:
    derived = conjecture.recurrence.step and study.problem
    if not derived or rule_of(study, claim, concrete=True) != "optimal":
        return conjecture
    from proofs.derivation.dynamics import dynamics_of  # SymPy, which only a [problem] needs

    best = dynamics_of(study).optimal
    return with_least_value(conjecture, best.step, best.least)


def _check_options(options: Options) -> None:
    if options.engine not in ENGINES:
        message = f"there is no engine {options.engine!r}. Choose {' or '.join(ENGINES)}"
        raise InputError(message, key=argument("engine"))
    if options.at is not None and options.steps is not None:
        both = f"{argument('steps')} checks every index and {argument('at')} chosen ones"
        raise InputError(f"{both}. Keep one", key=argument("at"))
    if options.at is not None and options.engine == "mpmath":
        advice = f"Use {argument('steps')}, or drop {argument('engine')}"
        raise InputError(f"mpmath takes every step. {advice}", key=argument("at"))


def _digits(written: NumberLike) -> int:
    if (digits := read_integer(written, argument("digits"), 1)) > MAX_DIGITS:
        raise InputError(f"the limit is {MAX_DIGITS} digits", key=argument("digits"))
    return digits


def _times(options: Options, start: int) -> Sequence[int]:
    if options.at is not None:
        return read_times(options.at, start)
    if abs(start) > MAX_START:
        message = "the limit for the first index is 1e15, so that doubles hold t exactly"
        raise InputError(f"{message}. Use {argument('at')}", key="recurrence.start")
    if options.steps is None:
        return range(start, start + DEFAULT_STEPS + 1)
    return range(start, read_integer(options.steps, argument("steps"), start) + 1)
