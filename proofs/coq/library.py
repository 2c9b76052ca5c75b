"""The Coq text in theory/, cut into paragraphs so that a file carries only those it needs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import cast

from proofs.checker import formulas as checked
from proofs.checker.lemmas import LEMMAS
from proofs.coq.formulas import CoqPrinter
from proofs.coq.indices import REALS
from proofs.formula.tree import (
    Aggregate,
    BoundVariable,
    Comparison,
    Expr,
    If,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    symbols,
    walk,
)

_DECLARATION = re.compile(
    r"^(?:Lemma|Definition|Inductive|Ltac|Record) (\w+)(?! ::=)\b|'(If)'|^  (origin|dot) :", re.M
)
_PARTS = ("definitions", "spaces", "rules", "lemmas", "sums", "links", "facts")
_DEFINITIONS, _ABOUT_VECTORS = ("definitions", "spaces"), ("spaces", "links", "facts")
_K = BoundVariable("k")
_COMMENT = re.compile(r"\(\*.*?\*\)", re.S)


@dataclass(frozen=True)
class Paragraph:
    text: str
    declares: frozenset[str]
    is_definition: bool
    """Whether statements may mention it, so that a reader has to check it."""


@cache
def patterns(lemma: str) -> tuple[Rel, ...]:
    """The premises and then the conclusion of one of the checker's lemmas."""
    return tuple(map(_relation, (*LEMMAS[lemma].premises, LEMMAS[lemma].conclusion)))


def _relation(pattern: checked.Relation) -> Rel:
    return Rel(cast("Comparison", pattern.op), _formula(pattern.left), _formula(pattern.right))


def _formula(pattern: checked.Formula) -> Expr:
    match pattern:
        case checked.Rational(value):
            return Num(value)
        case checked.Parameter(letter):
            return Sym(letter)
        case checked.BinderDepth():
            return _K
        case checked.Aggregation(op, body, low, high):
            return Over(cast("Aggregate", op), _formula(body), _K, _formula(low), _formula(high))
        case checked.Application("f", (argument,)):
            return TermAt("f", _formula(argument))
        case checked.Application(op, args):
            return Op(op, tuple(map(_formula, args)))
        case checked.Conditional(condition, then, otherwise):
            return If(_relation(condition), _formula(then), _formula(otherwise))
    raise TypeError(f"not part of a listed lemma: {pattern!r}")


def letters(lemma: str) -> list[str]:
    """The variables of one of the checker's lemmas, in the order in which Coq takes them."""
    return sorted(symbols(*patterns(lemma)))


def has_summand(lemma: str) -> bool:
    """Whether it is about any `f(k)`. Coq takes that before the letters."""
    return any(isinstance(part, TermAt) for part in walk(*patterns(lemma)))


def listed_statement(lemma: str) -> str:
    """One of the checker's lemmas, printed from the very pattern that the checker applies."""
    printer = CoqPrinter({Term("f"): "f", **{Sym(x): x for x in letters(lemma)}}, REALS)
    lines = [
        *(f"integer {letter}" for letter in LEMMAS[lemma].integers),
        *(f"numeral {letter}" for letter in LEMMAS[lemma].numerals),
        *map(printer.relation, patterns(lemma)),
    ]
    summand = " (f : R -> R)" * has_summand(lemma)
    return f"Lemma {lemma}{summand} ({' '.join(letters(lemma))} : R) :\n  {' -> '.join(lines)}."


@cache
def paragraphs(with_vectors: bool = False) -> tuple[Paragraph, ...]:
    """The whole theory. A paragraph uses only those before it, and the first has the imports."""
    found = []
    for part in (part for part in _PARTS if with_vectors or part not in _ABOUT_VECTORS):
        text = files("proofs.coq").joinpath(f"theory/{part}.v").read_text(encoding="utf-8")
        text = re.sub(r"Lemma (\w+) LISTED\.", lambda match: listed_statement(match[1]), text)
        for paragraph in text.strip().split("\n\n"):
            declares = frozenset(map("".join, _DECLARATION.findall(paragraph)))
            found.append(Paragraph(paragraph, declares, part in _DEFINITIONS))
    return tuple(found)


def needed_by(text: str, with_vectors: bool = False) -> list[Paragraph]:
    # The infix + and * on signed terms have no name to be found by.
    words = _words(text) | {"signed_sum", "signed_product"}
    if "R_induction" in words or with_vectors:
        words |= {"some_integer"}  # teaches `restate` about indices that are reals
    needed = _closure(words, with_vectors)
    if any("power" in paragraph.declares for paragraph in needed):
        needed = _closure(words | {"power_is_pow"}, with_vectors)  # teaches `restate` about powers
    return needed


def _closure(wanted: Iterable[str], with_vectors: bool) -> list[Paragraph]:
    imports, *rest = paragraphs(with_vectors)
    words, needed = set(wanted), []
    for paragraph in reversed(rest):
        if paragraph.declares & words:
            words |= _words(paragraph.text)
            needed.append(paragraph)
    return [imports, *reversed(needed)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w']+", _COMMENT.sub("", text)))
