"""Where a claim can be tight: at its first terms, in its inductive step, and in the limit.

Each place gives an inequality on the parameters. Solved for an unknown it is a candidate for the
best constant, and as it stands it is a candidate for a missing condition.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from proofs.discovery.expansion import arbitrary_constants, expansion_regimes
from proofs.discovery.motion import Motion, first_terms, motions
from proofs.discovery.regimes import condition
from proofs.discovery.region import TIME, Region, Split, Unsupported
from proofs.discovery.series import Expander
from proofs.discovery.solving import falls
from proofs.errors import InputError
from proofs.formula.tree import (
    Expr,
    Rel,
    T,
    Term,
    at,
    depends_on_index,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.hypotheses import normal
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
