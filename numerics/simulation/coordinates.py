"""Numbers for a problem's parameters, and coordinates for its vectors and covariances."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import isclose, isfinite

import numpy as np

from numerics.arithmetic.formula import Formula
from numerics.simulation.experiment import GaussianVector
from numerics.simulation.machine.instructions import Floats
from numerics.simulation.numbers import nearest_double
from proofs.errors import InputError, argument
from proofs.formula.text import text
from proofs.formula.tree import Expr, Gram, Node, Num, Sym, expand, gram, substitute

LARGEST = 1e100
MOST_DIMENSIONS = 100_000
LARGEST_MATRIX = 1000
ROUNDING = 1e-6
"""How far numbers that were saved to a file may be from what they stand for, relatively."""


@dataclass(frozen=True)
class Coordinates:
    dimension: int
    values: Mapping[str, Fraction]
    vectors: Mapping[str, Floats]
    covariances: Mapping[str, Floats]
    """Those that the user gave."""

    def numeric(self, node: Node) -> Node:
        """The formula with numbers for its parameters."""
        return substitute(expand(node), {Sym(n): Num(value) for n, value in self.values.items()})

    def simplified(self, formula: Expr) -> Expr:
        """The formula's value, if that is rational."""
        value = Formula(formula).exact(self.values)
        return self.numeric(formula) if value is None else Num(value)

    def number(self, formula: Expr) -> float:
        value = nearest_double(self.numeric(formula))
        if not (isfinite(value) and abs(value) < LARGEST):
            raise InputError(
                f"at these values {text(formula)} is undefined, or beyond the {LARGEST:g} that a "
                f"simulation can work with. Choose others with {argument('values')}"
            )
        return value

    def vector(self, coefficients: Mapping[str, Expr]) -> Floats:
        parts = (self.number(c) * self.vectors[name] for name, c in coefficients.items())
        return sum(parts, np.zeros(self.dimension))

    def gaussian(self, name: str, mean: Mapping[str, Expr], trace: Expr) -> GaussianVector:
        total = self.number(trace)
        try:
            root = covariance_root(self.covariances.get(name), total, self.dimension)
        except InputError as error:
            raise error.at(key=f"{argument('covariance')} {name}") from None
        return GaussianVector(self.vector(mean), root)


def covariance_root(covariance: Floats | None, trace: float, dimension: int) -> Floats:
    """R with RRᵀ = Σ. By default Σ is a multiple of the identity."""
    if covariance is None:
        return np.full(dimension, np.sqrt(trace / dimension))
    if covariance.shape not in ((dimension,), (dimension, dimension)):
        raise InputError(
            f"found {' × '.join(map(str, covariance.shape))} numbers, but in dimension {dimension} "
            f"Σ is {dimension} variances or a {dimension} × {dimension} matrix"
        )
    if covariance.ndim == 1:
        variances, axes = covariance, None
    else:
        variances, axes = _principal_axes(covariance)
    if variances.min() < -ROUNDING * abs(variances).max():
        raise InputError(
            f"Σ is not positive semi-definite: it has the eigenvalue {variances.min():g}"
        )
    if abs(variances.sum() - trace) > ROUNDING * trace:
        raise InputError(
            f"the trace of Σ is {variances.sum():.10g}, but the study's is {trace:.10g}. "
            f"Rescale Σ, or give the study that trace with {argument('values')}"
        )
    deviations: Floats = np.sqrt(variances.clip(0))
    # Of all roots, only the symmetric one does not depend on how the axes were chosen.
    return deviations if axes is None else axes * deviations @ axes.T


def _principal_axes(covariance: Floats) -> tuple[Floats, Floats]:
    if len(covariance) > LARGEST_MATRIX:
        raise InputError(f"a full Σ may have {LARGEST_MATRIX:,} rows. Give a diagonal one")
    if abs(covariance - covariance.T).max() > ROUNDING * abs(covariance).max():
        raise InputError("Σ is not symmetric. Give the whole matrix, not a triangle or a factor")
    return np.linalg.eigh(covariance)


def vectors_with(gram: Floats, dimension: int) -> Floats:
    """Rows with these inner products. The first that is not 0 points along (1, ..., 1)."""
    # Cholesky's method, passing over the vectors that add no direction.
    vectors, rest, used = np.zeros((len(gram), dimension)), gram.copy(), 0
    lengths = np.sqrt(gram.diagonal())
    for k in range(len(gram)):
        if rest[k, k] > 1e-12 * gram[k, k]:
            if used == dimension:
                message = f"no vectors in dimension {dimension} have these norms and inner products"
                advice = f"Raise it, or change them with {argument('values')}"
                raise InputError(f"{message}. {advice}", key=argument("dim"))
            column = rest[k] / np.sqrt(rest[k, k])
            wave = np.cos(np.pi * used * (np.arange(dimension) + 0.5) / dimension)
            vectors += np.outer(column, wave / np.linalg.norm(wave))
            rest, used = rest - np.outer(column, column), used + 1
    if (abs(rest) > ROUNDING * np.outer(lengths, lengths)).any():
        raise InputError("no vectors have these norms and inner products", key=argument("values"))
    return vectors


def products_of(
    vectors: Mapping[str, Floats], entries: list[Gram], given: Mapping[str, Fraction]
) -> dict[str, Fraction]:
    """The norms and inner products of these vectors. Those that are also given must agree."""
    found = {}
    for entry in entries:
        name, (a, b) = entry.name, entry.vectors
        value = float(np.linalg.norm(vectors[a]) if a == b else vectors[a] @ vectors[b])
        if not isclose(given.get(name, value), value, rel_tol=ROUNDING):
            advice = f"Leave out {argument('values', f'{name}=...')}"
            message = f"the coordinates give {name} = {value:.10g}. {advice}"
            raise InputError(message, key=argument("vectors"))
        found[name] = given.get(name, Fraction(repr(value)))
    return found


def vectors_for(
    names: tuple[str, ...], values: Mapping[str, Fraction], dimension: int
) -> dict[str, Floats]:
    """Vectors that have these values for their norms and inner products."""
    matrix = np.zeros((len(names), len(names)))
    for (i, a), (j, b) in combinations_with_replacement(enumerate(names), 2):
        value = values[gram(a, b).name]
        if abs(value) > LARGEST or (a == b and value < 0):
            message = f"{gram(a, b).name} is out of range: it cannot be {value}"
            raise InputError(message, key=argument("values"))
        matrix[i, j] = matrix[j, i] = value**2 if a == b else value
    return dict(zip(names, vectors_with(matrix, dimension), strict=True))
