"""Bounds of the shape c/(t + t0)^p."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from proofs.discovery.asymptotics.region import TIME
from proofs.discovery.asymptotics.series import Scale
from proofs.discovery.shapes.sketch import Guess, Sketch
from proofs.formula.tree import Expr, T, call
from proofs.symbolic import Scalar


def _power_law(sketch: Sketch) -> tuple[Scalar, Scalar] | None:
    """(c, q) if the distance from the level is c·t^q with an explicit c."""
    if sketch.deviation is None:
        return None
    coefficient, scale = sketch.deviation
    pure = scale == Scale(scale.power) and scale.power != 0
    return (coefficient, scale.power) if pure and sketch.is_explicit(coefficient) else None


def _times_power(sketch: Sketch, constant: Expr, base: Expr, power: Scalar) -> Expr:
    if 1 in sketch.region.signs(power):
        return constant * base ** sketch.region.formula(power)
    return constant / base ** sketch.region.formula(-power)


def through_the_start(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """x0·(1 + r·t)^q, which is exact at the start."""
    return _from_start(sketch, slack, lambda clock, _: clock)


def with_room_for_a_logarithm(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """The same, with a root that outgrows a logarithm in the next term and spares the first."""

    def corrected(clock: Expr, later: bool) -> Expr:
        root = 2 * call("sqrt", clock)
        return clock - 2 + root if later else clock + 2 - root

    if slack == 1 and any(scale.log != 0 for _, scale in sketch.expansion.terms):
        yield from _from_start(sketch, slack, corrected)


def _from_start(
    sketch: Sketch, slack: int, change: Callable[[Expr, bool], Expr]
) -> Iterator[Guess]:
    """`change` gets 1 + r·t, and whether a larger value of that weakens the bound."""
    region, start = sketch.region, sketch.run.start
    if (law := _power_law(sketch)) is None or -1 in region.signs(law[0]):
        return
    (coefficient, power), first = law, sketch.firsts[start][0] - sketch.level
    if region.is_zero(first):
        return
    rate = region.power(sketch.weakened(coefficient, slack) / first, 1 / power)
    clock = 1 + region.formula(rate) * (T - start)
    base = change(clock, (1 in region.signs(power)) == (sketch.motion.side == "<="))
    yield sketch.above_level(_times_power(sketch, region.formula(first), base, power), start)


def shifted_powers(sketch: Sketch, slack: int) -> Iterator[Guess]:
    """The asymptotic constant alone, and then made large enough for the first terms."""
    if (law := _power_law(sketch)) is None:
        return
    coefficient, power = sketch.weakened(law[0], slack), law[1]
    for index in range(sketch.run.start, sketch.run.start + 3):
        now, following = ([(k, x) for x in sketch.firsts.get(k, [])] for k in (index, index + 1))
        # Where an early factor is negative, the worst next term is the forcing alone.
        forced = [(index + 1, x) for x in sketch.step_from_zero(index)]
        for clock in sketch.clocks(index):
            for covered in ([], now, now + forced, now + following):
                needs = [(x - sketch.level) / clock.subs(TIME, k) ** power for k, x in covered]
                constant, base = (
                    sketch.extreme([coefficient, *needs]),
                    sketch.region.written(clock),
                )
                yield sketch.above_level(_times_power(sketch, constant, base, power), index)
