"""Fresh samples of an objective's random variables."""

from __future__ import annotations

from fractions import Fraction

from numerics.simulation.experiment import SampledObjective
from numerics.simulation.laws import draw
from numerics.simulation.machine.assembler import Assembler
from numerics.simulation.machine.cells import Kind
from numerics.simulation.machine.instructions import Do, Floats
from proofs.formula.tree import Expr, Sym, call, substitute, symbols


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
