"""What the search for multipliers is given, and what it returns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from proofs.formula.ratio import Ratio

Form = Mapping[Hashable, Ratio]
"""Column -> coefficient. Columns are opaque: an inner product, a function value, the constant 1."""

Point = Mapping[int, Fraction]
"""A value in the parameter domain for each variable of the `Ring` that the forms mention."""


@dataclass(frozen=True)
class Premise:
    """form >= 0, or form == 0. A premise of higher cost is dropped first."""

    form: Form
    is_equation: bool = False
    cost: int = 0


@dataclass(frozen=True)
class Requirement:
    """goal + Σ unknown_j · unknowns[j] = Σ weight_i · premise_i + Σ w_k · |v_k|²."""

    goal: Form
    premises: Sequence[Premise]
    grams: Sequence[Sequence[Sequence[Form]]]
    """Symmetric matrices whose entry (a, b) is <basis_a, basis_b>. An empty form is zero."""
    unknowns: Mapping[Hashable, Form] = field(default_factory=dict)
    """Real coefficients of a potential or of a bound, shared by all requirements."""

    @property
    def forms(self) -> list[Form]:
        entries = (entry for gram in self.grams for row in gram for entry in row)
        return [self.goal, *self.unknowns.values(), *(p.form for p in self.premises), *entries]


@dataclass(frozen=True)
class Square:
    """weight · |Σ vector[a] · basis_a|², in the basis of one of the requirement's `grams`."""

    gram: int
    weight: Ratio
    vector: Sequence[Ratio]


@dataclass(frozen=True)
class Decomposition:
    """One weight for each premise, which is zero if it is not used, and the squares."""

    weights: Sequence[Ratio]
    squares: Sequence[Square]


@dataclass(frozen=True)
class Solution:
    """The unknowns, and one decomposition for each requirement."""

    unknowns: Mapping[Hashable, Ratio]
    decompositions: Sequence[Decomposition]
