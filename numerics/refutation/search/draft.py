"""Follow a plan in exact and ball arithmetic, choosing values that meet the hypotheses.

What comes of it is a draft of a counterexample, which still has to pass the replay.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, groupby
from math import ceil, floor
from typing import TypeAlias

from flint import ctx

from numerics.arithmetic.balls import ball
from numerics.refutation.replay.ties import tied
from numerics.refutation.replay.transition import jumps
from numerics.refutation.replay.valuation import Real, Valuation
from numerics.refutation.search.picks import (
    ANCHOR,
    DECAY,
    EARLY,
    INSIDE,
    SAME,
    SWITCHED,
    TIMES,
    Pick,
    Plan,
    simplest,
    stage_slot,
)
from numerics.refutation.search.scheme import MOMENT, Scheme, stages_at
from numerics.refutation.search.unknowns import Anchor, LinearBound, Unknown
from proofs.certificate.counterexample import Choice, Stretch, Zero
from proofs.formula.tree import Expr, Num, Rel, Sym, T, substitute

NUDGE = Fraction(1, 10**7)
REACH = Fraction(10) ** 60
LONGEST_BITS = 8000
"""A longer rational is stored as the formula that gave it."""

Bracket: TypeAlias = tuple[Fraction, Fraction]
"""Where a formula is at most 0, and where it is at least 0."""


@dataclass(frozen=True)
class Taken:
    value: Real
    rule: Anchor
    """The formula that gave it."""
    bracket: Bracket | None = None

    def choice(self, leaf: Expr) -> Choice:
        if self.bracket is None:
            return Choice(leaf, self.rule.formula)
        return Choice(leaf, Zero(self.rule.formula, (Num(self.bracket[0]), Num(self.bracket[1]))))

    @staticmethod
    def of(value: Fraction | int) -> Taken:
        return Taken(Real.of(value), Anchor(Num(Fraction(value))))


@dataclass(frozen=True)
class _End:
    choice: Taken
    strict: bool


@dataclass
class Draft:
    scheme: Scheme
    point: Valuation
    head: list[Taken] = field(default_factory=list)
    stages: list[tuple[Taken, ...]] = field(default_factory=list)
    doubtful: bool = False
    """Whether some comparison was undecided, so that more precision might get further."""
    _current: dict[Expr, Taken] = field(default_factory=dict)
    """The choices so far in the head, or in this stage."""

    @property
    def t(self) -> int:
        """The next stage."""
        return self.scheme.first + len(self.stages)

    def copy(self) -> Draft:
        return Draft(self.scheme, self.point.copy(), list(self.head), list(self.stages))

    def begin(self, plan: Plan) -> bool:
        """Choose the parameters and first terms, and say whether they are admissible."""
        for unknown, pick in zip(self.scheme.head, plan, strict=False):
            if (taken := self._choose(unknown, pick)) is None:
                return False
            self.head.append(taken)
        return all(map(self.meets, self.scheme.head_checks))

    def stages_for(self, t: int) -> int:
        return stages_at(self.scheme, self.point, t)

    def advance(self, plan: Plan) -> bool:
        """Take the next stage as planned."""
        self._current.clear()
        early = len(self.stages) if len(self.stages) < EARLY else None
        if self.scheme.switching:
            begin, length = (pick.x for pick in plan[-len(TIMES) :])
            early = SWITCHED if begin <= len(self.stages) < begin + length else early
        chosen = []
        for position, unknown in enumerate(self.scheme.stage):
            pick = plan[stage_slot(self.scheme, position, early)]
            pick = plan[stage_slot(self.scheme, position)] if pick.kind == SAME else pick
            if (choice := self._choose(unknown, pick)) is None:
                return False
            chosen.append(choice)
        return self._finish(chosen)

    def follow(self, rules: Sequence[Anchor]) -> bool:
        """Take the next stage by these rules exactly."""
        self._current.clear()
        chosen = []
        for unknown, rule in zip(self.scheme.stage, rules, strict=True):
            choice = self._at(unknown, rule, Fraction(1), *self._range(unknown))
            if choice is None or not self._accept(unknown, choice):
                return False
            chosen.append(choice)
        return self._finish(chosen)

    def meets(self, relation: Rel) -> bool:
        verdict = self.point.truth(relation, self.t)
        self.doubtful |= verdict is None
        return verdict is True

    def broken(self, t: int) -> Rel | None:
        """A relation of the statement that is surely false or undefined at t, if `when` holds."""
        conjecture = self.scheme.conjecture
        for relation in conjecture.when:
            if (verdict := self.point.truth(relation, t)) is not True:
                self.doubtful |= verdict is None
                return None
        for relation in conjecture.statement:
            verdict = self.point.truth(relation, t, ties=False)
            # Closed forms are slow, and a tie that they might show breaks only a strict relation.
            sides = (self.point.defines(side, t) for side in (relation.left, relation.right))
            if verdict is None and (relation.op in ("<", ">") or not all(sides)):
                verdict = self.point.truth(relation, t)
            if verdict is False:
                return relation
            self.doubtful |= verdict is None
        return None

    def head_choices(self) -> tuple[Choice, ...]:
        moment = self.point.rationals.get(MOMENT.name)

        def written(formula: Expr) -> Expr:
            return formula if moment is None else substitute(formula, {MOMENT: Num(moment)})

        def choice(leaf: Expr, taken: Taken) -> Choice:
            x, value = taken.value.rational, taken.choice(leaf).value
            if x is not None and (x.numerator * x.denominator).bit_length() <= LONGEST_BITS:
                return Choice(leaf, Num(x))
            if isinstance(value, Zero):
                return Choice(leaf, Zero(written(value.formula), value.ends))
            return Choice(leaf, written(value))

        pairs = zip((unknown.leaf for unknown in self.scheme.head), self.head, strict=True)
        return tuple(choice(leaf, taken) for leaf, taken in pairs if leaf != MOMENT)

    def stretches(self) -> tuple[Stretch, ...]:
        new = [unknown.leaf for unknown in self.scheme.stage]
        stages = (tuple(map(Taken.choice, stage, new)) for stage in self.stages)
        return tuple(Stretch(len(list(run)), choices) for choices, run in groupby(stages))

    def _finish(self, chosen: list[Taken]) -> bool:
        if not all(map(self.meets, self.scheme.stage_checks)):
            return False
        self.stages.append(tuple(chosen))
        return True

    def _choose(self, unknown: Unknown, pick: Pick) -> Taken | None:
        low, high = self._range(unknown)
        wish = low.choice if low and low is high else self._wish(unknown, pick, low, high)
        if wish is None:
            return None
        for end, other, side in ((low, high, 1), (high, low, -1)):
            if end and wish.rule is not end.choice.rule and _beyond(wish, end, side):
                wish = end.choice
            if end and end.strict and wish.rule is end.choice.rule:
                wish = _inside(end, other, side)
        # Where two bounds meet, the rational one spares later steps a ball that straddles it.
        ends = (end.choice for end in (low, high) if end and self.scheme.summed)
        met = [
            end
            for end in ends
            if end.value.rational is not None
            and wish.value.rational is None
            and end.value.ball.overlaps(wish.value.ball)
        ]
        return next(
            (c for c in chain(met, _options(unknown, wish)) if self._accept(unknown, c)), None
        )

    def _accept(self, unknown: Unknown, choice: Taken) -> bool:
        self.point.set(unknown.leaf, self.t, choice.value)
        self._current[unknown.leaf] = choice
        for relation in unknown.relations:
            if relation.op in ("<", ">") or not self._tight(unknown, choice, relation):
                if not self.meets(relation):
                    return False
            elif not all(self.point.defines(x, self.t) for x in (relation.left, relation.right)):
                self.doubtful = True
                return False
        return True

    def _tight(self, unknown: Unknown, choice: Taken, relation: Rel) -> bool:
        if unknown.makes_tight(choice.rule, relation):
            return True
        # A summand at its bound, or a system of equations, ties what no single choice does.
        joint = self.scheme.summed or (unknown.pinned and relation.op == "==")
        if not joint or self.point.truth(relation, self.t, ties=False) is not None:
            return False
        return tied(relation, [taken.choice(leaf) for leaf, taken in self._current.items()])

    def _range(self, unknown: Unknown) -> tuple[_End | None, _End | None]:
        """The tightest linear bounds. Both are the same object when an equation decides."""
        low = high = None
        for bound in unknown.bounds:
            side = self._side(bound)
            value = self._value(unknown, bound.anchor) if side else None
            if value is None:
                continue
            end = _End(Taken(value, bound.anchor), bound.op == "<")
            if bound.op == "==":
                return end, end
            if side < 0 and (low is None or _beyond(low.choice, end, 1)):
                low = end
            if side > 0 and (high is None or _beyond(high.choice, end, -1)):
                high = end
        return low, high

    def _side(self, bound: LinearBound) -> int:
        if isinstance(bound.slope, Num):
            return (bound.slope.value > 0) - (bound.slope.value < 0)
        slope = self.point.value(bound.slope, self.t)
        return (slope.ball > 0) - (slope.ball < 0) if slope else 0

    def _wish(
        self, unknown: Unknown, pick: Pick, low: _End | None, high: _End | None
    ) -> Taken | None:
        if pick.kind >= ANCHOR:
            return self._at(unknown, unknown.anchors[pick.kind - ANCHOR], pick.x, low, high)
        if pick.kind == DECAY:
            rule = Anchor(Num(pick.x) / (T + (1 - self.scheme.first)))
            return Taken(Real.of(pick.x / (len(self.stages) + 1)), rule)
        x = abs(pick.x)
        if pick.kind != INSIDE or not (end := low or high):
            return Taken.of(pick.x)
        value = end.choice.value.roughly + (x if low else -x)
        if low and high:
            value = (low.choice.value.roughly + x * high.choice.value.roughly) / (1 + x)
        room = min(abs(value - e.choice.value.roughly) for e in (low, high) if e) / 10**9
        return Taken.of(simplest(value - room, value + room)) if x else end.choice

    def _at(
        self, unknown: Unknown, anchor: Anchor, x: Fraction, low: _End | None, high: _End | None
    ) -> Taken | None:
        if anchor.implicit:
            bottom, top = (end.choice.value.roughly if end else None for end in (low, high))
            found = _zero_near(self.point, anchor.formula, unknown.leaf, self.t, x, (bottom, top))
            if found is None:
                return None
            zero, bracket = found
            return Taken(zero, anchor, bracket) if bracket else Taken.of(zero.roughly)
        for end in (low, high):
            if x == 1 and end and end.choice.rule is anchor:
                return end.choice
        rule = anchor if x == 1 else anchor.times(x)
        value = self._value(unknown, rule)
        return Taken(value, rule) if value else None

    def _value(self, unknown: Unknown, rule: Anchor) -> Real | None:
        # An equation in the head may force sqrt(2), and later ties need to know that it is.
        forced = unknown.pinned and unknown in self.scheme.head
        return self.point.value(rule.formula, self.t, closed=forced)


def _beyond(choice: Taken, end: _End, side: int) -> bool:
    """Whether a value is on the wrong side of a lower (1) or an upper (-1) bound."""
    inner, outer = (choice.value, end.choice.value)[::side]
    return not outer.below(inner) if end.strict else inner.below(outer)


def _inside(end: _End, other: _End | None, side: int) -> Taken:
    value = end.choice.value.roughly
    room = NUDGE * (abs(value) or 1)
    if other:
        room = min(room, abs(other.choice.value.roughly - value) / 2)
    return Taken.of(simplest(*sorted((value + side * room / 2, value + side * room))))


def _options(unknown: Unknown, wish: Taken) -> Iterator[Taken]:
    """The wish, and rationals around it in case it must be rational or is just out of bounds."""
    value = wish.value.roughly
    if unknown.integer:
        nearby = (round(value), ceil(value), floor(value), ceil(value) + 1, floor(value) - 1)
        yield from map(Taken.of, dict.fromkeys(nearby))
        return
    if unknown.pinned or wish.value.rational is not None or not isinstance(unknown.leaf, Sym):
        yield wish
    if not unknown.pinned and not isinstance(wish.rule.formula, Num):
        for room in (NUDGE * (abs(value) or 1), NUDGE**4 * (abs(value) or 1)):
            yield Taken.of(simplest(value - room, value - room / 100))
            yield Taken.of(simplest(value + room / 100, value + room))
        yield wish


def _zero_near(
    point: Valuation,
    formula: Expr,
    unknown: Expr,
    t: int,
    guess: Fraction,
    ends: tuple[Fraction | None, Fraction | None],
) -> tuple[Real, Bracket | None] | None:
    """Where the sign changes between the guess and an end, with a bracket if surely a zero."""

    def sign(x: Fraction) -> int | None:
        point.set(unknown, t, Real.of(x))
        value = point.value(formula, t)
        if value is None or not (value.ball > 0 or value.ball < 0 or value.ball.is_zero()):
            return None
        return (value.ball > 0) - (value.ball < 0)

    low, high = -REACH if ends[0] is None else ends[0], REACH if ends[1] is None else ends[1]
    near, zero = (min(max(x, low), high) for x in (guess, Fraction(0)))
    if not (own := sign(near)):
        return None if own is None else (Real.of(near), (near, near))
    far = next((end for end in (high, zero, low) if sign(end) == -own), None)
    if far is None:
        return next(((Real.of(x), (x, x)) for x in (high, zero, low) if sign(x) == 0), None)
    for _ in range(ctx.prec // 4 + 16):
        middle = _middle(near, far)
        if not (found := sign(middle)):
            break
        near, far = (middle, far) if found == own else (near, middle)
    for x in (middle, simplest(min(near, far), max(near, far))):
        if sign(x) == 0:
            return Real.of(x), (x, x)
    bracket = Real(ball(near).union(ball(far)))
    point.set(unknown, t, bracket)
    sure = point.value(formula, t) is not None and not jumps(formula, unknown)
    return bracket, ((near, far) if own < 0 else (far, near)) if sure else None


def _middle(a: Fraction, b: Fraction) -> Fraction:
    """Halfway in order of magnitude first, and then in value."""
    if a * b < 0:
        return Fraction(0)
    small, large = sorted((abs(a), abs(b)))
    if large <= 8 * small:
        return (a + b) / 2
    size = (_size(small) + _size(large)) // 2 if small else max(2 * min(_size(large), 0) - 2, -9999)
    return (1 if a + b > 0 else -1) * min(max(Fraction(2) ** size, 2 * small), large / 2)


def _size(x: Fraction) -> int:
    return x.numerator.bit_length() - x.denominator.bit_length()
