"""A worker for claims. This is light, so that one can start before the study is read."""

from __future__ import annotations

from importlib import import_module
from typing import Literal, TypeAlias

from numerics.worker import Worker

TASKS = "rateproof.api.check.tasks"
TaskName: TypeAlias = Literal["glance", "verdict", "evidence"]


def woken_worker() -> Worker:
    """Its first result says that it has loaded the prover, before any claim's clock starts."""
    worker = Worker()
    worker.send(_wake)
    return worker


def _wake() -> None:
    import_module(TASKS)


def perform(task: TaskName, job: object) -> object:
    return getattr(import_module(TASKS), task)(job)
