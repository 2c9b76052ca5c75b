"""Make a formula scalar and deterministic, keeping the tree around what has to be worked out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import cast

from proofs.derivation.domains import require_defined
from proofs.derivation.ranges import extreme
from proofs.derivation.scope import Scope
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, If, Named, Node, Num, Op, Rel, Sym, call
from proofs.laws.conditions import Facts
from proofs.symbolic import Scalar, from_sympy, simplest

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
            case Sym():
                self._deterministic(formula, self.scope.scalar(formula))
            case Named(name, body):
                meaning = self.formula(body)
                if isinstance(meaning, Named) and isinstance(body, Op):  # S = mean(s^2)
                    return Named(name, meaning.body)
                return Named(name, meaning)
            case If(condition, then, otherwise):
                return If(self.relation(condition), self.formula(then), self.formula(otherwise))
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
