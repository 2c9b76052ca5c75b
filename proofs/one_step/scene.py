"""The points at which a lemma meets each function, operator and set, and the facts on offer."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from proofs.certificate.vector_proof import ListedFact
from proofs.checker.declarations import FUNCTION_PROPERTIES
from proofs.checker.polynomials import Monomial, Quotient, variable
from proofs.formula.tree import Expr, MapName, Op, Rel, Term, TermAt, VectorName
from proofs.one_step.basis import GramBasis, Row
from proofs.one_step.frame import LinearFrame, atoms_in
from proofs.one_step.samples import ParameterSamples
from proofs.one_step.translation import formula_of
from proofs.study.setting import DRAWS, Declaration, Setting

EVALUATIONS = ("apply", "grad", "slope", "gradient_noise", "value_noise")
STEPS = ("prox", "project", "resolvent")


class Level(IntEnum):
    """The facts of each level are tried only if those before it do not suffice."""

    TEXTBOOK = 0
    FURTHER = 1
    INTERPOLATION = 2


@dataclass(frozen=True)
class FactOffer:
    fact: ListedFact
    cost: int = 0
    """Of two proofs, the one with cheaper facts is preferred."""
    condition: Rel | None = None
    """What it needs of the parameters. Where that fails is a case of its own."""


def offer(name: str, *args: Expr, cost: int = 0, condition: Rel | None = None) -> FactOffer:
    return FactOffer(ListedFact(name, args), cost, condition)


@dataclass
class Visited:
    """One function, draw of a component, operator or set."""

    name: Expr
    declaration: Declaration
    properties: dict[str, list[tuple[Expr, ...]]]
    points: dict[Hashable, Expr] = field(default_factory=dict)
    tangents: dict[Expr, Hashable] = field(default_factory=dict)
    """What gives a subgradient or a normal, and the key of the point at which it does."""

    def has(self, name: str) -> bool:
        return name in self.properties

    def constants(self, name: str) -> list[Expr]:
        return [args[0] for args in self.properties.get(name, ())]


class Scene:
    def __init__(
        self,
        setting: Setting,
        frame: LinearFrame,
        level: Level,
        samples: ParameterSamples,
        is_inside: Callable[[Expr, Expr], bool],
    ) -> None:
        self.setting, self.frame, self.level, self._is_inside = setting, frame, level, is_inside
        self.samples, self.is_averaged = samples, False
        self.maps: dict[Expr, Visited] = {}
        self.reached: dict[int, None] = {}
        """The atoms of the relations, and all that these are made of."""
        self.draws: dict[int, tuple[Expr, Op]] = {}
        """The term and the line of each atom that is a draw."""
        self.hypotheses: list[Rel] = []
        self.zeros: list[Expr] = []
        """Vectors whose inner products with all others are offered as equations."""
        self.rows: set[Row] = set()
        self.products: dict[Monomial, None] = {}
        """The factors of each column of the relations, and of the facts offered so far."""

    def visited(self, *kinds: str) -> list[Visited]:
        return [found for found in self.maps.values() if found.declaration.kind in kinds]

    def is_inside(self, visited: Visited, point: Expr) -> bool:
        """Whether the point is seen to lie in the set, or where the function is finite."""
        is_finite = not self.frame.timeline.declared.may_be_infinite(formula_of(visited.name))
        return is_finite or self._is_inside(visited.name, point)

    def targets(self, visited: Visited) -> Iterator[tuple[Expr, Expr]]:
        """Each tangent, with each other point at which it may be compared."""
        for key, point in visited.points.items():
            others = [tangent for tangent, base in visited.tangents.items() if base != key]
            if others and self.is_inside(visited, point):
                yield from ((tangent, point) for tangent in others)

    @property
    def solutions(self) -> Iterator[tuple[VectorName, Declaration]]:
        """The declared minimizers, zeros and fixed points."""
        for declaration in self.setting.declarations:
            if declaration.kind in ("minimizer", "zero", "fixed_point"):
                yield VectorName(declaration.name), declaration

    @property
    def vectors(self) -> list[int]:
        """The atoms in the inner products so far."""
        pairs = (self.frame.sides(x) for product in self.products for x in product)
        return list(dict.fromkeys(x for pair in pairs if pair for x in pair))

    def basis(self) -> GramBasis:
        """For the relations, and the facts offered so far."""
        return GramBasis(self.frame, self.rows, filter(self.is_solution, self.vectors))

    def reach(self, *values: Quotient) -> None:
        frame = self.frame
        for number in atoms_in(*values):
            if number in self.reached or frame.is_plain(number):
                continue
            self.reached[number], atom = None, frame.atoms[number]
            self.reach(*atom.args)
            if atom.op in EVALUATIONS:
                visited = self.visit(frame.written(atom.args[0]))
                key = self.add_point(visited, frame.written(atom.args[1], is_vector=True))
                if atom.op == "slope":
                    visited.tangents[frame.atom(number)] = key
            elif atom.op in STEPS:
                visited, point = self.visit(frame.written(atom.args[0])), frame.atom(number)
                visited.tangents[point] = self.add_point(visited, point)
            elif atom.formula is not None and atom.op not in ("map", "opaque"):
                self._reach_line(number)

    def _reach_line(self, number: int) -> None:
        frame = self.frame
        term = frame.atom(number)
        term = term.args[0] if isinstance(term, Op) else term
        line = frame.line(term)
        assert isinstance(line, Op)
        frame.learn(line)
        if line.name in DRAWS:
            self.draws[number] = term, line
            values = [frame.value(argument) for argument in line.args]
            self.reach(*(frame.mean(value) if self.is_averaged else value for value in values[1:]))
            self.reach(values[0])
        else:
            self.reach(frame.value(line.args[1]))
            visited = self.visit(line.args[0])
            point = line.args[1] if line.name == "subgradient" else term
            visited.tangents[term] = self.add_point(visited, point)

    def visit(self, name: Expr) -> Visited:
        if name not in self.maps:
            assert isinstance(name, MapName | Term | TermAt)
            declaration = self.setting.declared[name.name]
            listed = list(declaration.properties)
            for other in self.setting.declarations:
                if other.kind == "component" and MapName(other.of[0]) == name:
                    listed += [p for p in other.properties if p.name in FUNCTION_PROPERTIES]
            self.maps[name] = Visited(name, declaration, _by_name(listed))
        return self.maps[name]

    def add_point(self, visited: Visited, point: Expr) -> Hashable:
        key = self.frame.key(self.frame.value(point))
        visited.points.setdefault(key, point)
        return key

    def leaves(self, value: Quotient) -> set[int]:
        """The atoms that it is made of and that stand for a vector or a term as it is written."""
        found: set[int] = set()
        for number in atoms_in(value):
            atom = self.frame.atoms[number]
            if atom.formula is None:
                found = found.union(*map(self.leaves, atom.args))
            elif atom.op != "map" and not self.frame.is_plain(number):
                found.add(number)
        return found

    def is_solution(self, number: int) -> bool:
        return any(self.frame.value(name) == variable(number) for name, _ in self.solutions)


def _by_name(properties: Iterable[Op]) -> dict[str, list[tuple[Expr, ...]]]:
    found: dict[str, list[tuple[Expr, ...]]] = {}
    for listed in dict.fromkeys(properties):
        found.setdefault(listed.name, []).append(listed.args)
    return found
