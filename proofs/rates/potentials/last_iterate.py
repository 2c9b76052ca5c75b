"""Shapes of a step for a claim about the last iterate."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from proofs.formula.constants import folded
from proofs.formula.tree import ONE, Expr, Op, Rel, depends_on_index, shift
from proofs.one_step.scalar_links import least_index
from proofs.one_step.search import Demand
from proofs.rates.potentials.coefficients import (
    Combination,
    combined,
    following,
    growth,
    increment,
    simplified,
    value_at,
)
from proofs.rates.potentials.momentum import Momentum, momentum_of
from proofs.rates.potentials.step import Ansatz, OneStep, unknown
from proofs.rates.potentials.target import ClaimedRate
from proofs.rates.potentials.templates import (
    anchored,
    contractions,
    powers_of_t,
    starts_below,
    with_products,
    with_sizes,
)


@dataclass(frozen=True)
class Decay:
    """The claim follows if weight*error <= V, V[t+1] <= factor*V + added, and V starts small."""

    target: ClaimedRate
    weight: Expr
    factor: Expr
    start: Combination
    rest: Combination

    @property
    def error(self) -> Combination:
        return combined((self.weight, self.target.error))

    def step(self, potential: Combination) -> OneStep:
        later = {measure: following(c) for measure, c in self.rest.items()}
        added = combined((1, later), (-self.factor, self.rest))
        return OneStep(self.target.method, self.target.in_mean, potential, self.factor, {}, added)

    def starts_below(self, step: OneStep) -> Demand:
        first, begin = step.first, self.target.method.start
        rest = {measure: value_at(c, first) for measure, c in self.rest.items()}
        return starts_below(step, combined((self.factor ** (first - begin), self.start), (1, rest)))

    def bounds_error(self, step: OneStep, reserve: Combination) -> Demand:
        potential = step.written(combined((1, step.potential), (1, reserve)))
        return Demand(Rel("<=", step.written(self.error), potential), step.demand.when)


def decay_of(target: ClaimedRate) -> Decay | None:
    if target.stretch or target.is_length or not target.start:
        return None
    scale = next(iter(target.start.values()))
    weight: Expr
    if not depends_on_index(factor := growth(scale)):
        weight, start = ONE, combined((value_at(scale, target.method.start) / scale, target.start))
    else:
        weight, factor, start = simplified(1 / scale), ONE, combined((1 / scale, target.start))
    if depends_on_index(*start.values()):
        return None
    return Decay(target, weight, factor, start, combined((weight, target.rest)))


def _is_own_start(target: ClaimedRate) -> bool:
    """Whether the bound measures the start as the claim measures the error."""
    point, start = target.point, target.start
    return point is not None and target.method.lifted(start, point).keys() == target.error.keys()


def _induction(target: ClaimedRate, factor: Expr) -> OneStep:
    later = {measure: following(c) for measure, c in target.rest.items()}
    added = combined((1, later), (-factor, target.rest))
    # Before the claim's first index its bound may have no value, as with log(t).
    late = _lateness(target) if depends_on_index(*target.rest.values()) else 0
    return OneStep(target.method, target.in_mean, target.error, factor, {}, added, late=late)


def _lateness(target: ClaimedRate) -> int:
    method = target.method
    return least_index(method.theorem.when, method.start) - method.start


def own_induction(target: ClaimedRate) -> Iterator[Ansatz]:
    """The error shrinks as the bound does, which begins with the first error."""
    if not target.stretch and target.start and _is_own_start(target):
        yield Ansatz(_induction(target, growth(next(iter(target.start.values())))))


def other_induction(target: ClaimedRate) -> Iterator[Ansatz]:
    """The same, from another measure of the start, or else by an unknown factor."""
    if target.stretch:
        return
    if target.start:
        yield Ansatz(_induction(target, growth(next(iter(target.start.values())))))
        return
    shrinks, size = unknown(0), target.method.step_size
    if depends_on_index(size, *target.rest.values()):
        yield Ansatz(_induction(target, simplified(1 - size)))
    yield Ansatz(_induction(target, 1 - shrinks), (), {shrinks: "simplest"}, may_move=True)


def moved_start(target: ClaimedRate) -> Iterator[Ansatz]:
    """The bound's measures of the start, taken at step t, with or without the weighted error."""
    if not (decay := decay_of(target)) or not (point := target.point):
        return
    method = target.method
    for centre in _centres(decay):
        moved = method.lifted(decay.start, point, centre)
        rising = simplified(decay.weight - value_at(decay.weight, method.start))
        # A claim from t = 1 on may owe its first bound to the first step.
        lates = range(1 + bool(_lateness(target)))
        for weight, late in dict.fromkeys([(rising, 0), *((decay.weight, n) for n in lates)]):
            step = replace(decay.step(combined((weight, target.error), (1, moved))), late=late)
            sides = [decay.bounds_error(step, {})] * (weight != decay.weight)
            yield Ansatz(step, (*sides, decay.starts_below(step)))


