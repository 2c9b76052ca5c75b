"""Shapes of a step for best iterates, means of errors and averaged iterates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Over,
    Rel,
    Sym,
    T,
    at,
    depends_on_index,
    offset_by,
    shift,
    split_offset,
    substitute,
    symbols,
    whole_number,
)
from proofs.one_step.search import Demand
from proofs.rates.potentials.coefficients import (
    Combination,
    combined,
    growth,
    increment,
    simplified,
    value_at,
)
from proofs.rates.potentials.momentum import momentum_of
from proofs.rates.potentials.step import Ansatz, OneStep, unknown
from proofs.rates.potentials.target import ClaimedRate, IndexSpan, is_length
from proofs.rates.potentials.templates import (
    descent,
    powers_of_t,
    starts_below,
    with_products,
    with_sizes,
)


def _lags(target: ClaimedRate, stretch: IndexSpan) -> list[int]:
    """Whether step t pays for the error at t, or at t + 1."""
    return [1] if whole_number(stretch.low) == target.method.start + 1 else [0]


def _spent(target: ClaimedRate, stretch: IndexSpan, lag: int) -> Combination:
    weighted = combined((stretch.weight, target.error))
    return {shift(measure, lag): simplified(shift(c, lag)) for measure, c in weighted.items()}


def _read_off(target: ClaimedRate) -> Iterator[tuple[OneStep, Combination]]:
    """A step with no potential yet, and what that may be at the start."""
    if not (stretch := target.stretch):
        return
    method, (horizon, offset) = target.method, split_offset(stretch.high)
    is_tuned = isinstance(horizon, Sym) and horizon.name in symbols(*method.setting.formulas)
    for lag in _lags(target, stretch):

        def before_step(total: Expr, lag: int = lag) -> Expr:
            """The total of the steps before t."""
            in_t = substitute(total, {horizon: T} if horizon and not is_tuned else {})
            return simplified(at(in_t, offset_by(T, lag - offset - 1)))

        start = {m: before_step(stretch.total * c) for m, c in target.start.items()}
        factor = growth(next(iter(start.values()), ONE))
        if depends_on_index(factor):
            continue
        added = {}
        for measure, coefficient in target.rest.items():
            total = before_step(stretch.total * coefficient)
            if isinstance(measure, Over):
                measure = substitute(measure.body, {measure.variable: T})
            added[measure] = (
                total / (stretch.high - stretch.low + 1) if is_tuned else increment(total)
            )
        spent = _spent(target, stretch, lag)
        step = OneStep(method, target.in_mean, {}, factor, spent, combined((1, added)))
        yield step, {measure: value_at(c, method.start) for measure, c in start.items()}


def paid_by_start(target: ClaimedRate) -> Iterator[Ansatz]:
    """The potential is the bound's measure of the start, taken at step t."""
    method = target.method
    for step, start in _read_off(target):
        for point in method.points if start else ():
            yield Ansatz(replace(step, potential=method.lifted(start, point)))


def paid_with_sizes(target: ClaimedRate) -> Iterator[Ansatz]:
    """Unknown multiples of gaps, distances and errors of estimators."""
    for step, start in _read_off(target):
        if target.stretch and (start or depends_on_index(*step.spent.values())):
            basis = _basis(target.stretch.weight)
            ansatz = with_sizes(step, [], basis)
            yield replace(ansatz, sides=(*ansatz.sides, starts_below(ansatz.step, start)))


def paid_with_momentum(target: ClaimedRate) -> Iterator[Ansatz]:
    """The distance of the point that only gradients move, and the gap of the iterate before."""
    method = target.method
    for step, start in _read_off(target):
        if start and (momentum := momentum_of(method, target.point, ONE)):
            other = momentum.other
            before = other if other in method.points else momentum.point - other
            ansatz = with_sizes(step, [method.distance(momentum.centre), method.gap(before)], [ONE])
            yield replace(ansatz, sides=(*ansatz.sides, starts_below(ansatz.step, start)))


def paid_with_products(target: ClaimedRate) -> Iterator[Ansatz]:
    for step, start in _read_off(target):
        if start:
            ansatz = with_products(step, [ONE])
            step = ansatz.step
            sign = Demand(Rel("<=", ZERO, step.written(step.potential)), step.demand.when)
            yield replace(ansatz, sides=(sign, starts_below(step, start)))


def _basis(weight: Expr) -> list[Expr]:
    """Weights that are polynomials ask for one more degree, and geometric ones for themselves."""
    if not depends_on_index(weight):
        return [ONE]
    return powers_of_t(weight * T) if depends_on_index(growth(weight)) else [weight]


def best_descent(target: ClaimedRate) -> Iterator[Ansatz]:
    """The method's own weight and noise, where the bound has them only in disguise."""
    if not (stretch := target.stretch):
        return
    method, is_read = target.method, target.start and not any(map(is_length, target.start))
    for lag in _lags(target, stretch):
        spent = {shift(measure, lag): c for measure, c in target.error.items()}
        for point in method.points:
            options = [method.lifted(dict.fromkeys(target.start, ONE), point)]
            options = options if is_read else [method.distance(point), method.gap(point)]
            for potential in filter(None, options):
                yield descent(method, potential, spent, target.in_mean)


def usual_descent(target: ClaimedRate) -> Iterator[Ansatz]:
    """Under steps that shrink, the distance pays for 2*eta gaps, or the gap for eta/2 gradients."""
    method, stretch, noise = target.method, target.stretch, unknown(0)
    if not (stretch and target.point and depends_on_index(size := method.step_size)):
        return
    if target.error.keys() <= (gap := method.gap(target.point)).keys():
        factors = [*(simplified(1 - modulus * size) for modulus in method.moduli), ONE]
        potential, spent = method.distance(target.point), combined((2 * size, target.error))
    else:
        factors, potential, spent = [ONE], gap, combined((size / 2, target.error))
    for factor in factors if potential else ():
        step = OneStep(method, target.in_mean, potential, factor, spent, {ONE: noise})
        yield Ansatz(step, (), {noise: "least"}, may_move=True)


def spent_square(target: ClaimedRate) -> Iterator[Ansatz]:
    """A bound by the first distance itself, as for Polyak's steps, spends the squared error."""
    method, stretch, point = target.method, target.stretch, target.point
    for length, size in target.start.items():
        if stretch and point and is_length(length) and not target.is_length:
            weight = simplified(simplified(1 / (size**2 * stretch.total)))
            square = method.written(target.error, in_mean=False) ** 2
            potential = method.lifted({length**2: ONE}, point)
            yield Ansatz(OneStep(method, target.in_mean, potential, ONE, {square: weight}))
