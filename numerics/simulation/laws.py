"""The scalar laws. Each takes the assembler and its arguments, and gives a formula for one draw."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate

from numerics.simulation.density import distribution_table
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.instructions import Do
from proofs.formula.tree import ONE, ZERO, Expr, If, Op, Rel, call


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


def bernoulli(machine: Assembler, chance: Expr) -> Expr:
    return machine.compute(If(Rel("<", unit(machine), chance), ONE, ZERO))


def mixture(machine: Assembler, *arguments: Expr) -> Expr:
    """Of p1, law1, p2, law2, ...: draw from every part, and keep one of the draws."""
    weights, draws = arguments[::2], arguments[1::2]
    level, kept = unit(machine), draws[0]
    for passed, draw in zip(accumulate(weights[:-1]), draws[1:], strict=True):
        kept = machine.compute(If(Rel("<", level, passed), kept, draw))
    return kept


def density(machine: Assembler, formula: Expr, low: Expr, high: Expr) -> Expr:
    """Invert the distribution function."""
    table = distribution_table(formula, low, high)
    level = machine.compute(unit(machine))
    return machine.emit(Do.QUANTILE, Kind.SCALAR, level, machine.table(table), table.shape[1])


SAMPLERS: dict[str, Callable[..., Expr]] = {
    "uniform": uniform,
    "exponential": exponential,
    "gamma": gamma,
    "beta": beta,
    "normal": normal,
    "bernoulli": bernoulli,
    "density": density,
    "mixture": mixture,
}


def draw(machine: Assembler, law: Expr) -> Expr:
    """One draw from a scalar law. A plain formula is a point mass."""
    if not (isinstance(law, Op) and law.name in SAMPLERS):
        return law
    return SAMPLERS[law.name](machine, *(draw(machine, argument) for argument in law.args))
