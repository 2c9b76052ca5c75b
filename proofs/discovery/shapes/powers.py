"""Bounds of the shape c/(t + t0)^p."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from proofs.discovery.region import TIME
from proofs.discovery.series import Scale
from proofs.discovery.shapes.setting import Guess, Setting
from proofs.formula.tree import Expr, T, call
from proofs.symbolic import Scalar


def _power_law(setting: Setting) -> tuple[Scalar, Scalar] | None:
    """(c, q) if the distance from the level is c·t^q with an explicit c."""
    if setting.deviation is None:
        return None
    coefficient, scale = setting.deviation
    pure = scale == Scale(scale.power) and scale.power != 0
    return (coefficient, scale.power) if pure and setting.is_explicit(coefficient) else None


def _times_power(setting: Setting, constant: Expr, base: Expr, power: Scalar) -> Expr:
    if 1 in setting.region.signs(power):
        return constant * base ** setting.region.formula(power)
    return constant / base ** setting.region.formula(-power)


def through_the_start(setting: Setting, slack: int) -> Iterator[Guess]:
    """x0·(1 + r·t)^q, which is exact at the start."""
    return _from_start(setting, slack, lambda clock, _: clock)


def with_room_for_a_logarithm(setting: Setting, slack: int) -> Iterator[Guess]:
    """The same, with a root that outgrows a logarithm in the next term and spares the first."""

    def corrected(clock: Expr, later: bool) -> Expr:
        root = 2 * call("sqrt", clock)
        return clock - 2 + root if later else clock + 2 - root

    if slack == 1 and any(scale.log != 0 for _, scale in setting.expansion.terms):
        yield from _from_start(setting, slack, corrected)


def _from_start(
    setting: Setting, slack: int, change: Callable[[Expr, bool], Expr]
) -> Iterator[Guess]:
    """`change` gets 1 + r·t, and whether a larger value of that weakens the bound."""
    region, start = setting.region, setting.run.start
    if (law := _power_law(setting)) is None or -1 in region.signs(law[0]):
        return
    (coefficient, power), first = law, setting.firsts[start][0] - setting.level
    if region.is_zero(first):
        return
    rate = region.power(setting.weakened(coefficient, slack) / first, 1 / power)
    clock = 1 + region.formula(rate) * (T - start)
    base = change(clock, (1 in region.signs(power)) == (setting.motion.side == "<="))
    yield setting.above_level(_times_power(setting, region.formula(first), base, power), start)


def shifted_powers(setting: Setting, slack: int) -> Iterator[Guess]:
    """The asymptotic constant alone, and then made large enough for the first terms."""
    if (law := _power_law(setting)) is None:
        return
    coefficient, power = setting.weakened(law[0], slack), law[1]
    for index in range(setting.run.start, setting.run.start + 3):
        now, following = ([(k, x) for x in setting.firsts.get(k, [])] for k in (index, index + 1))
        # Where an early factor is negative, the worst next term is the forcing alone.
        forced = [(index + 1, x) for x in setting.step_from_zero(index)]
        for clock in setting.clocks(index):
            for covered in ([], now, now + forced, now + following):
                needs = [(x - setting.level) / clock.subs(TIME, k) ** power for k, x in covered]
                constant, base = (
                    setting.extreme([coefficient, *needs]),
                    setting.region.written(clock),
                )
                yield setting.above_level(_times_power(setting, constant, base, power), index)
