"""Scalars and vectors as quotients of polynomials, whose variables are atoms.

A vector is linear in the atoms that are vectors. No denominator holds a vector or a random atom.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from .. import polynomials
from ..formulas import Declared, Formula, SequenceTerm
from ..polynomials import Polynomial, Quotient, add, multiply, variable
from ..syntax import require
from .timeline import Timeline

MOST_ATOMS = 5_000
VECTOR_OPS = {"grad", "slope", "share", "prox", "project", "resolvent", "gradient_noise"}
NOTHING, UNIT = polynomials.integer(0), polynomials.integer(1)


@dataclass(frozen=True)
class Atom:
    """An operation on values or, if it has a `formula`, something taken as it is written."""

    op: str
    args: tuple[Quotient, ...]
    is_vector: bool
    sources: frozenset[int]
    """It is a fixed function of these random atoms, each of which has a formula."""
    formula: Formula | None = None


def negated(value: Quotient) -> Quotient:
    return Quotient({monomial: -c for monomial, c in value.numerator.items()}, value.denominator)


def difference(first: Quotient, second: Quotient) -> Quotient:
    return add([first, negated(second)])


def are_equal(first: Quotient, second: Quotient) -> bool:
    if first.denominator == second.denominator:
        return first.numerator == second.numerator
    return not difference(first, second).numerator


def number_of(value: Quotient) -> Fraction | None:
    """Its value, if it is plainly a rational."""
    if not value.numerator:
        return Fraction(0)
    bottom = polynomials.reciprocal(value).numerator
    is_number = value.numerator.keys() == bottom.keys() == {()}
    return Fraction(value.numerator[()], bottom[()]) if is_number else None


class AtomTable:
    """Equal operations on equal values are one atom."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.declared = timeline, timeline.declared
        self.atoms: list[Atom] = []
        self._numbers: dict[object, list[int]] = {}

    def leaf(self, op: str, formula: Formula, args: tuple[Quotient, ...] = ()) -> Quotient:
        if not (known := self._numbers.setdefault(formula, [])):
            sources = frozenset([len(self.atoms)] if self.timeline.is_random(formula) else [])
            is_vector = self.declared.sort(formula) == "vector"
            known.append(self._added(Atom(op, args, is_vector, sources, formula)))
        return variable(known[0])

    def atom(self, op: str, *args: Quotient, is_vector: bool = False) -> Quotient:
        monomials = tuple(next(iter(arg.numerator)) for arg in args if op in ("dot", "mean"))
        known = self._numbers.setdefault((op, monomials), [])
        for number in known:
            if all(map(are_equal, args, self.atoms[number].args)):
                return variable(number)
        sources = frozenset() if op == "mean" else self.sources(*args)
        known.append(self._added(Atom(op, args, is_vector or op in VECTOR_OPS, sources)))
        return variable(known[-1])

    def _added(self, atom: Atom) -> int:
        require(len(self.atoms) < MOST_ATOMS, "there are too many vectors and values to check")
        self.atoms.append(atom)
        return len(self.atoms) - 1

    def sources(self, *values: Quotient) -> frozenset[int]:
        numbers = {x for value in values for monomial in value.numerator for x in monomial}
        return frozenset[int]().union(*(self.atoms[x].sources for x in numbers))

    def just(self, value: Quotient) -> Atom | None:
        """The vector or map that the value is, if it is a single atom."""
        numbers = {x for monomial in value.numerator for x in monomial}
        found = [x for x in numbers if self.atoms[x].is_vector or self.atoms[x].op == "map"]
        is_atom = len(found) == 1 and are_equal(value, variable(found[0]))
        return self.atoms[found[0]] if is_atom else None

    def dot(self, first: Quotient, second: Quotient) -> Quotient:
        product = multiply([first, second])
        numerator: Polynomial = {}
        pairs: dict[tuple[int, ...], tuple[int, ...]] = {}
        for monomial, c in product.numerator.items():
            pair = tuple(x for x in monomial if self.atoms[x].is_vector)
            if pair not in pairs:
                (pairs[pair],) = self.atom("dot", *map(variable, pair)).numerator
            scalars = tuple(sorted((*(x for x in monomial if x not in pair), *pairs[pair])))
            numerator[scalars] = numerator.get(scalars, 0) + c
        return Quotient({m: c for m, c in numerator.items() if c}, product.denominator)

    def applied(self, op: str, *args: Quotient) -> Quotient:
        """The value of an operation, with what the declarations say of it put in."""
        if op == "dot":
            return self.dot(*args)
        if op in ("apply", "grad", "slope", "outside"):
            return self._at_point(op, *args)
        if op in ("<", "<=", "==") and (gap := number_of(args[0])) is not None:
            return UNIT if {"<": gap > 0, "<=": gap >= 0, "==": gap == 0}[op] else NOTHING
        return self.atom(op, *args)

    def _at_point(self, op: str, function: Quotient, point: Quotient) -> Quotient:
        named, at = self.just(function), self.just(point)
        assert named and isinstance(named.formula, Declared | SequenceTerm)
        name, entity = named.formula.name, self.declared.entities[named.formula.name]
        if op == "slope" and self.declared.has(named.formula, "smooth"):
            op = "grad"
        place = self.declared.entity(at.formula) if at and at.formula else None
        is_own = at is not None and at.op in ("prox", "project", "resolvent", "linear_minimizer")
        is_own = is_own and at is not None and are_equal(at.args[0], function)
        if op == "outside":
            inside = is_own or (place and name in place.of)
            if inside or not self.declared.may_be_infinite(named.formula):
                return NOTHING
        is_field = op == "grad" or entity.kind == "operator"
        if is_field and at and is_own and not self.sources(at.args[1]):
            return multiply([difference(at.args[2], point), polynomials.reciprocal(at.args[1])])
        if is_field and place and place.of[-1:] == (name,):
            others = [Declared(other) for other in place.of[:-1]]
            if place.kind == "fixed_point":
                return point
            if place.kind == "zero" or all(self.declared.has(f, "smooth") for f in others):
                return negated(add(self.applied(op, self.leaf("map", f), point) for f in others))
        if entity.kind == "component" and op in ("apply", "grad"):
            noise = self.atom("gradient_noise" if op == "grad" else "value_noise", function, point)
            return add([self.applied(op, self.leaf("map", Declared(entity.of[0])), point), noise])
        return self.atom(op, function, point, is_vector=is_field)

    def replaced(self, value: Quotient, source: int, new: Quotient) -> Quotient:
        """The value with `new` in place of one random atom, inside other atoms too."""

        def of_atom(number: int) -> Quotient:
            atom = self.atoms[number]
            if number == source or source not in atom.sources:
                return new if number == source else variable(number)
            # An outcome of probability 0 could make the step size 0.
            is_step = atom.op in ("prox", "resolvent") and source in self.sources(atom.args[1])
            require(not is_step, "the step size of a prox or a resolvent is random")
            return self.applied(atom.op, *(self.replaced(arg, source, new) for arg in atom.args))

        images = {x: of_atom(x) for x in {x for monomial in value.numerator for x in monomial}}
        return add(
            multiply([Quotient({(): c}, value.denominator), *map(images.__getitem__, monomial)])
            for monomial, c in value.numerator.items()
        )


def product_of(numbers: Iterable[int]) -> Quotient:
    return multiply(map(variable, numbers))
