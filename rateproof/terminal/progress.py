"""Show the progress of long runs on standard error."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich import progress as bars

from numerics.executors import Progress
from rateproof.terminal.output import console

QUIET_SECONDS = 2.0
LOG_SECONDS = 5.0


@contextmanager
def showing_progress(label: str) -> Iterator[Progress]:
    """A callback for (done, total): a bar on a terminal, a line now and then in a log."""
    stderr = console(stderr=True)
    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        disable=not stderr.is_terminal,
    )
    task = bar.add_task(label)
    first: tuple[float, int] | None = None
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal first, due
        bar.update(task, completed=done, total=total)
        bar.start()
        now = monotonic()
        # The rate is measured from the first finished work, since start-up is no guide to it.
        if first is None and done:
            first, due = (now, done), now + QUIET_SECONDS
        if first and now >= due and first[1] < done < total and not stderr.is_terminal:
            due = now + LOG_SECONDS
            left = timedelta(seconds=round((now - first[0]) * (total - done) / (done - first[1])))
            stderr.print(f"{label}: {done / total:.0%}, about {left} left")

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
