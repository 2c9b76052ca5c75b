"""One demand as a problem of multipliers: the goal, the premises on offer, and the squares."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from proofs.certificate.proof import Position
from proofs.certificate.vector_proof import Citation, ListedFact
from proofs.checker.polynomials import Monomial
from proofs.formula.ratio import Ratio
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    Rel,
    Sym,
    T,
    Term,
    TermAt,
    at,
    depends_on_index,
    terms,
    walk,
)
from proofs.one_step.basis import GramBasis, GramBlock, number_grams
from proofs.one_step.classes import CLASSES
from proofs.one_step.demand import Demand, OutOfReach
from proofs.one_step.frame import Columns, atoms_in
from proofs.one_step.frozen import inverse_equations
from proofs.one_step.samples import position
from proofs.one_step.scalar_links import hypotheses
from proofs.one_step.scene import FactOffer, Level, Scene
from proofs.one_step.squaring import squared
from proofs.one_step.translation import relation_of
from proofs.one_step.workbench import Expanded, LemmaBench

MOST_VECTORS = 16


@dataclass(frozen=True)
class SquareOf:
    """A cited bound on a norm, with both sides squared."""

    citation: Citation
    relation: Rel


@dataclass(frozen=True)
class OfferedPremise:
    fact: Citation | ListedFact | SquareOf
    expanded: Expanded
    cost: int = 0


@dataclass(frozen=True)
class Attempt:
    """How a demand is expanded."""

    depth: int = 0
    freezes: bool = False
    """Whether weights may depend on values and norms, as Polyak's step does."""
    unknowns: tuple[Sym, ...] = ()
    most_points: int = 7
    """Of one function, operator or set."""


