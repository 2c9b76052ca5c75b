"""The search for the one-step inequalities of a method, in a process that can be stopped."""

from __future__ import annotations

from collections.abc import Callable

from numerics.executors import Progress
from numerics.worker import Worker
from proofs.claims.readings import require_one_reading
from proofs.discovery.answer import Answer
from proofs.discovery.inquiry import Inquiry, require_method
from proofs.study.model import Study
from rateproof.api.derive.steps import DerivedSteps
from rateproof.api.find.function import answer_within


def derived_steps(study: Study, timeout: float, progress: Progress | None) -> DerivedSteps:
    require_method(study, "`rateproof check` decides plain inequalities")
    require_one_reading(study, *study.claims)
    with Worker() as worker:
        inquiry = Inquiry(study, None, [], None, None)
        answer = answer_within(timeout, worker, _search, inquiry, progress)
    return DerivedSteps(study, answer.steps, answer.tried, answer.timed_out)


def _search(inquiry: Inquiry, seconds: float, report: Callable[[Answer], None]) -> Answer:
    from numerics.instances import search as instances
    from proofs.discovery.methods.search import derive_method

    return derive_method(inquiry, instances, seconds, report)
