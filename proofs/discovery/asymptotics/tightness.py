"""Where a claim can be tight: at its first terms, in its inductive step, and in the limit.

Each place gives an inequality on the parameters. Solved for an unknown it is a candidate for the
best constant, and as it stands it is a candidate for a missing condition.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.asymptotics.expansion import expansion_regimes
from proofs.discovery.asymptotics.motion import Motion, first_terms, motions
from proofs.discovery.asymptotics.regimes import condition
from proofs.discovery.asymptotics.region import TIME, Region, Split, Unsupported
from proofs.discovery.asymptotics.series import Expander
from proofs.discovery.asymptotics.tendency import falls, tendencies
from proofs.errors import InputError
from proofs.formula.equations import guess_solution
from proofs.formula.tree import (
    ZERO,
    Expr,
    Rel,
    Sym,
    T,
    Term,
    at,
    depends_on_index,
    shift,
    substitute,
    symbols,
    terms,
    walk,
)
from proofs.prover.facts.samples import leaves_of
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture, Recurrence

OBSTACLES = (Unsupported, Split, InputError)


def monotone_steps(motion: Motion, run: Recurrence, region: Region) -> list[Rel]:
    """That the first factor of a linear step is not negative, unless it never is."""
    with suppress(*OBSTACLES):
        factor = region.scalar(at(motion.update, run.start))
        factor = factor.diff(region.scalar(at(motion.now, run.start)))
        if region.signs(factor) >= {1, -1} and not terms(region.written(factor)):
            return [condition(region, factor, ">=")]
    return []


@dataclass(frozen=True, eq=False)
class Tightness:
    """The formulas that must not be negative if the conjecture's first relation is to hold."""

    conjecture: Conjecture
    region: Region

    @cached_property
    def gap(self) -> Expr:
        relation = self.conjecture.statement[0].ascending()
        return relation.right - relation.left

    @cached_property
    def motions(self) -> dict[str, Motion]:
        """For each sequence of the claim, the side that works against it."""
        chosen: dict[str, Motion] = {}
        with suppress(Unsupported):
            for motion in self._all_motions:
                own = [term for term in terms(self.gap) if term.name == motion.name]
                if own and falls(self.gap, own[0], self.region) == (motion.side == "<="):
                    chosen[motion.name] = motion
        return chosen

    @cached_property
    def _all_motions(self) -> list[Motion]:
        return motions(self.conjecture.recurrence, self.region)

    @cached_property
    def indices(self) -> list[int]:
        """The first indices of which the claim speaks."""
        guards = [
            normal(guard) for guard in self.conjecture.when if T in walk(guard) and not terms(guard)
        ]
        start = self.conjecture.recurrence.start
        return [
            index
            for index in range(start, start + 3)
            if all(self.region.cloud.share(at(guard, index)) > 0 for guard in guards)
        ]

    def at_first_terms(self) -> Iterator[list[Expr]]:
        run, known = self.conjecture.recurrence, dict[Expr, list[Expr]]()
        for motion in self.motions.values():
            with suppress(*OBSTACLES):
                for index, values in enumerate(first_terms(motion, run, self.region), run.start):
                    known[Term(motion.name, index, fixed=True)] = values
        for index in self.indices:
            gaps = [at(self.gap, index)]
            for term in terms(gaps[0]):
                gaps = [substitute(gap, {term: x}) for gap in gaps for x in known.get(term, [])]
            yield gaps

    def in_the_step(self) -> Iterator[Expr]:
        """One step from the bound must stay within the bound."""
        relation = self.conjecture.statement[0]
        for term, bound in ((relation.left, relation.right), (relation.right, relation.left)):
            for motion in self.motions.values():
                if term == motion.now and not terms(bound) and not motion.inputs:
                    values: dict[Expr, Expr] = {
                        motion.now: bound,
                        motion.following: shift(bound, 1),
                    }
                    room = shift(bound, 1) - substitute(motion.update, values)
                    for index in self.indices[:1]:
                        yield at(room if motion.side == "<=" else -room, index)

    def in_the_limit(self) -> Iterator[Expr]:
        moving = {term.name for term in terms(self.gap) if not term.fixed}
        if len(moving) != 1 or not moving <= self.motions.keys():
            return
        motion = self.motions[min(moving)]
        found = [motion, *(m for m in self._all_motions if m.name != motion.name)]
        for regime in expansion_regimes(
            found, motion.name, self.conjecture.recurrence, self.region
        ):
            if regime.result and not regime.region.pinned:
                total = regime.result.total(regime.region)
                values: dict[Expr, Expr] = {
                    term: shift(total, term.offset) for term in terms(self.gap) if not term.fixed
                }
                yield from self._leading(substitute(self.gap, values), regime.region)

    def _leading(self, gap: Expr, region: Region) -> Iterator[Expr]:
        expander = Expander(region, 2)
        try:
            leading = expander.of(expander.eventually(gap)).leading[0]
        except Split as split:  # two rates or two powers compete
            leading = split.quantity
        except OBSTACLES:
            return
        if not leading.has(TIME) and not arbitrary_constants(region.written(leading)):
            yield region.formula(leading)

    def conditions(self) -> Iterator[Rel]:
        """Conditions on the parameters that the claim needs, and that do not always hold."""
        for motion in self.motions.values():
            yield from monotone_steps(motion, self.conjecture.recurrence, self.region)
        firsts = [gap for gaps in self.at_first_terms() for gap in gaps]
        for gap in dict.fromkeys([*self.in_the_limit(), *firsts, *self.in_the_step()]):
            with suppress(*OBSTACLES):
                value = self.region.scalar(gap)
                steady = not terms(gap) and not depends_on_index(gap)
                if steady and self.region.signs(value) >= {1, -1}:
                    yield condition(self.region, value, ">=")


