"""Sequences that drive each other through linear steps: x[t+1] ≤ A(t)·x[t] + b(t)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import sympy

from proofs.discovery.asymptotics.approach import zeros
from proofs.discovery.asymptotics.motion import Motion, first_terms
from proofs.discovery.asymptotics.region import TIME, Region, Unsupported, plain
from proofs.discovery.asymptotics.series import CONSTANT, Expander
from proofs.formula.constants import neat
from proofs.formula.tree import ZERO, Rel, T, Term
from proofs.study.conjecture import Recurrence
from proofs.symbolic import Scalar, factored

LARGEST = 4


@dataclass(frozen=True)
class System:
    motions: tuple[Motion, ...]
    """The one that is asked about comes first."""
    matrix: Scalar
    forcing: Scalar
    has_free_sequences: bool
    """They are left out of the matrix and the forcing."""
    region: Region

    @staticmethod
    def around(found: list[Motion], name: str, region: Region) -> System:
        by_name = {motion.name: motion for motion in reversed(found)}
        names = [name]
        for member in names:
            names += sorted(by_name[member].inputs & by_name.keys() - set(names))
        motions = tuple(by_name[member] for member in names)
        free = set().union(*(motion.inputs for motion in motions)) - set(names)
        updates = sympy.Matrix([Expander(region).eventually(motion.update) for motion in motions])
        updates = updates.subs({region.scalar(Term(each)): 0 for each in free})
        state = [region.scalar(motion.now) for motion in motions]
        matrix, following = updates.jacobian(state), [region.scalar(m.following) for m in motions]
        if len(names) > LARGEST or matrix.has(*state) or updates.has(*following):
            raise Unsupported(
                f"{', '.join(names)} drive each other, and not as a small linear system"
            )
        return System(motions, matrix, updates.subs(dict.fromkeys(state, 0)), bool(free), region)

    def reduced(self) -> Motion:
        """The first sequence's step once the others have settled. It has the same leading term."""
        first, fast = self.motions[0], self.matrix[1:, 1:]
        if self.has_free_sequences or not fast:
            raise Unsupported(f"{first.name} depends on a free sequence with no worst value")
        # The others must forget their past quickly, and must not mirror the first sequence.
        steady = not self.matrix.has(TIME)
        apart = all(self._limit(entry) == 0 for entry in self.matrix[1:, 0])
        if not (self._contracts(self.matrix) if steady else apart and self._contracts(fast)):
            raise Unsupported(f"the sequences that drive {first.name} do not seem to settle")
        x = self.region.scalar(first.now)
        rest = sympy.eye(fast.rows) - fast
        settled = rest.adjugate() * (self.matrix[1:, 0] * x + self.forcing[1:, 0])
        driven = (self.matrix[0, 1:] * settled)[0] / rest.det(method="berkowitz")
        update = self.matrix[0, 0] * x + self.forcing[0] + driven
        return replace(first, update=self.region.written(update))

    def _limit(self, entry: Scalar) -> Scalar:
        expander = Expander(self.region, 2)
        series = expander.of(entry)
        order = expander.compare(series.size, CONSTANT) if series.size else -1
        if order > 0:
            raise Unsupported("a coefficient of the step grows without limit")
        return series.leading[0] if order == 0 else sympy.S.Zero

    def _contracts(self, matrix: Scalar) -> bool:
        cloud = self.region.cloud
        entries = [cloud.values(plain(self.region.written(self._limit(e)))) for e in matrix]
        stacked = np.transpose(entries).reshape(-1, matrix.rows, matrix.rows)
        finite = stacked[np.isfinite(stacked).all(axis=(1, 2))]
        return bool(len(finite) and np.all(abs(np.linalg.eigvals(finite)) < 1 + 1e-9))

    def energies(self) -> Iterator[tuple[Scalar, Scalar]]:
        """Rates λ with weights w ≥ 0, the first being 1, such that w·A = λ·w."""
        if self.matrix.has(TIME) or self.forcing.has(TIME):
            return
        rate, size = sympy.Dummy(), self.matrix.rows
        shifted = rate * sympy.eye(size) - self.matrix
        for factor in sympy.Mul.make_args(factored(shifted.det(method="berkowitz"))):
            for value in zeros(factor, rate):
                row = shifted.subs(rate, value).adjugate()[0, :]
                if not self.region.is_zero(row[0]):
                    weights = (row / row[0]).applyfunc(self.region.tidy)
                    if all(self.region.nonnegative(self.region.written(w)) for w in weights):
                        yield value, weights

    def energy_bounds(self, run: Recurrence) -> Iterator[tuple[Rel, Rel]]:
        """A weighted sum that decays geometrically to a floor, and what follows for the first."""
        formula, first = self.region.formula, self.motions[0]
        starts = [next(first_terms(motion, run, self.region))[0] for motion in self.motions]
        for rate, weights in self.energies():
            now, then = (
                sum((formula(w) * x for w, x in zip(weights, values, strict=True)), ZERO)
                for values in ([motion.now for motion in self.motions], starts)
            )
            floor = formula((weights * self.forcing)[0] / (1 - rate))
            bound = formula(rate) ** (T - run.start) * then + floor
            yield neat(Rel(first.side, now, bound)), neat(Rel(first.side, first.now, bound))
