"""Make candidates: at random, by mutating the most promising, and by simplifying a failing one."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import log2

import numpy as np

from numerics.refutation.search.floats import NOISE, Array
from numerics.refutation.search.picks import (
    ANCHOR,
    DECAY,
    INSIDE,
    SAME,
    TIMES,
    VALUE,
    rational,
    slots,
)
from numerics.refutation.search.scheme import MOMENT, Scheme
from numerics.refutation.search.trials import Population, Trial, moments
from numerics.refutation.search.unknowns import Unknown
from proofs.formula.floats import HUGE
from proofs.formula.tree import Num, leaves, walk

# The more often a number is listed, the more often it is drawn.
COMMON = (1, 1, 1, 1, 1, 1, 0, 0, 2, 2, 1 / 2, 1 / 2, 3, 4, 1 / 4, 10, 1 / 10, 20, 100, -1)
WHOLE = (0, 1, 2, 3, 4, 5, 6, 8, 10, 20, 50, 100, 1000, -1, -2)
FOR_EVER = 10**6
READABLE = (*WHOLE, 1 / 2, 1 / 3, 2 / 3, 3 / 2, 1 / 4, 3 / 4, 0.2, 0.8, 1.25, 0.1, 0.9, 1.1, 0.01)


class Breeder:
    def __init__(self, scheme: Scheme, seed: int) -> None:
        self.scheme, self.slots = scheme, slots(scheme)
        self.random = np.random.default_rng(seed)
        self.early = len(scheme.head) + len(scheme.stage)
        claim = scheme.conjecture
        written = walk(*claim.statement, *claim.when, *claim.assume, *claim.recurrence.relations)
        numerals = {node.value for node in written if isinstance(node, Num)}
        self.numerals = [1.0, *sorted(float(x) for x in numerals if abs(x) < HUGE)]
        extents = leaves(*(index for _, index in scheme.demands))
        self.horizons = [i for i, u in enumerate(scheme.head) if u.integer and u.leaf in extents]
        self.switch = len(self.slots) - len(TIMES) - len(scheme.stage) if scheme.switching else None
        """The first slot of the switched block."""
        self.length = 0
        """Of the runs that the next candidates are for."""

    def fresh(self, size: int, wild: float = 0.5) -> Population:
        """Random candidates. All but a share `wild` use common numbers and take plain steps."""
        kinds, xs = np.zeros((len(self.slots), size), dtype=int), np.ones((len(self.slots), size))
        tame = self.random.random(size) >= wild
        slack = ~tame & (self.random.random(size) < 0.4)
        for slot, unknown in enumerate(self.slots):
            kinds[slot], xs[slot] = self._picks(unknown, slot >= len(self.scheme.head), tame)
            if slot >= self.early:
                keep = slack & (self.random.random(size) < 0.4) & (not unknown.pinned)
                kinds[slot], xs[slot] = (
                    np.where(keep, kinds[slot], SAME),
                    np.where(keep, xs[slot], 1),
                )
            elif slot >= len(self.scheme.head) and unknown.plain:
                plain = ~slack | (self.random.random(size) < 0.6)
                choice = ANCHOR + self.random.choice(unknown.plain, size)
                kinds[slot] = np.where(plain, choice, kinds[slot])
                xs[slot] = np.where(plain & (not unknown.pinned), 1, xs[slot])
        if self.switch is not None:
            self._extremes(kinds, xs)
            self._time(kinds, xs, tame)
        return Population(kinds, xs)

    def _extremes(self, kinds: Array, xs: Array) -> None:
        """A bound on a sum is tightest with terms at their bounds and one regime of parameters."""
        size, random = kinds.shape[1], self.random
        extreme = random.random(size) < 0.4
        for slot, unknown in enumerate(self.slots[: self.switch]):
            if slot >= self.early:
                kinds[slot] = np.where(extreme & (random.random(size) < 0.9), SAME, kinds[slot])
                continue
            in_stage = slot >= len(self.scheme.head)
            ends = [ANCHOR + unknown.anchors.index(bound.anchor) for bound in unknown.bounds]
            if in_stage:
                corners = (i for i, anchor in enumerate(unknown.anchors) if not anchor.implicit)
                ends += [ANCHOR + i for i in corners]
            ends = [ANCHOR + i for i in unknown.plain] or ends
            if ends and not unknown.pinned:
                bounded = extreme & (random.random(size) < (0.9 if in_stage else 0.5))
                kinds[slot] = np.where(bounded, random.choice(ends, size), kinds[slot])
                xs[slot] = np.where(bounded, 1, xs[slot])
                if in_stage:
                    continue
                whole = random.integers(2, 12, size)
                scale = whole if unknown.integer else random.choice([1, 1, 1000, 0.001], size)
                kinds[slot] = np.where(extreme & ~bounded, INSIDE, kinds[slot])
                xs[slot] = np.where(extreme & ~bounded, scale, xs[slot])

    def _time(self, kinds: Array, xs: Array, tame: Array) -> None:
        """Draw horizons that the run reaches, and a spike or a switch, often at the horizon."""
        size, random = len(tame), self.random
        kinds[-len(TIMES) :] = VALUE
        last = xs[-2] = random.integers(self.length, size=size)
        xs[-1] = random.choice([1, FOR_EVER], size)
        for slot in self.horizons:
            drawn = random.random(size) < 0.8 / len(self.horizons) ** 0.5
            kinds[slot] = np.where(drawn, VALUE, kinds[slot])
            horizon = last + self.scheme.start + random.integers(2, size=size)
            xs[slot] = np.where(drawn, horizon, xs[slot])
        xs[-2] = np.where(random.random(size) < 0.6, last, np.floor(last * random.random(size)))
        switching = random.random(size) < 0.4
        for slot, unknown in enumerate(self.scheme.stage, self.switch or 0):
            own = switching & (random.random(size) < (0.2 if unknown.plain else 0.7))
            picks = self._picks(unknown, True, tame)
            kinds[slot] = np.where(own & (not unknown.pinned), picks[0], SAME)
            xs[slot] = np.where(kinds[slot] == SAME, 1, picks[1])
            usual = slot - (self.switch or 0) + len(self.scheme.head)
            reversal = own & (kinds[usual] == VALUE) & (random.random(size) < 0.4)
            kinds[slot] = np.where(reversal, VALUE, kinds[slot])
            xs[slot] = np.where(reversal, -xs[usual], xs[slot])

    def offspring(self, parents: Population, size: int) -> Population:
        """The parents, and copies with a few picks jogged or drawn anew."""
        children, new = parents[np.arange(size) % len(parents)], self.fresh(size, wild=0.8)
        shape, count = children.xs.shape, max(self.early, 1)
        reach = 10.0 ** self.random.uniform(-2.5, 0.3, size)
        jog = np.exp(reach * self.random.standard_normal(shape))
        chance = np.where(children.kinds >= ANCHOR, 0.3 / count, 2 / count)
        xs = np.where(self.random.random(shape) < chance, children.xs * jog, children.xs)
        anew = self.random.random(shape) < 0.6 / count
        kinds, xs = np.where(anew, new.kinds, children.kinds), np.where(anew, new.xs, xs)
        if self.switch is not None:
            # What comes close at one horizon is tried at others, with its switch moved along.
            times = [*self.horizons, len(self.slots) - len(TIMES)]
            delay = self.random.integers(self.length, size=size) - children.xs[times[0]]
            moved = (self.random.random(size) < 0.4) & (kinds[times] == VALUE)
            xs[times] = np.round(np.where(moved, children.xs[times] + delay, xs[times]))
        return parents + Population(kinds, xs)

    def simpler(self, trial: Trial, column: int) -> Population:
        """The candidate with one pick made plainer, in every way, and then with two."""
        changes = [
            (slot, kind, x)
            for slot in range(len(self.slots))
            for kind, x in self._plainer(trial, column, slot)
        ]
        pairs = self.random.integers(len(changes), size=(len(changes), 2)) if changes else ()
        groups = [[change] for change in changes] + [[changes[i], changes[j]] for i, j in pairs]
        groups += self._rescalings(trial.values[:, column])
        result = trial.population[[column] * (len(groups) + 1)]
        for member, group in enumerate(groups, start=1):
            for slot, kind, x in group:
                result.kinds[slot, member], result.xs[slot, member] = kind, x
        return result

    def clutter(self, trial: Trial, column: int) -> float:
        """How hard a failing candidate is to read, and to check again: roughly, in bits."""
        kinds, xs = trial.population.kinds[:, column], trial.population.xs[:, column]
        total = 1.5 * log2(1 + abs(moments(self.scheme, trial)[column]))
        for slot, unknown in enumerate(self.slots):
            if slot < len(self.scheme.head):
                total += 0 if unknown.leaf == MOMENT else _bits(trial.values[slot, column])
            elif kinds[slot] != SAME and not unknown.pinned and unknown not in TIMES:
                plain = kinds[slot] - ANCHOR in unknown.plain and xs[slot] == 1
                unusual = 100 if unknown.plain else 4 * (kinds[slot] != VALUE)
                total += 0 if plain else _bits(xs[slot]) + unusual + 8 * (slot >= self.early)
        return total

    def _rescalings(self, values: Array) -> Iterator[list[tuple[int, int, float]]]:
        """Make one value 1, and keep its ratio to, or its product with, one other or all others."""
        every = range(len(values))
        for one in (slot for slot in every if values[slot] not in (0, 1)):
            for others, power in product([*([slot] for slot in every), every], (1, -1)):
                scaled = [(slot, VALUE, values[slot] / values[one] ** power) for slot in others]
                yield [*scaled, (one, VALUE, 1.0)]

    def _plainer(self, trial: Trial, column: int, slot: int) -> list[tuple[int, float]]:
        unknown = self.slots[slot]
        kind, x = trial.population.kinds[slot, column], trial.population.xs[slot, column]
        if unknown.pinned or kind == SAME:
            return []
        if unknown in TIMES:
            return [(VALUE, value) for value in (1, x // 2, x - 1, FOR_EVER)]
        anchors = [(ANCHOR + i, 1.0) for i, a in enumerate(unknown.anchors) if not a.implicit]
        if slot < len(self.scheme.head):
            values = (*READABLE, *_roundings(trial.values[slot, column]))
            sooner = [trial.values[slot, column] - 1] if slot in self.horizons else []
            return anchors + [(VALUE, value) for value in (*values, *sooner)]
        plain = [(SAME, 1.0)] if slot >= self.early else [(ANCHOR + i, 1.0) for i in unknown.plain]
        if (kind, x) in plain:
            return []
        values = (0, 1, 1 / 2, 1 / 10, *_roundings(x))
        return plain + anchors + [(how, value) for how in {VALUE, kind} for value in values]

    def _picks(self, unknown: Unknown, in_stage: bool, tame: Array) -> tuple[Array, Array]:
        size, random = len(tame), self.random
        xs = np.where(
            tame, random.choice(COMMON, size), self._numbers(size, unknown.leaf == MOMENT)
        )
        kinds = random.choice([VALUE, INSIDE, DECAY if in_stage else INSIDE], size)
        kinds = np.where(tame & (random.random(size) < 0.6), VALUE, kinds)
        if not unknown.anchors:
            return kinds, xs
        anchored = unknown.pinned | (random.random(size) < (0.5 if in_stage else 0.3))
        which = random.integers(len(unknown.anchors), size=size)
        if unknown.pinned:
            which = random.choice(unknown.plain, size)
        near = 1 + random.choice([-1, 1], size) * 10.0 ** -random.integers(1, 7, size)
        factor = np.where(random.random(size) < 0.6, near, np.abs(xs))
        factor = np.where(tame | unknown.pinned | (random.random(size) < 0.5), 1, factor)
        scaled = anchored & ~np.array([anchor.implicit for anchor in unknown.anchors])[which]
        return np.where(anchored, ANCHOR + which, kinds), np.where(scaled, factor, xs)

    def _numbers(self, size: int, huge: bool) -> Array:
        random = self.random
        spread = random.choice([1, 3, 10, 30] if huge else [0.4, 0.4, 1, 1, 1, 2.5, 6], size)
        numbers = 10.0 ** np.clip(spread * random.standard_normal(size), -40, 100)
        written = random.choice(self.numerals, size) * random.choice([1, 1, 0.5, 2], size)
        numbers = np.where(random.random(size) < 0.08, written, numbers)
        return np.asarray(np.where(random.random(size) < 0.12, -numbers, numbers))


def promising(trial: Trial, count: int, *, late: bool = False) -> Population:
    """The candidates nearest to failing, separately for t in each range 1, 2-3, 4-7, ...

    Ties are left out: a bound that is exact at first would otherwise make all candidates equal.
    """
    margins = np.where(trial.margins > 100 * NOISE, trial.margins, np.inf)
    starts = [0, *(2**k for k in range(len(margins).bit_length()) if 2**k < len(margins))]
    best = np.minimum.reduceat(margins, starts, axis=0)
    if late:
        # Those whose margin shrinks fastest are as likely to cross as those that are closest.
        trend = margins[-1] / (margins[len(margins) // 2] - margins[-1])
        best = np.array([margins[-1], np.where(trend > 0, trend, np.inf)])
    best = np.where(trial.admissible, np.minimum(np.nan_to_num(best), 1e300), np.inf)
    ranked = np.argsort(np.where(trial.lasting, best, best * 2), axis=1, kind="stable")
    return trial.population[list(dict.fromkeys(ranked.T.ravel()[: 8 * count].tolist()))[:count]]


def _roundings(x: float) -> list[float]:
    if not np.isfinite(x) or x == 0:
        return []
    near = [
        float(f"{x * factor:.{n}g}")
        for n in (1, 2, 3, 5, 8)
        for factor in (1, 1 + 0.1**n * 5, 1 - 0.1**n * 5)
    ]
    near += [float(rational(x).limit_denominator(10**n)) for n in (1, 2)]
    return list(dict.fromkeys([*near, float(f"{x / 2:.1g}"), float(f"1e{np.log10(abs(x)):.0f}")]))


def _bits(x: float) -> float:
    number = rational(float(x))
    parts = [str(abs(number.numerator)), str(number.denominator)]
    # Trailing zeros are easy to read.
    plain = sum(log2(int(part.rstrip("0") or "1")) + 2 * log2(len(part)) for part in parts)
    return plain + (number < 0) + 0.1 * (number == 0) + (number.denominator > 1)
