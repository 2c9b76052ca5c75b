"""Simple formulas for the unknowns of an ansatz, settled one at a time.

As many as possible become zero. Each of the others gets a formula that stays, at every sample
point, within the range that the remaining ones leave it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from proofs.budget import Budget
from proofs.formula.tree import ZERO, Expr, Sym, depends_on_index, substitute
from proofs.one_step.search import FAILURES, Demand, LemmaSearch
from proofs.rates.potentials.formulas import TOLERANCE
from proofs.rates.potentials.ranges import Ranges, Settled
from proofs.rates.potentials.step import Aim, Ansatz, OneStep

CANDIDATES, MOST_TRIALS, MOST_UNKNOWNS, EXACT_WORK, EXACT_SHARE = 5, 12, 64, 200, 0.25


def plausible_steps(ansatz: Ansatz, lemmas: LemmaSearch, budget: Budget) -> Iterator[OneStep]:
    step, demands = ansatz.step, [ansatz.step.demand, *ansatz.sides]
    constants = [*[step.method.step_size] * ansatz.may_move, *step.method.constants]
    first = None if ansatz.may_move else step.first
    for values in simple_values(demands, ansatz.unknowns, constants, first, lemmas, budget):
        filled = step.given(values)
        sides = (_filled(side, values) for side in ansatz.sides)
        if all(lemmas.is_plausible(demand, budget) for demand in (filled.demand, *sides)):
            yield filled


def _filled(demand: Demand, values: Settled) -> Demand:
    known: dict[Expr, Expr] = {name: value for name, value in values.items()}  # noqa: C416
    return replace(demand, relation=substitute(demand.relation, known))


def simple_values(
    demands: Sequence[Demand],
    unknowns: Mapping[Sym, Aim],
    constants: Sequence[Expr],
    first: int | None,
    lemmas: LemmaSearch,
    budget: Budget,
) -> Iterator[Settled]:
    """Formulas in the constants. With the `first` index of the step, they are free of t."""
    if not unknowns:
        yield {}
    elif len(unknowns) <= MOST_UNKNOWNS:
        with suppress(*FAILURES):
            ranges = Ranges(lemmas.program(demands, list(unknowns)), first, budget)
            if ranges.allow({}):
                search = UnknownSearch(ranges, unknowns, constants)
                zeros = search.zeros()
                yield from search.below(zeros)
                if "largest" not in unknowns.values():
                    yield from _exact(demands, unknowns, zeros, first, lemmas, budget)


def _exact(
    demands: Sequence[Demand],
    unknowns: Mapping[Sym, Aim],
    zeros: Settled,
    first: int | None,
    lemmas: LemmaSearch,
    budget: Budget,
) -> Iterator[Settled]:
    """Whatever the search for multipliers pins them to."""
    left = [name for name in unknowns if name not in zeros]
    demands = [_filled(demand, zeros) for demand in demands]
    for values in islice(
        lemmas.fit(demands, left, budget.share(EXACT_SHARE).with_work(EXACT_WORK)), bool(left)
    ):
        if first is None or not depends_on_index(*values.values()):
            yield {**zeros, **values}


class UnknownSearch:
    def __init__(
        self, ranges: Ranges, unknowns: Mapping[Sym, Aim], constants: Sequence[Expr]
    ) -> None:
        self.ranges, self.unknowns, self.trials = ranges, unknowns, 0
        self.monomials = ranges.monomials(constants)

    def zeros(self) -> Settled:
        """As many as can be had, among the later names first."""
        names = [name for name, aim in self.unknowns.items() if aim == "simplest"]
        hoped = self._pruned({}, names, briefly=True)
        return hoped if not hoped or self.ranges.allow(hoped) else self._pruned({}, names, False)

    def _pruned(self, zeros: Settled, names: Sequence[Sym], briefly: bool) -> Settled:
        more = {**zeros, **dict.fromkeys(names, ZERO)}
        if not names or self.ranges.allow(more, briefly):
            return more
        if not (half := len(names) // 2):
            return zeros
        return self._pruned(self._pruned(zeros, names[half:], briefly), names[:half], briefly)

    def below(self, settled: Settled) -> Iterator[Settled]:
        left = [name for name in self.unknowns if name not in settled]
        if not left:
            yield settled
            self.trials += MOST_TRIALS // 3
            return
        # In a polynomial, the highest power of t has the least room.
        name = left[-1] if self.unknowns[left[0]] == "simplest" else left[0]
        for value in islice(self._candidates(name, settled), CANDIDATES):
            if self.trials >= MOST_TRIALS:
                return
            if self.ranges.allow(more := {**settled, name: value}):
                yield from self.below(more)
            else:
                self.trials += 1

    def _candidates(self, name: Sym, settled: Settled) -> Iterator[Expr]:
        aim, (low, high) = self.unknowns[name], self.ranges.limits(name, settled)
        if aim == "largest":
            if (high < 0).any() or not high.any():
                return
            low = np.maximum(low, 0)
        elif (low <= 0).all() and (high >= 0).all():
            yield ZERO
        is_tight = np.isclose(low, high, rtol=TOLERANCE).all()
        edges = {"least": [low], "largest": [high], "simplest": [low] * bool(is_tight)}[aim]
        exact = chain.from_iterable(islice(self.monomials.through(edge), 1) for edge in edges)
        late = (formula for edge in (low, high) for formula in self.monomials.through(edge))
        seen: set[Expr] = {ZERO}
        for value in chain(exact, islice(self.monomials.between(low, high, aim), 3), late):
            if value not in seen:
                seen.add(value)
                yield value
