"""The exact solutions of the linear equations, as an affine family over the rational functions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import fmpq_mat

from proofs.budget import Budget
from proofs.formula.ratio import Ratio
from proofs.one_step.multipliers.identity import UNIT, Block, Combination, Cone, Identities
from proofs.one_step.multipliers.parameters import size
from proofs.one_step.multipliers.pencil import Pencil


def combined(
    terms: Iterable[tuple[Ratio, Combination]], start: Combination | None = None
) -> Combination:
    total = dict(start or {})
    for times, combination in terms:
        for q, coefficient in combination.items():
            value = total[q] + times * coefficient if q in total else times * coefficient
            if value.is_zero:
                del total[q]
            else:
                total[q] = value
    return total


def is_fixed(combination: Combination) -> bool:
    return len(combination) == (UNIT in combination)


def _substituted(combination: Combination, values: Mapping[int, Combination]) -> Combination:
    moved = [(c, values[q]) for q, c in combination.items() if q not in values[q]]
    return combined(moved, {q: c for q, c in combination.items() if q in values[q]})


@dataclass(frozen=True)
class AffineFamily:
    identities: Identities
    values: Mapping[int, Combination]
    """Each quantity as a combination of the constant and of the quantities that are still free."""
    cone: Cone
    """The conditions that are left. The others follow from these."""

    @staticmethod
    def of(identities: Identities, dropped: Collection[int], budget: Budget) -> AffineFamily | None:
        one, zeros = identities.parameters.one, set(dropped)
        values = {q: {} if q in zeros else {q: one} for q in range(identities.count)}
        whole = AffineFamily(identities, values, identities.cone)
        rows = [{q: c for q, c in row.items() if q not in zeros} for row in identities.equations]
        family = whole._solved(sorted(rows, key=len), budget)
        if family is None:
            return None
        # What is free and outside the cone moves nothing inside it.
        idle = set(family.free) - set(identities.cone.quantities)
        return family.pinned([{q: one} for q in sorted(idle)], budget)

    @cached_property
    def free(self) -> list[int]:
        return [q for q, value in self.values.items() if q != UNIT and q in value]

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for equal families in the same free quantities."""
        generic = self.identities.parameters.generic
        inside = (self.values[q] for q in self.identities.cone.quantities)
        return tuple(frozenset((q, generic(c)) for q, c in value.items()) for value in inside)

    def constant(self, quantity: int) -> Ratio:
        return self.values[quantity].get(UNIT, self.identities.parameters.zero)

    def substituted(self, combination: Combination) -> Combination:
        """In terms of the free quantities."""
        return _substituted(combination, self.values)

    def defined_at(self, points: Sequence[int]) -> list[int]:
        """Elimination may have divided by what vanishes at a point on the boundary."""
        bottoms = (c.bottom for value in self.values.values() for c in value.values())
        return self.identities.parameters.where_none_vanishes(bottoms, points)

    def pencil(self, points: Sequence[int]) -> Pencil:
        table = self.identities.table(list(self.values.values()), points)
        return Pencil.spanned(table[:, :, [UNIT, *self.free]].mT, self.cone)

    def pinned(self, equations: Sequence[Combination], budget: Budget) -> AffineFamily | None:
        """With these equations and those that the cone then forces. None if they contradict."""
        family = self._solved(equations, budget)
        while family is not None and (forced := list(family._forced())):
            family = family._solved(forced, budget)
        return family and family._trimmed()

    def _solved(self, equations: Iterable[Combination], budget: Budget) -> AffineFamily | None:
        values, one = dict(self.values), self.identities.parameters.one
        # Solving for the quantities outside the cone first leaves weights as the free ones.
        whole = self.identities.cone
        rank = dict.fromkeys(whole.entries, 1) | dict.fromkeys(whole.signs, 2)
        for equation in equations:
            budget.check_time()
            row = dict(_substituted(equation, values))
            if is_fixed(row):
                if row:
                    return None
                continue
            *_, pivot = min((rank.get(q, 0), size(c), q) for q, c in row.items() if q != UNIT)
            times = -one / row.pop(pivot)
            solved = combined([(times, row)])
            for q, value in values.items():
                if pivot in value:
                    rest = {p: c for p, c in value.items() if p != pivot}
                    values[q] = combined([(value[pivot], solved)], rest) if q != pivot else solved
        return replace(self, values=values)

    def _forced(self) -> Iterator[Combination]:
        """Facial reduction: if v·Sv is zero whatever is free, then Sv is zero."""
        one = self.identities.parameters.one
        for block in self.cone.blocks:
            for a, row in enumerate(block):
                if not self.values[row[a]]:
                    yield from ({q: one} for q in row if self.values[q])
            for vector in self._isotropic(block):
                for row in block:
                    if image := combined((c, self.values[row[a]]) for a, c in vector.items()):
                        yield image

    def _isotropic(self, block: Block) -> Iterator[Combination]:
        """Null vectors of a principal submatrix that is already fixed."""
        fixed: list[int] = []
        for a, row in enumerate(block):
            if self.values[row[a]] and all(is_fixed(self.values[row[b]]) for b in [a, *fixed]):
                fixed.append(a)
        if len(fixed) < 2 or all(is_fixed(self.values[q]) for a in fixed for q in block[a]):
            return
        parameters = self.identities.parameters
        orthogonal: list[tuple[Combination, Ratio]] = []

        def product(a: int, vector: Combination) -> Ratio:
            terms = (c * self.constant(block[a][b]) for b, c in vector.items())
            return sum(terms, parameters.zero)

        for a in fixed:
            shadows = [(-product(a, v) / length, v) for v, length in orthogonal]
            vector = combined([s for s in shadows if not s[0].is_zero], {a: parameters.one})
            if (length := product(a, vector)).is_zero:
                yield vector
            else:
                orthogonal.append((vector, length))

    def _trimmed(self) -> AffineFamily:
        """Without zero weights, and without rows that are always a combination of the others."""
        if not self.free:
            return self
        generic, blocks = self.identities.parameters.generic, []
        for block in self.cone.blocks:
            stacked: dict[tuple[int, int], list[Any]] = {}
            for a, row in enumerate(block):
                for b, entry in enumerate(row):
                    for q, c in self.values[entry].items():
                        stacked.setdefault((q, a), [0] * len(block))[b] = generic(c)
            if stacked:
                echelon, rank = fmpq_mat(list(stacked.values())).rref()
                kept = [next(b for b in range(len(block)) if echelon[a, b]) for a in range(rank)]
                blocks.append([[block[a][b] for b in kept] for a in kept])
        return replace(self, cone=Cone([q for q in self.cone.signs if self.values[q]], blocks))
