"""The facts established so far, and what they allow: which formulas are defined, and their values.

Outside its domain a function is taken to have some unknown real value, so facts may mention such
values but learn nothing of them, except that equal arguments give equal values. A proof must also
show that its own statement and the hypotheses that it uses stay inside every domain.
"""

from dataclasses import dataclass, field, replace
from typing import Self

from . import polynomials
from .formulas import (
    INDEX,
    ZERO,
    Application,
    Conditional,
    Formula,
    Parameter,
    Rational,
    Relation,
    apply,
    children,
    integer,
    show,
    whole_number,
)
from .polynomials import Quotient
from .syntax import Rejected


@dataclass(frozen=True)
class FactLedger:
    integers: frozenset[str]
    """The parameters that the theorem takes to be integers."""
    facts: dict[int, Relation] = field(default_factory=dict)
    claims: set[Relation] = field(default_factory=set)
    atoms: dict[Formula, int] = field(default_factory=dict)
    """The variable that stands for each formula that is not arithmetic."""

    def enter(self, number: int, claim: Relation) -> None:
        self.facts[number] = claim
        self.claims.add(claim)

    def branch(self) -> Self:
        return replace(self, facts=dict(self.facts), claims=set(self.claims))

    def fact(self, number: object) -> Relation:
        if type(number) is not int or number not in self.facts:
            raise Rejected(f"fact {number!r:.60} is not available here")
        return self.facts[number]

    def has(self, op: str, left: Formula, right: Formula) -> bool:
        if isinstance(left, Rational) and isinstance(right, Rational):
            a, b = left.value, right.value
            return {"<": a < b, "<=": a <= b, "==": a == b}[op]
        return Relation(op, left, right) in self.claims

    def is_integer(self, formula: Formula) -> bool:
        match formula:
            case Rational(value):
                return value.denominator == 1
            case Parameter(name):
                return name in self.integers
            case Application("floor" | "ceil"):
                return True
            case Application("+" | "*" | "neg", args):
                return all(map(self.is_integer, args))
            case Application("^", (base, Rational(exponent))):
                return exponent.denominator == 1 and exponent >= 0 and self.is_integer(base)
        return formula == INDEX

    def require_nonzero(self, formula: Formula) -> None:
        match formula:
            case Application("*" | "/" | "neg", args):
                for argument in args:
                    self.require_nonzero(argument)
            case Application("^", (base, exponent)) if whole_number(exponent) is not None:
                self.require_nonzero(base)
            case _ if not (self.has("<", ZERO, formula) or self.has("<", formula, ZERO)):
                raise Rejected(f"the sign of the denominator {show(formula)} is not established")

    def require_defined(self, node: Formula | Relation) -> None:
        if isinstance(node, Conditional):
            self.require_defined(node.condition)
            self.require_defined(node.then if self._decide(node.condition) else node.otherwise)
            return
        if isinstance(node, Application):
            self._require_domain(node)
        for child in children(node):
            self.require_defined(child)

    def _decide(self, condition: Relation) -> bool:
        op, left, right = condition.op, condition.left, condition.right
        if self.has(op, left, right):
            return True
        if self.has("<=" if op == "<" else "<", right, left):
            return False
        if op == "==" and self.has("<", left, right):
            return False
        raise Rejected(f"the case of {show(condition)} is not established")

    def _require_domain(self, formula: Application) -> None:
        inside = True
        match formula.op, formula.args:
            case "/", (_, denominator):
                self.require_nonzero(denominator)
            case "log", (argument,):
                inside = self.has("<", ZERO, argument)
            case "sqrt", (argument,):
                inside = self.has("<=", ZERO, argument)
            case "^", (base, exponent) if (literal := whole_number(exponent)) is not None:
                if literal < 0:
                    self.require_nonzero(base)
            case "^", (base, exponent) if not self.has("<", ZERO, base):
                base_allowed = self.has("<=", ZERO, base) or self.is_integer(exponent)
                inside = base_allowed and self.has("<=", ZERO, exponent)
        if not inside:
            raise Rejected(f"the domain of {show(formula)} is not established")

    def value(self, formula: Formula) -> Quotient:
        """The formula as a quotient of polynomials. Whatever is not arithmetic is a variable."""
        if isinstance(formula, Rational):
            top, bottom = formula.value.as_integer_ratio()
            if bottom == 1:
                return polynomials.integer(top)
            return self.value(apply("/", integer(top), integer(bottom)))
        if isinstance(formula, Application):
            match formula.op, formula.args:
                case "+", args:
                    return polynomials.add(map(self.value, args))
                case "*", args:
                    return polynomials.multiply(map(self.value, args))
                case "neg", (operand,):
                    return polynomials.multiply([polynomials.integer(-1), self.value(operand)])
                case "/", (numerator, denominator):
                    return polynomials.multiply([self.value(numerator), self._inverse(denominator)])
                case "^", (base, exponent) if (literal := whole_number(exponent)) is not None:
                    factor = self.value(base) if literal >= 0 else self._inverse(base)
                    return polynomials.power(factor, abs(literal))
        return polynomials.variable(self.atoms.setdefault(formula, len(self.atoms)))

    def _inverse(self, formula: Formula) -> Quotient:
        self.require_nonzero(formula)
        match formula:
            case Application("*", args):
                return polynomials.multiply(map(self._inverse, args))
            case Application("^", (base, exponent)) if (n := whole_number(exponent)) is not None:
                return self.value(apply("^", base, integer(-n)))
        return polynomials.reciprocal(self.value(formula))
