"""A derived problem as plain formulas, for code that works with numbers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from proofs.derivation.objective import objective_of
from proofs.derivation.scalars import Lowering
from proofs.derivation.variables import ORACLE_VECTORS
from proofs.derivation.vectors import Vector, put
from proofs.formula.tree import Expr, expand
from proofs.study.model import Study
from proofs.symbolic import from_sympy, simplest

Combination: TypeAlias = Mapping[str, Expr]
"""A vector: the coefficient of each named vector."""


@dataclass(frozen=True)
class Model:
    """f(w; ξ) = curvature·‖w‖²/2 + ⟨linear, w⟩ + constant, with its laws and its constants."""

    curvature: Expr
    linear: Combination
    constant: Expr
    scalars: Mapping[str, Expr]
    """The law of each random scalar."""
    gaussians: Mapping[str, tuple[Combination, Expr]]
    """The mean and the trace of each random vector."""
    constants: tuple[str, ...]
    """The vectors that are not random."""
    minimizer: Combination
    start: Combination | None
    convexity: Expr
    noise: Expr
    initial_error: Expr


def model_of(study: Study) -> Model:
    objective = objective_of(study)
    scope, sample = objective.setting.scope, objective.setting.sample
    laws = Lowering(scope, facts=sample.facts, allows_random=True)
    return Model(
        curvature=from_sympy(objective.curvature),
        linear=_combination(objective.linear),
        constant=from_sympy(simplest(put(objective.component, {"w": Vector()}))),
        scalars={n: expand(laws.formula(objective.problem.random[n])) for n in sample.scalars},
        gaussians={
            name: (_combination(law.mean), from_sympy(law.trace))
            for name, law in sample.gaussians.items()
        },
        constants=tuple(sorted(scope.vectors - {*ORACLE_VECTORS, *sample.gaussians})),
        minimizer=_combination(objective.minimizer),
        start=None if objective.start is None else _combination(objective.start),
        convexity=from_sympy(objective.convexity),
        noise=from_sympy(objective.noise),
        initial_error=from_sympy(objective.initial_error),
    )


def _combination(vector: Vector) -> Combination:
    return {name: from_sympy(coefficient) for name, coefficient in vector.parts.items()}
