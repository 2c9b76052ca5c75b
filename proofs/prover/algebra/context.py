"""A store of facts that reads formulas: it clears denominators, and shows all to be defined."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from typing import Protocol, Self, cast

from proofs.certificate.proof import Fact, ProductOf, SumOf
from proofs.formula import operators
from proofs.formula.ratio import Poly, Ratio, Unwritten, written
from proofs.formula.tree import ZERO, Expr, If, Num, Op, Rel, Sym, T, whole_number
from proofs.prover.facts.known import Known, Sign, algebra, lemma
from proofs.prover.facts.store import FactStore, OpenCase, UnmetCondition

DOMAIN_ALLOWANCE = 3


class FunctionTheory(Protocol):
    """What is known of one function. Each of its values, an atom, becomes a variable."""

    def rewrite(self, context: Context, atom: Op) -> bool:
        """Express the value by simpler or earlier ones, if possible."""

    def define(self, context: Context, atom: Op) -> None:
        """Add what denominators and other domains may need at once, such as the sign."""

    def bound(self, context: Context, atom: Op) -> None:
        """Add the other bounds, now that all hypotheses are known."""


@dataclass
class Context(FactStore):
    functions: Mapping[str, FunctionTheory]
    domains: dict[Expr, tuple[Fact, ...]] = field(default_factory=dict)
    """For each function value met so far, the facts that show it to be defined."""
    atoms: list[Op] = field(default_factory=list)
    """The function values that were not rewritten in terms of others."""
    bounded: int = 0
    """How many of the atoms have had their bounds added."""
    shown: dict[Rel, Fact] = field(default_factory=dict)
    cases: tuple[object, ...] = ()
    """The splits that led here, none of which is worth making again."""
    splits: dict[object, tuple[tuple[Fact, Fact], list[Context | Fact | None]]] = field(
        default_factory=dict
    )
    """The branches made by cases since the last fact, kept for further goals."""
    extensions: dict[object, Context | None] = field(default_factory=dict)
    """Likewise the branches that have more atoms."""

    def branch(self, case: Rel | None = None) -> Self:
        copy = super().branch(case)
        copy.domains, copy.atoms = dict(self.domains), list(self.atoms)
        copy.shown, copy.splits, copy.extensions = dict(self.shown), {}, {}
        return copy

    def forget_attempts(self) -> None:
        super().forget_attempts()
        self.splits.clear()
        self.extensions.clear()

    def translate(self, expr: Expr, domain: list[Fact]) -> Ratio:
        """The formula as a quotient. The facts that show it to be defined are added to `domain`."""
        ring = self.ring
        match expr:
            case Num(value):
                return Ratio(ring.constant(value), ring.one)
            case Unwritten(_, poly):
                return Ratio(poly, ring.one)
            case Op("+" | "*" as name, args):
                parts = [self.translate(arg, domain) for arg in args]
                return reduce(operator.add if name == "+" else operator.mul, parts)
            case Op("neg", (operand,)):
                return -self.translate(operand, domain)
            case Op("/", (top, bottom)):
                return self.translate(top, domain) / self._divisor(bottom, domain)
            case Op("^", (base, exponent)) if (power := whole_number(exponent)) is not None:
                return (self.translate if power >= 0 else self._divisor)(base, domain) ** power
            case If() | Op():
                if expr not in self.domains:
                    self._introduce(expr)
                domain.extend(self.domains[expr])
        return Ratio(ring.poly(expr), ring.one)

    def ratio(self, expr: Expr) -> Ratio:
        """The formula as a quotient, with every solved variable replaced."""
        raw = self.translate(expr, [])
        (top, over, _), (bottom, under, _) = self.reduce(raw.top), self.reduce(raw.bottom)
        return Ratio.of(top, over.poly) / Ratio.of(bottom, under.poly)

    def cleared(self, relation: Rel, domain: list[Fact]) -> tuple[Poly, Known]:
        """right − left as a polynomial over a positive denominator."""
        gap = self.translate(relation.right - relation.left, domain)
        for allowance in range(DOMAIN_ALLOWANCE):
            if bottom := self.sign(gap.bottom, allowance):
                return gap.top if bottom.poly == gap.bottom else -gap.top, bottom
        raise UnmetCondition(Rel("<", ZERO, self.ring.formula(gap.bottom)), is_denominator=True)

    def known(self, fact: Fact) -> Known:
        """The fact with its denominators cleared."""
        domain: list[Fact] = []
        top, bottom = self.cleared(fact.claim, domain)
        sign = cast("Sign", fact.claim.op)
        if bottom.term == 1 and not domain:
            return Known(top, sign, fact)
        term = fact if bottom.term == 1 else ProductOf((bottom.term, fact))
        claim = Rel(sign, ZERO, self.ring.later(top))
        return Known(top, sign, algebra(claim, term, domain=tuple(domain)))

    def learn(self, fact: Fact, solve_for: Expr | None = None) -> None:
        self.add(self.known(fact), solve_for)

    def use(self, name: str, claim: Rel, *premises: Rel, solve_for: Expr | None = None) -> bool:
        """Learn an instance of one of the checker's lemmas, if its premises can be shown."""
        facts = []
        for premise in premises:
            if (fact := self.glance(premise)) is None:
                return False
            facts.append(fact)
        self.learn(lemma(name, claim, *facts), solve_for)
        return True

    def saturate(self) -> None:
        """Add the signs of variables, and bounds for new function values."""
        self.add_signs()
        self.revisit_products()
        while self.bounded < len(self.atoms):
            atom, self.bounded = self.atoms[self.bounded], self.bounded + 1
            with self.briefly(300):
                self.functions[atom.name].bound(self, atom)
        self.add_signs()

    def show(self, relation: Rel, allowance: int = 1) -> Fact | None:
        """Prove a relation that is written with `<`, `<=` or `==`."""
        if relation in self.shown:
            return self.shown[relation]
        domain: list[Fact] = []
        top, bottom = self.cleared(relation, domain)
        if allowance == 1 and (chained := self._by_transitivity(relation, top, domain)):
            self.shown[relation] = chained
            return chained
        if relation.op == "==":
            proof = self.prove_zero(top, allowance)
        else:
            proof = self.prove(top, allowance, relation.op == "<")
        if proof is None:
            return None
        self.shown[relation] = algebra(relation, proof.term, bottom.term, tuple(domain))
        return self.shown[relation]

    def glance(self, relation: Rel) -> Fact | None:
        """Show a relation if that takes little work."""
        for allowance in (0, 1, 2):
            with self.briefly():
                if fact := self.show(relation, allowance):
                    return fact
                continue
            break
        return None

    def require(self, relation: Rel) -> Fact:
        """Prove a relation on which a formula being defined depends."""
        if not (fact := self._one_of(relation)):
            raise UnmetCondition(written(relation))
        return fact

    def _one_of(self, *relations: Rel) -> Fact | None:
        if relations[0] in self.shown:
            return self.shown[relations[0]]
        self.cleared(relations[0], [])
        with self.briefly(self.budget.work / 6):
            for allowance, relation in product(range(DOMAIN_ALLOWANCE), relations):
                if fact := self.show(relation, allowance):
                    return fact
        return None

    def _by_transitivity(self, goal: Rel, top: Poly, domain: list[Fact]) -> Fact | None:
        """If a known a ≤ b shares a long side with the goal, compare the two other sides."""
        if goal.op == "==" or not self.allows(top):
            return None
        for known, fact in list(self.shown.items()):
            op: Sign = "<" if goal.op == "<" and known.op != "<" else "<="
            if known.right == goal.right and isinstance(goal.right, Op):
                rest = Rel(op, goal.left, known.left)
            elif known.left == goal.left and isinstance(goal.left, Op):
                rest = Rel(op, known.right, goal.right)
            else:
                continue
            with self.briefly():
                if link := self.show(rest, 0):
                    return algebra(goal, SumOf((fact, link)), domain=tuple(domain))
        return None

    def in_domain(self, atom: Op) -> list[Fact]:
        """The facts that put the arguments in the domain. Raises `UnmetCondition`."""
        cases = operators.domain(atom)
        if atom.name in ("factorial", "binomial"):
            # The checker asks that the form of each argument shows it to be whole.
            for n in atom.args:
                if not self.is_integer(n):
                    raise UnmetCondition(Rel("==", n, Op("floor", (n,))))
            return [self.require(Rel("<=", ZERO, n)) for n in atom.args]
        if atom.name != "^":
            return [self.require(relation) for relation in cases[0]]
        (positive,), (exponent_sign, base_sign), _ = cases
        if fact := self.glance(positive):
            return [fact]
        # With a whole exponent that is not negative, every base falls under one of the cases.
        whole = self.is_integer(atom.args[1])
        if not (fact := self.glance(exponent_sign)):
            raise UnmetCondition(exponent_sign if whole else positive)
        return [fact] if whole else [fact, self.require(base_sign)]

    def is_integer(self, expr: Expr) -> bool:
        """Whether the form of the formula shows it to be an integer."""
        match expr:
            case Num(value):
                return value.denominator == 1
            case Op("+" | "*" | "neg" | "min" | "max" | "abs", args):
                return all(map(self.is_integer, args))
            case Op("^", (base, Num(value))):
                return value.denominator == 1 and value >= 0 and self.is_integer(base)
            case Op(name):
                return name in ("floor", "ceil")
        return expr == T or (isinstance(expr, Sym) and expr in self.cloud.integers)

    def _introduce(self, expr: If | Op) -> None:
        if isinstance(expr, If):
            branch, value, condition = self._branch_taken(expr)
            inner = [condition]
            for part in (expr.condition.left, expr.condition.right, branch):
                self.translate(part, inner)
            self.domains[expr] = tuple(inner)
            self.learn(value, solve_for=expr)
            return
        inner = []
        for arg in expr.args:
            self.translate(arg, inner)
        function = self.functions[expr.name]
        self.domains[expr] = (*inner, *self.in_domain(expr))
        self.ring.variable(expr)
        if not function.rewrite(self, expr):
            self.atoms.append(expr)
            function.define(self, expr)

    def _branch_taken(self, expr: If) -> tuple[Expr, Fact, Fact]:
        """The branch taken, the fact that it is the value, and the fact that decides it."""
        op, a, b = expr.condition.op, expr.condition.left, expr.condition.right
        outcomes = {
            "<=": [("if_le_true", expr.condition), ("if_le_false", Rel("<", b, a))],
            "<": [("if_lt_true", expr.condition), ("if_lt_false", Rel("<=", b, a))],
            "==": [
                ("if_eq_true", expr.condition),
                ("if_eq_below", Rel("<", a, b)),
                ("if_eq_above", Rel("<", b, a)),
            ],
        }
        for name, relation in outcomes[op]:
            if condition := self.glance(relation):
                branch = expr.then if name.endswith("true") else expr.otherwise
                return branch, lemma(name, Rel("==", expr, branch), condition), condition
        reverse = op == "<" or (op == "==" and self.glance(Rel("<=", a, b)))
        raise OpenCase(Rel("<=", b, a) if reverse else Rel("<=", a, b))

    def _divisor(self, expr: Expr, domain: list[Fact]) -> Ratio:
        self._require_nonzero(expr, domain)
        return self.translate(expr, domain)

    def _require_nonzero(self, expr: Expr, domain: list[Fact]) -> None:
        match expr:
            case Num(value) if value:
                pass
            case Op("*" | "/" | "neg", args):
                for arg in args:
                    self._require_nonzero(arg, domain)
            case Op("^", (base, exponent)) if whole_number(exponent) is not None:
                self._require_nonzero(base, domain)
            case _:
                signs = [sign for (sign,) in operators.domain(Op("/", (ZERO, expr)))]
                if not (fact := self._one_of(*signs)):
                    raise UnmetCondition(written(signs[0]), is_denominator=True)
                domain.append(fact)
