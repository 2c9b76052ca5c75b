"""The named scalar laws, from the machine's uniform, normal and gamma variates."""

from __future__ import annotations

from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.instructions import Do
from proofs.formula.tree import Expr, call


def unit(machine: Assembler) -> Expr:
    """Uniform on the open interval (0, 1)."""
    return machine.emit(Do.UNIFORM, Kind.SCALAR)


def uniform(machine: Assembler, low: Expr, high: Expr) -> Expr:
    return low + (high - low) * unit(machine)


def exponential(machine: Assembler, mean: Expr) -> Expr:
    return -mean * call("log", unit(machine))


def normal(machine: Assembler, mean: Expr, variance: Expr) -> Expr:
    return mean + call("sqrt", variance) * machine.emit(Do.NORMAL, Kind.SCALAR)


def gamma(machine: Assembler, shape: Expr, scale: Expr) -> Expr:
    return scale * call("exp", _log_gamma(machine, shape))


def beta(machine: Assembler, a: Expr, b: Expr) -> Expr:
    """X/(X + Y) for independent gamma variates of shapes a and b."""
    return 1 / (1 + call("exp", _log_gamma(machine, b) - _log_gamma(machine, a)))


def _log_gamma(machine: Assembler, shape: Expr) -> Expr:
    return machine.emit(Do.LOG_GAMMA, Kind.SCALAR, machine.compute(shape))
