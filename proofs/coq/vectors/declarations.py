"""What `[let]` declares and the lines assign, as the hypotheses of a Coq theorem."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofs.checker.formulas import Declared, Formula
from proofs.checker.vectors.expansion import Expansion
from proofs.checker.vectors.facts import tangent
from proofs.checker.vectors.timeline import Timeline
from proofs.coq.formulas import ATOM
from proofs.coq.names import about
from proofs.coq.vectors.printer import ANY_POINT, Unrendered, VectorPrinter, formula_of
from proofs.formula.tree import Expr, MapName, Op, VectorName
from proofs.study.setting import Declaration


@dataclass(frozen=True)
class CoqHypothesis:
    label: str
    text: str
    needs: str | None = None
    """It is stated only if the theorem or its proof has this word."""
    note: str = ""


@dataclass(frozen=True)
class CoqDeclarations:
    printer: VectorPrinter
    timeline: Timeline

    def has(self, name: str, listed: str) -> bool:
        return self.timeline.declared.has(Declared(name), listed)

    def is_set(self, name: str) -> bool:
        return self.printer.setting.declared[name].kind == "convex_set"

    def identifier(self, name: str) -> str:
        return self.printer.term(Declared(name))

    def label(self, kind: str, name: str) -> str:
        return about(kind, self.identifier(name))

    def listed(self, name: str, listed: str, *args: Formula) -> str:
        """The hypothesis that gives a declared property, with these arguments if any are given."""
        for number, known in enumerate(self.printer.setting.declared[name].properties):
            if known.name == listed and (not args or args == tuple(map(formula_of, known.args))):
                return self.label(f"{listed}{number}", name)
        raise Unrendered

    def convex(self, name: str) -> str:
        """A proof of `convex_on`. A set counts as the function 0 on it."""
        if self.is_set(name):
            return f"(indicator_convex {self.label('convex', name)})"
        if self.has(name, "strongly_convex"):
            return f"(proj1 {self.listed(name, 'strongly_convex')})"
        return self.listed(name, "closed_convex" if self.has(name, "closed_convex") else "convex")

    def bounded_members(self, point: str) -> list[str]:
        """The sets, and the functions that may be infinite, of which it is a minimizer."""
        members = self.printer.setting.declared[point].of
        return [name for name in members if self.printer.domain(name) != "everywhere"]

    def rough_members(self, point: str) -> list[str]:
        return [m for m in self.printer.setting.declared[point].of if not self.has(m, "smooth")]

    def subgradient(self, name: str, point: str, slope: str) -> str:
        if self.is_set(name):
            return f"outward_normal {self.identifier(name)} {point} {slope}"
        return f"{self._on('subgradient', name)} {point} {slope}"

    def assignment(self, term: Expr, value: Expr) -> str:
        """What a line says."""
        chosen = self.printer.formula(term, ATOM)
        match value:
            case Op("subgradient", (MapName(name), point)):
                return self.subgradient(name, self.printer.formula(point, ATOM), chosen)
            case Op("linear_minimizer", (MapName(name), direction)):
                objective = f"(dot {self.printer.formula(direction, ATOM)})"
                return f"minimizer_on {self.identifier(name)} {objective} {chosen}"
        return f"{self.printer.formula(term)} = {self.printer.formula(value)}"

    def hypotheses(self) -> Iterator[CoqHypothesis]:
        for declaration in self.printer.setting.declarations:
            if declaration.kind == "convex_set":
                name = declaration.name
                yield CoqHypothesis(
                    self.label("convex", name), f"convex_set {self.identifier(name)}"
                )
            yield from self._properties(declaration)
            if declaration.of:
                yield CoqHypothesis(self.label("point", declaration.name), self._point(declaration))
            yield from self._companions(declaration)

    def _on(self, predicate: str, name: str) -> str:
        domain = self.printer.domain(name)
        restricted = predicate if domain == "everywhere" else f"{predicate}_on {domain}"
        return f"{restricted} {self.identifier(name)}"

    def _properties(self, declaration: Declaration) -> Iterator[CoqHypothesis]:
        name, own = declaration.name, self.identifier(declaration.name)
        for number, listed in enumerate(declaration.properties):
            match listed.name:
                case "convex" | "closed_convex":
                    head = self._on("convex", name)
                case "strongly_convex" | "bounded_below":
                    head = self._on(listed.name, name)
                case "smooth":
                    head = f"smooth {own} {self.printer.companion('grad', name)}"
                case "pl" if self.has(name, "smooth"):
                    head = f"polyak_lojasiewicz {own} {self.printer.companion('grad', name)}"
                case "pl":
                    continue  # No proof can use it without a gradient.
                case "lipschitz" if declaration.kind == "operator":
                    head = f"lipschitz_map {own}"
                case _:
                    head = f"{listed.name} {own}"
            text = " ".join([head, *(self.printer.formula(a, ATOM) for a in listed.args)])
            yield CoqHypothesis(self.label(f"{listed.name}{number}", name), text)

    def _point(self, declaration: Declaration) -> str:
        x, u = self.identifier(declaration.name), self.printer.names[ANY_POINT]
        maps = [self.identifier(name) for name in declaration.of]
        if declaration.kind == "point":
            return f"{maps[0]} {x}"
        if declaration.kind != "minimizer":
            total = " +' ".join(f"{operator} {x}" for operator in maps)
            return f"{total} = {x if declaration.kind == 'fixed_point' else 'origin'}"

        def joined(parts: list[str], sign: str) -> str:
            body = f" {sign} ".join(f"{part} {u}" for part in parts) or "0"
            return parts[0] if len(parts) == 1 else f"(fun {u} => {body})"

        objective = joined([self.identifier(m) for m in declaration.of if not self.is_set(m)], "+")
        if domains := list(map(self.printer.domain, self.bounded_members(declaration.name))):
            region = joined(domains, "/\\")
            return f"minimizer_on {region} {objective} {x}"
        return f"minimizer {objective} {x}"

    def _companions(self, declaration: Declaration) -> Iterator[CoqHypothesis]:
        name, own = declaration.name, self.identifier(declaration.name)

        def defining(kind: str, text: str, note: str = "") -> CoqHypothesis:
            word = self.printer.companion(kind, name)
            return CoqHypothesis(self.label(kind, name), text.replace("{}", word), word, note)

        if declaration.kind == "convex_set":
            yield defining("project", f"is_projection {own} {{}}")
        elif declaration.kind == "operator":
            yield defining("resolvent", f"is_resolvent {own} {{}}")
        elif declaration.kind == "function":
            yield defining("prox", f"is_prox {self.printer.domain(name)} {own} {{}}")
            if not self.has(name, "smooth"):
                u = self.printer.names[ANY_POINT]
                text = f"(forall {u}, {self.subgradient(name, u, f'({{}} {u})')})"
                yield defining("slope", text, "Taken as given: subgradients exist.")
        elif declaration.kind == "minimizer" and len(rough := self.rough_members(name)) > 1:
            yield from self._sum_rule(VectorName(name), rough)

    def _sum_rule(self, point: VectorName, rough: list[str]) -> Iterator[CoqHypothesis]:
        """With two members that are not smooth, the subgradients take a separation theorem."""
        expansion = Expansion(self.timeline, self.timeline.theorem.start)
        found = [tangent(expansion, Declared(name), Declared(point.name)) for name in rough]
        if all(found):
            parts = (
                self.subgradient(name, *map(self.printer.term, pair))
                for name, pair in zip(rough, filter(None, found), strict=True)
            )
            label = self.label("balance", point.name)
            note = "Taken as given: at a minimizer, some subgradients add up to zero."
            yield CoqHypothesis(label, " /\\ ".join(parts), label, note)
