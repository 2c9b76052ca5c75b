"""What a method may ask for at step t: samples, their gradients, the step size, its settings."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from numerics.simulation.experiment import Optimizer, SampledObjective
from numerics.simulation.gradient import gradient
from numerics.simulation.laws import draw
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Cell, Kind
from numerics.simulation.machine.executable import Segment
from numerics.simulation.machine.instructions import Do, Floats
from numerics.simulation.settings import RANGES
from proofs.formula.tree import ONE, ZERO, Expr, Sym, T, call, substitute, symbols

UNDEFINED_STEP = (
    "the step is not a finite number. If it divides by zero there, "
    "shift t or write `STEP if CONDITION else 0`."
)


class Oracle:
    def __init__(
        self, sampler: Sampler, optimizer: Optimizer, w: Cell, known: Mapping[Expr, Expr]
    ) -> None:
        """`known` gives the sequences that the step may use, such as Y[t]."""
        self.machine, self.w = sampler.machine, w
        self._sampler, self._optimizer, self._known = sampler, optimizer, known

    def remember(self, initial: Expr, kind: Kind = Kind.VECTOR) -> Cell:
        """A variable that lasts from step to step."""
        with self.machine.segment(Segment.START):
            return self.machine.variable(initial, kind)

    def setting(self, name: str) -> Expr:
        """The setting's value at t. A value outside its range stops the simulation."""
        formula = substitute(self._optimizer.settings[name], {T: self.machine.t})
        allowed = RANGES[name]
        checked = self.machine.compute(allowed.guard(formula))
        self.machine.require(checked, self.w, name, f"`{name}` is not {allowed.words}.")
        return formula

    def query(self, point: Cell) -> tuple[Cell, Expr]:
        """The step size, and the mean gradient of a new batch at `point`."""
        sampler, step = self._sampler, self._optimizer.step
        sampled = self._batch_means(point, with_value="f" in symbols(step))
        leaves = {**sampler.constants, **self._known, **sampled, T: self.machine.t}
        leaves[Sym("w")] = self.w
        if "grad_F" in symbols(step):
            error = self.w - sampler.minimizer
            leaves[Sym("grad_F")] = sampler.times(sampler.objective.hessian, error)
        eta = self.machine.compute(substitute(step, leaves))
        self.machine.require(eta, self.w, "step", UNDEFINED_STEP)
        return eta, sampled[Sym("grad_f")]

    def _batch_means(self, point: Cell, *, with_value: bool) -> dict[Expr, Expr]:
        machine = self.machine
        if self._optimizer.settings.get("batch", ONE) == ONE:
            return self._sample(point)
        size = machine.compute(self.setting("batch"))
        totals = {Sym("grad_f"): machine.variable(ZERO, Kind.VECTOR)}
        if with_value:
            totals[Sym("f")] = machine.variable(ZERO, Kind.SCALAR)
        with machine.repeat(size):
            sampled = self._sample(point)
            machine.assign({total: total + sampled[name] for name, total in totals.items()})
        return {name: 1 / size * total for name, total in totals.items()}

    def _sample(self, point: Cell) -> dict[Expr, Expr]:
        component = self._sampler.objective.component
        drawn = self._sampler.sample(component, self._optimizer.step)
        f = substitute(component, {**drawn, Sym("w"): point})
        return {**drawn, Sym("f"): f, Sym("grad_f"): gradient(f, point)}


class Sampler:
    def __init__(self, machine: Assembler, objective: SampledObjective) -> None:
        self.machine, self.objective = machine, objective
        self.minimizer = machine.vector(objective.minimizer)
        self.constants: dict[Expr, Expr] = {Sym("w_star"): self.minimizer}
        self.constants |= {Sym(n): machine.vector(v) for n, v in objective.vectors.items()}

    def sample(self, *formulas: Expr) -> dict[Expr, Expr]:
        """A new draw of the random variables in these formulas, with the constant vectors."""
        leaves = dict(self.constants)
        for name in symbols(*formulas):
            if name in self.objective.scalars:
                leaves[Sym(name)] = draw(self.machine, self.objective.scalars[name])
            elif gaussian := self.objective.gaussians.get(name):
                noise = self.times(gaussian.root, self.machine.emit(Do.NORMAL, Kind.VECTOR))
                leaves[Sym(name)] = noise + self.machine.vector(gaussian.mean)
        return leaves

    def start(self) -> Expr:
        start = self.objective.start
        if isinstance(start, Expr):
            return substitute(start, self.sample(start))
        z = self.machine.emit(Do.NORMAL, Kind.VECTOR)
        return self.machine.vector(start.centre) + Fraction(start.radius) / call("norm", z) * z

    def times(self, matrix: Floats, vector: Expr) -> Expr:
        """A constant matrix, or a diagonal one given by its diagonal, times a vector."""
        machine = self.machine
        if matrix.ndim == 2:
            place = machine.table(matrix)
            return machine.emit(Do.TRANSFORM, Kind.VECTOR, machine.compute(vector), place)
        if (matrix == matrix[0]).all():
            return Fraction(matrix[0]) * vector
        return machine.vector(matrix) * vector
