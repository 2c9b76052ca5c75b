"""The conditions that a combination needs: signs, denominators, and points that lie in sets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from proofs.certificate.vector_proof import Citation
from proofs.checker.formulas import (
    INDEX,
    ONE,
    ZERO,
    Application,
    Formula,
    Rational,
    Relation,
    apply,
    integer,
    minus,
    parts,
    substitute,
)
from proofs.checker.vectors.atoms import are_equal, negated, number_of
from proofs.coq.assertions import SUFFIX
from proofs.coq.formulas import digits
from proofs.coq.vectors.expansion import ProvedExpansion
from proofs.coq.vectors.printer import Unrendered
from proofs.coq.vectors.scope import CoqScope, for_every
from proofs.coq.vectors.side_conditions import SideConditions
from proofs.formula.tree import T
from proofs.one_step.scalar_links import hypotheses

SignedTerm = tuple[Formula, str]
"""A number, and a proof of `signed s number`."""


def gap(relation: Relation) -> Formula:
    return minus(relation.right, relation.left)


class ProvedConditions(ProvedExpansion):
    """The checker takes whatever a premise holds to be defined. Coq needs a proof of that."""

    def __init__(
        self, scope: CoqScope, depth: int, premises: Sequence[Citation], sides: SideConditions
    ) -> None:
        super().__init__(scope, depth)
        self._premises = [*(Citation("when", n) for n in range(len(scope.when))), *premises]
        self._hypotheses = [citation for citation, _ in hypotheses(sides.theorem)]
        self._sides = sides
        self._in_use: set[Citation] = set()
        self._shown: dict[Relation, str] = {}

    def nonzero(self, formula: Formula) -> str:
        lemmas = {
            Relation("<", ZERO, formula): "above_zero",
            Relation("<", formula, ZERO): "below_zero",
            Relation("<", ZERO, apply("^", formula, integer(2))): "square_above_zero",
        }
        found, proof = self.one_of(list(lemmas), Relation("<>", formula, ZERO))
        return f"({lemmas[found]} {proof})" if found in lemmas else proof

    def cited(self, citation: Citation) -> tuple[Relation, str]:
        relation, conditions = self.scope.cited(citation)
        proof = self.scope.proof(citation, {c: self.need(c) for c in conditions})
        return relation, self.asserted(self.printer.claim(relation), f"restate {proof}")

    def need(self, condition: Relation) -> str:
        return self.one_of([condition], condition)[1]

    def one_of(self, conditions: Sequence[Relation], assumed: Relation) -> tuple[Relation, str]:
        for condition in conditions:
            if proof := self._shown.get(condition) or self._evident(condition):
                return condition, self._shown.setdefault(condition, proof)
        found, citation = self._sides.supply(self.scope.when, conditions, assumed, self._premises)
        return found, self._shown.setdefault(found, self.cited(citation)[1])

    def from_index(self, low: int, condition: Relation) -> str:
        """A proof of the condition at every t ≥ low, and not only at this one."""
        steady = {r: name for r, name in self.scope.holding.items() if INDEX not in parts(r)}
        scope = replace(self.scope, holding=steady, lowest=low)
        when = [*steady, Relation("<=", integer(low), INDEX)]
        _, citation = self._sides.supply(when, [condition], condition, ())
        forget = f"clear dependent {self.printer.names[T]}; {scope.any_index(low, True)}"
        claim = f"{for_every(self.printer, low)} {self.printer.claim(condition)}"
        return self.asserted(claim, f"{forget} restate {scope.proof(citation)}")

    def sum_of(self, goal: Relation, terms: Sequence[SignedTerm]) -> str:
        """A proof of the goal, whose right − left is the sum of the terms."""
        numbers, proofs = zip(*(terms or [(ZERO, "nothing")]), strict=True)
        total = apply("+", *numbers) if len(numbers) > 1 else numbers[0]
        identity = self.identity(apply("*", ONE, gap(goal)), total)
        rule = f"algebra_{SUFFIX[goal.op]} (number 1) ({' + '.join(proofs)})"
        return self.asserted(self.printer.claim(goal), f"refine ({rule} _); {identity}")

    def _evident(self, condition: Relation) -> str | None:
        """From a premise or a hypothesis, from numbers alone, or from the range of t."""
        citations = (c for c in (*self._premises, *self._hypotheses) if c not in self._in_use)
        available = {citation: self.scope.cited(citation)[0] for citation in citations}
        wanted = self.value(gap(condition))
        number = number_of(wanted)
        if number is not None and _holds(condition.op, number):
            return self.sum_of(condition, [_constant(number)] if number else [])
        if self._grows_with_t(condition):
            return self.asserted(self.printer.claim(condition), "clear - in_range; lra")
        for citation, known in sorted(available.items(), key=lambda item: item[1] != condition):
            value = self.value(gap(known))
            is_same = condition.op in (known.op, "<=") and are_equal(wanted, value)
            is_turned = known.op == "==" and condition.op != "<"
            if is_same or (is_turned and are_equal(negated(wanted), value)):
                # Its own denominators must not be shown by means of it.
                self._in_use.add(citation)
                proof = self._from(condition, *self.cited(citation), is_same)
                self._in_use.remove(citation)
                return proof
        return None

    def _from(self, condition: Relation, known: Relation, proof: str, is_same: bool) -> str:
        if known == condition:
            return proof
        term = gap(known), f"(gap_{SUFFIX[known.op]} {proof})"
        turned = apply("*", integer(-1), term[0]), f"(scaled (-1) {term[1]})"
        return self.sum_of(condition, [term if is_same else turned])

    def _grows_with_t(self, condition: Relation) -> bool:
        if condition.op == "==" or not _is_linear(difference := gap(condition)):
            return False
        first, second = (
            number_of(self.value(substitute(difference, {INDEX: integer(self.scope.lowest + k)})))
            for k in (0, 1)
        )
        if first is None or second is None:
            raise Unrendered
        return first <= second and _holds(condition.op, first)


def _holds(op: str, difference: Fraction) -> bool:
    return {"<": difference > 0, "<=": difference >= 0, "==": difference == 0}[op]


def _constant(number: Fraction) -> SignedTerm:
    top, bottom = number.as_integer_ratio()
    return apply("/", integer(top), integer(bottom)), f"(fraction {digits(top)} {digits(bottom)})"


def _is_linear(formula: Formula) -> bool:
    """In t, with literal coefficients."""
    match formula:
        case Application("+" | "neg", args):
            return all(map(_is_linear, args))
        case Application("*", (Rational(), other) | (other, Rational())):
            return _is_linear(other)
    return formula == INDEX or isinstance(formula, Rational)
