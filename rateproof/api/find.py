"""`find`: what can be claimed, where a study has no bound yet or a refuted one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from numerics.executors import Progress
from proofs.errors import InputError
from proofs.expr import Expr, terms
from proofs.finding.schedules import best_step
from proofs.finding.targets import about_sequences
from proofs.language import canonical_name
from proofs.loading.reader import reading
from proofs.posing import find_claim, recurrence_of
from proofs.readings import require_one_reading
from proofs.study import Claim, StepRule, Study
from rateproof.deciding import decide
from rateproof.finding import FIND_TIMEOUT
from rateproof.finding.bounding import BoundSearch
from rateproof.finding.repairing import repair
from rateproof.finding.reporting import as_json
from rateproof.finding.results import Bounds, Constants, Offer, OptimalStep, Repairs, Schedule
from rateproof.finding.scheduling import best_schedule, optimal_step
from rateproof.finding.unknowns import best_constants
from rateproof.finding.workbench import Workbench
from rateproof.studies import StudyLike, load
from rateproof.terminal import DEFAULT_STUDY, Exit

LONGEST_TIMEOUT, MOST_UNKNOWNS = 1e6, 4


@dataclass(frozen=True)
class Finding:
    """Only the parts that the question asked for are present."""

    study: Study = field(repr=False)
    claim: str | None = None
    constants: Constants | None = None
    repairs: Repairs | None = None
    optimal_step: OptimalStep | None = None
    schedule: Schedule | None = None
    bounds: Bounds | None = None
    tried: tuple[str, ...] = ()
    timed_out: bool = False

    @property
    def unknowns(self) -> tuple[str, ...]:
        if self.constants:
            return tuple(self.constants.values)
        return (self.schedule.unknown,) if self.schedule else ()

    @property
    def offers(self) -> tuple[Offer, ...]:
        """The proved claims, ready to be pasted."""
        if self.constants:
            return (self.constants.offer,) if self.constants.offer else ()
        part = self.repairs or self.bounds
        return part.offers if part else ()

    @property
    def status(self) -> Exit:
        true_already = self.repairs and self.repairs.verdict == "proved"
        best_value = self.schedule and self.schedule.value
        return Exit.OK if self.offers or true_already or best_value else Exit.UNDECIDED

    def to_json(self) -> dict[str, Any]:
        return as_json(self)


def find(
    study: StudyLike = DEFAULT_STUDY,
    claim: str | None = None,
    unknowns: str | Iterable[str] = (),
    *,
    step: str | Expr | None = None,
    sequence: str | None = None,
    timeout: float = FIND_TIMEOUT,
    progress: Progress | None = None,
) -> Finding:
    """Find a bound, or with a `claim` its repairs, or with `unknowns` too its best constants.

    One unknown without a claim asks for the best constant in the step size. `step` gives a rule
    for a step size that the study leaves free, and `sequence` names the sequence to bound.
    """
    if not 0 < timeout <= LONGEST_TIMEOUT:
        raise InputError(f"give a number of seconds up to {LONGEST_TIMEOUT:.0f}", key="--timeout")
    bench = Workbench(load(study), timeout, progress)
    require_one_reading(bench.study, *([find_claim(bench.study, claim)] if claim else []))
    with reading("--unknown"):
        written = [unknowns] if isinstance(unknowns, str) else unknowns
        names = list(
            dict.fromkeys(bench.reader.vocabulary.symbol(canonical_name(n)).name for n in written)
        )
    if len(names) > (MOST_UNKNOWNS if claim else 1):
        message = f"a claim may have {MOST_UNKNOWNS} unknowns, and a step size one; fix the others"
        raise InputError(message, key="--unknown")
    rule = None if step is None else bench.reader.step_rule(step, "--step")
    found = Finding(bench.study, claim)
    try:
        with np.errstate(all="ignore"), bench.task():
            if claim is None:
                found = _without_claim(bench, names, rule, sequence)
            else:
                found = _with_claim(bench, claim, names, rule, sequence)
    except InputError as error:
        key = "--step" if rule is not None and str(error.key).endswith(".step") else error.key
        raise InputError(error.message, error.file or bench.study.origin, key) from None
    return replace(found, tried=tuple(bench.tried), timed_out=bench.timed_out)


def _with_claim(
    bench: Workbench, name: str, unknowns: list[str], rule: StepRule | None, sequence: str | None
) -> Finding:
    if sequence:
        raise InputError(
            "a claim names its own sequences; leave out one of the two", key="--sequence"
        )
    claim = find_claim(bench.study, name)
    claim = replace(claim, step=rule or claim.step)
    if unknowns:
        return Finding(bench.study, name, constants=best_constants(bench, claim, unknowns))
    return Finding(bench.study, name, repairs=repair(bench, claim))


def _without_claim(
    bench: Workbench, unknowns: list[str], rule: StepRule | None, sequence: str | None
) -> Finding:
    study = bench.study
    if not study.problem and not (study.recurrence and study.recurrence.step):
        raise InputError(
            "there is no sequence to bound: add a [recurrence] with a step, or a [problem]. "
            "For a claim on the parameters alone, add --claim NAME"
        )
    advanced = {x.name for x in terms(*recurrence_of(study, rule).step) if x.offset and not x.fixed}
    if sequence and sequence not in advanced:
        choices = ", ".join(sorted(advanced))
        raise InputError(f"no step advances {sequence}: choose one of {choices}", key="--sequence")
    _refuse_contradiction(bench, rule)
    if unknowns:
        schedule, bounds = best_schedule(bench, unknowns[0], rule, sequence)
        return Finding(study, schedule=schedule, bounds=bounds)
    own = study.algorithm.step if study.algorithm else "optimal"
    best = best_step(study) if (rule or own) == "optimal" or (not rule and own == "any") else None
    optimal = optimal_step(bench, best) if best else None
    if best and (study.recurrence or own != "optimal"):
        rule = best.rule
    return Finding(
        study,
        optimal_step=optimal,
        bounds=BoundSearch(bench, Claim("", (), step=rule)).search(sequence),
    )


def _refuse_contradiction(bench: Workbench, rule: StepRule | None) -> None:
    """Hypotheses that nothing satisfies are an error, as they are for `check`."""
    conjecture = about_sequences(bench.study, Claim("", (), step=rule))
    with bench.task(share=0.3):
        if not bench.has_witness(conjecture):
            decide(conjecture, seconds=bench.remaining())
