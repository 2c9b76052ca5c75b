"""A one-step inequality whose coefficients may still hold unknowns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from proofs.formula.constants import folded, joined, times
from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, Sym, shift, substitute
from proofs.one_step.search import Demand
from proofs.rates.potentials.coefficients import Combination, combined, following, simplified
from proofs.rates.potentials.method import MethodState
from proofs.study.model import Hint

Aim = Literal["simplest", "least", "largest"]


@dataclass(frozen=True)
class OneStep:
    """potential[t+1] + spent <= factor*potential[t] + added."""

    method: MethodState
    in_mean: bool
    potential: Combination
    factor: Expr = ONE
    spent: Combination = field(default_factory=dict)
    added: Combination = field(default_factory=dict)
    own_factors: Combination = field(default_factory=dict)
    """Of the measures that do not shrink by `factor`."""
    late: int = 0
    """How many of the first steps it leaves out."""

    @property
    def first(self) -> int:
        return max(self.method.finite_from(self.potential), self.method.start + self.late)

    def written(self, combination: Combination) -> Expr:
        return self.method.written(combination, in_mean=self.in_mean)

    @property
    def demand(self) -> Demand:
        later = {folded(shift(m, 1)): simplified(following(c)) for m, c in self.potential.items()}
        left = [self.written(later), self.written(self.spent)]
        groups: dict[Expr, dict[Expr, Expr]] = {}
        for measure, c in self.potential.items():
            groups.setdefault(self.own_factors.get(measure, self.factor), {})[measure] = c
        right = [times(factor, self.written(group)) for factor, group in groups.items()]
        right.append(self.written(self.added))
        return Demand(Rel("<=", _sum(left), _sum(right)), self.method.since(self.first))

    @property
    def hint(self) -> Hint:
        demand = self.demand
        return Hint((demand.relation,), demand.when)

    def given(self, values: Mapping[Sym, Expr]) -> OneStep:
        known: dict[Expr, Expr] = {**values}  # type: ignore[dict-item]

        def filled(combination: Combination) -> Combination:
            return combined((1, {m: substitute(c, known) for m, c in combination.items()}))

        return replace(
            self,
            potential=filled(self.potential),
            factor=simplified(substitute(self.factor, known)),
            spent=filled(self.spent),
            added=filled(self.added),
        )


@dataclass(frozen=True)
class Ansatz:
    """A step, and what else must hold if it is to give the claim."""

    step: OneStep
    sides: tuple[Demand, ...] = ()
    unknowns: Mapping[Sym, Aim] = field(default_factory=dict)
    may_move: bool = False
    """Whether the unknowns may depend on t. One in the potential may not."""


def unknown(number: int) -> Sym:
    return Sym(f"unknown__{number}")


def _sum(parts: list[Expr]) -> Expr:
    terms = (t for p in parts for t in (p.args if isinstance(p, Op) and p.name == "+" else (p,)))
    return joined("+", [term for term in terms if term != ZERO])
