"""A study as it was read: parsed and checked for form, with nothing derived yet.

`[define]` names are already `Named` nodes. The names that a `[problem]` derives (`N`, `W`, `Y0`)
and its functions (`mean`, `norm`) are still plain; `proofs.claims` gives them their meaning.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar

from proofs.formula.tree import Expr, Op, Rel, symbols, walk
from proofs.study.conjecture import Recurrence
from proofs.study.setting import Setting
from proofs.study.spelling import Spelling
from proofs.views import Part, Printable, viewed

Holder = TypeVar("Holder")
StepRule = Expr | Literal["optimal", "any"]
Status = Literal["proved", "refuted", "undecided"]
Place = tuple[str, tuple[Expr | Rel, ...]]
DERIVED_NAMES = frozenset({"N", "W", "Y0", "F", "w", "w_star"})
DERIVED_SEQUENCES = frozenset({"Y", "eta", "Y_optimal"})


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

    @property
    def is_scalar(self) -> bool:
        """Whether w is a number, as in (w - z)^2/2: it stands in no norm or inner product."""
        parts = walk(self.component)
        products = (x for x in parts if isinstance(x, Op) and x.name in ("norm", "dot"))
        return "w" in symbols(self.component) and "w" not in symbols(*products)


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
    name: str = field(default="", compare=False, repr=False)
    """That of the claim which states it, if one does."""


@dataclass(frozen=True, repr=False)
class Claim(Part):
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
    title: str = field(default="", repr=False)


@dataclass(frozen=True)
class Doubt:
    """A place where the study has a second plausible reading. A verdict must hold under both."""

    key: str
    question: str
    """Both readings, and the edit that settles which is meant."""
    other: Study
    """The whole study under the second reading. Its claims have the same names."""


@dataclass(frozen=True, repr=False)
class Study(Printable):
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
    """`[grid]`: the axes for `check`'s evidence and for figures, written as for `sweep`."""
    symbols: Mapping[str, str] = field(default_factory=dict)
    """The LaTeX to print for a name: from `[latex.symbols]`, or as the study writes it."""
    macros: Mapping[str, str] = field(default_factory=dict)
    """`[latex.macros]`: the macro name for a derived formula."""
    always: tuple[Rel, ...] = ()
    """What a `[problem]` study assumes at every t, such as a bound on `eta[t]`."""
    reals: frozenset[str] = frozenset()
    """Parameters that `real(x)` introduces, with no condition on them."""
    doubts: tuple[Doubt, ...] = ()
    warnings: tuple[str, ...] = ()
    setting: Setting | None = field(default=None, repr=False)
    """`[let]` and the assignments of `[recurrence]`, which then keeps only its other relations."""
    notation: Mapping[str, Spelling] = field(default_factory=dict, repr=False)
    """How the paper writes a sequence, a declared thing, or a name that is more than a symbol."""
    indices_above: bool = field(default=False, repr=False)
    """Whether the paper writes x^k rather than x_k."""

    def __repr__(self) -> str:
        return f"<Study {self.origin}: {len(self.claims)} claim{'s' * (len(self.claims) != 1)}>"

    def __str__(self) -> str:
        return str(viewed("proofs.study.listing:listing", self))

    def _repr_markdown_(self) -> str:
        return str(viewed("proofs.latex.cells:study_cell", self))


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


def claim_key(name: str) -> str:
    return f'claim "{name}"' if name.isprintable() else f"claim {name!r}"


def nodes_of(found: Iterable[Place]) -> list[Expr | Rel]:
    return [node for _, nodes in found for node in nodes]


def places(study: Study) -> Iterator[Place]:
    """All formulas of the study, under their keys."""
    yield from ((f"define.{name}", (body,)) for name, body in study.defines.items())
    yield "assume", study.assume
    yield from model_places(study)
    for claim in study.claims:
        yield from claim_places(claim)


def with_lines(study: Study) -> Recurrence | None:
    """The recurrence with each line as an equation, for what asks only where names occur."""
    recurrence = study.recurrence
    if recurrence is None or study.setting is None:
        return recurrence
    lines = [(own.term.fixed, Rel("==", own.term, own.value)) for own in study.setting.lines]
    return replace(
        recurrence,
        initial=(*(line for fixed, line in lines if fixed), *recurrence.initial),
        step=(*(line for fixed, line in lines if not fixed), *recurrence.step),
    )


def model_places(study: Study) -> Iterator[Place]:
    for declaration in study.setting.declarations if study.setting else ():
        yield f"let.{declaration.name}", tuple(a for p in declaration.properties for a in p.args)
    if recurrence := with_lines(study):
        yield "recurrence.initial", recurrence.initial
        yield "recurrence.step", recurrence.step
        yield "recurrence.always", recurrence.always
    if problem := study.problem:
        yield "problem.component", (problem.component,)
        yield "problem.start", _formulas(problem.start)
        yield "problem.Y0", _formulas(problem.initial_error)
        yield from ((f"problem.random.{name}", (law,)) for name, law in problem.random.items())
        yield "problem.always", study.always
    if algorithm := study.algorithm:
        yield "algorithm.step", _formulas(algorithm.step)
        yield from ((f"algorithm.{key}", (value,)) for key, value in algorithm.settings.items())


def claim_places(claim: Claim) -> Iterator[Place]:
    key = claim_key(claim.name)
    yield f"{key}.statement", claim.statement
    yield f"{key}.when", claim.when
    yield f"{key}.always", claim.always
    yield f"{key}.step", _formulas(claim.step)
    yield from ((f"{key}.invariant", hint.statement + hint.when) for hint in claim.invariants)


def _formulas(value: object) -> tuple[Expr, ...]:
    return (value,) if isinstance(value, Expr) else ()
