"""The checker's expansion as linear forms, with the user's names for its atoms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import reduce
from operator import mul

from proofs.checker.polynomials import Monomial, Polynomial, Quotient, variable
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.timeline import Timeline
from proofs.formula.operators import OPERATORS
from proofs.formula.ratio import Poly, Ratio, is_arithmetic
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    MapName,
    Op,
    Over,
    Rel,
    Sym,
    Term,
    TermAt,
    VectorName,
    call,
    children,
    leaves,
    rewrite,
    whole_number,
)
from proofs.one_step.coefficients import Coefficients
from proofs.one_step.demand import OutOfReach
from proofs.one_step.translation import formula_of, relation_of, tree_of
from proofs.study.setting import DRAWS, ORIGIN

Columns = dict[Monomial, Ratio]
"""A product of atoms that are no parameters -> its coefficient, which is `shared` and not zero."""
AT_A_POINT = ("apply", "grad", "slope", "outside", "subgradient")


class LinearFrame:
    """Every t ≥ lowest, with the lines of the steps from t − depth on put in."""

    def __init__(
        self, timeline: Timeline, coefficients: Coefficients, lowest: int, depth: int
    ) -> None:
        self.timeline, self.coefficients = timeline, coefficients
        self.lowest, self.depth = lowest, depth
        self.here = Expansion(timeline, lowest, depth)
        self.atoms = self.here.table.atoms
        self.unknowns: set[Expr] = set()
        """Names that stay in the columns."""
        self.frozen: dict[int, Sym] = {}
        """Numbers that depend on the vectors, and that are taken as parameters all the same."""
        self.named: dict[Hashable, tuple[Expr, Quotient]] = {}
        """The vectors that the user has written, by value."""
        self.norms: dict[int, Expr] = {}
        """The vector of each atom that is a norm."""
        self._indicators: dict[int, Expr] = {}
        self._learnt: set[Expr] = set()
        self._parameters: dict[int, int | None] = {}
        self._ratios: dict[Hashable, Ratio] = {}
        self._products: dict[tuple[int, int, bool], Columns] = {}

    def value(self, formula: Expr) -> Quotient:
        return self.here.value(formula_of(formula), trusted=True)

    def gap(self, relation: Rel) -> Quotient:
        """Right − left. The names in the relation are kept for later."""
        self.learn(relation)
        return self.here.gap(relation_of(relation), trusted=True)

    def mean(self, value: Quotient) -> Quotient:
        return self.here.averager.mean(value) if self.is_random(value) else value

    def is_random(self, value: Quotient) -> bool:
        return bool(self.timeline.random and self.here.table.sources(value))

    def line(self, term: Expr) -> Expr | None:
        """What its line gives a term, if that line is put in."""
        line = self.here.line(formula_of(term)) if isinstance(term, Term | TermAt) else None
        return None if line is None else tree_of(line, self.timeline)

    def learn(self, node: Expr | Rel) -> None:
        """Note how the user writes points, norms and functions of the parameters."""
        if isinstance(node, Over) or node in self._learnt:
            return
        for child in children(node):
            self.learn(child)
        if isinstance(node, Rel):
            return
        self._learnt.add(node)
        if line := self.line(node):
            self.learn(line)
            is_draw = isinstance(line, Op) and line.name in DRAWS
            if not (is_draw or isinstance(line, Term | TermAt | VectorName)):
                self._name(node)
        elif isinstance(node, Op) and node.name in AT_A_POINT:
            self._name(node.args[1])
        elif isinstance(node, Op) and node.name == "norm":
            self._name(node.args[0])
            self.norms.setdefault(next(iter(self.value(node).numerator))[0], node.args[0])
        elif isinstance(node, If):
            indicator = If(node.condition, ONE, ZERO)
            for number in atoms_in(self.value(indicator)):
                self._indicators.setdefault(number, indicator)
        elif _is_call(node) and self.timeline.declared.is_plain(formula_of(node)):
            self.coefficients.ratio(node)

    def _name(self, vector: Expr) -> None:
        if self.timeline.declared.sort(formula_of(vector)) == "vector":
            value = self.value(vector)
            self.named.setdefault(self.key(value), (vector, value))

    def key(self, value: Quotient) -> Hashable:
        """Equal for equal values."""
        return frozenset((column, id(c)) for column, c in self.columns(value).items())

    def parameter(self, number: int) -> int | None:
        """The variable of the ring that an atom is, if it speaks of no vector and is not random."""
        if number not in self._parameters:
            self._parameters[number] = self._as_parameter(number)
        return self._parameters[number]

    def is_plain(self, number: int) -> bool:
        return number not in self.frozen and self.parameter(number) is not None

    def _as_parameter(self, number: int) -> int | None:
        atom = self.atoms[number]
        if number in self.frozen:
            return self.coefficients.ring.variable(self.frozen[number])
        if atom.is_vector or atom.sources:
            return None
        if atom.formula is not None:
            tree = tree_of(atom.formula, self.timeline)
            is_plain = self.timeline.declared.is_plain(atom.formula) and tree not in self.unknowns
            return self.coefficients.leaf(tree) if is_plain else None
        if atom.op == "norm" or not all(map(self.is_plain, atoms_in(*atom.args))):
            return None
        zero = self.coefficients.zero
        return self.coefficients.call(atom.op, [self.columns(a).get((), zero) for a in atom.args])

    def columns(self, value: Quotient) -> Columns:
        groups: dict[Monomial, Polynomial] = defaultdict(dict)
        parameter = self.parameter
        for monomial, c in value.numerator.items():
            column = tuple(x for x in monomial if parameter(x) is None)
            groups[column][tuple(x for x in monomial if x not in column)] = c
        below, found = frozenset(value.denominator.items()), {}
        for column, top in groups.items():
            key = (frozenset(top.items()), below)
            if key not in self._ratios:
                powers = (self._poly(factor) ** n for factor, n in below)
                bottom = reduce(mul, powers, self.coefficients.ring.one)
                ratio = Ratio.of(self._poly(top.items()), bottom)
                self._ratios[key] = self.coefficients.shared(ratio)
            found[column] = self._ratios[key]
        return found

    def _poly(self, terms: Iterable[tuple[Monomial, int]]) -> Poly:
        ring = self.coefficients.ring
        total = ring.zero
        for monomial, c in terms:
            product = c
            for number in monomial:
                if (x := self.parameter(number)) is None:
                    raise OutOfReach(f"it divides by a formula in {text(self.atom(number))}")
                product = product * ring.generators[x]
            total = total + product
        return total

    def written(self, value: Quotient, is_vector: bool = False) -> Expr:
        if known := self.named.get(self.key(value)) if is_vector else None:
            return known[0]
        terms = [(c, self.product(column)) for column, c in self.columns(value).items()]
        return self.sum(terms) or (ORIGIN if is_vector else ZERO)

    def formula(self, ratio: Ratio, is_negative: Callable[[Poly], bool] | None = None) -> Expr:
        """A coefficient, with each frozen atom written out."""
        written = self.coefficients.formula(ratio, is_negative or (lambda _: False))
        names = leaves(written) if self.frozen else set()
        meanings = {name: self.atom(x) for x, name in self.frozen.items() if name in names}

        def thawed(part: Expr) -> Expr:
            match part:
                case Op("^", (Op("norm") as norm, exponent)) if n := whole_number(exponent):
                    # To the checker, norm(v)^2 is an inner product and not a product of norms.
                    return Op("*", (norm,) * n)
            return meanings.get(part, part) if isinstance(part, Sym) else part

        return rewrite(written, thawed) if meanings else written

    def sum(
        self, terms: Iterable[tuple[Ratio, Expr]], is_negative: Callable[[Poly], bool] | None = None
    ) -> Expr | None:
        """Σ coefficient · formula, with no needless 1 and with a plus sign first if it has one."""
        added: list[Expr] = []
        subtracted: list[Expr] = []
        for c, formula in terms:
            factor, side = self.formula(c, is_negative), added
            if isinstance(factor, Op) and factor.name == "neg":
                factor, side = factor.args[0], subtracted
            side.append(
                formula if factor == ONE else factor if formula == ONE else factor * formula
            )
        ordered = (*added, *(-summand for summand in subtracted))
        return Op("+", ordered) if len(ordered) > 1 else next(iter(ordered), None)

    def product(self, column: Monomial) -> Expr:
        return reduce(mul, map(self.atom, column)) if column else ONE

    def atom(self, number: int) -> Expr:
        """A formula whose value is the atom."""
        atom = self.atoms[number]
        if atom.formula is not None:
            term = tree_of(atom.formula, self.timeline)
            line = self.line(term) if atom.op == "unbiased" else None
            return term - line.args[0] if isinstance(line, Op) else term
        if atom.is_vector and (known := self.named.get(self.key(variable(number)))):
            return known[0]
        if atom.op == "norm":
            if number not in self.norms:
                raise OutOfReach("a norm that is not squared depends on a draw")
            return call("norm", self.norms[number])
        args = [
            self.written(arg, self._is_vector(arg, atom.op, n)) for n, arg in enumerate(atom.args)
        ]
        match atom.op:
            case "dot":
                return inner(*args)
            case "inverse":
                return 1 / args[0]
            case "<" | "<=" | "==":
                return self._indicators.get(number, If(Rel(atom.op, ZERO, args[0]), ONE, ZERO))
            case "gradient_noise" | "value_noise":
                op = "grad" if atom.is_vector else "apply"
                return call(op, *args) - call(op, self.mean_function(args[0]), args[1])
        return Op(atom.op, tuple(args))

    def _is_vector(self, argument: Quotient, op: str, place: int) -> bool:
        if not argument.numerator:
            return place > 0 and op not in ("min", "max", "^", "binomial")
        return any(self.atoms[x].is_vector for x in next(iter(argument.numerator)))

    def mean_function(self, component: Expr) -> MapName:
        assert isinstance(component, MapName | Term | TermAt)
        return MapName(self.timeline.declared.entities[component.name].of[0])

    def inner_product(self, a: int, b: int, is_averaged: bool) -> Columns:
        key = (min(a, b), max(a, b), is_averaged)
        if key not in self._products:
            product = self.here.table.dot(variable(a), variable(b))
            self._products[key] = self.columns(self.mean(product) if is_averaged else product)
        return self._products[key]

    def opened(self, column: Monomial) -> Monomial:
        """The factors of a column, those inside a mean included."""
        means = [x for x in column if self.atoms[x].op == "mean" and not self.atoms[x].is_vector]
        if len(means) != 1:
            return column
        (inside,) = self.atoms[means[0]].args[0].numerator
        return tuple(sorted((*inside, *(x for x in column if x != means[0]))))

    def sides(self, number: int) -> tuple[int, int] | None:
        """The two vectors of an atom that is an inner product."""
        if (atom := self.atoms[number]).op != "dot":
            return None
        ((a,),), ((b,),) = (argument.numerator for argument in atom.args)
        return a, b


def atoms_in(*values: Quotient) -> Iterator[int]:
    monomials = (m for value in values for m in value.numerator)
    below = (m for value in values for factor in value.denominator for m, _ in factor)
    return iter(dict.fromkeys(x for monomial in (*monomials, *below) for x in monomial))


def inner(u: Expr, v: Expr) -> Expr:
    return call("norm", u) ** 2 if u == v else call("dot", u, v)


def _is_call(formula: Expr) -> bool:
    return isinstance(formula, Op) and formula.name in OPERATORS and not is_arithmetic(formula)
