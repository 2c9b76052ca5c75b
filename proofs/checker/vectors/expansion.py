"""Formulas multiplied out over atoms, with the lines of the method put in, at every t ≥ lowest.

A formula that a premise holds is `trusted` to be defined. For any other, each condition that its
value needs must follow from the premises so far, or it is added to `missing`.
"""

from .. import polynomials
from ..formulas import (
    ONE,
    ZERO,
    Aggregation,
    Application,
    Conditional,
    Declared,
    Formula,
    Rational,
    Relation,
    SequenceTerm,
    apply,
    integer,
    whole_number,
)
from ..polynomials import Quotient, add, multiply
from ..syntax import require
from .atoms import NOTHING, AtomTable, are_equal, difference, negated, number_of
from .means import Averager
from .timeline import Timeline

PARTIAL = ("sqrt", "log", "^", "factorial", "binomial")


class Expansion:
    def __init__(self, timeline: Timeline, lowest: int, depth: int = 0) -> None:
        self.timeline, self.declared = timeline, timeline.declared
        self.lowest, self.depth = lowest, depth
        self.table = AtomTable(timeline)
        self.averager = Averager(self.table, lowest)
        self.defined: set[Formula] = set()
        self.missing: list[Relation] = []
        """`X == X` asks that X is defined."""
        self.is_on_every_outcome = True
        """Whether the premises hold almost surely, and so give the domains inside a mean."""
        self._premises: list[tuple[str, Quotient]] = []
        self._values: dict[tuple[Formula, bool], Quotient] = {}

    def assume(self, relation: Relation) -> Quotient:
        """Take it as defined and true. Gives right − left."""
        self._premises.append((relation.op, gap := self.gap(relation, trusted=True)))
        return gap

    def need(self, condition: Relation) -> None:
        if not self.follows(condition):
            self.missing.append(condition)

    def follows(self, condition: Relation) -> bool:
        """Whether it is true of numbers, or is a premise up to rearrangement."""
        op, gap = condition.op, self.gap(condition)
        if (number := number_of(gap)) is not None:
            return {"<": number > 0, "<=": number >= 0, "==": number == 0}[op]
        return any(
            (op in (known, "<=") and are_equal(gap, value))
            or (known == "==" and op != "<" and are_equal(negated(gap), value))
            for known, value in self._premises
        )

    def gap(self, relation: Relation, trusted: bool = False) -> Quotient:
        return difference(self.value(relation.right, trusted), self.value(relation.left, trusted))

    def line(self, formula: Formula) -> Formula | None:
        """What its line gives a term, if that line is put in here."""
        if not isinstance(formula, SequenceTerm):
            return None
        return self.timeline.value_of(formula, self.lowest, self.depth)

    def value(self, formula: Formula, trusted: bool = False) -> Quotient:
        if (known := self._values.get((formula, trusted))) is None:
            self.defined |= {formula} if trusted else set()
            known = self._values[formula, trusted] = self._expand(formula, trusted)
        return known

    def _expand(self, formula: Formula, trusted: bool) -> Quotient:
        match formula:
            case Rational(number) if number.denominator == 1:
                return polynomials.integer(number.numerator)
            case Rational(number):
                return self.value(apply("/", *map(integer, number.as_integer_ratio())))
            case Application(op, args):
                return self._operation(formula, op, args, trusted)
            case Conditional(condition, then, otherwise) if not self.declared.is_plain(formula):
                if self.declared.is_plain(condition):
                    holds = self.value(Conditional(condition, ONE, ZERO), trusted)
                else:
                    holds = self.table.applied(condition.op, self.gap(condition, trusted))
                # Only the branch taken is known to be defined, and both are written here.
                first, second = self.value(then), self.value(otherwise)
                return add([second, multiply([holds, difference(first, second)])])
            case Conditional() | Aggregation():
                self._need_defined(formula)
            case SequenceTerm() if (line := self.line(formula)) is not None:
                return self._assigned(formula, line)
            case SequenceTerm() if not self.timeline.exists(formula, self.lowest):
                self._need_defined(formula)
        is_map = isinstance(formula, Declared | SequenceTerm)
        is_map = is_map and self.declared.sort(formula) not in ("scalar", "vector")
        return self.table.leaf("map" if is_map else "opaque", formula)

    def _assigned(self, term: SequenceTerm, line: Formula) -> Quotient:
        match line:
            case Application("subgradient", (f, point)) if self.declared.has(f, "smooth"):
                return self.value(apply("grad", f, point), trusted=True)
            case Application("unbiased", (centre, _)):
                return add([self.value(centre, True), self.table.leaf("unbiased", term)])
            case Application("near" | "bernoulli" | "subgradient" | "linear_minimizer" as op, args):
                return self.table.leaf(op, term, (self.value(args[0], True),))
        return self.value(line, trusted=True)

    def _operation(
        self, formula: Formula, op: str, args: tuple[Formula, ...], trusted: bool
    ) -> Quotient:
        if op == "/":
            return multiply([self.value(args[0], trusted), self._inverse(args[1], trusted)])
        if op == "^" and (exponent := whole_number(args[1])) is not None:
            return self._power(args[0], exponent, trusted)
        values = [self.value(argument, trusted) for argument in args]
        if op in PARTIAL or (op == "mean" and not self._is_defined_throughout(formula)):
            self._need_defined(formula)
        if formula not in self.defined:
            if op in ("prox", "resolvent"):
                self.need(Relation("<", ZERO, args[1]))
            if op == "apply" and self.declared.has(args[0], "closed_convex"):
                self.need(Relation("<=", apply("outside", *args), ZERO))
        match op:
            case "+":
                return add(values)
            case "*":
                return multiply(values)
            case "neg":
                return negated(values[0])
            case "origin":
                return NOTHING
            case "mean":
                return self.averager.mean(values[0])
            case "norm":
                return self.table.atom("norm", self.table.dot(values[0], values[0]))
        return self.table.applied(op, *values)

    def _power(self, base: Formula, exponent: int, trusted: bool) -> Quotient:
        if exponent < 0:
            return polynomials.power(self._inverse(base, trusted), -exponent)
        if isinstance(base, Application) and base.op == "norm" and exponent % 2 == 0:
            vector = self.value(base.args[0], trusted)
            return polynomials.power(self.table.dot(vector, vector), exponent // 2)
        return polynomials.power(self.value(base, trusted), exponent)

    def _inverse(self, formula: Formula, trusted: bool) -> Quotient:
        match formula:
            case Application("*", args):
                return multiply([self._inverse(argument, trusted) for argument in args])
            case Application("^", (base, exponent)) if (n := whole_number(exponent) or 0) > 1:
                if not (isinstance(base, Application) and base.op == "norm"):
                    return self._power(base, -n, trusted)
        value, inverse = self.value(formula, trusted), apply("/", ONE, formula)
        require(value.numerator, "a denominator is zero")
        signs = Relation("<", ZERO, formula), Relation("<", formula, ZERO)
        if trusted:
            self.defined.add(inverse)
        elif inverse not in self.defined and not any(map(self.follows, signs)):
            self._need_defined(inverse)
        if self.table.sources(value):
            return self.table.atom("inverse", value)
        return polynomials.reciprocal(value)

    def _is_defined_throughout(self, mean: Formula) -> bool:
        if self.is_on_every_outcome or mean in self.defined:
            return True
        unaided = Expansion(self.timeline, self.lowest, self.depth)
        unaided.value(mean)
        return not unaided.missing

    def _need_defined(self, formula: Formula) -> None:
        if formula not in self.defined:
            self.missing.append(Relation("==", formula, formula))
