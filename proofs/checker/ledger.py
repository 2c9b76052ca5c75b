"""The facts established so far, and what they allow: which formulas are defined, and their values.

Outside its domain a function is taken to have some unknown real value, so facts may mention such
values but learn nothing of them, except that equal arguments give equal values. A proof must also
show that its own statement and the hypotheses that it uses stay inside every domain.
"""

from dataclasses import dataclass, field, replace
from typing import Self

from . import polynomials
from .formulas import (
    EXTREMA,
    INDEX,
    ZERO,
    Aggregation,
    Application,
    Conditional,
    Formula,
    FreeVariable,
    Parameter,
    Rational,
    Relation,
    SequenceTerm,
    apply,
    children,
    integer,
    show,
    split_offset,
    whole_number,
)
from .polynomials import Quotient
from .syntax import Rejected, require


@dataclass(frozen=True)
class FactLedger:
    integers: frozenset[str]
    """The parameters that the theorem takes to be integers."""
    start: int | None
    """A term before it is undefined. None in version 1, where sequences reach back for ever."""
    variables: tuple[str, ...] = ()
    """The free variables that a formula may use here."""
    facts: dict[int, Relation] = field(default_factory=dict)
    claims: set[Relation] = field(default_factory=set)
    atoms: dict[Formula, int] = field(default_factory=dict)
    """The variable that stands for each formula that is not arithmetic."""
    least: dict[Formula, int] = field(default_factory=dict)
    """Whole numbers that are known to lie at or below formulas."""
    defined: set[Formula | Relation] = field(default_factory=set)
    values: dict[Formula, Quotient] = field(default_factory=dict)
    """A value may rest on the sign of a denominator, so it is kept only as long as the facts."""

    def enter(self, number: int, claim: Relation) -> None:
        self.facts[number] = claim
        self.claims.add(claim)
        if (bound := whole_number(claim.left)) is not None:
            self.bound_below(claim.right, bound)

    def bound_below(self, formula: Formula, bound: int | None) -> None:
        base, offset = split_offset(formula)
        if base is not None and bound is not None:
            self.least[base] = max(self.least.get(base, bound - offset), bound - offset)

    def note_defined(self, node: Formula | Relation) -> None:
        """It is defined, and so is every part that is evaluated whenever it is."""
        self.defined.add(node)
        if not isinstance(node, Conditional | Aggregation):
            for child in children(node):
                self.note_defined(child)

    def branch(self) -> Self:
        return replace(
            self,
            facts=dict(self.facts),
            claims=set(self.claims),
            least=dict(self.least),
            defined=set(self.defined),
            values=dict(self.values),
        )

    def over(self, variable: FreeVariable, aggregate: Aggregation) -> Self:
        """A branch about any integer in the aggregate's range. No earlier fact mentions it."""
        require(variable.name not in self.variables, f"the variable {variable.name} is in use")
        self.require_integers(aggregate.low, aggregate.high)
        inner = replace(self.branch(), variables=(*self.variables, variable.name))
        inner.bound_below(variable, self.lower_bound(aggregate.low))
        return inner

    def fact(self, number: object) -> Relation:
        if type(number) is not int or number not in self.facts:
            raise Rejected(f"fact {number!r:.60} is not available here")
        return self.facts[number]

    def has(self, op: str, left: Formula, right: Formula) -> bool:
        if isinstance(left, Rational) and isinstance(right, Rational):
            a, b = left.value, right.value
            return {"<": a < b, "<=": a <= b, "==": a == b}[op]
        return Relation(op, left, right) in self.claims

    def lower_bound(self, formula: Formula) -> int | None:
        base, offset = split_offset(formula)
        if base is None:
            return offset
        bounds = [self.least.get(base)]
        if isinstance(base, Application) and base.op == "max":
            bounds += map(self.lower_bound, base.args)
        return max((bound + offset for bound in bounds if bound is not None), default=None)

    def is_ordered(self, low: Formula, high: Formula) -> bool:
        """Whether low <= high is a fact, or follows from one by adding whole numbers."""
        number, bound = whole_number(low), self.lower_bound(high)
        below = number is not None and bound is not None and number <= bound
        return below or low == high or self.has("<=", low, high)

    def require_integers(self, *formulas: Formula) -> None:
        for formula in formulas:
            if not self.is_integer(formula):
                raise Rejected(f"{show(formula)} is not an integer by its form")

    def is_integer(self, formula: Formula) -> bool:
        match formula:
            case Rational(value):
                return value.denominator == 1
            case Parameter(name):
                return name in self.integers
            case Application("floor" | "ceil") | FreeVariable():
                return True
            case Application("+" | "*" | "neg" | "min" | "max" | "abs", args):
                return all(map(self.is_integer, args))
            case Conditional(_, then, otherwise):
                return self.is_integer(then) and self.is_integer(otherwise)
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
        if node in self.defined:
            return
        needed = children(node)
        match node:
            case Conditional(condition, then, otherwise):
                needed = (condition, then if self._decide(condition) else otherwise)
            case Aggregation():
                variable = FreeVariable(node.letter + "'" * (len(self.variables) + 1))
                self.over(variable, node).require_defined(node.term(variable))
                self.require_range(node)
                needed = ()
            case SequenceTerm(_, index) if self.start is not None:
                self.require_integers(index)
                if not self.is_ordered(integer(self.start), index):
                    raise Rejected(f"{show(node)} may lie before the start")
            case Application():
                self._require_domain(node)
        for child in needed:
            self.require_defined(child)
        self.defined.add(node)

    def is_defined(self, formula: Formula) -> bool:
        try:
            self.require_defined(formula)
        except Rejected:
            return False
        return True

    def require_range(self, aggregate: Aggregation) -> None:
        """Its limits are defined, and a minimum or a maximum has a term."""
        self.require_defined(aggregate.low)
        self.require_defined(aggregate.high)
        if aggregate.op in EXTREMA and not self.is_ordered(aggregate.low, aggregate.high):
            raise Rejected(f"the range of {show(aggregate)} may be empty")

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
            case "factorial" | "binomial", args:
                inside = all(self.is_integer(n) and self.is_ordered(ZERO, n) for n in args)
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
        if (known := self.values.get(formula)) is None:
            known = self.values[formula] = self._expand(formula)
        return known

    def _expand(self, formula: Formula) -> Quotient:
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
