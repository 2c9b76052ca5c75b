"""`gaussian(m, T)`: a normal vector of which only the mean and T = Tr Σ are known."""

from __future__ import annotations

from dataclasses import dataclass

import sympy

from proofs.derivation.vectors import Vector, dot, gradient, products
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.symbolic import Scalar, from_sympy, grouped


class NeedsCovariance(InputError):
    """A mean depends on more of Σ than its trace."""


@dataclass(frozen=True)
class Gaussian:
    """The vector `mean` + z. Once centred, z goes by the name of the random variable."""

    name: str
    mean: Vector
    trace: Scalar

    def centred(self) -> Vector:
        return self.mean if self.trace == 0 else self.mean + Vector.named(self.name)

    def is_odd(self, term: Scalar) -> bool:
        """Whether a product changes sign with z, so that its mean is 0."""
        flips = {item: -item for item, (a, b) in products(term, self.name).items() if a != b}
        return bool(flips and self._is_polynomial(term) and term.xreplace(flips) == -term)

    def expect(self, polynomial: Scalar, dimension: int | None) -> Scalar:
        """The mean over z. Given a dimension d, the covariance is taken to be (T/d)·I."""
        items = products(polynomial, self.name)
        if not items:
            return polynomial
        groups = grouped(polynomial, items).items()
        return sympy.Add(*(outer * self._monomial(part, dimension) for part, outer in groups))

    def _monomial(self, monomial: Scalar, dimension: int | None) -> Scalar:
        items = products(monomial, self.name)
        square = dot(Vector.named(self.name), Vector.named(self.name))
        if not items or monomial == square:
            return self.trace if items else monomial
        if self.is_odd(monomial):
            return sympy.S.Zero
        if dimension is None or not self._is_polynomial(monomial):
            raise NeedsCovariance(
                f"this needs the mean of `{text(from_sympy(monomial))}` for the centred "
                f"`{self.name}`, which Tr Σ does not determine, so no formula holds in every "
                f"dimension: let `{self.name}` enter the gradient linearly, times scalars only, "
                "or use `rateproof simulate`"
            )
        variance = self.trace / dimension
        for item, (a, b) in items.items():
            if a != b:  # Stein's identity: E ⟨u, z⟩g(z) = σ² E ⟨u, ∇g(z)⟩.
                other = Vector.named(a if b == self.name else b)
                slope = dot(other, gradient(monomial / item, self.name))
                return variance * self.expect(slope, dimension)
        order = sympy.degree(monomial) // 2  # ‖z‖²/σ² is χ² with d degrees of freedom.
        return (2 * variance) ** order * sympy.rf(sympy.Rational(dimension, 2), order)

    def _is_polynomial(self, monomial: Scalar) -> bool:
        items = products(monomial, self.name)
        norms = [item for item, (a, b) in items.items() if a == b]
        return bool(monomial.is_polynomial(*items)) and all(
            sympy.degree(monomial, norm) % 2 == 0 for norm in norms
        )
