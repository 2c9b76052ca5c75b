"""`find`: what can be claimed, where a study has no bound yet or a refuted one."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING

from numerics.executors import Progress
from numerics.worker import Worker, WorkerLost
from proofs.formula.tree import Expr
from rateproof.conventions import DEFAULT_STUDY, FIND_TIMEOUT, require_timeout

if TYPE_CHECKING:
    from proofs.discovery.answer import Answer
    from proofs.discovery.inquiry import Inquiry
    from rateproof.api.find.result import FindResult
    from rateproof.studies import StudyLike

TICK_SECONDS = 0.1
# The search stops early by itself, which leaves it time to say what it tried.
MARGIN_SHARE, MOST_MARGIN_SECONDS = 0.1, 0.5


def find(
    study: StudyLike = DEFAULT_STUDY,
    claim: str | None = None,
    unknowns: str | Iterable[str] = (),
    *,
    step: str | Expr | None = None,
    sequence: str | None = None,
    timeout: float = FIND_TIMEOUT,
    progress: Progress | None = None,
) -> FindResult:
    """Find a bound, or with a `claim` its repairs, or with `unknowns` too its best constants.

    One unknown without a claim asks for the best constant in the step size. `step` gives a rule
    for a step size that the study leaves free, and `sequence` names the sequence to bound.
    """
    require_timeout(timeout)
    written = [unknowns] if isinstance(unknowns, str) else list(unknowns)
    with Worker() as worker:
        # The worker starts first, so that it loads the searches while the study is read here.
        worker.send(_wake)
        from proofs.discovery.inquiry import Inquiry
        from rateproof.api.find.result import FindResult
        from rateproof.studies import load

        inquiry = Inquiry.read(load(study), claim, written, step, sequence)
        worker.result()
        answer = answer_within(timeout, worker, _search, inquiry, progress)
    return FindResult(**vars(replace(answer, study=inquiry.study)))


def _wake() -> None:
    """Load the searches before the clock starts."""
    import_module("proofs.discovery.search")
    import_module("numerics.refutation")


def _search(inquiry: Inquiry, seconds: float, report: Callable[[Answer], None]) -> Answer:
    from numerics import refutation
    from proofs.discovery.search import search  # SymPy, which only the worker needs

    if inquiry.study.setting:
        from numerics.instances import search as instances
        from proofs.discovery.methods.search import search_method

        return search_method(inquiry, instances, refutation, seconds, report)
    return search(inquiry, refutation, seconds, report)


def answer_within(
    seconds: float,
    worker: Worker,
    search: Callable[[Inquiry, float, Callable[[Answer], None]], Answer],
    inquiry: Inquiry,
    progress: Progress | None,
) -> Answer:
    """The worker's answer or, if it has none in time, the last that it reported."""
    margin = min(MARGIN_SHARE * seconds, MOST_MARGIN_SECONDS)
    worker.send_reporting(search, inquiry, seconds - margin)
    reports, began = deque([inquiry.unanswered()], maxlen=1), monotonic()
    with suppress(WorkerLost, MemoryError):
        while (spent := monotonic() - began) < seconds:
            if progress:
                progress(int(1000 * spent), math.ceil(1000 * seconds))
            with suppress(TimeoutError):
                answer: Answer = worker.result(min(TICK_SECONDS, seconds - spent), reports.append)
                return answer
    return inquiry.without_slips(replace(reports[0], timed_out=True))
