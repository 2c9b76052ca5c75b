"""A study's problem at the user's values, ready to be simulated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

from numerics.arithmetic.values import read_values
from numerics.simulation.coordinates import MOST_DIMENSIONS, Coordinates, products_of, vectors_for
from numerics.simulation.experiment import SampledObjective
from numerics.simulation.machine.instructions import Floats
from numerics.simulation.quadratic import QuadraticOptimum, isotropic, solve
from proofs.blueprint import Blueprint, problem_of
from proofs.derivation.oracle import dimension_in
from proofs.derivation.places import blaming, names_in_use
from proofs.derivation.variables import DIMENSION
from proofs.derivation.vectors import UNIT
from proofs.errors import InputError, argument
from proofs.formula.tree import Gram, gram, parameter, symbols
from proofs.study.model import Study
from rateproof.arguments.arrays import Arrays, named_arrays
from rateproof.arguments.parameters import (
    NumberLike,
    Settings,
    as_spelled,
    read_integer,
    read_settings,
)

DEFAULT_DIMENSION = 10


@dataclass(frozen=True)
class Choices:
    """What the user may choose about a problem, as they gave it."""

    values: Settings = None
    dimension: NumberLike | None = None
    covariance: Arrays = None
    vectors: Arrays = None


@dataclass(frozen=True)
class Bench:
    blueprint: Blueprint
    space: Coordinates
    solution: QuadraticOptimum
    objective: SampledObjective

    @property
    def study(self) -> Study:
        return self.blueprint.study

    @property
    def parameters(self) -> Mapping[str, Fraction]:
        """The values that the problem and the algorithm use."""
        values, moments = self.space.values, symbols(self.blueprint.first_moment)
        needed = [name for name in values if name in self.blueprint.needed]
        others = [name for name in values if isinstance(parameter(name), Gram) or name in moments]
        return {name: values[name] for name in (*needed, *filter(values.get, others))}


def bench_of(study: Study, choices: Choices) -> Bench:
    blueprint = Blueprint(study)
    start, closed, space = blueprint.start, blueprint.closed_form, _space(blueprint, choices)
    gaussians = {name: space.gaussian(name, *law) for name, law in blueprint.gaussians.items()}
    with blaming(study, "problem"):
        if closed:
            scalars = closed.convexity, closed.noise, closed.initial_error
            solution = isotropic(space, closed.minimizer, *scalars)
        else:
            form = blueprint.open_form()
            terms = form.component, form.squared_gradient
            solution = solve(space, gaussians, *terms, form.initial_error)
        drift = space.vector(closed.drift if closed else {})
        sphere = solution.sphere(drift, space.number(blueprint.first_moment))
    objective = SampledObjective(
        dimension=space.dimension,
        component=space.numeric(blueprint.component),
        scalars={name: space.numeric(law) for name, law in blueprint.scalar_laws.items()},
        gaussians=gaussians,
        vectors=space.vectors,
        minimizer=solution.minimizer,
        hessian=solution.hessian,
        start=space.numeric(start) if start else sphere,
        far=solution.far,
    )
    return Bench(blueprint, space, solution, objective)


def _space(blueprint: Blueprint, choices: Choices) -> Coordinates:
    """M0, norms and inner products are 0, unless they are needed or given."""
    study, constants = blueprint.study, blueprint.constant_vectors
    covariances = named_arrays(choices.covariance, [*blueprint.gaussians], argument("covariance"))
    vectors = named_arrays(choices.vectors, constants, argument("vectors"))
    given = as_spelled(read_settings(choices.values), blueprint.optional, argument("values"))
    dimension = _dimension(study, choices, given, [*covariances.values(), *vectors.values()])
    if DIMENSION in names_in_use(study) or DIMENSION in given:
        given[DIMENSION] = Fraction(dimension)
    entries = [gram(*pair) for pair in combinations_with_replacement(constants, 2)]
    products = [entry.name for entry in entries]
    if vectors:
        vectors = _all_vectors(vectors, constants, dimension)
        given |= products_of(vectors, entries, given)
    optional = [*blueprint.optional, *products, *given.keys() & {DIMENSION}]
    values = read_values(replace(study, assume=blueprint.assume), given, blueprint.needed, optional)
    values = dict.fromkeys([*symbols(blueprint.first_moment), *products], Fraction(0)) | values
    vectors = vectors or vectors_for(constants, values, dimension)
    if blueprint.problem.is_scalar:
        vectors = {UNIT: np.ones(1)}
    return Coordinates(dimension, values, vectors, covariances)


def _dimension(
    study: Study, choices: Choices, given: Mapping[str, Fraction], arrays: list[Floats]
) -> int:
    stated = [choices.dimension, given.get(DIMENSION), *map(len, arrays)]
    stated += [study.values.get(DIMENSION), dimension_in(study.assume)]
    is_scalar = problem_of(study).is_scalar
    first = next((x for x in stated if x is not None), 1 if is_scalar else DEFAULT_DIMENSION)
    dimension = read_integer(first, argument("dim"), 1)
    if is_scalar and dimension > 1:
        message = "the component takes w as a number, so the dimension is 1. Leave it out"
        raise InputError(message, key=argument("dim"))
    if given.get(DIMENSION, dimension) != dimension:
        raise InputError(
            f"it differs from {argument('values')} {DIMENSION}. Keep one", key=argument("dim")
        )
    if dimension > MOST_DIMENSIONS:
        raise InputError(f"the limit is {MOST_DIMENSIONS:,}", key=argument("dim"))
    return dimension


def _all_vectors(
    vectors: Mapping[str, Floats], constants: tuple[str, ...], dimension: int
) -> dict[str, Floats]:
    for name in constants:
        if name not in vectors:
            raise InputError(
                f"give all constant vectors or none: add {name}=...", key=argument("vectors")
            )
        if vectors[name].shape != (dimension,):
            message = f"{name} needs one row or column of {dimension} numbers, the dimension"
            raise InputError(message, key=argument("vectors"))
    return dict(vectors)
