"""Formulas as the checker reads them, and the checker's formulas as trees again."""

from __future__ import annotations

from functools import lru_cache
from typing import cast

from proofs.certificate.encoding import encode, encode_theorem
from proofs.checker import formulas, read_theorem
from proofs.checker.formulas import Formula, Relation
from proofs.checker.syntax import read_formula
from proofs.checker.vectors.timeline import Timeline
from proofs.formula.tree import (
    Aggregate,
    BoundVariable,
    Comparison,
    Expr,
    If,
    MapName,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    VectorName,
    expand,
    term_at,
)
from proofs.study.conjecture import Conjecture


def timeline_of(theorem: Conjecture) -> Timeline:
    read = read_theorem(encode_theorem(theorem))
    assert read.declared
    return Timeline(read, read.declared)


@lru_cache(maxsize=4096)
def formula_of(tree: Expr) -> Formula:
    return read_formula(encode(expand(tree)))


def relation_of(tree: Rel) -> Relation:
    tree = tree.ascending()
    return Relation(tree.op, formula_of(tree.left), formula_of(tree.right))


def rel_of(relation: Relation, timeline: Timeline) -> Rel:
    left, right = tree_of(relation.left, timeline), tree_of(relation.right, timeline)
    return Rel(cast("Comparison", relation.op), left, right)


def tree_of(formula: Formula, timeline: Timeline) -> Expr:
    def tree(part: Formula) -> Expr:
        return tree_of(part, timeline)

    match formula:
        case formulas.Rational(value):
            return Num(value)
        case formulas.Parameter(name):
            return Sym(name)
        case formulas.Declared(name):
            return (VectorName if timeline.declared.sort(formula) == "vector" else MapName)(name)
        case formulas.FreeVariable(name):
            return BoundVariable(name)
        case formulas.SequenceTerm(name, index):
            return term_at(name, tree(index))
        case formulas.Application(op, args):
            return Op(op, tuple(map(tree, args)))
        case formulas.Conditional(condition, then, otherwise):
            return If(rel_of(condition, timeline), tree(then), tree(otherwise))
        case formulas.Aggregation(op, _, low, high, letter):
            body = tree(formula.term(formulas.FreeVariable(letter)))
            return Over(cast("Aggregate", op), body, BoundVariable(letter), tree(low), tree(high))
    return T
