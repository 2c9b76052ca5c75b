"""Close in on the value at which a family of claims turns from false to true."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from typing import Literal, TypeAlias

import sympy

from proofs.discovery.answer import Offer
from proofs.discovery.workbench import Case
from proofs.formula.tree import Expr, lift
from proofs.symbolic import from_sympy

State: TypeAlias = Literal["fails", "passes", "void"]
WINDOW_STEPS = 2
LARGEST_COEFFICIENT = 12
SMALLEST = Fraction(1, 1000)
"""Near zero, distances are measured against this."""


@dataclass
class Dial:
    """A claim with one open value. `case` gives None where the claim would be vacuous."""

    case: Callable[[Expr], Case | None]
    whole: bool = False
    _states: dict[Fraction, State] = field(default_factory=dict)

    def state(self, value: Fraction) -> State:
        if value not in self._states:
            case = self.case(lift(value))
            if case and case.fails():
                self._states[value] = "fails"
            else:
                self._states[value] = "passes" if case and case.has_witness() else "void"
        return self._states[value]

    def first_passing(self, values: Iterable[Fraction]) -> tuple[Fraction | None, Fraction | None]:
        """The value before the first that passes, and that one."""
        before = None
        for value in values:
            if self.state(value) == "passes":
                return before, value
            if before is not None and (self.state(before), self.state(value)) == ("fails", "void"):
                bad, good = self._window(before, value)
                if good is not None:
                    return bad, good
            before = value
        return before, None

    def _window(self, bad: Fraction, void: Fraction) -> tuple[Fraction, Fraction | None]:
        """A claim may hold between where it fails and where it becomes vacuous."""
        for _ in range(0 if self.whole else WINDOW_STEPS):
            middle = simplest_between((2 * bad + void) / 3, (bad + 2 * void) / 3)
            if self.state(middle) == "passes":
                return bad, middle
            bad, void = (middle, void) if self.state(middle) == "fails" else (bad, middle)
        return bad, None

    def narrowed(self, bad: Fraction, good: Fraction, width: Fraction) -> tuple[Fraction, Fraction]:
        """Halve the interval, more or less, until its relative width is this small."""
        while abs(good - bad) > (1 if self.whole else width * max(abs(good), SMALLEST)):
            quarter = (good - bad) / 4
            middle = simplest_between(bad + quarter, good - quarter)
            middle = Fraction(math.floor((good + bad) / 2)) if self.whole else middle
            bad, good = (bad, middle) if self.state(middle) == "passes" else (middle, good)
        return bad, good

    def offer(self, value: Fraction, rounds: int = 1) -> Offer | None:
        case = self.case(lift(value)) if self.state(value) == "passes" else None
        return case.offer(rounds) if case else None

    def weaker(self, bad: Fraction, good: Fraction) -> Iterator[Fraction]:
        """Values to try to prove: the simplest near the threshold, then simple ones further off."""
        step = 1 if good > bad else -1
        if self.whole:
            yield from (good + step * distance for distance in (0, 1, 2, 6))
            return
        # A quick search misses late failures, so the threshold may lie a little beyond `good`.
        values = [simplest_between(bad + (good - bad) / 1000, good + step * abs(good) / 10)]
        for share in (Fraction(1, 2), Fraction(3), Fraction(30)):
            outwards = (good > 0) == (step > 0)
            far = good * (1 + share) if outwards else good / (1 + share)
            if far != good:
                near = good + (far - good) / 3
                values.append(simplest_between(near, far))
        yield from dict.fromkeys(values)


def simplest_between(a: Fraction, b: Fraction) -> Fraction:
    """The fraction of smallest denominator in the closed interval, by continued fractions."""
    low, high = sorted((a, b))
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def surd_between(a: Fraction, b: Fraction) -> Expr | None:
    """An irrational root of a quadratic with small coefficients, in a narrow interval."""
    span = range(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT + 1)
    for p, q in sorted(
        product(span[LARGEST_COEFFICIENT + 1 :], span), key=lambda c: c[0] + abs(c[1])
    ):
        r = -round(p * a * a + q * a)
        discriminant = q * q - 4 * p * r
        crossed = (p * a * a + q * a + r) * (p * b * b + q * b + r) < 0
        if crossed and math.isqrt(discriminant) ** 2 != discriminant:
            side = 1 if 2 * p * a + q > 0 else -1
            return from_sympy(sympy.factor((side * sympy.sqrt(discriminant) - q) / (2 * p)))
    return None
