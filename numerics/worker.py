"""A Python process that runs functions for this one, and can be stopped at any moment.

The pools of `multiprocessing` and loky would not do. They put the current folder on the import
path, cannot be started from another pool's worker, and outlive a parent that is killed.
"""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import IO, Any, Self, cast

from proofs.errors import spelled, spellings

ROOT = str(Path(__file__).resolve().parents[1])
GREETING = b"rateproof worker\n"
SERVE = f"import sys; sys.path[:0] = sys.argv[1:]; from {__name__} import serve; serve()"
# The guard's input ends when the parent does, however it does. A thread in the worker could not
# act on that while C code holds the interpreter's lock.
GUARD = "import os, sys; os.read(0, 1); os.kill(int(sys.argv[1]), 9)"


class WorkerLost(BrokenExecutor):
    """The process ended before it answered."""


class Worker:
    """One call at a time: `send`, then `result`. Any thread may `stop` it."""

    def __init__(self) -> None:
        path = _without_current_folder(sys.path)
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
        inherited = environment.get("PYTHONPATH", "").split(os.pathsep)
        environment["PYTHONPATH"] = os.pathsep.join(_without_current_folder(inherited))
        self._process = _python(
            ["-P", "-c", SERVE, *(path if ROOT in path else [ROOT, *path])],
            stdout=subprocess.PIPE,
            env=environment,
        )
        self._guard = _python(
            ["-I", "-S", "-c", GUARD, str(self._process.pid)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._requests = cast("IO[bytes]", self._process.stdin)
        self._replies: SimpleQueue[bytes | None] = SimpleQueue()
        self._stopping = Lock()
        Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def send(self, function: Callable[..., object], *arguments: object) -> None:
        self._send(function, arguments, False)

    def send_reporting(self, function: Callable[..., object], *arguments: object) -> None:
        """The function gets one more argument: a callback that reaches `result`'s listener."""
        self._send(function, arguments, True)

    def _send(self, *request: object) -> None:
        message = pickle.dumps((*request, spellings()))
        with suppress(OSError, ValueError):  # If the process has ended, `result` says so.
            _write(self._requests, message)

    def result(
        self, seconds: float | None = None, listener: Callable[[Any], object] | None = None
    ) -> Any:
        """What the function returned or raised. After a `TimeoutError` it is still running."""
        began = monotonic()
        while True:
            left = None if seconds is None else max(began + seconds - monotonic(), 0)
            try:
                reply = self._replies.get(timeout=left)
            except Empty:
                raise TimeoutError from None
            if reply is None:
                self._replies.put(None)
                raise WorkerLost("a worker process was stopped, perhaps for lack of memory")
            kind, content = pickle.loads(reply)
            if kind == "returned":
                return content
            if kind == "raised":
                raise content
            if listener:
                listener(content)

    def stop(self) -> None:
        with self._stopping:
            # The guard ends before the worker's process id is free to be used again.
            self._process.kill()
            self._guard.kill()
            for process in (self._guard, self._process):
                process.wait()
                with suppress(OSError):
                    cast("IO[bytes]", process.stdin).close()

    def _listen(self) -> None:
        with cast("IO[bytes]", self._process.stdout) as replies:
            # Whatever a site's start-up files print comes before the greeting.
            if any(line.endswith(GREETING) for line in replies):
                while message := _read(replies):
                    self._replies.put(message)
        self._replies.put(None)


def _without_current_folder(path: list[str]) -> list[str]:
    here = os.path.realpath(os.curdir)
    folders = (os.path.realpath(entry) for entry in path)
    return [folder for folder in folders if folder != here or folder == ROOT]


def _python(arguments: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """In a process group of its own, so that Ctrl-C reaches only the parent."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


def _write(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(8) + message)
    stream.flush()


def _read(stream: IO[bytes]) -> bytes | None:
    size = int.from_bytes(header := stream.read(8))
    return message if len(header) == 8 and len(message := stream.read(size)) == size else None


def serve() -> None:
    """The worker's side."""
    sys.set_int_max_str_digits(0)
    # Imports and searches keep most of what they build, so scans for cycles would free little.
    gc.set_threshold(200_000)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def reply(kind: str, content: object) -> None:
        _write(replies, pickle.dumps((kind, content)))

    with suppress(OSError):  # The parent has gone.
        replies.write(GREETING)
        while request := _read(sys.stdin.buffer):
            try:
                function, arguments, reporting, names = pickle.loads(request)
                listener = [partial(reply, "reported")] if reporting else []
                with spelled(names):
                    reply("returned", function(*arguments, *listener))
            except Exception as error:
                reply("raised", _portable(error))
    os._exit(0)


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, in a form that survives pickling."""
    note = "In a worker process:\n" + "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note(note)
    return copy
