"""What was found at one grid point."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from flint import arb

from numerics.arithmetic.balls import truth
from numerics.orbit.checklist import Checklist
from numerics.sweep.margins import rank

MARGIN_DIGITS = 12
LEVELS = ("doubles", "wide", "mpmath", "arb", "exact", "intervals")
"""The arithmetics that can decide a comparison."""


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDECIDED = auto()
    UNDEFINED = auto()
    UNCOVERED = auto()
    """Not shown for every sequence that the study allows, and not broken by one that it does."""
    EXCLUDED = auto()
    """`when` fails at this t."""
    ENDED = auto()
    """`always` fails, so the sequence is no longer one that the claim is about."""


@dataclass(frozen=True)
class Record:
    """Both sides of one relation of the claim at one t. The margin is negative where it fails."""

    t: int
    relation: int
    left: str
    right: str
    margin: str


@dataclass(frozen=True)
class PointResult:
    point: int
    """Its place in the grid."""
    skipped: str = ""
    """The condition that rules the point out."""
    comparisons: int = 0
    violations: int = 0
    undecided: int = 0
    """Those with an undefined value, and those not covered, included."""
    undefined: int = 0
    decided_by: tuple[int, ...] = (0,) * len(LEVELS)
    violation: Record | None = None
    closest: Record | None = None
    """The least margin, exact ties apart."""
    tie: Record | None = None
    first_undecided: int | None = None
    first_undefined: int | None = None
    undefined_formula: str = ""
    ended: int | None = None
    """The t at which the sequence broke `always`, or by which all sequences had."""
    uncovered: int = 0
    first_uncovered: int | None = None


@dataclass(frozen=True)
class Sides:
    """One relation at one t, enclosed."""

    relation: int
    left: arb
    right: arb
    margin: arb
    fails: bool


def sides(checklist: Checklist, registers: Sequence[arb]) -> Iterator[Sides]:
    for number, check in enumerate(checklist.checks):
        left, right, gap = (registers[r] for r in (check.left, check.right, check.difference))
        if gap.is_finite():
            room = margin(left, right, gap, equation=checklist.is_equation(check))
            yield Sides(number, left, right, room, truth(registers[check.truth]) is False)


def margin(left: arb, right: arb, gap: arb, *, equation: bool) -> arb:
    scale = abs(left).max(abs(right))
    scale = scale if scale > 0 else scale.upper()
    return gap if gap.is_zero() else (-abs(gap) if equation else gap) / scale


Sighting: TypeAlias = tuple[float, int, Callable[[], Sequence[Sides]]]
"""A key to minimise, the t, and a way to get the sides there."""


@dataclass
class PointTally:
    counts: Counter[Outcome] = field(default_factory=Counter)
    levels: Counter[str] = field(default_factory=Counter)
    firsts: dict[Outcome, int] = field(default_factory=dict)
    undefined_formula: str = ""
    _best: dict[str, Sighting] = field(default_factory=dict)

    def add(self, outcome: Outcome, t: int, count: int = 1, level: str | None = None) -> None:
        """Count comparisons, of which the first is at t."""
        if count:
            self.counts[outcome] += count
            self.firsts[outcome] = min(t, self.firsts.get(outcome, t))
            if level and outcome in (Outcome.HOLDS, Outcome.FAILS):
                self.levels[level] += count

    def see(self, t: int, found: Sequence[Sides]) -> None:
        """Note the sides of a comparison that was decided."""
        for one in found:
            if one.fails:
                self.offer("violation", (t, t, lambda: found))
            if one.margin.is_zero():
                self.offer("tie", (t, t, lambda: found))
            elif one.margin.is_finite():
                self.offer("closest", (rank(one.margin), t, lambda: found))

    def offer(self, record: str, sighting: Sighting) -> None:
        if record not in self._best or sighting[:2] < self._best[record][:2]:
            self._best[record] = sighting

    def forget(self, relations: Collection[int]) -> None:
        """Drop the sides of these relations from the closest call."""
        if relations and (closest := self._best.pop("closest", None)):
            _, t, find = closest
            self.see(t, [one for one in find() if one.relation not in relations])

    def withdraw_holds(self, start: int) -> None:
        """What held for the sequence that was followed is not covered for the others."""
        self.add(Outcome.UNCOVERED, start, count := self.counts.pop(Outcome.HOLDS, 0))
        self._discount(count)

    def _discount(self, excess: int) -> None:
        for level, count in self.levels.most_common():
            self.levels[level] -= min(count, excess)
            excess -= min(count, excess)

    def joined(self, later: PointTally) -> PointTally:
        total = PointTally(
            self.counts + later.counts,
            self.levels + later.levels,
            later.firsts | self.firsts,
            self.undefined_formula or later.undefined_formula,
            dict(self._best),
        )
        for record, sighting in later._best.items():
            total.offer(record, sighting)
        return total

    def attained_by(self, witness: PointTally) -> PointTally:
        """This tally, with its failures not covered unless the witness has them as well."""
        fails, attained = self.counts[Outcome.FAILS], witness.counts[Outcome.FAILS]
        total = PointTally(self.counts.copy(), self.levels.copy(), dict(self.firsts))
        total.undefined_formula, first = self.undefined_formula, total.firsts.pop(Outcome.FAILS)
        total.counts[Outcome.FAILS] = 0
        total.counts[Outcome.UNDECIDED] -= max(0, attained - fails)
        total.add(Outcome.FAILS, witness.firsts.get(Outcome.FAILS, first), attained)
        total.add(Outcome.UNCOVERED, first, max(0, fails - attained))
        total._discount(fails - attained)
        total._best = dict(witness._best) if attained else {}
        return total

    def result(self, point: int, digits: int) -> PointResult:
        counts = self.counts
        unsettled = (Outcome.UNDECIDED, Outcome.UNDEFINED, Outcome.UNCOVERED)
        undecided = sum(counts[outcome] for outcome in unsettled)
        return PointResult(
            point,
            comparisons=counts[Outcome.HOLDS] + counts[Outcome.FAILS] + undecided,
            violations=counts[Outcome.FAILS],
            undecided=undecided,
            undefined=counts[Outcome.UNDEFINED],
            decided_by=tuple(self.levels[level] for level in LEVELS),
            violation=self._comparison("violation", digits),
            closest=self._comparison("closest", digits),
            tie=self._comparison("tie", digits),
            first_undecided=self.firsts.get(Outcome.UNDECIDED),
            first_undefined=self.firsts.get(Outcome.UNDEFINED),
            undefined_formula=self.undefined_formula,
            ended=self.firsts.get(Outcome.ENDED),
            uncovered=counts[Outcome.UNCOVERED],
            first_uncovered=self.firsts.get(Outcome.UNCOVERED),
        )

    def _comparison(self, record: str, digits: int) -> Record | None:
        if record not in self._best:
            return None
        _, t, find = self._best[record]

        def order(one: Sides) -> tuple[bool, float]:
            wanted = (
                one.fails if record == "violation" else one.margin.is_zero() == (record == "tie")
            )
            return not wanted, rank(one.margin) if one.margin.is_finite() else 0

        if (one := min(find(), key=order, default=None)) is None:
            return Record(t, 0, "nan", "nan", "nan")
        shown = (_decimal(one.left, digits), _decimal(one.right, digits))
        return Record(t, one.relation, *shown, _decimal(one.margin, MARGIN_DIGITS))


def _decimal(value: arb, digits: int) -> str:
    """The digits that the ball confirms, to within one unit in the last, but at least one digit."""
    if value.rel_accuracy_bits() < 8:
        value, digits = value.mid(), 1
    figures, mark, exponent = value.str(digits, radius=False).partition("e")
    return (figures.rstrip("0").rstrip(".") if "." in figures else figures) + mark + exponent
