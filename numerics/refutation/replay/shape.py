"""Hypotheses whose shape depends on integer parameters, as `eta[t] <= 2*eta[t + E]` does.

Which terms they tie together is known only once those parameters have values.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from numerics.refutation.replay.aggregates import aggregates, written_out
from numerics.refutation.replay.valuation import Valuation
from proofs.formula.tree import (
    Expr,
    Op,
    Over,
    Rel,
    Sym,
    T,
    TermAt,
    at,
    depends_on_index,
    free_variables,
    lift,
    offset_by,
    rewrite,
    sequence_names,
    substitute,
    symbols,
    term_at,
    walk,
)
from proofs.study.conjecture import Conjecture, Recurrence


def formulas(conjecture: Conjecture) -> tuple[Rel, ...]:
    hypotheses = (*conjecture.assume, *conjecture.recurrence.relations)
    return (*hypotheses, *conjecture.when, *conjecture.statement)


def shaping_parameters(conjecture: Conjecture) -> tuple[str, ...]:
    places = (x for node in walk(*conjecture.recurrence.relations) for x in _places(node))
    names = symbols(*(x for x in places if _constant_part(x) is not None))
    return tuple(name for name in names if name in conjecture.integers)


def shaped(recurrence: Recurrence, values: Mapping[str, int]) -> Recurrence:
    """The same recurrence where the parameters have these values, with the terms that it names."""
    numbers: dict[Expr, Expr] = {Sym(name): lift(value) for name, value in values.items()}

    def settled(index: Expr) -> Expr:
        if (part := _constant_part(index)) is None or not set(symbols(part)) <= set(values):
            return index
        value = Valuation().value(substitute(part, numbers), 0)
        if value is None or value.rational is None or value.rational.denominator > 1:
            return index
        whole = int(value.rational)
        return offset_by(T, whole) if depends_on_index(index) else lift(whole)

    def rule(x: Expr) -> Expr:
        if isinstance(x, Over) and sequence_names(x.body):
            return Over(x.name, x.body, x.variable, settled(x.low), settled(x.high))
        return term_at(x.name, settled(x.index)) if isinstance(x, TermAt) else x

    def each(relations: tuple[Rel, ...], *, once: bool = False) -> tuple[Rel, ...]:
        def plain(relation: Rel) -> Rel:
            there = at(relation, recurrence.start) if once else relation
            return written_out(rewrite(there, rule), recurrence.start)

        return tuple(plain(r) if aggregates(r) else r for r in relations)

    initial, step, always = recurrence.initial, recurrence.step, recurrence.always
    return replace(
        recurrence, initial=each(initial, once=True), step=each(step), always=each(always)
    )


def _places(node: Expr | Rel) -> Iterator[Expr]:
    if isinstance(node, TermAt):
        yield node.index
    elif isinstance(node, Over) and sequence_names(node.body):
        yield from (node.high,) if depends_on_index(node.high) else (node.low, node.high)


def _constant_part(index: Expr) -> Expr | None:
    """c, if the index is c or t + c for a formula c in the parameters."""

    def summands(x: Expr) -> list[Expr]:
        return (
            [y for a in x.args for y in summands(a)] if isinstance(x, Op) and x.name == "+" else [x]
        )

    parts = summands(index)
    if T in parts:
        parts.remove(T)
    varies = depends_on_index(*parts) or free_variables(*parts) or sequence_names(*parts)
    return None if varies else sum(parts, lift(0))
