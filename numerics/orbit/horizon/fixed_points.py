"""y(t + 1) = g(y(t)) with rational g: find the fixed points that can attract the orbit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, arb_poly, ctx, fmpq_mpoly

from numerics.orbit.horizon.attractors import Attractor, Geometric, Germ, Parabolic, Reached
from numerics.orbit.horizon.method import Unsuitable
from numerics.orbit.horizon.series import within
from numerics.orbit.horizon.stretch import SmoothStretch
from numerics.orbit.horizon.variables import INDEX, Variables, factors, manageable
from proofs.formula.ratio import Ratio, degree

Y = 1
"""The position of the state among the variables."""


@dataclass(frozen=True)
class _Basin:
    """An attractor in the coordinate x = side·(y − centre), or x = side/y for one at infinity."""

    attractor: Attractor
    centre: arb | None
    side: int

    def local(self, y: arb) -> arb:
        return self.side * (1 / y if self.centre is None else y - self.centre)

    def leap(self, y: arb, steps: int) -> arb:
        x = self.side * self.attractor.leap(self.local(y), steps)
        return 1 / x if self.centre is None else self.centre + x


class FixedPoints:
    name = "series at the fixed point"

    def __init__(self, stretch: SmoothStretch, bits: int) -> None:
        if stretch.update is None or stretch.variables.size != 1:
            raise Unsuitable
        variables, (step,) = stretch.variables, stretch.update
        divisors = list(map(variables.whole, stretch.divisors))
        if any(ratio.mentions(INDEX) for ratio in (step, *divisors)):
            raise Unsuitable
        self._top, self._bottom = (variables.balls(poly, Y) for poly in (step.top, step.bottom))
        self._period, self._basins = 1, list(_basins(step, divisors, variables, bits))
        if not self._basins:
            # Two steps at once turn a slope of −1 into 1, and a cycle of two into fixed points.
            divisors += [manageable(divisor.at(Y, step)) for divisor in divisors]
            twice = manageable(step.at(Y, step))
            self._period, self._basins = 2, list(_basins(twice, divisors, variables, bits))
        if not self._basins:
            raise Unsuitable

    def wait(self, t: int, state: Sequence[arb]) -> int:
        return self._period * min(b.attractor.wait(b.local(state[0])) for b in self._basins)

    def leap(self, t: int, state: Sequence[arb], target: int) -> list[arb]:
        basin = next(b for b in self._basins if not b.attractor.wait(b.local(state[0])))
        steps, odd = divmod(target - t, self._period)
        y = basin.leap(state[0], steps)
        return [self._top(y) / self._bottom(y) if odd else y]


def _basins(
    step: Ratio, divisors: Sequence[Ratio], variables: Variables, bits: int
) -> Iterator[_Basin]:
    y, one = variables.variable(Y), variables.number(1)
    for centre, germ in _germs(step, divisors, variables):
        yield from _attractors(germ, centre, bits)
    if degree(step.top, Y) == degree(step.bottom, Y) + 1:
        turned = [divisor.at(Y, one / y) for divisor in divisors]
        for centre, germ in _germs(one / step.at(Y, one / y), turned, variables):
            if centre.is_zero():
                yield from _attractors(germ, None, bits)


def _attractors(germ: Germ, centre: arb | None, bits: int) -> Iterator[_Basin]:
    kinds: list[tuple[Callable[[Germ, int], Attractor], int]] = [(Geometric, 1), (Reached, 1)]
    for kind, side in [(Parabolic, 1), (Parabolic, -1)] if germ.order else kinds:
        with suppress(Unsuitable):
            yield _Basin(kind(germ if side > 0 else germ.mirrored(), bits), centre, side)


def _germs(
    step: Ratio, divisors: Sequence[Ratio], variables: Variables
) -> Iterator[tuple[arb, Germ]]:
    """The real fixed points. Their multiplicity is read exactly, from the factorisation."""
    movement = step.top - variables.variable(Y).top * step.bottom
    hazards = [factor for divisor in divisors for factor, _ in factors(divisor.top)]
    for factor, multiplicity in factors(movement):
        for root in variables.real_roots(factor, Y):
            if degree(factor, Y) == 1 or _changes_sign(variables.balls(factor, Y), root):
                around = arb_poly([root, 1])
                top, bottom = (variables.balls(poly, Y)(around) for poly in (movement, step.bottom))
                defined = _definedness(hazards, factor, root, variables)
                yield root, Germ(multiplicity - 1, top.right_shift(multiplicity), bottom, defined)


def _changes_sign(poly: arb_poly, root: arb) -> bool:
    """Whether the one root that was isolated in this ball is real."""
    margin = 16 * root.rad() + abs(root) * arb(2) ** (-ctx.prec // 2)
    return poly((root - margin).lower()) * poly((root + margin).upper()) < 0


def _definedness(
    hazards: Sequence[fmpq_mpoly], own: fmpq_mpoly, root: arb, variables: Variables
) -> Callable[[arb, bool], bool]:
    # The fixed point's own factor vanishes only at fixed points, and a basin holds no second one.
    others = [variables.balls(h, Y)(arb_poly([root, 1])) for h in hazards if h != own]

    def defined(distance: arb, at_centre: bool) -> bool:
        clear = all(not poly(within(distance)).contains(0) for poly in others)
        return clear and not (at_centre and own in hazards)

    return defined
