"""Run experiments on an executor. The result is the same whatever the executor is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice

import numpy as np

from numerics.executors import Progress, completed, local_cores, open_executor
from numerics.simulation.machine.executable import Block, Segment
from numerics.simulation.plan import BlockPlan
from numerics.simulation.tally import Estimate, Observations

WORK_PER_LEG = 10**8
"""Under a second, so that progress shows and an interrupt is heard."""
WAVE_BLOCKS, WAVE_BYTES = 256, 2**28


@dataclass(frozen=True)
class Leg:
    """A stretch of one block's steps."""

    plan: BlockPlan
    number: int
    """Which of the plan's blocks this is."""
    t: int = 0
    block: Block | None = None


@contextmanager
def open_workers(
    executor: Executor | None, scheduler: str | None, workers: int | None
) -> Iterator[Executor | None]:
    """As for sweeps, but local workers are threads: the kernel releases the interpreter's lock."""
    with ExitStack() as stack:
        count = local_cores() if workers is None else workers
        if executor is None and scheduler is None and count > 1:
            executor = ThreadPoolExecutor(count)
            stack.callback(executor.shutdown, cancel_futures=True)
        yield stack.enter_context(open_executor(executor, scheduler=scheduler, workers=count))


def run(
    plans: Sequence[BlockPlan], executor: Executor | None = None, progress: Progress | None = None
) -> list[tuple[Estimate, ...]]:
    """The estimates of each plan, at each of its times."""
    totals: list[dict[int, Observations]] = [{} for _ in plans]
    done, work = 0, sum(plan.work for plan in plans)
    for wave in _waves(plans):
        legs = {place: Leg(plans[which], number) for place, (which, number) in enumerate(wave)}
        tallies: list[dict[int, Observations]] = [{} for _ in wave]
        while legs:
            tasks, legs = list(legs.items()), {}
            for (place, leg), (reached, block, found) in completed(_travel, tasks, executor):
                tallies[place] |= found
                if block:
                    legs[place] = Leg(leg.plan, leg.number, reached, block)
                steps = reached - leg.t + (leg.block is None)
                done += steps * leg.plan.lanes(leg.number) * leg.plan.work_per_step
                if progress:
                    progress(done, work)
        # Sums of doubles depend on their order, so blocks are merged by number, not by arrival.
        for (which, _), found in zip(wave, tallies, strict=True):
            total = totals[which]
            total |= {t: total[t].merged(new) if t in total else new for t, new in found.items()}
    return [
        tuple(total[t].estimate(t, plan.experiment.runs) for t in plan.experiment.at)
        for plan, total in zip(plans, totals, strict=True)
    ]


def _waves(plans: Sequence[BlockPlan]) -> Iterator[list[tuple[int, int]]]:
    """The blocks of all plans, as many at a time as fit in memory."""
    largest = max(plan.process.program.constants.nbytes * plan.lanes(0) for plan in plans)
    size = min(WAVE_BLOCKS, max(2, WAVE_BYTES // largest))
    blocks = ((which, number) for which, plan in enumerate(plans) for number in range(plan.blocks))
    while wave := list(islice(blocks, size)):
        yield wave


def _travel(task: tuple[int, Leg]) -> tuple[int, Block | None, Mapping[int, Observations]]:
    """The time reached, the block unless it has finished, and what was measured on the way."""
    _, leg = task
    plan, experiment, program = leg.plan, leg.plan.experiment, leg.plan.process.program
    block, t = leg.block or _begin(plan, leg.number), leg.t
    length = max(1, WORK_PER_LEG // (max(plan.lanes(0), 32) * plan.work_per_step))
    end = min(t + length, experiment.at[-1])
    found = {}
    for time in experiment.at:
        if t < time <= end or time == leg.t == 0:
            block.run(program, Segment.STEP, time - t)
            t, found[time] = time, _measure(plan, block)
    block.run(program, Segment.STEP, end - t)
    return end, block if end < experiment.at[-1] else None, found


def _begin(plan: BlockPlan, number: int) -> Block:
    seed = np.random.SeedSequence(plan.experiment.seed, spawn_key=(plan.experiment.stream, number))
    block = Block(plan.process.program, seed, plan.lanes(number))
    block.run(plan.process.program, Segment.START)
    return block


def _measure(plan: BlockPlan, block: Block) -> Observations:
    process = plan.process
    block.run(process.program, Segment.MEASURE)
    exact = float(block.memory[process.exact.row, 0]) if process.exact else None
    if exact is not None and math.isnan(exact):  # Coupled moments overflow to ∞ − ∞.
        exact = math.inf
    errors = block.memory[process.error.row]
    return Observations.of(errors, plan.experiment.objective.far, exact, cohort=plan.cohorts)
