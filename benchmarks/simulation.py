"""`simulate` beside a NumPy loop that is vectorised over runs: python -m benchmarks.simulation

Both run SGD with η_t = 2/(μt + 4L) on the poster's construction. Each measurement is a whole
process. Ratios are per step, with and without the time that each side takes to start.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass

MU, L, DIMENSION = 1, 20, 10


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    megabytes: float
    mean: float
    standard_error: float


def numpy_loop(runs: int, steps: int) -> None:
    """Written for speed: NumPy's fastest generator, runs on the last axis, updates in place."""
    import numpy as np

    random = np.random.Generator(np.random.SFC64(0))
    deviation = math.sqrt(1 / DIMENSION)
    w = deviation * random.standard_normal((DIMENSION, runs))
    move = np.empty_like(w)
    for t in range(steps):
        s = random.random(runs) * np.where(random.random(runs) < MU / L, L, MU / (1 - MU / L))
        random.standard_normal(out=move)
        move *= deviation
        move -= w
        move *= 2 / (MU * t + 4 * L) * s
        w += move
    errors = (w * w).sum(axis=0)
    last = {"mean": errors.mean(), "standard_error": errors.std(ddof=1) / math.sqrt(runs)}
    print(json.dumps({"values": [last]}))


def measure(*arguments: object) -> Measurement:
    began = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    last = json.loads(output)["values"][-1]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    seconds = time.perf_counter() - began
    estimate = float(last["mean"]), float(last["standard_error"])
    return Measurement(seconds, usage.ru_utime + usage.ru_stime, megabytes, *estimate)


def rateproof(runs: int, steps: int, *options: str) -> Measurement:
    problem = ["--set", f"mu={MU}", "--set", f"L={L}", "--step", "2/(mu*t + 4*L)"]
    size = ["--runs", runs, "--at", steps, "--dim", DIMENSION]
    return measure("rateproof", "simulate", "--json", *problem, *size, *options)


def report(runs: int, steps: int) -> None:
    rateproof(2, 1)  # The kernel is compiled once per installation.
    their_start, our_start = measure("benchmarks.simulation", "--numpy", 2, 1), rateproof(2, 1)
    baseline = measure("benchmarks.simulation", "--numpy", runs, steps)
    ours = rateproof(runs, steps)
    rows = [
        ("NumPy loop", steps, baseline, their_start),
        ("rateproof, all cores", steps, ours, our_start),
        ("rateproof, one core", steps, rateproof(runs, steps, "--workers", "1"), our_start),
        ("rateproof, all cores", 10 * steps, rateproof(runs, 10 * steps), our_start),
    ]
    print(f"{runs:,} runs, dimension {DIMENSION}, {os.cpu_count()} cores\n")
    print("| way | steps | seconds | CPU seconds | times faster | without start-up | peak MB |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for name, count, found, start in rows:
        whole = baseline.seconds / found.seconds * count / steps
        running = found.seconds - start.seconds
        alone = (baseline.seconds - their_start.seconds) / running * count / steps
        # At a small size, the noise in the start-up can exceed the running time.
        shown = f"{alone:.1f}" if running > start.seconds / 5 else "too short"
        print(
            f"| {name} | {count:,} | {found.seconds:.1f} | {found.cpu_seconds:.1f} | {whole:.1f} "
            f"| {shown} | {found.megabytes:.0f} |"
        )
    if abs(ours.mean - baseline.mean) > 5 * math.hypot(
        ours.standard_error, baseline.standard_error
    ):
        raise SystemExit("the two simulations disagree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="a small size, at which start-up dominates"
    )
    parser.add_argument("--numpy", nargs=2, type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.numpy:
        numpy_loop(*options.numpy)
    else:
        report(*((2000, 1000) if options.quick else (10_000, 10_000)))


if __name__ == "__main__":
    main()
