"""Which search answers which inquiry."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from proofs.claims.conjectures import recurrence_of
from proofs.decision import Refuter, refuse_contradiction
from proofs.discovery.answer import Answer
from proofs.discovery.asymptotics.motion import about_sequences
from proofs.discovery.averages import AverageSearch
from proofs.discovery.bounds import BoundSearch
from proofs.discovery.constants import best_constants
from proofs.discovery.inquiry import Inquiry
from proofs.discovery.repairs import repair
from proofs.discovery.schedules import best_schedule, best_step, family_of, optimal_step
from proofs.discovery.workbench import Workbench
from proofs.errors import InputError, argument
from proofs.study.model import Claim, StepRule
from proofs.study.steps import advanced


def search(
    inquiry: Inquiry, refuter: Refuter, seconds: float, report: Callable[[Answer], None]
) -> Answer:
    """`report` hears of each advance, since the process may be stopped at any point."""
    bench = Workbench(inquiry.unanswered(), refuter, seconds, report)
    try:
        with np.errstate(all="ignore"), bench.task():
            if inquiry.claim is None:
                _without_claim(bench, inquiry)
            elif inquiry.unknowns:
                best_constants(bench, inquiry.claim, inquiry.unknowns)
            else:
                repair(bench, inquiry.claim)
    except InputError as error:
        ours = inquiry.rule is not None and str(error.key).endswith(".step")
        key = argument("step") if ours else error.key
        raise InputError(error.message, error.file or inquiry.study.origin, key) from None
    return inquiry.without_slips(replace(bench.answer, timed_out=bench.timed_out))


def _without_claim(bench: Workbench, inquiry: Inquiry) -> None:
    study, rule, sequence = inquiry.study, inquiry.rule, inquiry.sequence
    stepped = _stepped(inquiry)
    _require_consistency(bench, rule)
    if inquiry.unknowns:
        name = inquiry.unknowns[0]
        averages = AverageSearch(bench, family_of(study, name, rule), sequence)
        _require_known(sequence, stepped, averages)
        if not averages.tune(name):
            best_schedule(bench, name, rule, sequence)
        return
    averages = AverageSearch(bench, Claim("", (), step=rule), sequence)
    _require_known(sequence, stepped, averages)
    has_step = not sequence or sequence in stepped
    if has_step and any(telescope.contracts for telescope in averages.telescopes):
        _single_terms(bench, inquiry, 0.6)
        # Beside a bound on coupled sequences, a mean of what couples them says nothing new.
        is_extra = bool(bench.answer.offers)
        if not (is_extra and len(stepped) > 1 and not sequence):
            with bench.task(share=0.4 if is_extra else 1, optional=is_extra):
                averages.search()
        return
    with bench.task(share=0.8):
        averages.search()
    if has_step:
        # Where the potential only pays for the sum, a bound on it is an extra.
        extra = bench.answer.averages and not bench.answer.averages.secondary
        _single_terms(bench, inquiry, 0.25 if extra else 1)


def _single_terms(bench: Workbench, inquiry: Inquiry, share: float) -> None:
    study, rule = inquiry.study, inquiry.rule
    own = study.algorithm.step if study.algorithm else "optimal"
    free = (rule or own) == "optimal" or (not rule and own == "any")
    if best := best_step(study) if free else None:
        bench.keep(optimal_step=optimal_step(bench, best))
        if study.recurrence or own != "optimal":
            rule = best.rule
            bench.keep(step=rule)
    with bench.task(share=share):
        BoundSearch(bench, Claim("", (), step=rule)).search(inquiry.sequence, bench.keep_bounds)


def _stepped(inquiry: Inquiry) -> set[str]:
    study = inquiry.study
    stepped = advanced(*recurrence_of(study, inquiry.rule).step)
    if not stepped:
        raise InputError(
            f"no step gives a next term, such as x[{study.index}+1], so there is no sequence "
            "to bound",
            key="recurrence",
        )
    return stepped


def _require_known(sequence: str | None, stepped: set[str], averages: AverageSearch) -> None:
    if sequence and sequence not in stepped and not averages.telescopes:
        message = f"no step advances {sequence}: choose one of {', '.join(sorted(stepped))}"
        raise InputError(message, key=argument("sequence"))


def _require_consistency(bench: Workbench, rule: StepRule | None) -> None:
    """Hypotheses that nothing satisfies are an error, as they are for `check`."""
    conjecture = about_sequences(bench.study, Claim("", (), step=rule))
    with bench.task(share=0.3):
        if not bench.has_witness(conjecture):
            refuse_contradiction(conjecture, bench.remaining() / 2)
