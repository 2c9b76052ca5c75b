"""What to simulate, as plain data. In every formula the parameters are already numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from numerics.simulation.machine.instructions import Floats
from proofs.formula.tree import Expr, Term


@dataclass(frozen=True)
class GaussianVector:
    mean: Floats
    root: Floats
    """R with RRᵀ = Σ: a square matrix, or the diagonal of a diagonal one."""


@dataclass(frozen=True)
class Sphere:
    """The uniform law on a sphere."""

    centre: Floats
    radius: float


@dataclass(frozen=True)
class SampledObjective:
    """F(w) = E f(w; ξ) in coordinates."""

    dimension: int
    component: Expr
    """f, over `w` and the names below."""
    scalars: Mapping[str, Expr]
    gaussians: Mapping[str, GaussianVector]
    vectors: Mapping[str, Floats]
    minimizer: Floats
    hessian: Floats
    """∇²F: a square matrix, or the diagonal of a diagonal one."""
    start: Expr | Sphere
    """w₀. A formula is taken at a fresh sample, and may use `w_star`."""
    far: float
    """A run has diverged while its squared error is above this."""


@dataclass(frozen=True)
class Moments:
    """An exact recurrence whose state includes Y[t]. Its formulas are over t and that state."""

    first: Mapping[Term, Expr]
    update: Mapping[Term, Expr]


@dataclass(frozen=True)
class Optimizer:
    method: str
    step: Expr
    """Over the index, `f`, `grad_f`, `grad_F`, `w`, `w_star`, the objective's names and terms."""
    settings: Mapping[str, Expr] = field(default_factory=dict)
    """Formulas in the index. `average` is the weight of w_t."""
    moments: Moments | None = None


@dataclass(frozen=True)
class Experiment:
    objective: SampledObjective
    optimizer: Optimizer
    at: tuple[int, ...]
    """The times to report, in increasing order."""
    runs: int
    seed: int
    stream: int = 0
    """Experiments on different streams share no random numbers, whatever their seeds."""
