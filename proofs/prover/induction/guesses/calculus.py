"""Rational functions that can be moved along the index, and their sums in closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from proofs.budget import OutOfWork
from proofs.formula.constants import folded, joined, signed_factors
from proofs.formula.ratio import Ratio, Ring, degree, is_arithmetic, variables
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Operand,
    T,
    at,
    call,
    depends_on_index,
    expand,
    lift,
    rewrite,
    shift,
    substitute,
    walk,
)
from proofs.study.steps import moving_terms

HALF = lift(Fraction(1, 2))


@dataclass(frozen=True)
class PowerLaw:
    """scale · base^power"""

    scale: Expr
    base: Expr
    power: Expr

    def integral(self, base: Expr) -> Expr:
        """With respect to the base, at this value of it."""
        raised = Ring().tidy(self.power + 1)
        if raised == ZERO:
            return self.scale * call("log", base)
        return self.scale * power_of(base, raised) / raised


def power_of(base: Expr, exponent: Expr) -> Expr:
    """The power as a paper would write it: 1/sqrt(x) for x^(−1/2)."""
    value = Ring().ratio(exponent).constant
    if value is None:
        return base**exponent
    if value < 0:
        return 1 / power_of(base, lift(-value))
    if value.denominator == 2:
        return folded(base ** lift(value // 1) * call("sqrt", base))
    return folded(base ** lift(value))


class Calculus(Ring):
    """A ring in which equal function values are one variable, and q^(t+1) is q·q^t."""

    def of(self, value: Operand) -> Ratio:
        return self.ratio(rewrite(expand(lift(value)), self._canonical))

    def _canonical(self, expr: Expr) -> Expr:
        if not isinstance(expr, Op) or is_arithmetic(expr) or expr.name in ("min", "max", "pi"):
            return expr
        *bases, exponent = args = tuple(map(self._argument, expr.args))
        if expr.name in ("^", "exp") and not depends_on_index(*bases):
            match self.ratio(exponent).coefficients(self.variable(T)):
                case [rest, slope] if self.is_steady(rest) and self.is_steady(slope):
                    sign = -1 if slope.top.leading_coefficient() < 0 else 1
                    moving = self.quotient(slope * self.ratio(sign * T))
                    fixed = folded(Op(expr.name, (*bases, self.quotient(rest))))
                    return fixed * Op(expr.name, (*bases, moving)) ** sign
        if expr.name in ("sqrt", "^") and args[0] in (ZERO, ONE):
            return args[0]
        return folded(Op(expr.name, args))

    def _argument(self, expr: Expr) -> Expr:
        """A formula in the parameters stays as the user wrote it, so the prover knows it again."""
        value = self.ratio(expr)
        if value.constant is not None:
            return lift(value.constant)
        return self.quotient(value) if depends_on_index(expr) else expr

    def shifted(self, value: Ratio, steps: int) -> Ratio:
        return self.of(shift(self.quotient(value), steps)) if steps else value

    def at_index(self, value: Ratio, index: Operand) -> Ratio:
        return self.of(at(self.quotient(value), index))

    def replaced(self, value: Ratio, replacements: dict[Expr, Expr]) -> Ratio:
        return self.of(substitute(self.quotient(value), replacements))

    def moving(self, value: Ratio) -> list[int]:
        """The variables that depend on the index."""
        used = sorted({*variables(value.top), *variables(value.bottom)})
        return [x for x in used if depends_on_index(self.meanings[x])]

    def unknowns(self, value: Ratio) -> list[int]:
        """The variables that depend on the terms of a sequence."""
        return [x for x in self.moving(value) if moving_terms(self.meanings[x])]

    def is_steady(self, value: Ratio) -> bool:
        return not self.moving(value)

    def is_explicit(self, value: Ratio) -> bool:
        return not self.unknowns(value)

    def pieces(self, value: Ratio, among: list[int]) -> list[Ratio]:
        """The summands, one for each product of these variables in the numerator."""
        tops = [] if value.is_zero else [value.top]
        for x in among:
            tops = [
                coefficient * self.generators[x] ** power
                for top in tops
                for power, coefficient in enumerate(self.coefficients(top, x))
                if not coefficient.is_zero()
            ]
        return [Ratio.of(top, value.bottom) for top in tops]

    def power_law(self, value: Ratio, leaf: Expr) -> PowerLaw | None:
        """The value as a power of one formula in the leaf, times factors without the leaf."""
        scale: list[Expr] = []
        base, power = None, self.of(0)
        for factor, sign in signed_factors(self.quotient(value)):
            if leaf not in walk(factor):
                scale.append(factor**sign)
                continue
            exponent = lift(sign)
            while isinstance(factor, Op) and factor.name in ("^", "sqrt"):
                exponent *= factor.args[1] if factor.name == "^" else HALF
                factor = factor.args[0]
            if leaf in walk(exponent) or (base and self.of(base) != self.of(factor)):
                return None
            base, power = factor, power + self.of(exponent)
        return PowerLaw(self.tidy(joined("*", scale)), base, self.quotient(power)) if base else None

    def totals(self, gain: Ratio, first: Operand) -> Iterator[Ratio]:
        """The sum of gain(k) for first ≤ k ≤ t: its value, or else estimates from either side."""
        exact, others = self.antidifference(gain)
        known = self.shifted(exact, 1) - self.at_index(exact, first)
        if others:
            first = lift(first)
            for high, low, with_first in ((T, first, 1), (T + 1, first, 0), (T, first - 1, 0)):
                # An integral may diverge at first − 1.
                with suppress(OutOfWork):
                    estimate = known
                    for piece in others:
                        if (integral := self.integral(piece)) is not None:
                            estimate += self.at_index(integral, high) - self.at_index(integral, low)
                            estimate += self.at_index(piece, first) if with_first else self.of(0)
                    if call("log", ZERO) not in walk(self.quotient(estimate)):
                        yield estimate
        yield known

    def integral(self, piece: Ratio) -> Ratio | None:
        """Of a power of a linear function of t."""
        if law := self.power_law(piece, T):
            match self.of(law.base).coefficients(self.variable(T)):
                case [rest, slope] if self.is_steady(rest) and self.is_steady(slope):
                    return self.of(law.integral(law.base)) / slope
        return None

    def antidifference(self, gain: Ratio) -> tuple[Ratio, list[Ratio]]:
        """F, and the summands of the gain that F(t+1) − F(t) leaves over."""
        t, total, others = self.variable(T), self.of(0), []
        for piece in self.pieces(gain, [x for x in self.moving(gain) if x != t]):
            if set(self.moving(piece)) <= {t}:
                part, left = self._rational(piece, t)
                total += part
                others += left
            elif self.is_steady(ratio := self.shifted(piece, 1) / piece) and ratio.constant != 1:
                total += piece / (ratio - self.of(1))
            else:
                others += [piece] if self.integral(piece) else self.pieces(piece, [t])
        return total, others

    def _rational(self, gain: Ratio, t: int) -> tuple[Ratio, list[Ratio]]:
        """Partial fractions cancel where their poles are whole steps apart."""
        total, index = self.of(0), self.of(T)
        poles: list[tuple[Ratio, int, Ratio]] = []
        for factor, times in self.factor(gain.bottom)[1]:
            if degree(factor, t) == 1:
                rest, slope = Ratio(factor, self.one).coefficients(t)
                root = -rest / slope
                for power in range(times, 0, -1):
                    weight = (gain * (index - root) ** power).at(t, root)
                    poles.append((root, power, weight / (index - root) ** power))
                    gain -= poles[-1][2]
        fractions: dict[int, Ratio] = {}
        for root, power, fraction in poles:
            for number, (other, order, _) in enumerate(poles):
                steps = (root - other).constant
                if (
                    order == power
                    and steps is not None
                    and steps.denominator == 1
                    and 0 < steps < 9
                ):
                    for _ in range(int(steps)):
                        total -= fraction
                        fraction = self.shifted(fraction, 1)
                    root = other
                if order == power and root == other:
                    place = number
            fractions[place] = fractions.get(place, self.of(0)) + fraction
        while powers := gain.coefficients(t):
            leading = powers[-1] * index ** len(powers) / self.of(len(powers))
            total += leading
            gain -= self.shifted(leading, 1) - leading
        return total, [part for part in (*fractions.values(), gain) if not part.is_zero]
