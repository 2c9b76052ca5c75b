"""A study as it was read: parsed and checked for form, with nothing derived yet.

`[define]` names are already `Named` nodes. The names that a `[problem]` derives (`N`, `W`, `Y0`)
and its functions (`mean`, `norm`) are still plain; `proofs.claims` gives them their meaning.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar

from proofs.formula.tree import Expr, Rel
from proofs.study.conjecture import Recurrence

Holder = TypeVar("Holder")
StepRule = Expr | Literal["optimal", "any"]
Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Problem:
    component: Expr
    random: Mapping[str, Expr]
    """Each variable's law, such as `Op("uniform", (a, b))`."""
    start: Expr | None = None
    initial_error: Expr | None = None
    """The key `Y0`. Exactly one of it and `start` is given."""
    isotropic: bool = False
    """Whether the study states that each covariance is a multiple of the identity."""


@dataclass(frozen=True)
class Algorithm:
    step: StepRule = "optimal"
    method: str = "sgd"
    settings: Mapping[str, Expr] = field(default_factory=dict)
    """The other keys, such as `momentum`. A word, as in `average = "uniform"`, is a `Sym`."""


@dataclass(frozen=True)
class Hint:
    """A statement to prove on the way to a claim."""

    statement: tuple[Rel, ...]
    when: tuple[Rel, ...] = ()


@dataclass(frozen=True)
class Claim:
    name: str
    statement: tuple[Rel, ...]
    when: tuple[Rel, ...] = ()
    integers: frozenset[str] = frozenset()
    """Parameters that `when` marks with `integer(K)`."""
    step: StepRule | None = None
    uses: tuple[str, ...] = ()
    """Earlier claims to build on."""
    invariants: tuple[Hint, ...] = ()
    note: str = ""
    expect: Status | None = None
    always: tuple[Rel, ...] = ()
    """Further hypotheses of this claim alone, which hold at every t."""
    pointwise: bool = False
    """Whether the claim has the key `always`, so that its `when` is surely about one t."""
    constants: frozenset[str] = frozenset()
    """Names like the C of `… ≤ C/t, where C > 0`, which may be meant for some value, not all."""


@dataclass(frozen=True)
class Doubt:
    """A place where the study has a second plausible reading. A verdict must hold under both."""

    key: str
    question: str
    """Both readings, and the edit that settles which is meant."""
    other: Study
    """The whole study under the second reading. Its claims have the same names."""


@dataclass(frozen=True)
class Study:
    origin: str
    """What messages call the study: its path as given, or its bundled name."""
    title: str = ""
    source: str = ""
    index: str = "t"
    assume: tuple[Rel, ...] = ()
    integers: frozenset[str] = frozenset()
    defines: Mapping[str, Expr] = field(default_factory=dict)
    problem: Problem | None = None
    algorithm: Algorithm | None = None
    """Present exactly when `problem` is."""
    recurrence: Recurrence | None = None
    claims: tuple[Claim, ...] = ()
    values: Mapping[str, Fraction] = field(default_factory=dict)
    """`[values]`: what a parameter is worth in numeric commands when nothing else sets it."""
    grid: Mapping[str, str] = field(default_factory=dict)
    """`[grid]`: the axes for `check`'s evidence and for figures, written as for `--grid`."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """`[latex.symbols]`: the LaTeX to print for a name."""
    macros: Mapping[str, str] = field(default_factory=dict)
    """`[latex.macros]`: the macro name for a derived formula."""
    always: tuple[Rel, ...] = ()
    """What a `[problem]` study assumes at every t, such as a bound on `eta[t]`."""
    reals: frozenset[str] = frozenset()
    """Parameters that `real(x)` introduces, with no condition on them."""
    doubts: tuple[Doubt, ...] = ()
    warnings: tuple[str, ...] = ()


def everywhere(holder: Holder, change: Callable[[Any], Any]) -> Holder:
    """A study, a claim or a conjecture with each of its formulas and relations changed."""
    item: Any = holder
    if isinstance(item, Expr | Rel):
        item = change(item)
    elif is_dataclass(item) and not isinstance(item, type):
        parts = {f.name: everywhere(getattr(item, f.name), change) for f in fields(item)}
        item = replace(item, **parts)
    elif isinstance(item, tuple):
        item = tuple(everywhere(part, change) for part in item)
    elif isinstance(item, Mapping):
        item = {key: everywhere(part, change) for key, part in item.items()}
    changed: Holder = item
    return changed
