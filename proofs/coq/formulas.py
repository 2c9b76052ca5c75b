"""Print formulas as Coq terms, keeping the shape of the tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from proofs.coq.indices import LARGEST_NATURAL, NATURALS, REALS, Indexing, natural
from proofs.formula.operators import OPERATORS, Binding
from proofs.formula.tree import (
    BoundVariable,
    Expr,
    If,
    Index,
    Named,
    Node,
    Num,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    children,
    depends_on_index,
    free_variables,
    rewrite,
    split_offset,
    walk,
    whole_number,
)

_, SUM, _, PRODUCT, POWER, CALL, ATOM = Binding
FUNCTIONS = {name: row.coq for name, row in OPERATORS.items()}


def as_checked(node: Node) -> Node:
    """In a form that is the same wherever the checker finds formulas the same.

    Every `>` and `>=` is turned round, and a bound variable is named after its body's height.
    """

    def rule(expr: Expr) -> Expr:
        match expr:
            case If(condition):
                return replace(expr, condition=condition.ascending())
            case TermAt(name, index) if (split := split_offset(index))[0] == T:
                return Term(name, split[1])
            case Over(_, body, variable):
                named = BoundVariable(f"k'{_height(body)}")
                renamed = rewrite(body, lambda leaf: named if leaf == variable else leaf)
                return replace(expr, body=renamed, variable=named)
        return expr

    turned: object = node.ascending() if isinstance(node, Rel) else node
    return rewrite(cast("Node", turned), rule)


def _height(node: Expr | Rel) -> int:
    return isinstance(node, Over) + max(map(_height, children(node)), default=0)


def digits(value: int) -> str:
    """Coq reads decimals in quadratic time, 10 s for 2,000 digits, and hexadecimals at once."""
    return str(value) if abs(value) < 10**320 else hex(value)


def key(expr: Expr) -> Expr:
    """All the terms of a sequence share one name."""
    return Term(expr.name) if isinstance(expr, Term | TermAt) else expr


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

    def function(self, variable: Expr, body: Expr) -> str:
        return f"(fun {self.formula(variable)} : R => {self.formula(body)})"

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
            case Named(_, body) if free_variables(body):
                return self._print(body)
            case BoundVariable(name):
                # The export's own variables have names that no user's can have.
                return self.names.get(expr, name), ATOM
            case Index() if self.indexing == REALS:
                return self.names[T], ATOM
            case TermAt(_, index):
                return f"{self.names[key(expr)]} {self.formula(index, ATOM)}", CALL
            case Over(name, body, variable, low, high):
                limits = f"{self.formula(low, ATOM)} {self.formula(high, ATOM)}"
                return f"{name} {self.function(variable, body)} {limits}", CALL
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