def directions(conjecture: Conjecture, unknown: Sym, region: Region) -> set[int]:
    """1 if a larger value weakens the claim somewhere, and −1 if it strengthens it somewhere."""
    found: set[int] = set()
    hypotheses = [r for r in (*conjecture.when, *conjecture.assume) if leaves_of(r) != [unknown]]
    for sign, relations in ((1, conjecture.statement), (-1, hypotheses)):
        for relation in map(Rel.ascending, relations):
            moves = tendencies(relation.right - relation.left, unknown, region)
            found |= {1, -1} if moves and relation.op == "==" else {sign * m for m in moves}
    return found


def constant_formulas(
    conjecture: Conjecture, unknown: Sym, direction: int, region: Region
) -> list[Expr]:
    """The values at which the claim is tight somewhere, combined in ever weaker ways."""
    tight = Tightness(conjecture, region)

    def solved(gaps: Iterable[Expr]) -> list[Expr]:
        return [value for gap in gaps for value in _tight_values(gap, conjecture, unknown, region)]

    limit, step = solved(tight.in_the_limit()), solved(tight.in_the_step())
    firsts = [solved(gaps) for gaps in tight.at_first_terms()]
    needed = solved(c.left - c.right for c in tight.conditions() if unknown not in walk(c))
    groups = [*accumulate([limit, *firsts]), [*limit, *chain(*firsts[:2]), *step], needed]
    name = "max" if direction > 0 else "min"
    return list(dict.fromkeys(region.extreme(group, name) for group in groups if group))


def _tight_values(gap: Expr, claim: Conjecture, unknown: Sym, region: Region) -> Iterator[Expr]:
    """Where the gap closes. An unknown in a condition is reached through a shared parameter."""
    closed = Rel("==", gap, ZERO)
    equations = [closed]
    if unknown not in walk(gap):
        equations = [
            substitute(hypothesis, {Sym(name): value})
            for hypothesis in (*claim.when, *claim.assume)
            for name in symbols(hypothesis)
            if unknown in walk(hypothesis) and (value := guess_solution(closed, Sym(name)))
        ][:1]
    for equation in equations:
        with suppress(*OBSTACLES):
            if (value := guess_solution(equation, unknown)) and not depends_on_index(value):
                scalar = region.scalar(value)
                if region.signs(scalar):
                    yield region.formula(scalar)
