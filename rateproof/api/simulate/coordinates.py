"""F, w* and N of a quadratic that has no dimension-free derivation, such as least squares."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from numerics.simulation.geometry import LARGEST_MATRIX
from numerics.simulation.isserlis import MOST_FACTORS, mean_product
from numerics.simulation.machine.instructions import Floats
from proofs.derivation.variables import Setting
from proofs.derivation.vectors import Vector, dot, gradient, products
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ZERO
from proofs.study.model import Problem
from proofs.symbolic import Scalar, from_sympy, grouped
from rateproof.api.simulate.space import Space


@dataclass(frozen=True)
class Solution:
    """What a simulation must know of F."""

    minimizer: Floats
    hessian: Floats
    """A matrix, or the diagonal of a multiple of the identity."""
    convexity: float
    noise: float
    initial_error: float


def solve(problem: Problem, setting: Setting, space: Space) -> Solution:
    size, scope = space.dimension, setting.scope
    if size > LARGEST_MATRIX:
        message = f"this problem needs its Hessian as a matrix, so the limit is {LARGEST_MATRIX:,}"
        raise InputError(message, key="--dim")
    component = scope.scalar(problem.component)
    slope, hessian = np.zeros(size), np.zeros((size, size))
    for term in _means(component, setting, space, {}):
        if term.ndim == 1:
            slope += term
        elif term.ndim == 2:
            hessian += term + term.T
    curvatures = np.linalg.eigvalsh(hessian)
    if not curvatures[0] > 1e-12 * curvatures[-1]:
        raise InputError(
            f"F is not strongly convex here: its least curvature is {curvatures[0]:.3g}. "
            "Add a term such as `lambda*norm(w)^2/2`, or give a Σ of full rank"
        )
    minimizer = np.linalg.solve(hessian, -slope).astype(np.float64)

    def mean_square(vector: Vector) -> float:
        at_minimizer = {"w": minimizer, "w_star": minimizer}
        return max(0.0, sum(map(float, _means(dot(vector, vector), setting, space, at_minimizer))))

    if problem.initial_error is None:
        initial_error = mean_square(scope.vector(problem.start or ZERO) - Vector.named("w_star"))
    else:
        initial_error = space.number(from_sympy(scope.scalar(problem.initial_error)))
    if initial_error < 0:
        raise InputError("Y0 is a mean square, so it cannot be negative", key="problem.Y0")
    noise = mean_square(gradient(component, "w"))
    return Solution(minimizer, hessian, float(curvatures[0]), noise, initial_error)


def _means(
    value: Scalar, setting: Setting, space: Space, known: Mapping[str, Floats]
) -> Iterator[Floats]:
    """The mean of each term of a scalar: with one axis for each w, unless w is `known`."""
    gaussians = space.gaussians(setting.sample)
    roots = {n: g.root if g.root.ndim == 2 else np.diag(g.root) for n, g in gaussians.items()}
    covariances = {name: root @ root.T for name, root in roots.items()}
    means = {**space.vectors, **known, **{name: g.mean for name, g in gaussians.items()}}
    over_scalars = replace(setting.sample, gaussians={}).mean(value)
    items = products(over_scalars, "w", "w_star", *gaussians)
    for part, coefficient in grouped(over_scalars, items).items():
        pairs = _factors(part, items)
        if not known and sum(pair.count("w") for pair in pairs) > 2:
            raise InputError("the component is not quadratic in `w`: a term has more than two")
        factor = space.number(from_sympy(coefficient))
        yield np.asarray(factor * mean_product(pairs, means, covariances, space.dimension))


def _factors(part: Scalar, items: Mapping[Scalar, tuple[str, str]]) -> list[tuple[str, str]]:
    """A product of inner products, as a list of pairs of vectors."""
    pairs: list[tuple[str, str]] = []
    for item, power in ({} if part == 1 else part.as_powers_dict()).items():
        count = power / 2 if item in items and len({*items[item]}) == 1 else power
        if item not in items or not count.is_Integer or not 0 < count <= MOST_FACTORS - len(pairs):
            raise InputError(
                f"this needs the mean of `{text(from_sympy(part))}`: keep to products of at most "
                f"{MOST_FACTORS} factors `dot(u, v)` or `norm(v)^2`"
            )
        pairs += [items[item]] * int(count)
    return pairs
