"""One draw of a problem's independent random variables, and expectations over it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from proofs.derivation.gaussian import Gaussian, NeedsCovariance
from proofs.derivation.vectors import UNIT, Vector, dot, gradient, products, put
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.laws import Law
from proofs.laws.conditions import Facts
from proofs.laws.law import X
from proofs.symbolic import Scalar, factored, from_sympy, grouped, symbol

MAX_ORDER = 64


@dataclass(frozen=True)
class Sample:
    scalars: Mapping[str, Law]
    gaussians: Mapping[str, Gaussian]
    facts: Facts
    dimension: int | None = None
    """When given, every covariance is a multiple of the identity in this dimension."""

    def variables(self, value: Scalar) -> list[Scalar]:
        """The random symbols in a scalar."""
        scalars = [symbol(name) for name in self.scalars if value.has(symbol(name))]
        return [*scalars, *products(value, *self.gaussians)]

    def centring(self) -> dict[str, Vector]:
        """Each random vector as its mean plus a centred vector of the same name."""
        return {name: law.centred() for name, law in self.gaussians.items()}

    def mean(self, value: Scalar) -> Scalar:
        return self.mean_of_centred(put(value, self.centring()))

    def mean_of_centred(self, centred: Scalar) -> Scalar:
        noises = products(centred, *self.gaussians)
        terms = []
        for part, outer in grouped(centred, noises).items():
            if part.has(*map(symbol, self.scalars)):
                raise _entangled(part)
            if not any(law.is_odd(part) for law in self.gaussians.values()):
                terms.append(self._over_vectors(part, self._over_scalars(outer)))
        return sympy.Add(*terms)

    def mean_vector(self, vector: Vector) -> Vector:
        """E v is the gradient in u of E⟨u, v⟩."""
        if UNIT in vector.parts:
            return vector.map(lambda coordinate: factored(self.mean(coordinate)))
        probe = "any vector"
        return gradient(self.mean(dot(Vector.named(probe), vector)), probe).map(factored)

    def _over_vectors(self, part: Scalar, outer: Scalar) -> Scalar:
        try:
            for law in self.gaussians.values():
                part = law.expect(part, self.dimension)
        except NeedsCovariance:
            if factored(outer) != 0:  # A term that cancels needs no mean.
                raise
        return outer * part

    def _over_scalars(self, value: Scalar) -> Scalar:
        groups = grouped(value, self.variables(value)).items()
        return sympy.Add(*(outer * self._product(part) for part, outer in groups))

    def _product(self, product: Scalar) -> Scalar:
        """By independence, the mean of a product of functions of one variable each."""
        rest = product if product.is_polynomial() else sympy.separatevars(product)
        result = sympy.S.One
        for variable in self.variables(product):
            rest, factor = rest.as_independent(variable, as_Add=False)
            if len(self.variables(factor)) > 1:
                raise _entangled(factor)
            if any(
                power.exp.is_Number and abs(power.exp) > MAX_ORDER
                for power in factor.atoms(sympy.Pow)
            ):
                raise InputError(f"a moment of `{variable}` is past the limit of order {MAX_ORDER}")
            if factor != 1:
                function = factor.xreplace({variable: X})
                result *= self.scalars[variable.name].mean_of(function, self.facts)
        return result * rest


def _entangled(factor: Scalar) -> InputError:
    return InputError(
        f"`{text(from_sympy(factor))}` has no exact mean: "
        "write it as a sum of products of functions of one random variable each"
    )
