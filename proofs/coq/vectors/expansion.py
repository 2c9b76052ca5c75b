"""Proof terms that multiply a formula out, just as the checker does.

For a number they prove `formula = polynomial`, and for a vector `formula = Span.point B a`, where
B lists the vectors that are left. Coq works out each right side, and `field` compares them. The
checker is asked only which atoms are equal, and Coq is made to confirm each answer.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import reduce

from proofs.checker.formulas import (
    ONE,
    ZERO,
    Application,
    Conditional,
    Declared,
    Formula,
    Rational,
    Relation,
    apply,
    integer,
    minus,
    whole_number,
)
from proofs.checker.polynomials import Quotient
from proofs.checker.vectors.atoms import are_equal, number_of
from proofs.checker.vectors.expansion import Expansion
from proofs.coq.assertions import SUFFIX
from proofs.coq.formulas import FUNCTIONS
from proofs.coq.indices import natural
from proofs.coq.names import about
from proofs.coq.vectors.printer import SPACE, Unrendered
from proofs.coq.vectors.scope import CoqScope

BASIS = about("span", "B")
OPERATIONS = {"+": "Rplus", "*": "Rmult", "/": "Rdiv"}


class ProvedExpansion(ABC):
    def __init__(self, scope: CoqScope, depth: int) -> None:
        self.scope, self.printer, self.declarations = scope, scope.printer, scope.declarations
        self.checker = Expansion(self.declarations.timeline, scope.lowest, depth)
        self._lines: list[str] = []
        self._basis: list[Formula] = []
        self._numbers: list[Formula] = []
        self._proofs: dict[object, str] = {}

    @abstractmethod
    def nonzero(self, formula: Formula) -> str:
        """A proof of `formula <> 0`."""

    @abstractmethod
    def simpler(self, formula: Formula) -> tuple[Formula, str] | None:
        """What its line or a declaration says that it equals, with a proof."""

    @property
    def lines(self) -> list[str]:
        if not any(BASIS in line for line in self._lines):
            return self._lines
        listed = " :: ".join([*map(self.printer.term, self._basis), "nil"])
        kind = f"list {self.printer.names[SPACE]}"
        return [f"pose ({BASIS} := ({listed})%list : {kind}).", *self._lines]

    def named(self, proof: str) -> str:
        name = about("known", str(len(self._lines)))
        self._lines.append(f"pose proof {proof} as {name}.")
        return name

    def asserted(self, claim: str, tactic: str) -> str:
        if claim not in self._proofs:
            name = self._proofs[claim] = about("known", str(len(self._lines)))
            self._lines += [f"assert ({name} : {claim}).", f"{{ {tactic}. }}"]
        return self._proofs[claim]

    def value(self, formula: Formula) -> Quotient:
        return self.checker.value(formula, trusted=True)

    def is_vector(self, formula: Formula) -> bool:
        return self.checker.declared.sort(formula) == "vector"

    def identity(self, first: Formula, second: Formula) -> str:
        """Tactics that prove two numbers equal."""
        if not are_equal(self.value(first), self.value(second)):
            raise Unrendered
        proofs = f"{self.scalar(first)} {self.scalar(second)}"
        computing = (
            "" if self.checker.declared.is_plain(first, second) else f"coordinates {BASIS}; "
        )
        return f"refine (same_number {proofs} _); {computing}identity"

    def same(self, first: Formula, second: Formula) -> str:
        """A proof that two numbers, or two vectors, are equal."""
        claim = f"{self.printer.term(first)} = {self.printer.term(second)}"
        if first == second:
            return f"(@eq_refl _ {self.printer.term(first)})"
        if not self.is_vector(first):
            return self.asserted(claim, self.identity(first, second))
        proofs = f"{self.vector(first)} {self.vector(second)}"
        return self.asserted(claim, f"refine (Span.same {proofs} _); same_coordinates {BASIS}")

    def atom_at(self, vector: Formula) -> Formula | None:
        """The one vector of the list that it equals, if it does."""
        if not self.checker.table.just(self.value(vector)):
            return None
        self.vector(vector)
        return self._equal_in(self._basis, vector)

    def scalar(self, formula: Formula) -> str:
        return self._changed(formula) or f"(as_it_is {self.printer.term(formula)})"

    def vector(self, formula: Formula) -> str:
        if formula not in self._proofs:
            if simpler := self.simpler(formula):
                proof = self.named(f"(by_way_of {simpler[1]} {self.vector(simpler[0])})")
            else:
                proof = self._vector(formula)
            self._proofs[formula] = proof
        return self._proofs[formula]

    def _vector(self, formula: Formula) -> str:
        match formula:
            case Application("origin"):
                return f"(Span.zero {BASIS})"
            case Application("+", args):
                return reduce(lambda u, v: f"(Span.sum {u} {v})", map(self.vector, args))
            case Application("neg", (vector,)):
                return f"(Span.multiple (as_it_is (-1)) {self.vector(vector)})"
            case Application("/", (vector, divisor)):
                self._divide_by(divisor)
                return f"(Span.multiple (under Rinv {self.scalar(divisor)}) {self.vector(vector)})"
            case Application("*", args):
                (vector,) = filter(self.is_vector, args)
                numbers = [argument for argument in args if argument != vector]
                factor = apply("*", *numbers) if len(numbers) > 1 else numbers[0]
                return f"(Span.multiple {self.scalar(factor)} {self.vector(vector)})"
            case Conditional():
                weighted, proof = self._weighed(formula, "vif")
                return f"(by_way_of {proof} {self.vector(weighted)})"
        atom = self._atom(self._basis, formula)
        place = natural(self._basis.index(atom))
        proof = f"(Span.atom {BASIS} {place} {self.printer.term(atom)} eq_refl)"
        return proof if atom == formula else f"(by_way_of {self._congruent(formula, atom)} {proof})"

    def _changed(self, formula: Formula) -> str | None:
        """None if the number is its own expansion."""
        if formula not in self._proofs:
            if simpler := self.simpler(formula):
                proof = self.named(f"(by_way_of {simpler[1]} {self.scalar(simpler[0])})")
            else:
                proof = self._scalar(formula) or ""
            self._proofs[formula] = proof
        return self._proofs[formula] or None

    def _scalar(self, formula: Formula) -> str | None:
        match formula:
            case Rational():
                return None
            case Application("+" | "*" | "/" as op, args):
                if op == "/":
                    self._divide_by(args[1])
                if not any([self._changed(argument) for argument in args]):  # noqa: C419
                    return None
                both = f"under_both {OPERATIONS[op]}"
                return reduce(lambda a, b: f"({both} {a} {b})", map(self.scalar, args))
            case Application("neg", (operand,)):
                return (proof := self._changed(operand)) and f"(under Ropp {proof})"
            case Application("^", (base, power)) if (exponent := whole_number(power)) is not None:
                return self._power(base, exponent)
            case Application("dot", (u, v)):
                return f"(Span.product {self.vector(u)} {self.vector(v)})"
            case Conditional(_, then, otherwise) if not self.checker.declared.is_plain(formula):
                if (then, otherwise) != (ONE, ZERO):
                    weighted, proof = self._weighed(formula, "if")
                    return f"(by_way_of {proof} {self.scalar(weighted)})"
        atom = self._atom(self._numbers, formula)
        return None if atom == formula else self._congruent(formula, atom)

    def _power(self, base: Formula, exponent: int) -> str | None:
        if exponent < 0:
            self._divide_by(base)
            proof = self._changed(base)
            return proof and f"(under Rinv (under_power {natural(-exponent)} {proof}))"
        if isinstance(base, Application) and base.op == "norm" and exponent % 2 == 0:
            square = f"(Span.square {self.vector(base.args[0])})"
            return square if exponent == 2 else f"(even_power {natural(exponent // 2)} {square})"
        return (proof := self._changed(base)) and f"(under_power {natural(exponent)} {proof})"

    def _weighed(self, choice: Conditional, lemma: str) -> tuple[Formula, str]:
        test, then, otherwise = choice.condition, choice.then, choice.otherwise
        step = apply("*", Conditional(test, ONE, ZERO), minus(then, otherwise))
        arguments = " ".join(map(self.printer.term, (test.left, test.right, then, otherwise)))
        return apply("+", otherwise, step), f"({lemma}_{SUFFIX[test.op]}_weighs {arguments})"

    def _divide_by(self, denominator: Formula) -> None:
        """Leave a hypothesis for each side condition of `field`."""
        for factor in _factors(denominator):
            if ("nonzero", factor) not in self._proofs:
                proof = f"(not_zero {self.scalar(factor)} {self.nonzero(factor)})"
                name = self._proofs["nonzero", factor] = self.named(proof)
                if not self.checker.declared.is_plain(factor):
                    self._lines.append(f"coordinates_in {BASIS} {name}.")

    def _equal_in(self, atoms: list[Formula], formula: Formula) -> Formula | None:
        return next((a for a in atoms if are_equal(self.value(a), self.value(formula))), None)

    def _atom(self, atoms: list[Formula], formula: Formula) -> Formula:
        """The first formula that was met with its value."""
        if number_of(self.value(formula)) is not None:
            raise Unrendered
        if (atom := self._equal_in(atoms, formula)) is None:
            atoms.append(atom := formula)
        return atom

    def _congruent(self, formula: Formula, atom: Formula) -> str:
        match formula, atom:
            case Application("norm"), Application("norm"):
                squares = (apply("^", norm, integer(2)) for norm in (formula, atom))
                return f"(same_norm {self.same(*squares)})"
            case Application(op, (Declared(name), *args)), Application(_, (_, *others)):
                head = self.printer.head(op, name)
            case Application(op, (*args,)), Application(other, (*others,)) if op == other:
                head = FUNCTIONS[op]
            case Conditional(Relation(op) as test), Conditional(known) if op == known.op:
                head = f"fun a b => if_{SUFFIX[op]} a b 1 0"
                args, others = [test.left, test.right], [known.left, known.right]
            case _:
                raise Unrendered
        proofs = [self.same(a, b) for a, b in zip(args, others, strict=True)]
        return f"({'under' if len(proofs) == 1 else 'under_both'} ({head}) {' '.join(proofs)})"


def _factors(denominator: Formula) -> Iterator[Formula]:
    match denominator:
        case Application("*", args):
            for argument in args:
                yield from _factors(argument)
        case Application("^", (Application("norm"), _)):
            yield denominator
        case Application("^", (base, exponent)) if (whole_number(exponent) or 0) > 0:
            yield from _factors(base)
        case _ if not isinstance(denominator, Rational):
            yield denominator
