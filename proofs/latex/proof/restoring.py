"""Give a certificate's formulas back the look that they have in the study."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import prod

from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Index,
    Named,
    Node,
    Num,
    Op,
    Rel,
    T,
    Term,
    children,
    depends_on_index,
    expand,
    lift,
    rewrite,
    walk,
)
from proofs.latex.printer import factors, negated, summands


def moved(node: Node, offset: int, *, fixed: bool, index: str) -> Node:
    """At t + offset, or at that very index. An abbreviation B becomes `B[t+1]` or `B[0]`."""
    if not (offset or fixed):
        return node
    varying = {n.name for n in walk(node) if isinstance(n, Named) and depends_on_index(n)}

    def rule(expr: Expr) -> Expr:
        match expr:
            case Index():
                return lift(offset) if fixed else T + offset
            case Term(name, k, False):
                return Term(name, k + offset, fixed)
            case Named(name, body) if name in varying:
                label = text(Term(name, offset, fixed), index)
                return Named(label, body) if name.isidentifier() else body
        return expr

    return rewrite(node, rule)


class Restorer:
    """Puts abbreviations back wherever a part of the given formulas occurs written out."""

    def __init__(self, formulas: Iterable[Expr | Rel]) -> None:
        self._written: dict[Expr | Rel, Expr | Rel] = {}
        for node in dict.fromkeys(walk(*formulas)):
            plain = expand(node.ascending()) if isinstance(node, Rel) else expand(node)
            if children(plain):
                self._written.setdefault(plain, node)

    @property
    def parts(self) -> list[Expr]:
        return [node for node in self._written.values() if isinstance(node, Expr)]

    def formula(self, expr: Expr) -> Expr:
        def restored(part: Expr) -> Expr | None:
            found = self._written.get(part)
            return found if isinstance(found, Expr) else None

        return from_the_top(expr, restored)

    def relation(self, relation: Rel) -> Rel:
        found = self._written.get(relation)
        if isinstance(found, Rel):
            return found.ascending()
        return Rel(relation.op, self.formula(relation.left), self.formula(relation.right))


def from_the_top(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Replace the largest parts for which the rule gives something."""
    if (replacement := rule(expr)) is not None:
        return replacement
    match expr:
        case Op(name, args):
            return Op(name, tuple(from_the_top(arg, rule) for arg in args))
        case If(Rel(op, left, right), then, otherwise):
            a, b, c, d = (from_the_top(part, rule) for part in (left, right, then, otherwise))
            return If(Rel(op, a, b), c, d)
    return expr


def folded(node: Node) -> Node:
    """Do the arithmetic that moving the index leaves behind: t + 1 + 1, μ·0, x^1."""
    return rewrite(node, _fold)


def _fold(expr: Expr) -> Expr:
    match expr:
        case Op("+", _):
            return _fold_sum(expr)
        case Op("neg", (Num(value),)):
            return Num(-value)
        case Op("neg", (Op("neg", (operand,)),)):
            return operand
        case Op("*", _):
            return _fold_product(factors(expr))
        case Op("/", (Num(top), Num(bottom))) if bottom:
            return Num(top / bottom)
        case Op("/", (top, bottom)) if top == ZERO or bottom == ONE:
            return top
        case Op("/", (Op("*", (Num(top), *rest)), Num(bottom))) if bottom and top % bottom == 0:
            return _fold_product([Num(top / bottom), *rest])
        case Op("^", (base, exponent)) if ONE in (base, exponent):
            return base
        case Op("^", (Op("sqrt", (radicand,)), Num(value))) if value == 2:
            return radicand
        case Op("^", (Op("^", (base, Num(root))), Num(n))) if root.denominator > 1 and n > 0:
            return _fold(base ** Num(root * n))
        case Op("^", (_, exponent)) if exponent == ZERO:
            return ONE
        case Op("^", (Num(base), Num(Fraction(denominator=1) as n))) if 0 < n <= 8:
            return Num(base ** int(n))
        case Op("min" | "max" as name, (Num(a), Num(b))):
            return Num(min(a, b) if name == "min" else max(a, b))
        case Op("log", (argument,)) if argument == ONE:
            return ZERO
        case Op("exp", (argument,)) if argument == ZERO:
            return ONE
    return expr


def _fold_sum(expr: Expr) -> Expr:
    parts = [term if sign == "+" else _fold(-term) for sign, term in summands(expr)]
    numbers = [k for k, part in enumerate(parts) if isinstance(part, Num)]
    total = sum((part.value for part in parts if isinstance(part, Num)), Fraction(0))
    kept = [Num(total) if k in numbers else p for k, p in enumerate(parts) if k not in numbers[1:]]
    return joined("+", [part for part in kept if part != ZERO])


def _fold_product(parts: list[Expr]) -> Expr:
    number = prod((part.value for part in parts if isinstance(part, Num)), start=Fraction(1))
    others = [part for part in parts if not isinstance(part, Num)]
    if not number or not others:
        return Num(number)
    product = joined("*", others if abs(number) == 1 else [Num(abs(number)), *others])
    return product if number > 0 else negated(product) or -product


def joined(op: str, parts: list[Expr]) -> Expr:
    """The sum or product of any number of parts."""
    if len(parts) > 1:
        return Op(op, tuple(parts))
    return parts[0] if parts else ZERO if op == "+" else ONE
