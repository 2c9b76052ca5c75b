"""A study's problem at given values, ready to be simulated."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from numerics.simulation.experiment import Objective, Sphere
from numerics.simulation.geometry import ROUNDING
from numerics.simulation.machine.instructions import Floats
from proofs.derivation import objective as derivation
from proofs.derivation.dynamics import dynamics_of
from proofs.derivation.gaussian import NeedsCovariance
from proofs.derivation.places import DERIVED, blaming
from proofs.derivation.scalars import Lowering
from proofs.derivation.scope import Scope
from proofs.derivation.variables import ORACLE_VECTORS, Setting, setting_of
from proofs.errors import InputError
from proofs.formula.tree import (
    ZERO,
    Expr,
    Gram,
    Op,
    Rel,
    Sym,
    children,
    gram,
    gram_entries,
    parameter,
    symbols,
)
from proofs.laws.density import INFINITY, VARIABLE
from proofs.study.methods import settings_of
from proofs.study.model import Algorithm, Study, places
from proofs.symbolic import from_sympy
from rateproof.api.simulate.coordinates import Solution, solve
from rateproof.api.simulate.overrides import problem_of
from rateproof.api.simulate.space import Choices, Space, space_of

UNIFORM = Sym("uniform")
DIVERGENCE = 1e6
"""A run has diverged while its squared error is this many times max(Y0, N/μ²)."""


@dataclass(frozen=True)
class Stage:
    study: Study
    scope: Scope
    derived: derivation.Objective | None
    """None if the problem has no dimension-free derivation."""
    space: Space
    solution: Solution
    objective: Objective
    parameters: Mapping[str, Fraction]
    """The values that the problem and the algorithm use."""


def stage_of(study: Study, choices: Choices) -> Stage:
    problem, derived = problem_of(study), _derived(study)
    setting = derived.setting if derived else setting_of(study, problem)
    rules = _rules(study)
    scope = setting.scope.seeing(*rules)
    constants = tuple(sorted(scope.vectors - {*ORACLE_VECTORS, *problem.random}))
    assume = derived.assume if derived else setting.sample.facts.assume
    formulas = [*problem.random.values(), problem.component, problem.start, problem.initial_error]
    needed = _parameters([*filter(None, formulas), *rules], study, scope)
    if derived:
        # Other norms and inner products do not matter to SGD, and may stay 0.
        scalars = (derived.convexity, derived.noise, derived.initial_error)
        needed += symbols(*map(from_sympy, scalars))
    else:
        needed += [gram(name, name).name for name in constants]
    needed += [entry.name for entry in gram_entries(*assume)]
    moment = _first_moment(study, derived)
    everything = [node for _, nodes in places(study) for node in nodes]
    optional = [*_parameters(everything, study, scope.seeing(*everything)), *symbols(moment)]
    space = space_of(study, choices, setting.sample, constants, assume, needed, optional)
    space = replace(space, values=dict.fromkeys(symbols(moment), Fraction(0)) | {**space.values})
    with blaming(study, "problem"):
        solution = _solution(derived, space) if derived else solve(problem, setting, space)
        start = space.numeric(problem.start) if problem.start else None
        drift = space.vector(derived.drift) if derived else np.zeros(space.dimension)
        sphere = _sphere(solution, drift, space.number(moment))
    objective = _objective(study, setting, space, solution, start or sphere)
    shown = {name: value for name, value in space.values.items() if name in needed}
    others = [n for n in space.values if isinstance(parameter(n), Gram) or n in symbols(moment)]
    shown |= {name: space.values[name] for name in others if space.values[name]}
    return Stage(study, scope, derived, space, solution, objective, shown)


def _derived(study: Study) -> derivation.Objective | None:
    try:
        derived = derivation.objective_of(study)
        _ = derived.noise, derived.initial_error, derived.curvature_square, derived.drift
    except NeedsCovariance:
        return None
    return derived


def _rules(study: Study) -> list[Expr]:
    step = (study.algorithm or Algorithm()).step
    formulas = [e for key, e in settings_of(study).items() if (key, e) != ("average", UNIFORM)]
    return [*formulas, step] if isinstance(step, Expr) else formulas


def _parameters(nodes: Iterable[Expr | Rel], study: Study, scope: Scope) -> list[str]:
    """The scalar names that need a value from the user."""
    problem = problem_of(study)
    own_start = symbols(*filter(None, [problem.initial_error]))
    taken = {*DERIVED.keys() - {*own_start}, *scope.vectors, *problem.random}

    def names(node: Expr | Rel, bound: set[str]) -> list[str]:
        if isinstance(node, Sym):
            return [] if node.name in bound else [node.name]
        if isinstance(node, Op) and node.name == "density":
            bound = bound | {VARIABLE, INFINITY}
        return [name for child in children(node) for name in names(child, bound)]

    return [name for node in nodes for name in names(node, taken)]


def _first_moment(study: Study, derived: derivation.Objective | None) -> Expr:
    """The parameter M0 = E⟨w₀ − w*, drift⟩ of a start that is given only by Y0, or else 0."""
    if derived is None or derived.start is not None or not derived.drift.parts:
        return ZERO
    return dynamics_of(replace(study, algorithm=Algorithm())).first_moment


def _solution(derived: derivation.Objective, space: Space) -> Solution:
    scalars = (derived.convexity, derived.noise, derived.initial_error)
    mu, noise, initial_error = (space.number(from_sympy(value)) for value in scalars)
    if mu < 1e-100:
        raise InputError("the curvature is too small to simulate. Rescale the problem with --set")
    hessian = np.full(space.dimension, mu)
    return Solution(space.vector(derived.minimizer), hessian, mu, noise, initial_error)


def _sphere(solution: Solution, drift: Floats, moment: float) -> Sphere:
    """A law with E‖w₀ − w*‖² = Y0 and E⟨w₀ − w*, drift⟩ = `moment`."""
    if moment**2 > solution.initial_error * (drift @ drift) * (1 + ROUNDING):
        raise InputError(f"no start with this Y0 has the first moment {moment:g}", key="--set")
    shift = drift * (moment and moment / (drift @ drift))
    radius = math.sqrt(max(0.0, solution.initial_error - float(shift @ shift)))
    return Sphere(solution.minimizer + shift, radius)


def _objective(
    study: Study, setting: Setting, space: Space, solution: Solution, start: Expr | Sphere
) -> Objective:
    problem = problem_of(study)
    scale = max(solution.initial_error, solution.noise / solution.convexity**2)
    return Objective(
        dimension=space.dimension,
        component=space.numeric(problem.component),
        scalars={
            name: _law(problem.random[name], setting, space) for name in setting.sample.scalars
        },
        gaussians=space.gaussians(setting.sample),
        vectors=space.vectors,
        minimizer=solution.minimizer,
        hessian=solution.hessian,
        start=start,
        far=DIVERGENCE * scale or math.inf,
    )


def _law(law: Expr, setting: Setting, space: Space) -> Expr:
    return space.numeric(Lowering(setting.scope, allows_random=True).formula(law))
