"""Formulas about vectors as Coq terms, from trees and from the checker's own formulas."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import cast

from proofs.certificate.encoding import encode
from proofs.checker import formulas as checked
from proofs.checker.syntax import read_formula, read_relation
from proofs.coq.assertions import SUFFIX
from proofs.coq.formulas import ATOM, CALL, POWER, PRODUCT, SUM, CoqPrinter, as_checked
from proofs.coq.indices import REALS
from proofs.coq.names import name_all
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
from proofs.study.setting import Setting

COMPANIONS = {
    "dom": "{E} -> Prop",
    "grad": "{E} -> {E}",
    "slope": "{E} -> {E}",
    "share": "{E} -> {E}",
    "prox": "R -> {E} -> {E}",
    "project": "{E} -> {E}",
    "resolvent": "R -> {E} -> {E}",
}
"""What goes with a declared map, such as `grad_f`, and its type."""
MAPS = ("function", "component", "operator", "convex_set")
SPACE, ANY_POINT = MapName("(E)"), VectorName("(u)")


class Unrendered(Exception):
    """A link that Coq is not made to prove. It becomes a hypothesis."""


def formula_of(expr: Expr) -> checked.Formula:
    return read_formula(encode(expand(expr)))


def relation_of(relation: Rel) -> checked.Relation:
    return read_relation(encode(expand(relation)))


@dataclass(frozen=True)
class VectorPrinter(CoqPrinter):
    setting: Setting = field(default_factory=Setting)

    @staticmethod
    def naming(nodes: Iterable[Expr | Rel], setting: Setting, index: str) -> VectorPrinter:
        declared = [_declared(setting, name) for name in setting.declared]
        maps = [entity.name for entity in declared if isinstance(entity, MapName)]
        companions = [MapName(f"{kind}({name})") for name in maps for kind in COMPANIONS]
        names = name_all(
            [*declared, *nodes, *companions, SPACE, ANY_POINT], index, with_vectors=True
        )
        return VectorPrinter(names, REALS, setting=setting)

    def tree(self, formula: checked.Formula, depth: int = 0) -> Expr:
        """`depth` counts the sums around it."""
        match formula:
            case checked.Rational(value):
                return Num(value)
            case checked.Parameter(name):
                return Sym(name)
            case checked.Declared(name):
                return _declared(self.setting, name)
            case checked.BinderDepth(outwards):
                return _variable(depth - 1 - outwards)
            case checked.SequenceTerm(name, index):
                return term_at(name, self.tree(index, depth))
            case checked.Aggregation(op, body, low, high):
                inside, variable = self.tree(body, depth + 1), _variable(depth)
                limits = (self.tree(limit, depth) for limit in (low, high))
                return Over(cast("Aggregate", op), inside, variable, *limits)
            case checked.Conditional(condition, then, otherwise):
                branches = (self.tree(branch, depth) for branch in (then, otherwise))
                return If(self.comparison(condition, depth), *branches)
            case checked.Application(op, args):
                return Op(op, tuple(self.tree(argument, depth) for argument in args))
        return T

    def comparison(self, relation: checked.Relation, depth: int = 0) -> Rel:
        sides = (self.tree(side, depth) for side in (relation.left, relation.right))
        return Rel(cast("Comparison", relation.op), *sides)

    def term(self, formula: checked.Formula) -> str:
        """As an argument."""
        return self.formula(as_checked(self.tree(formula)), ATOM)

    def claim(self, relation: checked.Relation) -> str:
        return self.relation(as_checked(self.comparison(relation)))

    def summand(self, body: checked.Formula) -> str:
        """The body of a sum, as a function."""
        total = checked.Aggregation("sum", body, checked.ZERO, checked.ZERO, "k")
        over = cast("Over", as_checked(self.tree(total)))
        return self.function(over.variable, over.body)

    def companion(self, kind: str, name: str) -> str:
        is_smooth = any(p.name == "smooth" for p in self.setting.declared[name].properties)
        return self.names[MapName(f"{'grad' if kind == 'slope' and is_smooth else kind}({name})")]

    def domain(self, name: str) -> str:
        """A set, or where a function is finite."""
        declaration = self.setting.declared[name]
        if declaration.kind == "convex_set":
            return self.names[MapName(name)]
        is_partial = any(p.name == "closed_convex" for p in declaration.properties)
        return self.companion("dom", name) if is_partial else "everywhere"

    def head(self, op: str, name: str) -> str:
        """What stands before the other arguments in `op(name, ...)`."""
        if op == "outside":
            return f"outside {self.domain(name)}"
        return self.names[MapName(name)] if op == "apply" else self.companion(op, name)

    def _print(self, expr: Expr) -> tuple[str, int]:
        match expr:
            case VectorName() | MapName():
                return self.names[expr], ATOM
            case Op("origin"):
                return f"(@origin {self.names[SPACE]})", ATOM
            case Op("norm" | "dot" as op, args):
                return self._applied(op, args)
            case Op(op, (MapName(name), *rest)):
                return self._applied(self.head(op, name), rest)
            case Op("+" | "neg" | "*" | "/" as op, args) if self.setting.is_vector(expr):
                return self._linear(op, args)
            case Over() if self.setting.is_vector(expr):
                return f"v{super()._print(expr)[0]}", CALL
            case If(condition, then, otherwise) if self.setting.is_vector(expr):
                test = condition.ascending()
                parts = (test.left, test.right, then, otherwise)
                return self._applied(f"vif_{SUFFIX[test.op]}", parts)
        return super()._print(expr)

    def _applied(self, head: str, args: Iterable[Expr]) -> tuple[str, int]:
        return " ".join([head, *(self.formula(argument, ATOM) for argument in args)]), CALL

    def _linear(self, op: str, args: tuple[Expr, ...]) -> tuple[str, int]:
        if op == "+":
            return self.formula(args[0]) + "".join(map(self._added, args[1:])), SUM
        if op == "neg":
            return f"-' {self.formula(args[0], POWER)}", SUM
        if op == "/":
            return f"{self.formula(args[0], PRODUCT)} /' {self.formula(args[1], POWER)}", PRODUCT
        (vector,) = filter(self.setting.is_vector, args)
        numbers = tuple(argument for argument in args if argument is not vector)
        factor = Op("*", numbers) if len(numbers) > 1 else numbers[0]
        return f"{self.formula(factor, PRODUCT)} *' {self.formula(vector, POWER)}", PRODUCT

    def _added(self, vector: Expr) -> str:
        if isinstance(vector, Op) and vector.name == "neg":
            return f" -' {self.formula(vector.args[0], PRODUCT)}"
        return f" +' {self.formula(vector, PRODUCT)}"


def _variable(depth: int) -> BoundVariable:
    return BoundVariable(f"k{depth or ''}")


def _declared(setting: Setting, name: str) -> MapName | VectorName:
    is_map = name in setting.declared and setting.declared[name].kind in MAPS
    return MapName(name) if is_map else VectorName(name)
