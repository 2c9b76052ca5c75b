"""Coq proof terms for what the checker sees from the form of a term: signs and integrality."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Any

from proofs.checker.formulas import read_formula
from proofs.coq.formulas import ATOM, Printer, digits, from_checker, whole_number
from proofs.coq.indices import natural
from proofs.formula.tree import ZERO, Expr, Index, Num, Op, Rel, Sym, T

SUFFIX = {"==": "eq", "<=": "le", "<": "lt"}


def label(kind: str, number: int) -> str:
    return f"{kind}_{number}".replace("-", "m")


@dataclass(frozen=True)
class Scope:
    """The facts in force at one point of a proof."""

    printer: Printer
    integers: Mapping[Expr, str]
    """For each integer parameter, the hypothesis that says so."""
    facts: dict[int, Rel] = field(default_factory=dict)

    def branch(self) -> Scope:
        return replace(self, facts=dict(self.facts))

    def find(self, claim: Rel) -> str | None:
        return next((label("fact", n) for n, fact in self.facts.items() if fact == claim), None)

    def algebra(self, claim: Rel, multiplier: Any, term: Any) -> str:
        """Tactics that reduce the claim to an identity, clear its denominators and check it."""
        formulas = [claim.left, claim.right, *term_formulas(["+", multiplier, term], self.facts)]
        rule = f"algebra_{SUFFIX[claim.op]} {self._signed(multiplier)} {self._signed(term)}"
        tactics = [f"apply ({rule})"]
        # Each round uncovers the denominators that stood inside those of the round before.
        while formulas := list(dict.fromkeys(_denominator_factors(formulas))):
            # A factor is hidden before any that is a part of it.
            formulas.sort(key=lambda factor: -len(self.printer.formula(factor)))
            tactics += [f"hide {self._nonzero(factor)}" for factor in formulas]
            tactics.append("clear_denominators")
        return "; ".join([*tactics, "field"])

    def integer(self, expr: Expr) -> str:
        """A proof of `integer expr`."""
        match expr:
            case Sym():
                return self.integers[expr]
            case Num(value):
                return f"(integer_literal ({value}))"
            case Index():
                return f"({self.printer.indexing.type}_is_integer {self.printer.names[T]})"
            case Op("floor" | "ceil" as name, (operand,)):
                return f"(integer_{name} {self.printer.formula(operand, ATOM)})"
            case Op("neg", (operand,)):
                return f"(integer_opposite {self.integer(operand)})"
            case Op("^", (base, Num(exponent))):
                return f"(integer_power {natural(int(exponent))} {self.integer(base)})"
            case Op("+" | "*" as name, args):
                rule = "integer_sum" if name == "+" else "integer_product"
                return reduce(lambda a, b: f"({rule} {a} {b})", map(self.integer, args))
        raise TypeError(f"not an integer: {expr!r}")

    def _nonzero(self, factor: Expr) -> str | None:
        return self.find(Rel("<", ZERO, factor)) or self.find(Rel("<", factor, ZERO))

    def _signed(self, term: Any) -> str:
        """A proof of `signed s x`, from which Coq works out the sign s and the value x."""
        match term:
            case ["fact", number]:
                return f"(gap_{SUFFIX[self.facts[number].op]} {label('fact', number)})"
            case ["square", formula]:
                return f"(squared {self.printer.formula(_read(formula), ATOM)})"
            case ["scale", formula, inner]:
                factor = self.printer.formula(_read(formula), ATOM)
                return f"(scaled {factor} {self._signed(inner)})"
            case ["power", inner, exponent]:
                return f"(raised {self._signed(inner)} {natural(int(exponent))})"
            case [op, *inner]:
                return "(" + f" {op} ".join(map(self._signed, inner)) + ")"
        numerator, denominator = Fraction(term).as_integer_ratio()
        if denominator > 1:
            return f"(fraction {digits(numerator)} {digits(denominator)})"
        return f"(number {digits(numerator)})" if numerator else "nothing"


def term_formulas(term: Any, facts: Mapping[int, Rel]) -> Iterator[Expr]:
    """The formulas in a term of known sign, with both sides of those of `facts` that it cites."""
    match term:
        case ["fact", number] if number in facts:
            yield from (facts[number].left, facts[number].right)
        case ["square" | "scale", formula, *inner]:
            yield _read(formula)
            yield from term_formulas(["+", *inner], facts)
        case [_, *inner]:
            for part in inner:
                yield from term_formulas(part, facts)


def _read(formula: Any) -> Expr:
    return from_checker(read_formula(formula))


def _denominator_factors(formulas: Iterable[Expr], *, dividing: bool = False) -> Iterator[Expr]:
    """The factors whose signs the checker asks for, but none that lies inside another."""
    for expr in formulas:
        match expr:
            case Op("/", (numerator, denominator)):
                yield from _denominator_factors([numerator], dividing=dividing)
                yield from _denominator_factors([denominator], dividing=True)
            case Op("^", (base, exponent)) if (literal := whole_number(exponent)) is not None:
                yield from _denominator_factors([base], dividing=dividing or literal < 0)
            case Op(name, args) if name in ("*", "neg") or (name == "+" and not dividing):
                yield from _denominator_factors(args, dividing=dividing)
            case _ if dividing and not isinstance(expr, Num):
                yield expr
