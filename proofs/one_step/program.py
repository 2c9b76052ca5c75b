"""Questions over one region of the parameters, as requirements; a solution, as terms of a proof."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import mul

from proofs.certificate.vector_proof import Citation, ListedFact
from proofs.checker.polynomials import Monomial
from proofs.formula.ratio import Ratio, variables
from proofs.formula.tree import ONE, ZERO, Expr, Rel, Sym, Term, leaves
from proofs.one_step.basis import Gram
from proofs.one_step.frame import Columns
from proofs.one_step.multipliers.problem import (
    Decomposition,
    Form,
    Point,
    Premise,
    Requirement,
    Square,
)
from proofs.one_step.question import Candidate, Question, SquareOf
from proofs.one_step.workbench import Workbench

Powers = tuple[tuple[int, int], ...]
"""A product of constants such as sigma^2, as variables with their exponents."""


@dataclass(frozen=True)
class Summand:
    """As a `WeightedFact`, but the fact may be a relation that is yet to be proved."""

    weight: Expr
    fact: Citation | ListedFact | SquareOf | Rel
    mean: bool = False


class Program:
    def __init__(self, bench: Workbench, questions: Sequence[Question]) -> None:
        self.bench, self.field, self.questions = bench, bench.field, questions
        self._candidates = [
            [c for c in q.candidates if q.goal.op != "==" or c.expanded.op == "=="]
            for q in questions
        ]
        self._premises = [
            [q.basis.restricted(c.expanded.columns) for c in candidates]
            for q, candidates in zip(questions, self._candidates, strict=True)
        ]
        self._goals = [part for q in questions for part in q.goals.values()]
        forms = [*self._goals, *(form for group in self._premises for form in group)]
        used = self.field.variables(c for form in forms for c in form.values())
        self.region = bench.region([r for q in questions for r in q.conditions], used)
        self._reduced = self.region.elimination.reduced
        self._constants = self._find_constants(forms)
        self._signs: list[list[Ratio]] = []
        self.requirements = [self._requirement(number) for number in range(len(questions))]

    def _find_constants(self, forms: Sequence[Columns]) -> frozenset[int]:
        """Bounds such as sigma, which are columns as function values are, where nothing is lost."""
        field, meanings, samples = self.field, self.field.ring.meanings, self.region.samples
        tops = [self._reduced(f[()]) for group in self._premises for f in group if () in f]
        others = field.variables(self._reduced(c) for f in forms for k, c in f.items() if k)
        below = {x for f in forms if () in f for x in variables(self._reduced(f[()]).bottom)}
        relations = (*samples.once, *samples.throughout, *samples.conditions)
        tied = leaves(
            *(r for r in relations if r.left != ZERO or not isinstance(r.right, Sym | Term))
        )
        found = frozenset(
            x
            for x in field.variables(tops) - others - below
            if isinstance(meanings[x], Sym | Term) and meanings[x] not in tied
        )
        offered = {powers for top in tops for powers in self._split(top, found)}
        wanted = {
            p for f in self._goals if () in f for p in self._split(self._reduced(f[()]), found)
        }
        return found if wanted <= offered else frozenset()

    def _split(self, ratio: Ratio, constants: frozenset[int]) -> dict[Powers, Ratio]:
        parts: dict[Powers, Ratio] = {(): ratio}
        for x in sorted(constants & self.field.variables([ratio])):
            parts = {
                (*powers, (x, k)) if k else powers: c
                for powers, part in parts.items()
                for k, c in enumerate(part.coefficients(x))
                if not c.is_zero
            }
        return parts

    def _form(self, columns: Columns) -> dict[Hashable, Ratio]:
        form: dict[Hashable, Ratio] = {k: self._reduced(c) for k, c in columns.items() if k}
        if () in columns:
            parts = self._split(self._reduced(columns[()]), self._constants)
            form |= {("constant", powers): c for powers, c in parts.items()}
        return {column: c for column, c in form.items() if not c.is_zero}

    def _requirement(self, number: int) -> Requirement:
        question, field = self.questions[number], self.field
        premises = [
            Premise(self._form(columns), candidate.expanded.op == "==", candidate.cost)
            for candidate, columns in zip(
                self._candidates[number], self._premises[number], strict=True
            )
        ]
        goals = {name: self._form(part) for name, part in question.goals.items()}
        forms: list[Form] = [*goals.values(), *(premise.form for premise in premises)]
        self._signs.append([])
        for column in dict.fromkeys(column for form in forms for column in form):
            match column:
                case ("constant", powers) if question.goal.op != "==":
                    value = reduce(mul, (field.variable(x) ** k for x, k in powers), field.one)
                    if self.region.samples.allow(Rel("<=", ZERO, field.formula(value))):
                        self._signs[-1].append(value)
                        premises.append(Premise({column: field.one}))
        grams = [[[*map(self._form, row)] for row in gram.entries] for gram in question.grams]
        goal = goals.pop(None)
        return Requirement(goal, premises, grams, dict(goals.items()))

    @cached_property
    def variables(self) -> frozenset[int]:
        forms = (
            form
            for r in self.requirements
            for form in (r.goal, *r.unknowns.values(), *(premise.form for premise in r.premises))
        )
        return self.field.variables(c for form in forms for c in form.values())

    @cached_property
    def points(self) -> list[Point]:
        return self.region.projected(self.variables)

    def formula(self, ratio: Ratio) -> Expr:
        return self.field.formula(self.region.elimination.restored(ratio))

    def strict_versions(self) -> Iterator[tuple[int, Requirement]]:
        """For each strict premise: a multiple of the goal, less that premise, is a sum of facts."""
        (requirement,), (candidates,) = self.requirements, self._candidates
        places = [n for n, candidate in enumerate(candidates) if candidate.expanded.op == "<"]
        for place in (*places, *range(len(candidates), len(requirement.premises))):
            goal = {column: -c for column, c in requirement.premises[place].form.items()}
            yield place, replace(requirement, goal=goal, unknowns={"scale": requirement.goal})

    def summands(self, found: Decomposition, first: int = 0) -> list[Summand] | None:
        """The terms that prove the only question, beginning with one of its premises."""
        (question,), (candidates,), (premises,) = self.questions, self._candidates, self._premises
        restored, field = self.region.elimination.restored, self.field
        used: list[tuple[Summand, Ratio, Columns]] = []
        for place in sorted(range(len(found.weights)), key=lambda place: place != first):
            if (weight := restored(found.weights[place])).is_zero:
                continue
            if place < len(candidates):
                used.append((self._summand(weight, candidates[place]), weight, premises[place]))
            else:
                weight *= self._signs[0][place - len(candidates)]
                one = Summand(field.formula(weight), ListedFact("one"))
                used.append((one, weight, {(): field.one}))
        used += [self._square(question, question.grams[s.gram], s) for s in found.squares]
        if not self.region.elimination.divisors:
            return [summand for summand, _, _ in used]
        left = dict(question.goals[None])
        for _, weight, columns in used:
            for column, c in columns.items():
                left[column] = left.get(column, field.zero) - weight * c
        equations = self._equations(question, left)
        return None if equations is None else [summand for summand, _, _ in used] + equations

    def _summand(self, weight: Ratio, candidate: Candidate) -> Summand:
        return Summand(self.field.formula(weight), candidate.fact, candidate.expanded.mean)

    def _square(
        self, question: Question, gram: Gram, square: Square
    ) -> tuple[Summand, Ratio, Columns]:
        restored, field = self.region.elimination.restored, self.field
        weight = restored(square.weight)
        vector = {a: restored(c) for a, c in enumerate(square.vector) if not c.is_zero}
        root = question.frame.sum((c, gram.members[a]) for a, c in vector.items()) or ONE
        columns: dict[Monomial, Ratio] = {}
        for a, b in ((a, b) for a in vector for b in vector if self.region.elimination.divisors):
            for column, c in gram.entries[a][b].items():
                columns[column] = columns.get(column, field.zero) + vector[a] * vector[b] * c
        fact = ListedFact("norm_square" if gram.are_vectors else "square", (root,))
        mean = gram.is_averaged and question.frame.is_random(question.frame.value(root))
        return Summand(field.formula(weight), fact, mean), weight, columns

    def _equations(self, question: Question, left: Columns) -> list[Summand] | None:
        """What is left of the goal, as multiples of the equations between the parameters."""
        elimination = self.region.elimination
        terms: list[list[tuple[Ratio, Expr]]] = [[] for _ in elimination.divisors]
        for column, c in left.items():
            if (cofactors := elimination.cofactors(c)) is None:
                return None
            for own, cofactor in zip(terms, cofactors, strict=True):
                own += [] if cofactor.is_zero else [(cofactor, question.basis.column(column))]
        weights = map(question.frame.sum, terms)
        return [Summand(w, elimination.relation(n)) for n, w in enumerate(weights) if w]
