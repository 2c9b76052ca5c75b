"""Questions over one region of the parameters, as requirements on multipliers."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import mul

from proofs.formula.ratio import Ratio, variables
from proofs.formula.tree import ZERO, Expr, Rel, Sym, Term, leaves
from proofs.one_step.frame import Columns
from proofs.one_step.multipliers.problem import (
    Form,
    Point,
    Premise,
    Requirement,
)
from proofs.one_step.question import LemmaQuestion
from proofs.one_step.workbench import LemmaBench

Powers = tuple[tuple[int, int], ...]
"""A product of constants such as sigma^2, as variables with their exponents."""


@dataclass(frozen=True)
class Constant:
    """A column."""

    powers: Powers


class MultiplierProgram:
    def __init__(self, bench: LemmaBench, questions: Sequence[LemmaQuestion]) -> None:
        self.bench, self.field, self.questions = bench, bench.field, questions
        self.candidates = [
            [c for c in q.candidates if q.goal.op != "==" or c.expanded.op == "=="]
            for q in questions
        ]
        self.premises = [
            [q.basis.restricted(c.expanded.columns) for c in candidates]
            for q, candidates in zip(questions, self.candidates, strict=True)
        ]
        self._goals = [part for q in questions for part in q.goals.values()]
        forms = [*self._goals, *(form for group in self.premises for form in group)]
        entries = [e for q in questions for gram in q.grams for row in gram.entries for e in row]
        used = self.field.variables(c for form in (*forms, *entries) for c in form.values())
        self.region = bench.region([r for q in questions for r in q.conditions], used)
        self._reduced = self.region.elimination.reduced
        self._constants = self._find_constants(forms)
        self.signs: list[list[Ratio]] = []
        """The constants that are not negative. Their premises follow the candidates'."""
        self.requirements = [self._requirement(number) for number in range(len(questions))]

    def _find_constants(self, forms: Sequence[Columns]) -> frozenset[int]:
        """Bounds such as sigma, which are columns as function values are, where nothing is lost."""
        field, meanings, samples = self.field, self.field.ring.meanings, self.region.samples
        tops = [self._reduced(f[()]) for group in self.premises for f in group if () in f]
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
            form |= {Constant(powers): c for powers, c in parts.items()}
        return {column: c for column, c in form.items() if not c.is_zero}

    def _requirement(self, number: int) -> Requirement:
        question, field = self.questions[number], self.field
        premises = [
            Premise(self._form(columns), candidate.expanded.op == "==", candidate.cost)
            for candidate, columns in zip(
                self.candidates[number], self.premises[number], strict=True
            )
        ]
        goals = {name: self._form(part) for name, part in question.goals.items()}
        forms: list[Form] = [*goals.values(), *(premise.form for premise in premises)]
        self.signs.append([])
        for column in dict.fromkeys(column for form in forms for column in form):
            match column:
                case Constant(powers) if question.goal.op != "==":
                    value = reduce(mul, (field.variable(x) ** k for x, k in powers), field.one)
                    if self.region.samples.allow(Rel("<=", ZERO, field.formula(value))):
                        self.signs[-1].append(value)
                        premises.append(Premise({column: field.one}))
        grams = [[[*map(self._form, row)] for row in gram.entries] for gram in question.grams]
        goal = goals.pop(None)
        return Requirement(goal, premises, grams, dict(goals.items()))

    @cached_property
    def variables(self) -> frozenset[int]:
        forms = (form for requirement in self.requirements for form in requirement.forms)
        return self.field.variables(c for form in forms for c in form.values())

    @property
    def key(self) -> Hashable:
        """Equal for two levels that offer the same."""
        return tuple(frozenset(c.expanded.key for c in group) for group in self.candidates)

    @property
    def splits_only_the_goal(self) -> bool:
        """Whether no premise mentions the value of a function of the parameters."""
        ratios = (c for group in self.premises for form in group for c in form.values())
        return not self.field.variables(ratios) & self.field.arguments.keys()

    @cached_property
    def points(self) -> list[Point]:
        return self.region.projected(self.variables)

    @property
    def inner_points(self) -> list[Point]:
        return self.region.projected(self.variables, with_edges=False)

    def formula(self, ratio: Ratio) -> Expr:
        return self.field.formula(self.region.elimination.restored(ratio), self.region.is_negative)

    def strict_versions(self) -> Iterator[tuple[int, Requirement]]:
        """For each strict premise: a multiple of the goal, less that premise, is a sum of facts."""
        (requirement,), (candidates,) = self.requirements, self.candidates
        places = [n for n, candidate in enumerate(candidates) if candidate.expanded.op == "<"]
        for place in (*places, *range(len(candidates), len(requirement.premises))):
            goal = {column: -c for column, c in requirement.premises[place].form.items()}
            yield place, replace(requirement, goal=goal, unknowns={"scale": requirement.goal})
