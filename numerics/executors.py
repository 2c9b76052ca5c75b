"""Run tasks on any `concurrent.futures` executor: local processes by default, or a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from numerics.worker import Worker
from proofs.errors import InputError, argument

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress: TypeAlias = Callable[[int, int], None]
"""Called with the amount of work done and the total."""

CONNECTION_SECONDS = 10
IN_FLIGHT = 256


def local_cores() -> int:
    """The cores that this process may use, within its affinity mask and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def open_executor(
    executor: Executor | None = None, *, scheduler: str | None = None, workers: int | None = None
) -> Iterator[Executor | None]:
    """The caller's executor, a Dask cluster's, or a pool on all cores. None means this process."""
    if workers is not None and workers < 1:
        raise InputError("the number of workers must be at least 1", key=argument("workers"))
    if executor is not None:
        yield executor
    elif scheduler is not None:
        with _cluster(scheduler) as remote:
            yield remote
    elif (workers := workers or local_cores()) == 1:
        yield None
    else:
        with _LocalPool(workers) as pool:
            yield pool


def completed(
    function: Callable[[Task], Result], tasks: Iterable[Task], executor: Executor | None
) -> Iterator[tuple[Task, Result]]:
    """Each task with its result, as they finish. Few are submitted at a time, to bound memory."""
    waiting = iter(tasks)
    if executor is None:
        yield from ((task, function(task)) for task in waiting)
        return
    running: dict[Future[Result], Task] = {}
    try:
        while True:
            for task in islice(waiting, IN_FLIGHT - len(running)):
                running[executor.submit(function, task)] = task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except BrokenExecutor as error:
        message = "a worker process was stopped, perhaps for lack of memory"
        raise ChildProcessError(f"{message}. Try fewer {argument('workers')}") from error
    finally:
        for future in running:
            future.cancel()


class _LocalPool(Executor):
    """Worker processes, each waited for by a thread. Shutting down abandons the running tasks."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._workers = [Worker() for _ in range(count)]
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._threads.submit(self._run, partial(fn, *args, **kwargs))

    def _run(self, task: Callable[[], object]) -> Any:
        worker = self._idle.get()
        try:
            worker.send(task)
            return worker.result()
        finally:
            self._idle.put(worker)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(wait)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    except ImportError:
        message = "a cluster needs Dask. Install the extra: pip install 'rateproof[dask]'"
        raise InputError(message, key=argument("scheduler")) from None
    try:
        resolve_address(address)  # A client with a malformed address cannot be closed cleanly.
        client = Client(address, timeout=CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = (
            f"no Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        )
        raise InputError(message, key=argument("scheduler")) from None
    with client:
        yield client.get_executor(pure=False)
