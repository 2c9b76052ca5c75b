"""What the lines and the declarations say of a point: its value, its tangents, where it lies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from proofs.certificate.proof import Position
from proofs.checker.formulas import (
    ZERO,
    Application,
    Declared,
    Formula,
    Relation,
    SequenceTerm,
    apply,
    minus,
    split_offset,
)
from proofs.checker.vectors.atoms import number_of
from proofs.checker.vectors.facts import tangent
from proofs.coq.formulas import as_checked
from proofs.coq.names import label
from proofs.coq.script import conjunct
from proofs.coq.vectors.conditions import ProvedConditions
from proofs.coq.vectors.printer import Unrendered

ORIGIN = apply("origin")
BY_RING = "ltac:(intro; cbv beta; ring)"


class ProvedPoints(ProvedConditions):
    def simpler(self, formula: Formula) -> tuple[Formula, str] | None:
        match formula, self.checker.line(formula):
            case SequenceTerm(), Application("subgradient", (Declared(f), point)):
                if self.declarations.has(f, "smooth"):
                    proof = f"(only_gradient {self.smooth(f)} {self._line(formula)})"
                    return apply("grad", Declared(f), point), proof
            case SequenceTerm(), Application("linear_minimizer"):
                pass
            case SequenceTerm(), line if line is not None:
                return line, self._line(formula)
            case Application("outside", (Declared(name), point)), _:
                if number_of(self.value(formula)) == 0:
                    return ZERO, f"(outside_zero {self._member(name, point)})"
            case Application("grad" | "slope" | "apply" as op, (Declared(name), point)), _:
                is_field = self.is_vector(formula) and (
                    op == "apply" or self.declarations.has(name, "smooth")
                )
                atom = self.atom_at(point) if is_field else None
                if atom and (found := self._field_at(name, atom)):
                    moved = f"(under {self.printer.head(op, name)} {self.same(point, atom)})"
                    return found[0], f"(by_way_of {moved} {found[1]})"
        return None

    def smooth(self, name: str, *constant: Formula) -> str:
        return self.declarations.listed(name, "smooth", *constant)

    def inside(self, name: str, point: Formula) -> str:
        """A proof that the point lies in the set, or in the domain of the function."""
        if self.printer.domain(name) == "everywhere":
            return f"(anywhere {self.printer.term(point)})"
        away = apply("outside", Declared(name), point)
        return f"(not_outside {self.need(Relation('<=', away, ZERO))})"

    def tangent(self, name: str, p: Formula) -> str:
        """A proof of `subgradient_on` for the point and the slope that the checker takes."""
        if not (wanted := tangent(self.checker, Declared(name), p)):
            raise Unrendered
        *proved, proof = self._tangent(name, p, *wanted)
        if tuple(proved) == wanted:
            return proof
        equal = " ".join(self.same(a, b) for a, b in zip(wanted, proved, strict=True))
        return f"(same_tangent {equal} {proof})"

    def _tangent(
        self, name: str, p: Formula, point: Formula, slope: Formula
    ) -> tuple[Formula, Formula, str]:
        declared, term = self.declarations, self.printer.term
        match line := self.checker.line(p) or p:
            case Application("subgradient"):
                return point, slope, self._line(p)
            case Application("linear_minimizer"):
                return point, slope, f"(linear_tangent {self._line(p)})"
            case Application("prox", (_, size, start)):
                given = f"{declared.label('prox', name)} {declared.convex(name)}"
                proof = f"(prox_tangent {term(start)} {given} {self._positive(size)})"
                return line, apply("/", minus(start, line), size), proof
            case Application("project", (_, start)):
                given = f"{declared.label('project', name)} {declared.label('convex', name)}"
                return line, minus(start, line), f"(projection_tangent {term(start)} {given})"
        if declared.has(name, "smooth"):
            proof = f"(gradient_tangent {term(point)} {self.smooth(name)} {declared.convex(name)})"
            return point, apply("grad", Declared(name), point), proof
        if not isinstance(p, Declared):
            return point, line, f"({declared.label('slope', name)} {term(point)})"
        if len(rough := declared.rough_members(p.name)) > 1:
            given = declared.label("balance", p.name)
            return point, slope, conjunct(given, rough.index(name), len(rough))
        others = [m for m in self.printer.setting.declared[p.name].of if m != name]
        given = f"{declared.label('point', p.name)} {self._touching(others, p)}"
        proof = f"(first_order 1 {given} {declared.convex(name)} listed_one {BY_RING})"
        return point, apply("neg", _total("grad", others, p)), proof

    def _positive(self, size: Formula) -> str:
        return self.need(Relation("<", ZERO, size))

    def _touching(self, functions: Sequence[str], point: Formula) -> str:
        x = self.printer.term(point)
        each = [f"(smooth_touches {x} {self.smooth(f)})" for f in functions]
        return reduce(lambda a, b: f"(sum_touches {a} {b})", each or [f"(zero_touches {x})"])

    def _line(self, term: Formula) -> str:
        """A proof of what its line says."""
        assert isinstance(term, SequenceTerm)
        found, value = self.checker.timeline.line_of(term), self.checker.line(term)
        assert found and value
        (number, line), (base, offset) = found, split_offset(term.index)
        proof = label("line", number)
        if line.first is not None:
            proof = self.scope.at(proof, Position(offset - line.offset, fixed=base is None))
        sides = (as_checked(self.printer.tree(side)) for side in (term, value))
        return self.asserted(self.declarations.assignment(*sides), f"restate {proof}")

    def _field_at(self, name: str, atom: Formula) -> tuple[Formula, str] | None:
        """The gradient or the operator at a point that is defined by it."""
        declared = self.declarations
        match atom:
            case Application("prox", (Declared(own), size, start)) if own == name:
                proof = f"(only_gradient {self.smooth(name)} {self.tangent(name, atom)})"
                return apply("/", minus(start, atom), size), f"(eq_sym {proof})"
            case Application("resolvent", (Declared(own), size, start)) if own == name:
                given = f"{declared.label('resolvent', name)} {self._positive(size)}"
                proof = f"(at_resolvent {self.printer.term(start)} {given})"
                return apply("/", minus(start, atom), size), proof
            case Declared(point) if self.printer.setting.declared[point].of[-1:] == (name,):
                declaration = self.printer.setting.declared[point]
                proof, op = declared.label("point", point), "apply"
                if declaration.kind == "fixed_point":
                    return atom, proof
                if declaration.kind == "minimizer":
                    if declared.rough_members(point):
                        return None
                    touching = self._touching(declaration.of, atom)
                    proof, op = f"(stationary {proof} {touching} {BY_RING})", "grad"
                if others := declaration.of[:-1]:
                    return apply("neg", _total(op, others, atom)), f"(last_summand {proof})"
                return ORIGIN, proof
        return None

    def _member(self, name: str, point: Formula) -> str:
        """Proofs that the point equals another, and that this one is inside."""
        if self.printer.domain(name) == "everywhere":
            return f"{self.same(point, point)} {self.inside(name, point)}"
        if (atom := self.atom_at(point)) is None:
            raise Unrendered
        if not isinstance(atom, Declared):
            return f"{self.same(point, atom)} (proj1 {self.tangent(name, atom)})"
        proof = self.declarations.label("point", atom.name)
        if self.printer.setting.declared[atom.name].kind == "minimizer":
            members = self.declarations.bounded_members(atom.name)
            proof = conjunct(f"(proj1 {proof})", members.index(name), len(members))
        region = f"{self.printer.domain(name)} {self.printer.term(atom)}"
        return f"{self.same(point, atom)} {self.asserted(region, f'exact {proof}')}"


def _total(op: str, names: Sequence[str], point: Formula) -> Formula:
    values = [apply(op, Declared(name), point) for name in names] or [ORIGIN]
    return apply("+", *values) if len(values) > 1 else values[0]