def paid_and_falling(target: ClaimedRate) -> Iterator[Ansatz]:
    """The start pays for the errors, and the last of them is the least."""
    decay, point = decay_of(target), target.point
    if not (decay and point) or decay.factor != ONE or decay.rest:
        return
    method, gain = target.method, increment(decay.weight)
    falls = OneStep(method, target.in_mean, target.error).demand
    for lag in (1, 0):
        later = {shift(measure, lag): c for measure, c in target.error.items()}
        spent = combined((folded(shift(gain, lag - 1)), later))
        step = replace(decay.step(method.lifted(decay.start, point)), spent=spent)
        yield Ansatz(step, (falls,))


def _centres(decay: Decay) -> list[Expr]:
    target = decay.target
    momentum = momentum_of(target.method, target.point, decay.factor)
    found = [momentum.centre if momentum else None, target.point, *target.method.points]
    return [centre for centre in dict.fromkeys(found) if centre]


def accelerated(target: ClaimedRate) -> Iterator[Ansatz]:
    """A distance that only the gradient moves, and the gap with the weight that balances it."""
    method = target.method
    is_gap = target.point is not None and target.error.keys() <= method.gap(target.point).keys()
    if target.stretch or not is_gap or ((decay := decay_of(target)) and decay.factor != ONE):
        return
    # The heavy ball's potential holds the gap of the iterate before.
    points = sorted(method.points, key=lambda point: point != target.point)
    found = (momentum_of(method, point, ONE) for point in points)
    for step in (s for each in found if each for s in _accelerated_steps(target, each)):
        yield Ansatz(step)
        if method.is_random:
            noise = unknown(0)
            yield Ansatz(replace(step, added={ONE: noise}), (), {noise: "least"}, may_move=True)


def _accelerated_steps(target: ClaimedRate, momentum: Momentum) -> Iterator[OneStep]:
    method, size = target.method, target.method.step_size
    scale = ONE if depends_on_index(size) else size
    for centre, gap in momentum.potentials():
        potential = combined((1 / scale, gap), (1 / (2 * scale), method.distance(centre)))
        yield OneStep(method, target.in_mean, potential)


def added_sizes(target: ClaimedRate) -> Iterator[Ansatz]:
    """The weighted error, and unknown multiples of gaps, distances and errors of estimators."""
    if decay := decay_of(target):
        distances = [target.method.distance(centre) for centre in _centres(decay)]
        ansatz = with_sizes(decay.step(decay.error), distances, powers_of_t(decay.weight))
        sides = (*ansatz.sides, decay.starts_below(ansatz.step))
        for step in (*_by_branches(ansatz.step, target.error), ansatz.step):
            yield replace(ansatz, step=step, sides=sides)


def _by_branches(step: OneStep, error: Combination) -> Iterator[OneStep]:
    """Under a factor max(a, b), the error shrinks by one branch and all else by the other."""
    if isinstance(step.factor, Op) and step.factor.name == "max":
        for own, other in permutations(step.factor.args):
            yield replace(step, factor=other, own_factors=dict.fromkeys(error, own))


def quadratic_form(target: ClaimedRate) -> Iterator[Ansatz]:
    """Gaps and all inner products. With an anchor, the start may pay for the error directly."""
    if decay := decay_of(target):
        ansatz = with_products(decay.step({}), powers_of_t(decay.weight))
        step = ansatz.step
        if anchored(target.method):
            sides = decay.bounds_error(step, decay.start), starts_below(step, {})
            yield replace(ansatz, sides=sides)
        yield replace(ansatz, sides=(decay.bounds_error(step, {}), decay.starts_below(step)))


def best_contraction(target: ClaimedRate) -> Iterator[Ansatz]:
    """The method's own factor and noise, where the bound has them only in disguise."""
    if not target.stretch and (point := target.point):
        method = target.method
        for potential in (target.error, method.distance(point), method.gap(point)):
            yield from contractions(method, potential, target.in_mean) if potential else ()
