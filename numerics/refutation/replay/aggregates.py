"""Sums, products, extrema and terms at computed indices, which are all called aggregates here.

To arithmetic an aggregate is one leaf. A choice can tie a hypothesis only through terms that stand
outside aggregates, so the identities below bring out the terms that are being chosen.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from proofs.formula.program import Program
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Node,
    Op,
    Over,
    Rel,
    T,
    Term,
    TermAt,
    children,
    fold,
    lift,
    offset_by,
    rewrite,
    split_offset,
    substitute,
    walk,
)

UNDEFINED = ONE / ZERO
OPERATOR = {"sum": "+", "prod": "*", "min_over": "min", "max_over": "max"}
EMPTY = {"sum": ZERO, "prod": ONE, "min_over": UNDEFINED, "max_over": UNDEFINED}
MAX_WRITTEN_OUT = 2000
"""The size of a formula that `written_out` may make."""


@dataclass(frozen=True)
class Presence(Expr):
    """1 if the aggregate is defined, and 0 if it certainly is not."""

    of: Expr


class SealedProgram(Program):
    """A program with aggregates as leaves."""

    def _compile(self, node: Expr | Rel) -> int:
        return self.leaf(node) if isinstance(node, Over | TermAt) else super()._compile(node)


class GuardedProgram(Program):
    """Each aggregate is divided by its `Presence`, so an undefined one is like any other."""

    def _compile(self, node: Expr | Rel) -> int:
        if isinstance(node, Over | TermAt):
            return self.op("/", self.leaf(node), self.leaf(Presence(node)), source=node)
        return super()._compile(node)


def aggregates(*nodes: Expr | Rel) -> list[Over | TermAt]:
    """Those that lie in no other."""
    return list(dict.fromkeys(x for node in nodes for x in _outermost(node)))


@lru_cache(maxsize=4096)
def _outermost(node: Expr | Rel) -> tuple[Over | TermAt, ...]:
    if isinstance(node, Over | TermAt):
        return (node,)
    return tuple(aggregates(*children(node)))


def replaced(node: Node, rule: Callable[[Over | TermAt], Expr]) -> Node:
    """The formula with its outermost aggregates passed through the rule."""

    def relation(rel: Rel) -> Rel:
        return Rel(rel.op, formula(rel.left), formula(rel.right))

    def formula(expr: Expr) -> Expr:
        match expr:
            case Over() | TermAt():
                return rule(expr)
            case Op(name, args):
                return Op(name, tuple(map(formula, args)))
            case If(condition, then, otherwise):
                return If(relation(condition), formula(then), formula(otherwise))
            case Named(name, body):
                return Named(name, formula(body))
        return expr

    if not aggregates(node):
        return node
    result: Any = relation(node) if isinstance(node, Rel) else formula(node)
    return cast("Node", result)


def newest(*nodes: Expr | Rel) -> Iterator[tuple[str, int]]:
    """(X, n) for each X[t + n] that is read, on its own or at the upper limit of a range."""
    for node in nodes:
        match node:
            case Term(name, offset, False):
                yield name, offset
            case TermAt(name, index) if split_offset(index)[0] == T:
                yield name, split_offset(index)[1]
            case Over(high=high) if split_offset(high)[0] == T:
                yield from newest(_summand(node, high))
            case _:
                yield from newest(*children(node))


def slack(rule: Expr | Rel, leads: Mapping[str, int]) -> int:
    """How many steps before t the rule at t can already be read."""
    return min((leads[name] - offset for name, offset in newest(rule)), default=0)


def peeled(node: Node, leads: Mapping[str, int], first: int) -> Node:
    """For t ≥ first, with the last term taken out of each range that ends in a new term.

    Wherever the result is defined, so is the formula, and they are equal.
    """

    def rule(x: Over | TermAt) -> Expr:
        base, offset = split_offset(x.high) if isinstance(x, Over) else (None, 0)
        if not isinstance(x, Over) or base != T or not set(newest(x)) & set(leads.items()):
            return x
        last = peeled(_summand(x, x.high), leads, first)
        rest = Over(x.name, x.body, x.variable, x.low, offset_by(T, offset - 1))
        whole, some = Op(OPERATOR[x.name], (rest, last)), Rel("<=", x.low, x.high)
        moving, low = split_offset(x.low)
        spare = first + offset - low if moving is None else offset - low if moving == T else -1
        if spare >= (EMPTY[x.name] == UNDEFINED):
            return whole
        if x.name == "sum":
            return rest + If(some, ONE, ZERO) * last
        return If(Rel("<", x.low, x.high), whole, If(some, last, EMPTY[x.name]))

    return replaced(node, rule)


def written_out(node: Node, start: int) -> Node:
    """With short ranges between numbers written term by term. No term lies before `start`."""

    def rule(x: Over | TermAt) -> Expr:
        if isinstance(x, TermAt):
            return x
        (below, low), (above, high) = split_offset(x.low), split_offset(x.high)
        size = sum(1 for _ in walk(x.body))
        depth = 1 + sum(isinstance(part, Over) for part in walk(x.body))
        if below or above or max(high - low + 1, 0) ** depth * size > MAX_WRITTEN_OUT:
            return x
        parts = [replaced(_summand(x, lift(k)), rule) for k in range(low, high + 1)]
        return fold(lambda a, b: Op(OPERATOR[x.name], (a, b)), parts or [EMPTY[x.name]])

    def existing(x: Expr) -> Expr:
        return UNDEFINED if isinstance(x, Term) and x.fixed and x.offset < start else x

    return rewrite(replaced(node, rule), existing)


def _summand(over: Over, index: Expr) -> Expr:
    return substitute(over.body, {over.variable: index})
