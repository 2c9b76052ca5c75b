"""What a theorem about vectors speaks of: the declarations of `[let]`, and the lines of a method.

Its formulas are ordinary trees. A declared vector is a `VectorName`, a declared function, operator
or set is a `MapName`, and a vector that a line assigns is a `Term`. These `Op`s join them:

    apply(f, x)   f(x) or A(x)                 grad(f, x)   norm(v)   dot(u, v)   mean(anything)
    prox(h, eta, v)   project(C, v)   resolvent(A, eta, v)   origin()   the zero vector

`+`, `neg`, `*`, `/`, `If` and `sum` take vectors where that makes sense. The draw of a component at
step t is `Term("f_i")`, so that it moves with t. `MapName("f_i")` is one more, independent, draw.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from proofs.formula.tree import (
    Expr,
    If,
    MapName,
    Named,
    Op,
    Over,
    Rel,
    Term,
    TermAt,
    VectorName,
    at,
    shift,
    walk,
)

MapKind = Literal["function", "component", "operator", "convex_set"]
PointKind = Literal["vector", "point", "minimizer", "zero", "fixed_point"]
DRAWS = ("unbiased", "near", "bernoulli")
CHOICES = ("subgradient", "linear_minimizer")
"""A draw or a choice is an `Op` that is the whole value of a line."""
VECTOR_VALUED = frozenset(
    {"origin", "grad", "slope", "share", "prox", "project", "resolvent", "unbiased", "near"}
    | set(CHOICES)
)
ORIGIN = Op("origin", ())


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: MapKind | PointKind
    of: tuple[str, ...] = ()
    """The f of `component(f)`, the C of `point(C)`, the f, h and C of `minimizer(f + h, C)`."""
    properties: tuple[Op, ...] = ()
    """Such as `Op("smooth", (L,))` and `Op("convex", ())`."""

    @property
    def symbol(self) -> MapName | VectorName:
        """How formulas name it."""
        return MapName(self.name) if self.kind in get_args(MapKind) else VectorName(self.name)


@dataclass(frozen=True)
class Line:
    """One assignment, of a vector, a coin, or a scalar that is computed from them."""

    term: Term
    value: Expr
    first: int | None = None
    """A step's line holds at every t ≥ first. None in `initial`, where the term is fixed."""


@dataclass(frozen=True)
class Setting:
    declarations: tuple[Declaration, ...] = ()
    lines: tuple[Line, ...] = ()
    """Those of `initial` and then those of `step`, in the order in which they happen."""

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return {declaration.name: declaration for declaration in self.declarations}

    @cached_property
    def vector_sequences(self) -> frozenset[str]:
        found: set[str] = set()
        for line in self.lines:
            found |= {line.term.name} if _is_vector(line.value, self.declared, found) else set()
        return frozenset(found)

    @cached_property
    def assigned(self) -> frozenset[str]:
        return frozenset(line.term.name for line in self.lines)

    @cached_property
    def begins(self) -> dict[str, int]:
        """The first index of each assigned sequence. It may lie before or after `start`."""
        places = [(line.term.name, line.term.offset + (line.first or 0)) for line in self.lines]
        return dict(sorted(places, reverse=True))

    @property
    def formulas(self) -> Iterator[Expr]:
        for declaration in self.declarations:
            yield from (argument for listed in declaration.properties for argument in listed.args)
        for line in self.lines:
            yield from (line.term, line.value)

    def is_vector(self, formula: Expr) -> bool:
        return _is_vector(formula, self.declared, self.vector_sequences)

    def is_plain(self, *nodes: Expr | Rel) -> bool:
        """Whether the formulas speak of parameters, t and unassigned scalar sequences alone."""
        assigned = {line.term.name for line in self.lines} | self.declared.keys()
        return not any(
            isinstance(part, VectorName | MapName)
            or (isinstance(part, Term | TermAt) and part.name in assigned)
            or (isinstance(part, Op) and part.name in ("mean", "origin"))
            for part in walk(*nodes)
        )

    def value_of(self, term: Term) -> Expr | None:
        """What its line gives a term. The line of `x[t]` may be that of the step before."""
        for line in self.lines:
            step = term.offset - line.term.offset
            if line.first is None:
                if line.term == term:
                    return line.value
            elif line.term.name == term.name and not term.fixed:
                return shift(line.value, step)
            elif line.term.name == term.name and step >= line.first:
                return at(line.value, step)
        return None


def _is_vector(
    formula: Expr, declared: dict[str, Declaration], sequences: set[str] | frozenset[str]
) -> bool:
    match formula:
        case Term(name) | TermAt(name):
            return name in sequences
        case Named(_, inner) | Over(_, inner) | If(_, inner, _):
            return _is_vector(inner, declared, sequences)
        case Op("apply", (MapName(name), _)):
            return declared[name].kind == "operator"
        case Op("+" | "*" | "/" | "neg" | "mean", args):
            return any(_is_vector(argument, declared, sequences) for argument in args)
        case Op(name):
            return name in VECTOR_VALUED
    return isinstance(formula, VectorName)
