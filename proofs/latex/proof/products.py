"""Products whose factors are all known not to be negative."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod

from proofs.certificate.proof import Fact
from proofs.formula.ratio import Ratio
from proofs.latex.proof.dependencies import is_quoted


@dataclass(frozen=True, eq=False)
class Quantity:
    """Something non-negative. It is the gap of `fact`, divided by `cofactor` if there is one."""

    value: Ratio
    strict: bool
    routine: bool
    fact: Fact | None = None
    cofactor: Product | None = None
    root: Ratio | None = None
    """For a square, what it is the square of."""
    parts: tuple[Quantity, ...] | None = None
    """For a sum whose terms each have a routine sign: the quantities in those terms."""

    @property
    def is_cited(self) -> bool:
        """Whether it is a hypothesis or a lemma, rather than something that needs a proof."""
        return not self.routine and self.fact is not None and is_quoted(self.fact)

    @property
    def essentials(self) -> tuple[Quantity, ...]:
        """The signs that a reader needs to be told in order to see this one."""
        if self.parts is None:
            return (self,)
        return tuple(essential for part in self.parts for essential in part.essentials)


@dataclass(frozen=True)
class Product:
    """An evidently non-negative coefficient, times powers of quantities."""

    coefficient: Ratio
    strict: bool = True
    powers: Mapping[Quantity, int] = field(default_factory=dict)

    def __mul__(self, other: Product) -> Product:
        both = {**self.powers, **other.powers}
        powers = {q: n for q in both if (n := self.powers.get(q, 0) + other.powers.get(q, 0))}
        return Product(self.coefficient * other.coefficient, self.strict and other.strict, powers)

    def __pow__(self, exponent: int) -> Product:
        if exponent == 1:
            return self
        powers = {q: power * exponent for q, power in self.powers.items() if exponent}
        return Product(self.coefficient**exponent, self.strict, powers)

    @property
    def value(self) -> Ratio:
        return prod((q.value**n for q, n in self.powers.items()), start=self.coefficient)

    @property
    def routine(self) -> bool:
        return all(quantity.routine for quantity in self.powers)
