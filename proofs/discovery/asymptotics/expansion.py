"""The formal expansion of a worst-case sequence: its leading term and the next.

One mechanism gives every term. Put what is known into the step, linearise about it, and solve the
linear step for the correction. Only the first term of a nonlinear step needs a dominant balance.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy

from proofs.discovery.asymptotics.approach import Approach
from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.asymptotics.motion import Motion, first_terms, in_order
from proofs.discovery.asymptotics.regimes import Regime, regimes
from proofs.discovery.asymptotics.region import TIME, Region, Unsupported
from proofs.discovery.asymptotics.series import (
    CONSTANT,
    ONE,
    RECIPROCAL,
    ZERO,
    Expander,
    Imprecise,
    Monomial,
    Scale,
)
from proofs.discovery.asymptotics.systems import System
from proofs.formula.tree import Expr
from proofs.study.conjecture import Recurrence
from proofs.symbolic import Scalar

TERMS, LENGTHS = 2, (2, 3, 5)


@dataclass(frozen=True)
class GrowthExpansion:
    terms: tuple[Monomial, ...]
    free: Scale | None = field(default=None, compare=False)
    """How a perturbation of the start dies away."""

    def formulas(self, region: Region) -> tuple[Expr, ...]:
        return tuple(region.upright(c * scale.value) for c, scale in self.terms)

    def total(self, region: Region) -> Expr:
        """The sum of the terms that a series can hold."""
        return region.written(sympy.Add(*(c * s.value for c, s in self.terms if not s.trend)))

    def is_explicit(self, region: Region) -> bool:
        """Whether the parameters determine the leading term."""
        return not arbitrary_constants(self.formulas(region)[0])

    def grows(self, region: Region) -> bool:
        scale = self.terms[0][1]
        sizes = (scale.rate**2 - 1, ONE * scale.trend, scale.power, scale.log)
        return 1 in next((region.signs(size) for size in sizes if not region.is_zero(size)), ())

    def agrees(self, others: Sequence[Monomial], region: Region) -> int:
        """How many of its first terms these match throughout the region."""
        for count, ((c, ours), (d, theirs)) in enumerate(zip(self.terms, others, strict=False)):
            gaps = [
                c - d,
                ours.power - theirs.power,
                ours.log - theirs.log,
                ours.rate - theirs.rate,
            ]
            with suppress(Unsupported):
                if all(map(region.is_zero, [*gaps, ours.stretch - theirs.stretch])):
                    continue
            return count
        return min(len(self.terms), len(others))


def expansion_regimes(
    found: list[Motion], name: str, run: Recurrence, region: Region, count: int = TERMS
) -> list[Regime[GrowthExpansion]]:
    """The first `count` terms, in each regime of the parameters."""

    def calculate(part: Region) -> GrowthExpansion:
        full = expansions(found, name, run, part)[name]
        return replace(full, terms=full.terms[:count])

    def alike(a: GrowthExpansion, b: GrowthExpansion, where: Region) -> bool:
        return a.agrees(b.terms, where) == len(a.terms) == len(b.terms)

    return regimes(region, calculate, alike)


def expansions(
    found: list[Motion], name: str, run: Recurrence, region: Region
) -> Mapping[str, GrowthExpansion]:
    """The expansions of a sequence and of those before it. Of its motions, the first counts."""
    first = {motion.name: motion for motion in reversed(found)}
    order = in_order([motion for motion in found if motion is first[motion.name]])
    if name not in order:
        return {name: _coupled(System.around(found, name, region), run)}
    needed, known = {name}, dict[str, GrowthExpansion]()
    for each in reversed(order):
        needed |= first[each].inputs if each in needed else set()
    for number, each in enumerate(sorted(needed, key=order.index)):
        driven = first[each].driven_by({other: e.total(region) for other, e in known.items()})
        known[each] = expand(driven, run, region, len(needed) - 1 - number)
    return known


def _coupled(system: System, run: Recurrence) -> GrowthExpansion:
    """Only the leading term: the others lag behind where they would settle, which shows next."""
    region = system.region
    if not system.has_free_sequences and all(map(region.is_zero, system.forcing)):
        for rate, _ in system.energies():
            return GrowthExpansion(((region.constant(0), Scale(rate=region.tidy(rate))),))
    return GrowthExpansion(expand(system.reduced(), run, region).terms[:1])


def expand(motion: Motion, run: Recurrence, region: Region, constant: int = 0) -> GrowthExpansion:
    """`constant` numbers the name of the constant that depends on the start."""
    for length in LENGTHS:
        step = _Step(motion, run, Expander(region, length), region.constant(constant))
        try:
            step.complete()
        except Imprecise:
            continue
        break
    if not step.terms:
        raise Unsupported("no term of an expansion stands out")
    return GrowthExpansion(tuple(step.terms), step.free)


class _Step:
    def __init__(self, motion: Motion, run: Recurrence, expander: Expander, constant: Scalar):
        self.motion, self.run, self.expander, self.constant = motion, run, expander, constant
        self.region = expander.region
        self.x, self.following = map(self.region.scalar, (motion.now, motion.following))
        self.gap = expander.eventually(motion.update) - self.following
        self.factor = -self.gap.diff(self.x) / self.gap.diff(self.following)
        self.linear = not self.factor.has(self.x, self.following)
        self.terms: list[Monomial] = []
        self.free: Scale | None = None

    def complete(self) -> None:
        if not self.linear:
            for first in Approach(self.motion, self.run, self.expander, self.gap).first_terms(
                self.constant
            ):
                self._add(*first)
        while len(self.terms) < TERMS and not any(scale.trend for _, scale in self.terms):
            if (term := self._correction()) is None:
                return
            ceiling = self.terms[-1][1] if self.terms else None if self.linear else CONSTANT
            if ceiling and self.expander.compare(term[1], ceiling) >= 0:
                return
            self._add(*term)

    def _add(self, coefficient: Scalar, scale: Scale) -> None:
        tidy = self.region.tidy
        self.terms.append((tidy(coefficient), replace(scale, power=tidy(scale.power))))

    def _along(self, value: Scalar) -> Scalar:
        known = sympy.Add(*(coefficient * scale.value for coefficient, scale in self.terms))
        return value.xreplace({self.x: known, self.following: known.subs(TIME, TIME + 1)})

    def _correction(self) -> Monomial | None:
        expander, factor = self.expander, self._along(self.factor)
        residual = expander.of(self._along(-self.gap / self.gap.diff(self.following)))
        self.free = free = free_part(expander, factor)
        if any(expander.compare(free, scale) >= 0 for _, scale in self.terms if free):
            free = None
        if residual.size:
            force = residual.terms[0] if residual.terms else (ONE, residual.size)
            forced = forced_part(expander, factor, force)
            if not free or expander.compare(forced[1], free) > 0:
                if not residual.terms:
                    raise Imprecise
                return forced
        if free is None or self.region.is_zero(amplitude := self._amplitude(free)):
            return None
        return amplitude, free

    def _amplitude(self, free: Scale) -> Scalar:
        """The size of the free part. A linear step with a constant factor gives it away."""
        throughout = self.region.scalar(self.motion.update) - self.following == self.gap
        if not (self.linear and throughout) or self.factor.has(TIME):
            return self.constant
        if not self.gap.has(TIME) and not self.region.is_zero(free.rate - 1):
            forced = self.gap.subs({self.x: 0, self.following: 0}) / (1 - free.rate)
            forced /= -self.gap.diff(self.following)
        elif self.region.is_zero(self._along(self.gap)):
            forced = self._along(self.x).subs(TIME, self.run.start)
        else:
            return self.constant
        first = self.region.scalar(next(first_terms(self.motion, self.run, self.region))[0])
        return (first - forced) / free.rate**self.run.start


def free_part(expander: Expander, a: Scalar) -> Scale | None:
    """In δ[t+1] = a(t)·δ[t] + b(t), the scale of the product of the a. None if they tend to 0."""
    region, factors = expander.region, expander.of(a)
    if not factors.size or expander.compare(factors.size, CONSTANT) < 0:
        return None
    rate, scale = factors.leading
    if expander.compare(scale, CONSTANT) > 0:
        raise Unsupported("the sequence grows faster than any geometric one")
    # The product is exp(Σ log a), and only terms of log a down to 1/t add up to more than O(1).
    logarithm = expander.of(sympy.log(a / rate))
    power, stretch, trend = ZERO, ZERO, 0
    for coefficient, part in logarithm.terms:
        order = expander.compare(part, RECIPROCAL)
        if order < 0:
            break
        if part.log != 0:
            raise Unsupported("the factor of the step has a logarithm in it")
        if order == 0:
            power = region.tidy(coefficient)
            break
        trend = trend or region.sign(coefficient, generic=True)
        stretch += region.tidy(coefficient / (part.power + 1)) * TIME ** (part.power + 1)
    else:
        if not trend and logarithm.error and expander.compare(logarithm.error, RECIPROCAL) >= 0:
            raise Imprecise
    return Scale(power, ZERO, region.tidy(rate), stretch, trend)


def forced_part(expander: Expander, a: Scalar, force: Monomial) -> Monomial:
    """The response to b = β·R^t·t^q·log(t)^k."""
    coefficient, scale = force
    damping = expander.of(scale.rate - a)
    order = expander.compare(damping.size, RECIPROCAL) if damping.size else -1
    if order > 0:
        strength, size = damping.leading
        return coefficient / strength, scale * size**-ONE
    # Damping h/t is as strong as the difference δ[t+1] − δ[t] itself, and may cancel it.
    resistance = scale.rate * (scale.power + 1) + (damping.leading[0] if order == 0 else 0)
    if expander.region.sign(resistance):
        return coefficient / resistance, scale * Scale(ONE)
    return coefficient / (scale.rate * (scale.log + 1)), scale * Scale(ONE, ONE)
