"""Assemble the program that runs an optimizer on an objective."""

from __future__ import annotations

from dataclasses import dataclass

from numerics.simulation.experiment import Moments, Optimizer, SampledObjective
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Cell, Kind, squared_norm
from numerics.simulation.machine.executable import Executable, Segment
from numerics.simulation.machine.instructions import Do
from numerics.simulation.methods import UPDATES
from numerics.simulation.oracle import Oracle, Sampler
from proofs.formula.tree import ONE, ZERO, Expr, If, Rel, T, Term, substitute, terms

Y = Term("Y")


@dataclass(frozen=True)
class Process:
    program: Executable
    w: Cell
    error: Cell
    """The squared distance to w* of the iterate, or of the average. MEASURE fills it."""
    exact: Cell | None
    """Y[t] from the exact recurrence."""


def needs_cohorts(optimizer: Optimizer) -> bool:
    """Whether the step uses a Y[t] that only the runs themselves can estimate."""
    return optimizer.moments is None and Y in terms(optimizer.step)


def assemble(objective: SampledObjective, optimizer: Optimizer) -> Process:
    machine = Assembler(objective.dimension)
    sampler = Sampler(machine, objective)
    w = machine.variable(sampler.start(), Kind.VECTOR)
    averaged = "average" in optimizer.settings
    output = machine.variable(w, Kind.VECTOR) if averaged else w
    error = squared_norm(output - sampler.minimizer)
    moments = optimizer.moments or Moments({}, {})
    state = {term: machine.variable(first, Kind.SHARED) for term, first in moments.first.items()}
    known: dict[Expr, Expr] = dict([(T, machine.t), *state.items()])

    with machine.segment(Segment.STEP):
        if needs_cohorts(optimizer):
            known[Y] = machine.emit(Do.AVERAGE, Kind.SHARED, machine.compute(error))
        oracle = Oracle(sampler, optimizer, w, known)
        following = {state[term]: substitute(e, known) for term, e in moments.update.items()}
        machine.assign({**UPDATES[optimizer.method](oracle), **following, machine.t: machine.t + 1})
        if averaged:
            _join_average(oracle, output)

    with machine.segment(Segment.MEASURE):
        measured = machine.compute(error)
    return Process(machine.finish(), w, measured, state.get(Y))


def _join_average(oracle: Oracle, average: Cell) -> None:
    """Add the new iterate. While all weights so far are 0, the average is the iterate itself."""
    machine = oracle.machine
    with machine.segment(Segment.START):
        total = machine.variable(oracle.setting("average"), Kind.SHARED)
    weight = oracle.setting("average")
    share = If(Rel(">", total + weight, ZERO), weight / (total + weight), ONE)
    machine.assign({average: average + share * (oracle.w - average), total: total + weight})
