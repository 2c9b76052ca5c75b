"""Print formulas as Coq terms, keeping the shape of the tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from proofs.coq.indices import LARGEST_NATURAL, NATURALS, Indexing, natural
from proofs.formula.operators import OPERATORS, Binding
from proofs.formula.tree import (
    Expr,
    If,
    Index,
    Named,
    Node,
    Num,
    Op,
    Rel,
    Sym,
    T,
    Term,
    depends_on_index,
    rewrite,
    walk,
    whole_number,
)

_, SUM, _, PRODUCT, POWER, CALL, ATOM = Binding
FUNCTIONS = {name: row.coq for name, row in OPERATORS.items()}


def as_checked(node: Node) -> Node:
    """With every `>` and `>=` turned round, as the checker reads it and compares it."""

    def rule(expr: Expr) -> Expr:
        return replace(expr, condition=expr.condition.ascending()) if isinstance(expr, If) else expr

    turned: object = node.ascending() if isinstance(node, Rel) else node
    return rewrite(cast("Node", turned), rule)


def digits(value: int) -> str:
    """Coq reads decimals in quadratic time, 10 s for 2,000 digits, and hexadecimals at once."""
    return str(value) if abs(value) < 10**320 else hex(value)


def key(expr: Expr) -> Expr:
    """All the terms of a sequence share one name."""
    return Term(expr.name) if isinstance(expr, Term) else expr


@dataclass(frozen=True)
class CoqPrinter:
    names: Mapping[Expr, str]
    indexing: Indexing = NATURALS
    natural_powers: bool = False
    """Whether x^t is Coq's `x ^ t`. Proofs write `power x (INR t)`, to which the lemmas apply."""

    def relation(self, relation: Rel) -> str:
        op = "=" if relation.op == "==" else relation.op
        return f"{self.formula(relation.left)} {op} {self.formula(relation.right)}"

    def formula(self, expr: Expr, needed: int = SUM) -> str:
        printed, binding = self._print(expr)
        return printed if binding >= needed else f"({printed})"

    def place(self, offset: int, *, fixed: bool) -> str:
        """An index, as an argument of a sequence."""
        return (
            self.indexing.literal(offset) if fixed else self.indexing.shifted(self.names[T], offset)
        )

    def _print(self, expr: Expr) -> tuple[str, int]:
        match expr:
            case Num(value):
                return _rational(
                    value
                ), SUM if value < 0 else ATOM if value.denominator == 1 else PRODUCT
            case Named() if depends_on_index(expr):
                return f"{self.names[expr]} {self.names[T]}", CALL
            case Sym() | Named():
                return self.names[expr], ATOM
            case Index():
                return f"{self.indexing.to_real} {self.names[T]}", CALL
            case Term(_, offset, fixed):
                return f"{self.names[key(expr)]} {self.place(offset, fixed=fixed)}", CALL
            case If(condition, then, otherwise):
                branches = f"then {self.formula(then)} else {self.formula(otherwise)}"
                return f"(If {self.relation(condition)} {branches})", ATOM
            case Op(name, args):
                return self._operation(name, args)
        raise TypeError(f"not a formula: {expr!r}")

    def _operation(self, name: str, args: tuple[Expr, ...]) -> tuple[str, int]:
        match name, args:
            case _, ():
                return FUNCTIONS[name], ATOM
            case "+", (first, *rest):
                return self.formula(first) + "".join(map(self._summand, rest)), SUM
            case "neg", (Num() as number,):
                # Without the brackets Coq reads one negative literal, which is another term.
                return f"- ({self.formula(number)})", SUM
            case "neg", (operand,):
                return f"- {self.formula(operand, POWER)}", SUM
            case "*" | "/", (first, *rest):
                factors = [self.formula(first, PRODUCT), *(self.formula(e, POWER) for e in rest)]
                return f" {FUNCTIONS[name]} ".join(factors), PRODUCT
            case "^", (base, exponent) if (literal := whole_number(exponent)) is not None:
                raised = f"{self.formula(base, CALL)} ^ {natural(abs(literal))}"
                return (raised, POWER) if literal >= 0 else (f"(/ {raised})", ATOM)
            case "^", (base, exponent) if self.natural_powers and _is_natural(exponent):
                count = self.formula(exponent, CALL).replace(f"INR {self.names[T]}", self.names[T])
                return f"{self.formula(base, CALL)} ^ {count}", POWER
            case _, (*first, last) if len(first) > 1 and OPERATORS[name].arity is None:
                return self._operation(name, (Op(name, tuple(first)), last))
        return " ".join([FUNCTIONS[name], *(self.formula(e, ATOM) for e in args)]), CALL

    def _summand(self, expr: Expr) -> str:
        if isinstance(expr, Op) and expr.name == "neg":
            return f" - {self.formula(expr.args[0], PRODUCT)}"
        return f" + {self.formula(expr, PRODUCT)}"


def _rational(value: Fraction) -> str:
    return digits(value.numerator) + (
        f"/{digits(value.denominator)}" if value.denominator > 1 else ""
    )


def _is_natural(exponent: Expr) -> bool:
    """Whether it is built from the index and natural numbers by sums and products."""
    return all(
        isinstance(part, Index)
        or (isinstance(part, Op) and part.name in ("+", "*"))
        or (isinstance(part, Num) and whole_number(part) in range(LARGEST_NATURAL + 1))
        for part in walk(exponent)
    )
