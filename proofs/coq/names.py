"""Coq identifiers for the user's names. Nothing else of the user's text reaches a Coq file."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofs.coq.formulas import FUNCTIONS, key
from proofs.coq.library import paragraphs
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    MapName,
    Named,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    VectorName,
    walk,
)

_KEYWORDS = """
    as at by cofix else end exists exists2 fix for forall fun if in let ltac match mod return then
    until using where with IF Prop SProp Set Type Axiom CoFixpoint Definition Fixpoint Hypothesis
    Parameter Theorem Variable
"""
_USED_IN_PROOFS = """
    R Z nat INR IZR sqrt exp eq_refl eq_sym conj proj1 proj2 Rle_or_lt Rlt_irrefl earlier in_range
"""
_CONSTRUCTORS = "Zero Nonnegative Positive is_zero is_nonnegative is_positive hiding"
_LABEL = re.compile(r"(fact|case|lemma|when|assume|initial|step|always|known|whole)_m?\d+")
_WITH_VECTORS = re.compile(
    r"(line|link|scalars|assumed)_\d+|R(plus|mult|div|inv|opp|le|lt)|eq|list|nil|plus_IZR"
)


def label(kind: str, number: int) -> str:
    """The name of a hypothesis or a fact."""
    return f"{kind}_{number}"


def about(kind: str, variable: str) -> str:
    """The name of a hypothesis about a variable. No user's name has a prime inside it."""
    return f"{kind}'{variable}"


def identifier(name: str, with_vectors: bool = False) -> str:
    """The name itself where Coq allows. A reserved word gets a prime, which no user's name has."""
    word = "_".join(re.findall(r"[A-Za-z0-9_]+", name))
    if not re.match(r"_*[A-Za-z]", word):
        word = f"x{word}"
    reserved = (
        word in f"{_KEYWORDS} {_USED_IN_PROOFS} {_CONSTRUCTORS}".split()
        or word in FUNCTIONS.values()
        or _LABEL.fullmatch(word)
        or (with_vectors and _WITH_VECTORS.fullmatch(word))
        or any(word in paragraph.declares for paragraph in paragraphs(with_vectors))
    )
    return f"{word}'" if reserved else word


def name_all(
    nodes: Iterable[Expr | Rel], index: str, with_vectors: bool = False
) -> dict[Expr, str]:
    """A different identifier for the index and for each thing in the formulas that has a name."""
    every = [part.variable if isinstance(part, Over) else part for part in walk(*nodes)]
    named = Sym | Term | TermAt | Named | BoundVariable | VectorName | MapName
    found = [part for part in every if isinstance(part, named)]
    found.sort(key=lambda part: isinstance(part, BoundVariable))  # These give way to the others.
    wanted: dict[Expr, str] = {T: index, **{key(part): part.name for part in found}}
    allowed = {expr: identifier(name, with_vectors) for expr, name in wanted.items()}
    names: dict[Expr, str] = {}
    # Names that Coq takes as they are choose first.
    for expr in sorted(wanted, key=lambda expr: allowed[expr] != wanted[expr]):
        name = allowed[expr]
        while name in names.values():
            name += "'"
        names[expr] = name
    return names
