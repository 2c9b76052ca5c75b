"""Cut an experiment into blocks of runs, in a way that depends on the experiment alone."""

from __future__ import annotations

from dataclasses import dataclass

from numerics.simulation.experiment import Experiment
from numerics.simulation.numbers import nearest_double
from numerics.simulation.process import Process, assemble, needs_cohorts
from numerics.simulation.settings import LARGEST_BATCH
from proofs.errors import InputError, argument
from proofs.formula.tree import ONE, at

MOST_RUNS = 10**8
MOST_STEPS = 10**9
MOST_TIMES = 1000
MOST_WORK = 10**13
LANES = 128
COHORTS = 32
SMALLEST_COHORT, LARGEST_COHORT = 30, 4096


@dataclass(frozen=True)
class BlockPlan:
    experiment: Experiment
    process: Process
    blocks: int
    cohorts: bool
    """Whether the runs of a block share an estimate of Y[t]."""
    work_per_step: int
    """For one run, in units of about one sampled coordinate."""

    @property
    def work(self) -> int:
        return self.experiment.runs * (self.experiment.at[-1] + 1) * self.work_per_step

    def lanes(self, block: int) -> int:
        runs = self.experiment.runs
        if self.cohorts:
            return runs // self.blocks + (block < runs % self.blocks)
        full = _full_block(self.experiment.objective.dimension)
        return min(full, runs - block * full)


def plan(experiment: Experiment) -> BlockPlan:
    _check_limits(experiment)
    runs, dimension = experiment.runs, experiment.objective.dimension
    cohorts = needs_cohorts(experiment.optimizer)
    if cohorts:
        largest = min(LARGEST_COHORT, max(SMALLEST_COHORT, 2**18 // dimension))
        blocks = max(COHORTS, -(-runs // largest))
    else:
        blocks = -(-runs // _full_block(dimension))
    process = assemble(experiment.objective, experiment.optimizer)
    planned = BlockPlan(experiment, process, blocks, cohorts, _work_per_step(experiment))
    check_work(planned.work, f"{argument('runs')}, the number of steps or {argument('dim')}")
    return planned


def check_work(work: int, options: str) -> None:
    if work > MOST_WORK:
        raise InputError(
            f"runs × steps × batch × dimension comes to about {work:.1e}, and the limit is "
            f"{MOST_WORK:.0e}. Lower {options}"
        )


def _full_block(dimension: int) -> int:
    """In high dimension, fewer lanes keep a block within the processor's cache."""
    return min(LANES, 8 * max(1, 2**11 // dimension))


def _check_limits(experiment: Experiment) -> None:
    if not 2 <= experiment.runs <= MOST_RUNS:
        message = f"give from 2 runs, which a standard error needs, to {MOST_RUNS:,}"
        raise InputError(message, key=argument("runs"))
    if experiment.at[-1] > MOST_STEPS:
        message = f"the limit is {MOST_STEPS:,} steps. `rateproof eval` reaches further, exactly"
        raise InputError(message, key=argument("at"))
    if len(experiment.at) > MOST_TIMES:
        raise InputError(f"the limit is {MOST_TIMES:,} times", key=argument("at"))
    if needs_cohorts(experiment.optimizer) and experiment.runs < COHORTS * SMALLEST_COHORT:
        raise InputError(
            "the step uses Y[t], which has no exact formula here and is estimated from the runs. "
            f"Give at least {COHORTS * SMALLEST_COHORT}",
            key=argument("runs"),
        )


def _work_per_step(experiment: Experiment) -> int:
    objective, last = experiment.objective, max(experiment.at[-1] - 1, 0)
    batch = experiment.optimizer.settings.get("batch", ONE)
    sizes = [nearest_double(at(batch, last * k // 4)) for k in range(5)]
    # A size past the limit is refused when the run gets there.
    largest = max(int(min(size, LARGEST_BATCH)) for size in (1, *sizes) if size >= 1)
    # A product with a full matrix costs about a tenth of a sample for each entry.
    entries = sum(gaussian.root.size for gaussian in objective.gaussians.values())
    return largest * (objective.dimension + 2 + entries // 10)
