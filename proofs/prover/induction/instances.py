"""The indices at which a relation speaks of a given term or sum, and when two such are equal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product

from proofs.budget import OutOfWork
from proofs.formula.equations import guess_line
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    ZERO,
    Expr,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    at,
    depends_on_index,
    lift,
    offset_by,
    split_offset,
    terms,
    whole_number,
)
from proofs.prover.induction.opaque import computed
from proofs.study.running_sums import canonical

Indexed = Term | TermAt | Over


def indexed(*relations: Rel) -> list[Indexed]:
    return [*terms(*relations), *computed(*relations)]


def _indices(node: Indexed) -> tuple[Expr, ...]:
    if isinstance(node, Over):
        return node.low, node.high
    if isinstance(node, TermAt):
        return (node.index,)
    return (lift(node.offset) if node.fixed else T + node.offset if node.offset else T,)


def _kind(node: Expr) -> object:
    if isinstance(node, Over):
        return canonical(replace(node, low=ZERO, high=ZERO))
    return node.name if isinstance(node, Term | TermAt) else None


def meeting_indices(patterns: Sequence[Indexed], wanted: Sequence[Indexed]) -> list[Expr]:
    """The values of t at which one of the patterns is one of the wanted nodes.

    Where both are plain terms, the ordinary positions already have it.
    """
    found: list[Expr] = []
    for pattern, node in product(patterns, wanted):
        if pattern.name == node.name and not (isinstance(pattern, Term) and isinstance(node, Term)):
            for own, other in zip(_indices(pattern), _indices(node), strict=False):
                with suppress(OutOfWork):
                    found += [
                        e for e in _solved(own, other) if _kind(at(pattern, e)) == _kind(node)
                    ]
    return list(dict.fromkeys(found))


def _solved(own: Expr, other: Expr) -> Iterator[Expr]:
    """The t at which `own` is `other`, if that is an integer by its form."""
    (base, offset), (rest, number) = split_offset(own), split_offset(other)
    if base == T:
        yield lift(number - offset) if rest is None else offset_by(rest, number - offset)
        return
    ring = Ring()
    if (line := guess_line(ring, own, T)) and not depends_on_index(*line):
        value = ring.ratio((other - line[1]) / line[0])
        if value.bottom.is_one() and all(c.denominator == 1 for c in value.top.coeffs()):
            yield ring.quotient(value)


def coincidences(nodes: Sequence[Indexed], pinned: bool) -> Iterator[tuple[Rel, tuple[Rel, ...]]]:
    """a == b, with the equations between indices under which that holds.

    A term at t is compared with a numbered one only if t is `pinned` to a number.
    """
    for a, b in combinations(dict.fromkeys(nodes), 2):
        plain = isinstance(a, Term) and isinstance(b, Term)
        if _kind(a) != _kind(b) or (
            plain and not (pinned and depends_on_index(a) != depends_on_index(b))
        ):
            continue
        pairs = zip(_indices(a), _indices(b), strict=True)
        equations = tuple(Rel("==", i, j) for i, j in pairs if i != j)
        if equations and not any(Ring().ratio(r.left - r.right).constant for r in equations):
            yield Rel("==", a, b), equations


def pinned_terms(statement: Sequence[Rel], when: Sequence[Rel]) -> tuple[Term, ...]:
    """The terms of a statement at the index n, if a condition is t == n."""
    sides = [
        r.right if r.left == T else r.left for r in when if r.op == "==" and T in (r.left, r.right)
    ]
    numbers = [n for n in map(whole_number, sides) if n is not None]
    return terms(*(at(relation, n) for n in numbers for relation in (*statement, *when)))
