"""Steps with unknown coefficients."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from proofs.formula.constants import folded
from proofs.formula.ratio import Ring, degree
from proofs.formula.tree import ONE, ZERO, Expr, Rel, Sym, T, at, depends_on_index, walk
from proofs.one_step.search import Demand
from proofs.rates.potentials.coefficients import Combination, combined, simplified, value_at
from proofs.rates.potentials.method import MethodState
from proofs.rates.potentials.step import Aim, Ansatz, OneStep, unknown

MOST_DEGREE = 2


def powers_of_t(weight: Expr) -> list[Expr]:
    """Up to the degree of the weight."""
    ring = Ring([T])
    ratio = ring.ratio(weight)
    highest = degree(ratio.top, 0) - degree(ratio.bottom, 0)
    return [folded(T**k) for k in range(1 + min(max(highest, 0), MOST_DEGREE))]


def anchored(method: MethodState) -> bool:
    return not method.given.isdisjoint(walk(*(line.value for line in method.steps)))


def starts_below(step: OneStep, bound: Combination) -> Demand:
    first = step.first
    values = combined((1, {at(m, first): value_at(c, first) for m, c in step.potential.items()}))
    relation = Rel("<=", step.written(values), step.written(bound))
    return Demand(relation, step.method.since(step.method.start))


def _extended(
    step: OneStep, parts: Sequence[Combination], basis: Sequence[Expr], after: int = 0
) -> Ansatz:
    terms = [(power, part) for part in parts for power in basis]
    names = [unknown(after + number) for number in range(len(terms))]
    multiples = ((name * power, part) for name, (power, part) in zip(names, terms, strict=True))
    potential = combined((1, step.potential), *multiples)
    aims: dict[Sym, Aim] = dict.fromkeys(names, "simplest")
    return Ansatz(replace(step, potential=potential), (), aims)


def with_sizes(
    step: OneStep,
    first: Sequence[Combination],
    basis: Sequence[Expr],
    *,
    after: int = 0,
    but: Combination | None = None,
) -> Ansatz:
    """The potential gains terms that are not negative. Their unknowns are numbered from `after`."""
    parts = {tuple(part): part for part in (*first, *step.method.sizes()) if part and part != but}
    ansatz = _extended(step, list(parts.values()), basis, after)
    return replace(ansatz, sides=tuple(Demand(Rel("<=", ZERO, u)) for u in ansatz.unknowns))


def with_products(step: OneStep, basis: Sequence[Expr]) -> Ansatz:
    return _extended(step, step.method.products(), basis)


def contractions(method: MethodState, potential: Combination, in_mean: bool) -> Iterator[Ansatz]:
    """The least factor with nothing added. Or else the usual ones, and the least added term."""
    gain, noise = unknown(0), unknown(1)
    step = OneStep(method, in_mean, potential, 1 - gain)
    yield Ansatz(step, (), {gain: "largest"}, may_move=True)
    step, sign = replace(step, added={ONE: noise}), Demand(Rel("<=", ZERO, noise))
    size = method.step_size
    shares = [times * modulus * size for modulus, times in product(method.moduli, (2, 1))]
    for share in shares or [size] * depends_on_index(size):
        usual = replace(step, factor=simplified(1 - share))
        yield Ansatz(usual, (sign,), {noise: "least"}, may_move=True)
    if method.moduli:
        sides = sign, Demand(Rel("<=", gain, ONE))
        yield Ansatz(step, sides, {gain: "largest", noise: "least"}, may_move=True)


def descent(
    method: MethodState, potential: Combination, spent: Combination, in_mean: bool
) -> Ansatz:
    """The largest multiple of `spent`, and then the least added term."""
    gain, noise = unknown(0), unknown(1)
    step = OneStep(method, in_mean, potential, ONE, combined((gain, spent)), {ONE: noise})
    sign = Demand(Rel("<=", ZERO, noise))
    return Ansatz(step, (sign,), {gain: "largest", noise: "least"}, may_move=True)
