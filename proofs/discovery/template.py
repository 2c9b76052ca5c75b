"""A claim with unknowns in it: the cases that values give, and which way each weakens it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby

from proofs.claims.conjectures import pose
from proofs.discovery.asymptotics.region import Unsupported
from proofs.discovery.asymptotics.tightness import directions
from proofs.discovery.claim_text import as_pasted, filled
from proofs.discovery.dial import Dial
from proofs.discovery.workbench import Case, Workbench, running
from proofs.errors import InputError, argument
from proofs.formula.constants import neat
from proofs.formula.operators import OPERATORS
from proofs.formula.tree import ZERO, Expr, Named, Num, Op, Rel, Sym, T, rewrite, symbols, walk
from proofs.language.names import suggestion
from proofs.prover import holds
from proofs.prover.facts.samples import leaves_of
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim, Study, everywhere

RUNGS = (
    *map(Fraction, (-1000, -10, -1, 0, 1, 2, 3, 4, 10, 100, 1000, 10**6)),
    *(Fraction(1, n) for n in (2, 10, 100, 1000)),
)


class NotMonotone(Exception):
    """No value of the unknown is best. The message says how that shows."""


@dataclass(frozen=True)
class Template:
    bench: Workbench
    study: Study
    claim: Claim

    @staticmethod
    def of(bench: Workbench, claim: Claim, unknowns: list[str]) -> Template:
        """An abbreviation that is asked for loses its definition, in this claim only."""

        def undefined(node: Expr) -> Expr:
            return Sym(node.name) if isinstance(node, Named) and node.name in unknowns else node

        study, claim = bench.study, everywhere(claim, lambda node: rewrite(node, undefined))
        step = [claim.step] if isinstance(claim.step, Expr) else []
        names = symbols(*claim.statement, *claim.when, *study.assume, *step)
        for name in unknowns:
            if name not in names:
                raise InputError(
                    f"{name} does not occur in the claim `{claim.name}`, in its `when` or in "
                    f"`assume`{suggestion(name, names)}. Write it where the constant stands, as in "
                    f'"x[{study.index}] <= {name}/{study.index}"; for the best constant in a step '
                    f"size, leave out {argument('claim')}",
                    study.origin,
                    argument("unknowns"),
                )
        return Template(bench, study, claim)

    def given(self, values: Mapping[str, Expr]) -> Template:
        if not values:
            return self
        numbers: dict[Expr, Expr] = {Sym(name): value for name, value in values.items()}

        def fill(node: Expr | Rel) -> Expr | Rel:
            return neat(filled(node, numbers)) if numbers.keys() & walk(node) else node  # type: ignore[type-var]

        study, claim = everywhere(self.study, fill), everywhere(self.claim, fill)
        # Without what is now plainly true, the study may be the one that was derived already.
        study = replace(
            study,
            assume=_without_truisms(study.assume),
            integers=study.integers.difference(values),
            claims=tuple(c for c in study.claims if claim.uses),
        )
        claim = replace(
            claim, when=_without_truisms(claim.when), integers=claim.integers.difference(values)
        )
        return Template(self.bench, study, claim)

    def case(self, values: Mapping[str, Expr]) -> Case | None:
        try:
            complete = self.given(as_pasted(values, self.bench.reader))
        except InputError:
            return None
        return self.bench.case(complete.claim, complete.study)

    @cached_property
    def conjecture(self) -> Conjecture | None:
        """With the unknowns as parameters, and sums as running sequences. None if the study only
        makes sense for some values."""
        try:
            return running(pose(self.study, self.claim))
        except InputError:
            return None

    def bare_assumptions(self, name: str) -> Conjecture | None:
        """Only the assumptions on plain parameters, if the unknown occurs nowhere else."""
        elsewhere: list[Expr | Rel] = []
        everywhere((self.claim, replace(self.study, assume=(), claims=())), elsewhere.append)
        plain = tuple(r for r in self.study.assume if _is_scalar(r))
        return None if name in symbols(*elsewhere) else Conjecture(name, (), assume=plain)

    def is_whole(self, name: str) -> bool:
        """Whether it is an integer, or nothing but a limit for the index."""
        uses = [r for r in self._relations if name in symbols(r) and leaves_of(r) != [Sym(name)]]
        limits = all({r.left, r.right} == {T, Sym(name)} for r in uses)
        return name in self.study.integers | self.claim.integers or (limits and bool(uses))

    def rungs(self, name: str, usual: Iterable[Fraction]) -> list[Fraction]:
        """Values to try first, with the ends of the unknown's own range among them."""
        own = [neat(r) for r in self._relations if leaves_of(r) == [Sym(name)]]
        values = {*usual, *(node.value for node in walk(*own) if isinstance(node, Num))}
        return sorted(v for v in values if v.denominator == 1 or not self.is_whole(name))

    def conditions_as_claim(self, name: str) -> Template | None:
        """The claim that the conditions with this unknown hold anyway, if only they mention it."""
        own = tuple(r for r in self.claim.when if name in symbols(r))
        if not own or name in symbols(*self.claim.statement) or T in walk(*own):
            return None
        rest = tuple(r for r in self.claim.when if r not in own or leaves_of(r) == [Sym(name)])
        statement = tuple(r for r in own if r not in rest)
        return replace(self, claim=Claim(self.claim.name, statement, rest)) if statement else None

    @property
    def _relations(self) -> tuple[Rel, ...]:
        return (*self.claim.statement, *self.claim.when, *self.study.assume)


