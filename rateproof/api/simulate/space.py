"""Give a problem's parameters their values, and its vectors their coordinates."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement
from math import isclose, isfinite

import numpy as np

from numerics.arithmetic.formula import Formula
from numerics.arithmetic.values import read_values
from numerics.simulation.experiment import Gaussian
from numerics.simulation.geometry import MOST_DIMENSIONS, ROUNDING, covariance_root, vectors_with
from numerics.simulation.machine.instructions import Floats
from numerics.simulation.numbers import nearest_double
from proofs.derivation.oracle import dimension_in
from proofs.derivation.places import names_in_use
from proofs.derivation.sample import Sample
from proofs.derivation.variables import DIMENSION
from proofs.derivation.vectors import Vector
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import Expr, Gram, Node, Num, Rel, Sym, expand, gram, substitute
from proofs.study.model import Study
from proofs.symbolic import from_sympy
from rateproof.arguments.arrays import Arrays, named_arrays
from rateproof.arguments.parameters import (
    NumberLike,
    Settings,
    as_spelled,
    read_integer,
    read_settings,
)

DEFAULT_DIMENSION = 10
LARGEST = 1e100


@dataclass(frozen=True)
class Choices:
    """What the user may choose about a problem, as they gave it."""

    values: Settings = None
    dimension: NumberLike | None = None
    covariance: Arrays = None
    vectors: Arrays = None


@dataclass(frozen=True)
class Space:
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
                "simulation can work with. Choose others with --set"
            )
        return value

    def vector(self, vector: Vector) -> Floats:
        parts = (self.number(from_sympy(c)) * self.vectors[n] for n, c in vector.parts.items())
        return sum(parts, np.zeros(self.dimension))

    def gaussians(self, sample: Sample) -> dict[str, Gaussian]:
        found = {}
        for name, law in sample.gaussians.items():
            trace = self.number(from_sympy(law.trace))
            try:
                root = covariance_root(self.covariances.get(name), trace, self.dimension)
            except InputError as error:
                raise error.at(key=f"--covariance {name}") from None
            found[name] = Gaussian(self.vector(law.mean), root)
        return found


def space_of(
    study: Study,
    choices: Choices,
    sample: Sample,
    constants: tuple[str, ...],
    assume: tuple[Rel, ...],
    needed: Iterable[str],
    optional: Iterable[str],
) -> Space:
    """Norms and inner products of the `constants` are 0, unless they are needed or given."""
    covariances = named_arrays(choices.covariance, [*sample.gaussians], "--covariance")
    vectors = named_arrays(choices.vectors, constants, "--vector")
    optional = list(optional)
    given = as_spelled(read_settings(choices.values), optional, "--set")
    dimension = _dimension(study, choices, given, [*covariances.values(), *vectors.values()])
    if DIMENSION in names_in_use(study) or DIMENSION in given:
        given[DIMENSION] = Fraction(dimension)
    entries = [gram(*pair) for pair in combinations_with_replacement(constants, 2)]
    products = [entry.name for entry in entries]
    if vectors:
        vectors = _all_vectors(vectors, constants, dimension)
        given |= _products(vectors, entries, given)
    optional = [*optional, *products, *given.keys() & {DIMENSION}]
    values = read_values(replace(study, assume=assume), given, needed, optional)
    values = dict.fromkeys(products, Fraction(0)) | values
    return Space(dimension, values, vectors or _vectors(constants, values, dimension), covariances)


def _dimension(
    study: Study, choices: Choices, given: Mapping[str, Fraction], arrays: list[Floats]
) -> int:
    stated = [choices.dimension, given.get(DIMENSION), *map(len, arrays)]
    stated += [study.values.get(DIMENSION), dimension_in(study.assume)]
    first = next((size for size in stated if size is not None), DEFAULT_DIMENSION)
    dimension = read_integer(first, "--dim", 1)
    if given.get(DIMENSION, dimension) != dimension:
        raise InputError(f"it differs from --set {DIMENSION}. Keep one", key="--dim")
    if dimension > MOST_DIMENSIONS:
        raise InputError(f"the limit is {MOST_DIMENSIONS:,}", key="--dim")
    return dimension


def _all_vectors(
    vectors: Mapping[str, Floats], constants: tuple[str, ...], dimension: int
) -> dict[str, Floats]:
    for name in constants:
        if name not in vectors:
            raise InputError(f"give all constant vectors or none: add {name}=...", key="--vector")
        if vectors[name].shape != (dimension,):
            message = f"{name} needs one row or column of {dimension} numbers, the dimension"
            raise InputError(message, key="--vector")
    return dict(vectors)


def _products(
    vectors: Mapping[str, Floats], entries: list[Gram], given: Mapping[str, Fraction]
) -> dict[str, Fraction]:
    found = {}
    for entry in entries:
        name, (a, b) = entry.name, entry.vectors
        value = float(np.linalg.norm(vectors[a]) if a == b else vectors[a] @ vectors[b])
        if not isclose(given.get(name, value), value, rel_tol=ROUNDING):
            message = f"the coordinates give {name} = {value:.10g}. Leave out --set '{name}=...'"
            raise InputError(message, key="--vector")
        found[name] = given.get(name, Fraction(repr(value)))
    return found


def _vectors(
    names: tuple[str, ...], values: Mapping[str, Fraction], dimension: int
) -> dict[str, Floats]:
    matrix = np.zeros((len(names), len(names)))
    for (i, a), (j, b) in combinations_with_replacement(enumerate(names), 2):
        value = values[gram(a, b).name]
        if abs(value) > LARGEST or (a == b and value < 0):
            message = f"{gram(a, b).name} is out of range: it cannot be {value}"
            raise InputError(message, key="--set")
        matrix[i, j] = matrix[j, i] = value**2 if a == b else value
    return dict(zip(names, vectors_with(matrix, dimension), strict=True))
