"""The minimiser, the noise and the initial error of a quadratic, in coordinates."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from numerics.simulation.coordinates import LARGEST_MATRIX, ROUNDING, Coordinates
from numerics.simulation.experiment import GaussianVector, Sphere
from numerics.simulation.machine.instructions import Floats
from proofs.errors import InputError, argument
from proofs.formula.tree import Expr, Gram, Sym, Term, call, lift, rewrite, substitute

Monomials: TypeAlias = Sequence[tuple[Expr, Sequence[tuple[str, str]]]]
"""A sum of terms, each a coefficient times the inner products of these pairs of vectors."""

DIVERGENCE = 1e6


@dataclass(frozen=True)
class QuadraticOptimum:
    """What a simulation must know of F."""

    minimizer: Floats
    hessian: Floats
    """A matrix, or the diagonal of a multiple of the identity."""
    convexity: float
    noise: float
    initial_error: float

    @property
    def far(self) -> float:
        """A run has diverged while its squared error is above this."""
        return DIVERGENCE * max(self.initial_error, self.noise / self.convexity**2) or math.inf

    def sphere(self, drift: Floats, moment: float) -> Sphere:
        """A law with E‖w₀ − w*‖² = Y0 and E⟨w₀ − w*, drift⟩ = `moment`."""
        if moment**2 > self.initial_error * (drift @ drift) * (1 + ROUNDING):
            raise InputError(
                f"no start with this Y0 has the first moment {moment:g}", key=argument("values")
            )
        shift = drift * (moment and moment / (drift @ drift))
        radius = math.sqrt(max(0.0, self.initial_error - float(shift @ shift)))
        return Sphere(self.minimizer + shift, radius)

    def for_a_run(self, rule: Expr) -> Expr:
        """With numbers for N, Y0 and W. Its vectors stay whole, for accuracy."""
        noise, start = lift(Fraction(self.noise)), lift(Fraction(self.initial_error))
        derived: dict[Expr, Expr] = {Sym("N"): noise, Sym("Y0"): start, Term("Y", 0, True): start}
        derived[Sym("W")] = noise / (2 * Fraction(self.convexity) * start)

        def open_product(node: Expr) -> Expr:
            if not isinstance(node, Gram):
                return node
            a, b = map(Sym, node.vectors)
            return call("norm", a) if node.is_norm else call("dot", a, b)

        return rewrite(substitute(rule, derived), open_product)


def isotropic(
    space: Coordinates, minimizer: Mapping[str, Expr], convexity: Expr, noise: Expr, start: Expr
) -> QuadraticOptimum:
    """From closed forms, where the Hessian is a multiple of the identity."""
    mu, squared_gradient, initial_error = map(space.number, (convexity, noise, start))
    if mu < 1e-100:
        advice = f"Rescale the problem with {argument('values')}"
        raise InputError(f"the curvature is too small to simulate. {advice}")
    hessian = np.full(space.dimension, mu)
    return QuadraticOptimum(space.vector(minimizer), hessian, mu, squared_gradient, initial_error)


def solve(
    space: Coordinates,
    gaussians: Mapping[str, GaussianVector],
    component: Monomials,
    squared_gradient: Monomials,
    start: Expr | Monomials,
) -> QuadraticOptimum:
    """By linear algebra, as for least squares. `start` is Y0, or the square whose mean that is."""
    size = space.dimension
    if size > LARGEST_MATRIX:
        message = f"this problem needs its Hessian as a matrix, so the limit is {LARGEST_MATRIX:,}"
        raise InputError(message, key=argument("dim"))
    roots = {n: g.root if g.root.ndim == 2 else np.diag(g.root) for n, g in gaussians.items()}
    covariances = {name: root @ root.T for name, root in roots.items()}

    def means(terms: Monomials, **known: Floats) -> Iterator[Floats]:
        """Each has one axis for each w in it, unless w is known."""
        centres = {**space.vectors, **known, **{name: g.mean for name, g in gaussians.items()}}
        for coefficient, pairs in terms:
            product = mean_product(pairs, centres, covariances, size)
            yield np.asarray(space.number(coefficient) * product)

    slope, hessian = np.zeros(size), np.zeros((size, size))
    for term in means(component):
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

    def mean_square(terms: Monomials) -> float:
        return max(0.0, sum(map(float, means(terms, w=minimizer, w_star=minimizer))))

    initial_error = space.number(start) if isinstance(start, Expr) else mean_square(start)
    if initial_error < 0:
        raise InputError("Y0 is a mean square, so it cannot be negative", key="problem.Y0")
    noise = mean_square(squared_gradient)
    return QuadraticOptimum(minimizer, hessian, float(curvatures[0]), noise, initial_error)


def mean_product(
    pairs: Sequence[tuple[str, str]],
    means: Mapping[str, Floats],
    covariances: Mapping[str, Floats],
    dimension: int,
) -> Floats:
    """E Π⟨u, v⟩ over the pairs (u, v), for independent Gaussian vectors (Isserlis's theorem).

    A name without a mean is a variable: the result has one axis for each place where it stands.
    """
    places = [(name, axis) for axis, pair in enumerate(pairs) for name in pair]
    variables = [axis for name, axis in places if name not in means]
    free = [len(pairs) + k for k in range(len(variables))]
    identity = np.eye(dimension)
    ends: list[Any] = [x for axes in zip(variables, free, strict=True) for x in (identity, axes)]
    ways = _pairings([place for place in places if place[0] in means], means, covariances)
    networks: Iterator[list[Any]] = ([1.0, (), *way, *ends, free] for way in ways)
    return np.asarray(sum(np.einsum(*network, optimize=True) for network in networks))


def _pairings(
    places: list[tuple[str, int]], means: Mapping[str, Floats], covariances: Mapping[str, Floats]
) -> Iterator[list[Any]]:
    """Each place takes its vector's mean, or shares Σ with a later place of the same vector."""
    if not places:
        yield []
        return
    (name, axis), *rest = places
    for others in _pairings(rest, means, covariances):
        yield [means[name], (axis,), *others]
    for k, (other, other_axis) in enumerate(rest):
        if other == name and name in covariances:
            for others in _pairings(rest[:k] + rest[k + 1 :], means, covariances):
                yield [covariances[name], (axis, other_axis), *others]
