"""A formula made scalar and deterministic, with the side conditions that SymPy would lose."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import cast

from proofs.derivation.ranges import extreme
from proofs.derivation.sample import Sample
from proofs.derivation.scope import Scope
from proofs.derivation.vectors import gram_conditions
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Node,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    TermAt,
    call,
    children,
    symbols,
    term_at,
)
from proofs.laws.conditions import Facts, has_side_condition, negation
from proofs.symbolic import Scalar, from_sympy, simplest, symbol

_WORKED_OUT = ("norm", "dot", "mean", "sup", "inf")


@dataclass(frozen=True)
class Lowering:
    scope: Scope
    derived: Mapping[str, Callable[[], Expr]] = field(default_factory=dict)
    """The meaning of each derived name, worked out only when the name occurs."""
    facts: Facts = field(default_factory=Facts)
    allows_random: bool = False

    def read(self, node: Node) -> Node:
        read = self.relation if isinstance(node, Rel) else self.formula
        return cast("Callable[[Node], Node]", read)(node)

    def relation(self, relation: Rel) -> Rel:
        left, right = relation.left, relation.right
        if relation.op == "==" and any(map(self.scope.is_vector, (left, right))):
            left, right = call("norm", left - right) ** 2, ZERO
        return Rel(relation.op, self.formula(left), self.formula(right))

    def formula(self, formula: Expr) -> Expr:
        match formula:
            case Sym(name) if name in self.derived:
                return self.derived[name]()
            case Sym(name):
                value = self._deterministic(formula, self.scope.scalar(formula))
                if name in self.scope.meanings and value != symbol(name):
                    return Named(name, from_sympy(simplest(value)))
            case Named(name, body):
                meaning = self.formula(body)
                if isinstance(meaning, Named) and isinstance(body, Op):  # S = mean(s^2)
                    return Named(name, meaning.body)
                return Named(name, meaning)
            case If(condition, then, otherwise):
                return If(self.relation(condition), self.formula(then), self.formula(otherwise))
            case Over(_, body, _, low, high):
                body, low, high = map(self.formula, (body, low, high))
                return replace(formula, body=body, low=low, high=high)
            case TermAt(name, index):
                return term_at(name, self.formula(index))
            case Op("^", (Op("norm", _), Num(power))) if power > 0 and power % 2 == 0:
                return self._worked_out(formula)
            case Op(name, args):
                if name in _WORKED_OUT:
                    return self._worked_out(formula)
                return Op(name, tuple(map(self.formula, args)))
        return formula

    def _worked_out(self, formula: Op) -> Expr:
        sample = self.scope.sample
        if sample and formula.name in ("sup", "inf"):
            value = self.scope.scalar(formula.args[0])
            body = extreme(value, sample, self.facts, upper=formula.name == "sup")
        else:
            body = from_sympy(simplest(self._deterministic(formula, self.scope.scalar(formula))))
        if sample:
            require_defined(formula, self.scope, sample, self.facts)
        return body if text(body) == text(formula) else Named(text(formula), body)

    def _deterministic(self, formula: Expr, value: Scalar) -> Scalar:
        sample = self.scope.sample
        if sample and sample.variables(value) and not self.allows_random:
            raise InputError(
                f"`{text(formula)}` is random: put it inside `mean(...)`, `sup(...)` or `inf(...)`"
            )
        return value


def require_defined(
    formula: Expr | Rel, scope: Scope, sample: Sample, facts: Facts, when: tuple[Rel, ...] = ()
) -> None:
    """Check that a scalar or vector is defined, for almost every value of the random variables."""

    def lowered(part: Expr) -> Expr:
        return from_sympy(scope.scalar(part))

    if isinstance(formula, If):
        test = formula.condition
        taken = Rel(test.op, lowered(test.left), lowered(test.right))
        require_defined(test, scope, sample, facts, when)
        require_defined(formula.then, scope, sample, facts, (*when, taken))
        require_defined(formula.otherwise, scope, sample, facts, (*when, negation(taken)))
        return
    for child in children(formula):
        require_defined(child, scope, sample, facts, when)
    if isinstance(formula, Op) and has_side_condition(formula):
        args = (ONE, formula.args[1]) if formula.name == "/" else formula.args
        risk = Op(formula.name, tuple(map(lowered, args)))
        ranges = [
            [piece.range_of(Sym(name)) for piece in sample.scalars[name].support(facts)]
            for name in symbols(risk)
            if name in sample.scalars
        ]
        for case in product(*ranges):
            facts.given(*gram_conditions(risk)).require_defined(risk, sum(case, when))
