"""The time and memory of a whole process, with its workers."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Measurement:
    output: bytes
    seconds: float
    processor_seconds: float
    megabytes: float
    """The peak. Shared libraries count once for each process, so this errs on the high side."""


def measure(command: Sequence[str], statuses: Sequence[int] = (0,), **options: Any) -> Measurement:
    began, peak, spent = time.perf_counter(), 0, {}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, **options) as process:
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                spent |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            with suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=SAMPLE_SECONDS)
    seconds = time.perf_counter() - began
    if process.returncode not in statuses:
        raise SystemExit(f"failed: {' '.join(command)}\n{output.decode()}{errors.decode()}")
    return Measurement(output, seconds, sum(spent.values()), peak / 1e6)
