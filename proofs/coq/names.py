"""Coq identifiers for the user's names. Nothing else of the user's text reaches a Coq file."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofs.coq.formulas import FUNCTIONS, key
from proofs.coq.library import paragraphs
from proofs.formula.tree import BoundVariable, Expr, Named, Over, Rel, Sym, T, Term, TermAt, walk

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


def label(kind: str, number: int) -> str:
    """The name of a hypothesis or a fact."""
    return f"{kind}_{number}"


def about(kind: str, variable: str) -> str:
    """The name of a hypothesis about a variable. No user's name has a prime inside it."""
    return f"{kind}'{variable}"


def identifier(name: str) -> str:
    """The name itself where Coq allows. A reserved word gets a prime, which no user's name has."""
    word = "_".join(re.findall(r"[A-Za-z0-9_]+", name))
    if not re.match(r"_*[A-Za-z]", word):
        word = f"x{word}"
    reserved = (
        word in f"{_KEYWORDS} {_USED_IN_PROOFS} {_CONSTRUCTORS}".split()
        or word in FUNCTIONS.values()
        or _LABEL.fullmatch(word)
        or any(word in paragraph.declares for paragraph in paragraphs())
    )
    return f"{word}'" if reserved else word


def name_all(nodes: Iterable[Expr | Rel], index: str) -> dict[Expr, str]:
    """A different identifier for the index and for each thing in the formulas that has a name."""
    every = [part.variable if isinstance(part, Over) else part for part in walk(*nodes)]
    found = [p for p in every if isinstance(p, Sym | Term | TermAt | Named | BoundVariable)]
    found.sort(key=lambda part: isinstance(part, BoundVariable))  # These give way to the others.
    wanted: dict[Expr, str] = {T: index, **{key(part): part.name for part in found}}
    names: dict[Expr, str] = {}
    # Names that Coq takes as they are choose first.
    for expr in sorted(wanted, key=lambda expr: identifier(wanted[expr]) != wanted[expr]):
        name = identifier(wanted[expr])
        while name in names.values():
            name += "'"
        names[expr] = name
    return names
