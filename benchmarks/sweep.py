"""`sweep` beside plain loops in mpmath, Arb and unchecked doubles: python -m benchmarks.sweep

The loops take the poster's optimal step and compare Y_t with its bound, on one core, and only
their steps are timed. Each sweep is a whole process on all cores with an empty kernel cache, so it
pays for starting up, deriving the study and compiling. Its memory is the sum over its processes.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import flint
import mpmath
import numpy as np

from benchmarks.processes import measure
from numerics.executors import local_cores
from numerics.sweep.kernel import assembly
from numerics.sweep.kernel.compiler import Library
from numerics.sweep.kernel.reals import Double

DIGITS = 50
MAX_MEGABYTES = 500
COLUMNS = ("points × steps", "ns each", "× mpmath", "s", "CPU s", "MB", "undecided", "target")


@dataclass(frozen=True)
class Case:
    study: str
    claim: str
    points: int
    steps: int
    target: int | None = None
    """How many times faster than the mpmath loop it should be, per comparison."""
    values: tuple[str, ...] = ()


CASES = (
    Case("sgd-lower-bound", "theorem", 1000, 10**5, target=300),
    Case("sgd-lower-bound", "theorem", 1000, 10**6, target=3000),
    Case("sgd-lower-bound", "theorem", 10_000, 10**5),
    Case("sgd-lower-bound", "theorem_sharp", 1000, 10**6, target=1000),
    Case("nguyen-hogwild", "rate", 1000, 10**6, target=1000, values=("N=1", "Y0=0")),
    Case("sgd-lower-bound", "theorem", 1, 10**8),
)


def constants(smoothness: Any) -> tuple[Any, Any, Any]:
    """E s², and the printed N/2 and W, at μ = T = 1."""
    ratio = smoothness * smoothness / (smoothness - 1)
    return ratio / 3, ratio / 12, ratio / 12


def step(y: Any, second_moment: Any) -> Any:
    return y - y * y / (second_moment * (y + 1))


def scalar_loop(number: Callable[[int], Any], log: Callable[[Any], Any], steps: int) -> float:
    """Seconds per comparison, in the fastest of five runs."""
    second_moment, half_noise, w = constants(number(20))

    def run() -> float:
        y, holds, began = number(1), 0, time.perf_counter()
        for t in range(steps):
            holds += y >= half_noise / (t + 2 * log(number(t + 1)) + w)
            y = step(y, second_moment)
        return (time.perf_counter() - began) / steps

    return min(run() for _ in range(5))


def unchecked_loop(blocks: int, width: int = 32) -> float:
    """The same in vector code with no error bounds, and with the logarithms ready in a table."""
    y, holds = (Double(assembly.load(assembly.slot(place))) for place in (0, 1))
    second_moment, half_noise, w = (
        Double(assembly.load(assembly.slot(place), varies=False)) for place in (2, 3, 4)
    )
    bound = half_noise / (Double(assembly.broadcast(assembly.cell(0))) + w)
    results = step(y, second_moment), holds + Double.lift(1).where(y >= bound, 0)
    stores = [(assembly.slot(place), value.node) for place, value in enumerate(results)]
    library = Library(assembly.module({"steps": assembly.Loop(stores)}, width))
    work = np.array([np.ones(width), np.zeros(width), *constants(np.geomspace(19, 1e6, width))])
    seconds = []
    for block in range(blocks):
        t = np.arange(assembly.BLOCK) + float(block * assembly.BLOCK)
        table, run = t + 2 * np.log1p(t), library.function("steps")
        began = time.perf_counter()
        run(work.ctypes.data, table.ctypes.data, assembly.BLOCK)
        seconds.append(time.perf_counter() - began)
    return min(seconds) / (assembly.BLOCK * width)


def run_sweep(case: Case) -> tuple[dict[str, Any], float, float, float]:
    """The result, the seconds on the clock and on the processor, and the peak megabytes."""
    axis = f"L=19:1e6:{case.points}:log"
    command = [sys.executable, "-m", "rateproof", "sweep", case.study, "--claim", case.claim]
    command += ["--grid", axis, "--steps", str(case.steps), "--json"]
    command += [f"--set={value}" for value in ("mu=1", *case.values)]
    with tempfile.TemporaryDirectory() as cache:
        run = measure(command, (0, 3), env={**os.environ, "RATEPROOF_CACHE": cache})
    return json.loads(run.output), run.seconds, run.processor_seconds, run.megabytes


def sweep_row(case: Case, baseline: float) -> list[str]:
    result, seconds, processor, megabytes = run_sweep(case)
    each, undecided = seconds / result["comparisons"], result["undecided"]
    met = baseline / each >= (case.target or 0) and megabytes < MAX_MEGABYTES and not undecided
    return [
        f"`{case.claim}`, {case.points:,} × {case.steps:,}",
        *speed(each, baseline),
        *(f"{seconds:.1f}", f"{processor:.1f}", f"{megabytes:.0f}", f"{undecided:,}"),
        f"{case.target:,}: {'met' if met else 'missed'}" if case.target else "",
    ]


def speed(each: float, baseline: float) -> tuple[str, str]:
    return f"{each * 1e9:,.1f}", f"{baseline / each:,.0f}"


def show(*cells: str) -> None:
    print("|", " | ".join([*cells, *[""] * (len(COLUMNS) - len(cells))]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a thousandth of the work, no targets")
    quick = parser.parse_args().quick
    with mpmath.workdps(DIGITS), flint.ctx.workdps(DIGITS):
        baseline = scalar_loop(mpmath.mpf, mpmath.log, 2000 if quick else 20_000)
        balls = scalar_loop(flint.arb, flint.arb.log, 2000 if quick else 100_000)
    print(f"{local_cores()} cores\n")
    show(*COLUMNS)
    show("---", *["---:"] * (len(COLUMNS) - 1))
    show(f"mpmath loop, {DIGITS} digits", *speed(baseline, baseline))
    show(f"Arb loop, {DIGITS} digits", *speed(balls, baseline))
    show("unchecked doubles", *speed(unchecked_loop(50), baseline))
    for case in CASES:
        small = replace(
            case, points=max(case.points // 100, 1), steps=case.steps // 10, target=None
        )
        show(*sweep_row(small if quick else case, baseline))


if __name__ == "__main__":
    main()
