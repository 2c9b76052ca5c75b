"""Steps for a method about which nothing is claimed: of its distance, its gap and its gradient."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product

from proofs.formula.tree import ONE, T, call, depends_on_index, shift
from proofs.rates.potentials.coefficients import Combination, combined, simplified
from proofs.rates.potentials.last_iterate import accelerated
from proofs.rates.potentials.method import MethodState, squared
from proofs.rates.potentials.momentum import momentum_of
from proofs.rates.potentials.step import Ansatz, OneStep, unknown
from proofs.rates.potentials.target import ClaimedRate
from proofs.rates.potentials.templates import contractions, descent, with_sizes


@dataclass(frozen=True)
class UsualError:
    name: str
    error: Combination
    shapes: Iterator[Ansatz]
    """Those that give the faster rate come first."""


def usual_errors(method: MethodState) -> Iterator[UsualError]:
    if not method.points:
        return
    point = method.points[0]
    distance, gap = method.distance(point), method.gap(point)
    if distance:
        yield UsualError("distance", distance, _contracting(method, distance))
    if gap and distance:
        unclaimed = ClaimedRate(method, gap, {}, {}, method.is_random)
        faster = chain(_contracting(method, gap), accelerated(unclaimed), _growing(method, gap))
        yield UsualError("gap", gap, chain(faster, _spending(method, distance, gap)))
    for field in method.mean_fields(point)[:1]:
        size = {squared(field): ONE}
        name = "gradient" if gap else "residual"
        yield UsualError(name, size, _spending(method, gap or distance, size))


def _contracting(method: MethodState, error: Combination) -> Iterator[Ansatz]:
    yield from contractions(method, error, method.is_random)
    for modulus in method.moduli if len(method.carried) > 1 else ():
        gain = simplified(modulus * method.step_size)
        for factor in (1 - call("sqrt", gain), 1 - gain, 1 - gain / 2):
            momentum = momentum_of(method, method.points[0], factor)
            centres = [method.distance(momentum.centre)] if momentum else []
            yield with_sizes(OneStep(method, method.is_random, error, factor), centres, [ONE])


def _growing(method: MethodState, gap: Combination) -> Iterator[Ansatz]:
    """The gap with a weight that is proportional to t."""
    noise, steps = unknown(0), T - method.start
    points = () if depends_on_index(method.step_size) else method.points
    for times, point in product((2, 1), points):
        potential = combined((times * method.step_size * steps, gap), (1, method.distance(point)))
        step = OneStep(method, method.is_random, potential, added={ONE: noise})
        yield Ansatz(step, (), {noise: "least"}, may_move=True)


def _spending(method: MethodState, potential: Combination, error: Combination) -> Iterator[Ansatz]:
    if not potential:
        return
    for lag in (0, 1):
        spent = {shift(measure, lag): c for measure, c in error.items()}
        yield descent(method, potential, spent, method.is_random)
    if len(method.carried) > 1 and method.is_stationary:
        plain = descent(method, potential, error, method.is_random)
        others = with_sizes(plain.step, [], [ONE], after=len(plain.unknowns), but=potential)
        unknowns = {**plain.unknowns, **others.unknowns}
        yield replace(others, sides=(*plain.sides, *others.sides), unknowns=unknowns)