class LemmaQuestion:
    def __init__(
        self,
        bench: LemmaBench,
        demand: Demand,
        attempt: Attempt,
        level: Level,
        is_inside: Callable[[Expr, Expr], bool],
    ) -> None:
        self.bench, self.demand, self.depth = bench, demand, attempt.depth
        frozen_for = demand.relation if attempt.freezes else None
        self.frame = frame = bench.frame(bench.lowest(demand.when), attempt.depth, frozen_for)
        frame.unknowns.update(attempt.unknowns)
        self.unknowns = {next(atoms_in(frame.value(name))): name for name in attempt.unknowns}
        known = bench.known(demand)
        self.conditions = [relation for relation in known.values() if bench.is_plain(relation)]
        self.scene = scene = Scene(
            bench.setting, frame, level, bench.samples(self.conditions), is_inside
        )
        self.goal = Expanded(frame, demand.relation.op, frame.gap(demand.relation), False)
        self.modes = self._modes()
        scene.is_averaged = True in self.modes
        self.needs: list[Rel] = []
        """The conditions of the facts on offer that hold only in a part of the domain."""
        self.bounds: list[OfferedPremise] = []
        """The facts that speak of parameters and frozen atoms alone."""
        self._candidates: dict[Hashable, OfferedPremise] = {}
        scene.reach(self.goal.value)
        self._note(self.goal)
        self._require_finite()
        for citation, relation in known.items():
            if not bench.is_plain(relation):
                self._add_cited(citation, relation)
        for citation, relation in list(self._relevant_hypotheses()):
            self._add_cited(citation, relation)
        self._add_facts(attempt.most_points)
        for bound in self.bounds:
            gap = bench.field.formula(bound.expanded.columns[()])
            self.conditions.append(Rel(bound.expanded.op, ZERO, gap))
        self.conditions += inverse_equations(frame)

    def _modes(self) -> list[bool]:
        """Whether the facts are taken on each outcome, in the mean, or both."""
        frame = self.frame
        if any(frame.timeline.is_random(relation_of(r)) for r in self.demand.when):
            return [False]
        if not frame.is_random(self.goal.value):
            return [bool(frame.timeline.random)]
        has_mean = any(frame.atoms[x].op == "mean" for x in atoms_in(self.goal.value))
        return [False, True] if has_mean else [False]

    def _require_finite(self) -> None:
        frame, index = self.frame, self.bench.theorem.index
        for number in self.scene.reached:
            if (atom := frame.atoms[number]).op == "apply":
                visited = self.scene.visit(frame.written(atom.args[0]))
                if not self.scene.is_inside(visited, frame.written(atom.args[1], is_vector=True)):
                    raise OutOfReach(f"{text(frame.atom(number), index)} may be infinite")

    def _relevant_hypotheses(self) -> Iterator[tuple[Citation, Rel]]:
        """Those about vectors that the relations mention, at each index where they do."""
        bench, frame, scene = self.bench, self.frame, self.scene
        written = (p for p in walk(self.demand.relation) if isinstance(p, Term | TermAt))
        wanted = set(terms(self.demand.relation))
        own = [place for term in written if (place := position(term))]
        last = max((place.offset for place in own if place.fixed), default=bench.start - 1)
        places = [Position(k, fixed=True) for k in range(bench.start, last + 1)]
        if offsets := [place.offset for place in own if not place.fixed]:
            first = max(min(*offsets, -self.depth), bench.start - frame.lowest)
            places += map(Position, range(first, max(offsets) + 1))
        for citation, relation in hypotheses(bench.theorem):
            if bench.is_plain(relation):
                continue
            for place in places if citation.at and depends_on_index(relation) else [citation.at]:
                moved = relation
                if place and place != Position(0):
                    moved = at(relation, place.offset if place.fixed else T + place.offset)
                gap = frame.gap(squared(moved) or moved)
                new = [
                    x for x in scene.leaves(gap) - scene.reached.keys() if not scene.is_solution(x)
                ]
                is_last = place and place.offset == (
                    last if place.fixed else max(offsets, default=0)
                )
                if is_last and place != Position(0):
                    sides = (frame.sides(y) for x in gap.numerator for y in frame.opened(x))
                    new += [x for pair in sides for x in pair or () if x not in scene.reached]
                defines_a_term = any(
                    bench.setting.is_plain(t) and t in wanted for t in terms(moved)
                )
                if defines_a_term or not any(frame.atoms[x].is_vector for x in new):
                    yield Citation(citation.source, citation.number, place), moved

    def _add_cited(self, citation: Citation, relation: Rel) -> None:
        self.scene.hypotheses.append(relation)
        versions: dict[Citation | SquareOf, Rel] = {citation: relation}
        if square := squared(relation):
            has_norms = any(self.frame.atoms[x].op == "norm" for x in self.scene.reached)
            versions = (versions if has_norms else {}) | {SquareOf(citation, square): square}
            self.scene.hypotheses.append(square)
        for (fact, version), mode in product(versions.items(), self.modes):
            expanded = Expanded.of(self.frame, version.op, self.frame.gap(version), mode)
            self.scene.reach(expanded.value)
            self._add(OfferedPremise(fact, expanded))

    def _add_facts(self, most_points: int) -> None:
        scene = self.scene
        for kind in CLASSES:
            getattr(kind, "add_points", lambda _: None)(scene)
        for visited in scene.maps.values():
            if len(visited.points) > most_points:
                name = text(visited.name, self.bench.theorem.index)
                raise OutOfReach(f"it takes {name} at more than {most_points} points")
        for kind in CLASSES:
            for offer in list(getattr(kind, "offers", lambda _: ())(scene)):
                for mode in self.modes if self._can_hold(offer) else ():
                    if expanded := self.bench.fact(self.frame, offer.fact, mode):
                        self._add(OfferedPremise(offer.fact, expanded, offer.cost))

    def _can_hold(self, offer: FactOffer) -> bool:
        if (condition := offer.condition) is None or condition in self.needs:
            return True
        samples = self.scene.samples
        if samples.allow(Rel("<=", condition.right, condition.left)):
            return False
        self.needs += [] if samples.allow(condition) else [condition]
        return True

    def _add(self, candidate: OfferedPremise) -> None:
        columns = candidate.expanded.columns
        if columns.keys() == {()} and self.frame.frozen:
            self.bounds.append(candidate)
        elif columns.keys() - {()} or (columns and isinstance(candidate.fact, Citation)):
            self._candidates.setdefault(candidate.expanded.key, candidate)
            self._note(candidate.expanded)

    def _note(self, expanded: Expanded) -> None:
        self.scene.rows |= expanded.rows
        for column in expanded.columns:
            factors = tuple(x for x in self.frame.opened(column) if x not in self.unknowns)
            self.scene.products[factors] = None

    @property
    def candidates(self) -> list[OfferedPremise]:
        return list(self._candidates.values())

    @cached_property
    def basis(self) -> GramBasis:
        basis = self.scene.basis()
        if len(basis.atoms) > MOST_VECTORS:
            raise OutOfReach(f"it involves more than {MOST_VECTORS} independent vectors")
        return basis

    @cached_property
    def grams(self) -> list[GramBlock]:
        if self.goal.op == "==":
            return []
        return [
            gram
            for mode in self.modes
            for gram in self.basis.grams(mode, self.scene.zeros)
            + number_grams(self.frame, self.scene.products, mode)
        ]

    @cached_property
    def goals(self) -> dict[Sym | None, Columns]:
        """The part of the goal that each unknown multiplies, and under None the rest."""
        parts: dict[Sym | None, dict[Monomial, Ratio]] = {None: {}}
        for column, c in self.basis.restricted(self.goal.columns).items():
            names = [self.unknowns[x] for x in column if x in self.unknowns]
            if len(names) > 1:
                raise OutOfReach("it is not linear in the unknowns")
            rest = tuple(x for x in column if x not in self.unknowns)
            parts.setdefault(names[0] if names else None, {})[rest] = c
        return parts
