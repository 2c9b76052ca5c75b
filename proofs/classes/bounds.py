"""Bounds on γ_t(F, A), and the factors between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import sympy

from proofs.classes.definitions import (
    ALGORITHM_CLASSES,
    FUNCTION_CLASSES,
    AlgorithmClass,
    FunctionClass,
    Rate,
)
from proofs.classes.transfer import Basis, Side
from proofs.formula.tree import Expr, Rel, Sym, T
from proofs.symbolic import INDEX, from_sympy, to_sympy
from proofs.views import Part

UNIT = Sym("N") / (Sym("mu") ** 2 * T)
"""Every bound here is a multiple of it as t grows."""


@dataclass(frozen=True)
class Entry:
    """A bound holds for each of these classes of functions with each of these of algorithms."""

    functions: tuple[FunctionClass, ...]
    algorithms: tuple[AlgorithmClass, ...]
    basis: Basis


@dataclass(frozen=True, repr=False)
class Bound(Part):
    name: str
    side: Side
    origin: str
    """`old`, `poster` or `new`."""
    formula: Expr
    """In t, the dimension d and the constants of the classes."""
    when: tuple[Rel, ...]
    rates: Mapping[Rate, Basis]
    asymptotic: bool = False
    """Whether it is known only as t grows."""

    @cached_property
    def constant(self) -> Expr:
        return limit(self.formula / UNIT)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The rates, gathered into the fewest rows, the strongest first."""
        rows: dict[tuple[Basis, tuple[AlgorithmClass, ...]], list[FunctionClass]]
        rows = defaultdict(list)
        for functions in FUNCTION_CLASSES:
            by_basis = defaultdict(list)
            for algorithms in ALGORITHM_CLASSES:
                if basis := self.rates.get(Rate(functions, algorithms)):
                    by_basis[basis].append(algorithms)
            for basis, found in by_basis.items():
                rows[basis, tuple(found)].append(functions)
        entries = (Entry(tuple(fs), found, basis) for (basis, found), fs in rows.items())
        return tuple(sorted(entries, key=lambda entry: entry.basis.weakness))


@dataclass(frozen=True, repr=False)
class Factor(Part):
    """How many times one bound is another."""

    larger: Bound
    smaller: Bound
    value: Expr
    basis: Basis
    when: tuple[Rel, ...] | None = None
    """It is a limit. Unless this is None, the ratio is also at most `value` wherever this holds."""

    @property
    def name(self) -> str:
        return f"{self.larger.name} / {self.smaller.name}"


def limit(ratio: Expr) -> Expr:
    """The limit as t grows. Parameters and abbreviations are taken to be positive constants."""
    value = to_sympy(ratio, keep_names=True)
    positive = {name: sympy.Dummy(name.name, positive=True) for name in value.free_symbols}
    found = sympy.limit(value.xreplace(positive), positive.get(INDEX, INDEX), sympy.oo)
    return from_sympy(sympy.factor(found.xreplace({new: old for old, new in positive.items()})))