def _is_scalar(relation: Rel) -> bool:
    return all(node.name in OPERATORS for node in walk(relation) if isinstance(node, Op))


def _without_truisms(relations: tuple[Rel, ...]) -> tuple[Rel, ...]:
    return tuple(r for r in relations if leaves_of(r) or not holds(Conjecture("", (r,))))


def direction_of(template: Template, name: str, dial: Dial) -> int:
    """1 if larger values are weaker, and −1 if smaller ones are."""
    formal, rungs = formal_directions(template, name), template.rungs(name, RUNGS)
    if len(formal) == 1:
        if formal == {1} and (good := dial.first_passing(r for r in rungs if r > 0)[1]):
            _states(name, dial, [-good, *(r for r in rungs if 0 < r <= good)])
        return min(formal)
    # A formula that is not monotone may still give a claim that is, so values decide.
    positive = _states(name, dial, [rung for rung in rungs if rung > 0])
    states = positive if positive == ["passes", "fails"] else _states(name, dial, rungs)
    if len(states) == 2:
        return 1 if states[0] == "fails" else -1
    if formal:
        detail = "a larger value weakens it in some cases and strengthens it in others"
        equation = any(r.op == "==" and name in symbols(r) for r in template.claim.statement)
        raise NotMonotone("it is an equation" if equation else detail)
    return 1


def formal_directions(template: Template, name: str) -> set[int]:
    """What the formulas alone say. Nothing, if the sequences themselves depend on the unknown."""
    conjecture = template.conjecture or template.bare_assumptions(name)
    if conjecture is None or name in symbols(*conjecture.recurrence.relations):
        return set()
    region = template.bench.region(conjecture)
    positive = region.given(Rel(">", Sym(name), ZERO))
    with suppress(Unsupported):
        return directions(conjecture, Sym(name), positive) if len(positive.cloud) else set()
    return set()


def _states(name: str, dial: Dial, rungs: list[Fraction]) -> list[str]:
    """The states along the rungs, without repeats. There may be only one change."""
    meaningful = (rung for rung in rungs if dial.state(rung) != "void")
    runs = [(state, list(values)) for state, values in groupby(meaningful, dial.state)]
    if len(runs) > 2:
        words = {"fails": "fails", "passes": "seems to hold"}
        shown = [(runs[0][0], runs[0][1][-1]), *((state, values[0]) for state, values in runs[1:3])]
        first, second, third = (f"{words[state]} at {name} = {value}" for state, value in shown)
        raise NotMonotone(f"it {first}, {second}, and {third}")
    return [state for state, _ in runs]
