"""The facts asserted so far, and proof terms for what their form shows: signs and integrality."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

from proofs.certificate.proof import (
    ByAlgebra,
    Fact,
    PowerOf,
    ProductOf,
    Scaled,
    SignTerm,
    Squared,
    SumOf,
)
from proofs.coq.formulas import ATOM, CoqPrinter, as_checked, digits
from proofs.coq.indices import REALS, natural
from proofs.coq.names import about, label
from proofs.formula.tree import (
    ZERO,
    BoundVariable,
    Expr,
    If,
    Index,
    Num,
    Op,
    Rel,
    Sym,
    T,
    whole_number,
)

SUFFIX = {"==": "eq", "<=": "le", "<": "lt"}


@dataclass(frozen=True)
class Assertions:
    """The facts in force at one point of a proof."""

    printer: CoqPrinter
    integers: Mapping[Expr, str]
    """For each integer parameter, the hypothesis that says so."""
    numbers: Mapping[Fact, int] = field(default_factory=dict)
    """Of all the facts in the base case or the step."""
    claims: dict[Fact, Rel] = field(default_factory=dict)

    def branch(self) -> Assertions:
        return replace(self, claims=dict(self.claims))

    def name(self, fact: Fact) -> str:
        return label("fact", self.numbers[fact])

    def find(self, claim: Rel) -> str | None:
        return next(
            (self.name(fact) for fact, known in self.claims.items() if known == claim), None
        )

    def algebra(self, claim: Rel, identity: ByAlgebra) -> str:
        """Tactics that reduce the claim to an identity, clear its denominators and check it."""
        terms = (identity.multiplier, identity.term)
        formulas = [claim.left, claim.right, *term_formulas(terms, self.claims)]
        rule = " ".join([f"algebra_{SUFFIX[claim.op]}", *map(self._signed, terms)])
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
            case BoundVariable() | Index() if self.printer.indexing == REALS:
                return about("whole", self.printer.formula(expr))
            case If(Rel(op, left, right), then, otherwise):
                sides = " ".join(self.printer.formula(side, ATOM) for side in (left, right))
                branches = f"{self.integer(then)} {self.integer(otherwise)}"
                return f"(integer_if_{SUFFIX[op]} {sides} {branches})"
            case Op("min" | "max" | "abs" as name, args):
                return f"(integer_{name} {' '.join(map(self.integer, args))})"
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

    def _signed(self, term: SignTerm) -> str:
        """A proof of `signed s x`, from which Coq works out the sign s and the value x."""
        match term:
            case Fact():
                return f"(gap_{SUFFIX[self.claims[term].op]} {self.name(term)})"
            case Squared(root):
                return f"(squared {self.printer.formula(as_checked(root), ATOM)})"
            case Scaled(factor, inner):
                printed = self.printer.formula(as_checked(factor), ATOM)
                return f"(scaled {printed} {self._signed(inner)})"
            case PowerOf(base, exponent):
                return f"(raised {self._signed(base)} {natural(int(exponent))})"
            case SumOf(parts):
                return f"({' + '.join(map(self._signed, parts))})"
            case ProductOf(parts):
                return f"({' * '.join(map(self._signed, parts))})"
        numerator, denominator = term.as_integer_ratio()
        if denominator > 1:
            return f"(fraction {digits(numerator)} {digits(denominator)})"
        return f"(number {digits(numerator)})" if numerator else "nothing"


def term_formulas(terms: Iterable[SignTerm], claims: Mapping[Fact, Rel]) -> Iterator[Expr]:
    """The formulas in terms of known sign, with both sides of those `claims` that they cite."""
    for term in terms:
        match term:
            case Fact() if term in claims:
                yield from (claims[term].left, claims[term].right)
            case Squared(root):
                yield as_checked(root)
            case Scaled(factor, inner):
                yield as_checked(factor)
                yield from term_formulas([inner], claims)
            case PowerOf(base, _):
                yield from term_formulas([base], claims)
            case SumOf(parts) | ProductOf(parts):
                yield from term_formulas(parts, claims)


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
