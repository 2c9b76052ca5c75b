"""The moments of a linear method that close under one step, in terms of a problem's constants.

The state is e = w − w*, the last move v = w − w_previous and the average's error a. The sampled
gradient at an error u is h·u + g. The sample is independent of the state, so a step sees the
problem only through E h = μ, E h² = S, E g = 0, E h·g = c and E‖g‖² = N. A mean over a batch of B
samples has the same μ, and c/B and N/B in place of c and N.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

import sympy

from proofs.derivation.vectors import Vector, dot, inner, products
from proofs.formula.tree import Term
from proofs.symbolic import Scalar, factored, grouped, symbol, to_sympy

Pair: TypeAlias = tuple[str, str]

ERROR, MOVE, AVERAGE, DRIFT, NOISE = "e", "v", "a", "c", "g"
MU, S, N, BATCH, BETA, THETA, CURVATURE = map(symbol, ("mu", "S", "N", "B", "beta", "theta", "h"))
ETA: Scalar = to_sympy(Term("eta"))


def next_state(
    update: Callable[[Vector, Vector, Callable[[Vector], Vector]], Vector],
) -> dict[str, Vector]:
    error, move, average, drift, noise = map(Vector.named, (ERROR, MOVE, AVERAGE, DRIFT, NOISE))
    # Every update commutes with translations, so it moves w − w* as it moves w.
    new = update(error, move.times(BETA), lambda at: (at.times(CURVATURE) + noise).times(ETA))
    return {
        ERROR: new,
        MOVE: new - error,
        AVERAGE: average.times(1 - THETA) + new.times(THETA),
        DRIFT: drift,
    }


def closure(
    state: Mapping[str, Vector], output: str, known: Mapping[Scalar, Scalar], *, drifts: bool
) -> dict[Pair, dict[Pair | None, Scalar]]:
    """For E‖output‖² and each moment that it needs, the next value's coefficient of each moment.

    None stands for the constant term. `known` gives some of the constants their values.
    """
    rows: dict[Pair, dict[Pair | None, Scalar]] = {}
    pending = [(output, output)]
    while pending:
        pair = pending.pop(0)
        following = _expect(dot(state[pair[0]], state[pair[1]]), drifts).xreplace(known)
        moments = {inner(*found): found for found in products(following, *state).values()}
        groups = grouped(following, products(following, *state))
        row = {moments.get(part): factored(value) for part, value in groups.items()}
        rows[pair] = {moment: value for moment, value in row.items() if value != 0}
        pending += [new for new in rows[pair] if new and new not in (*rows, *pending)]
    return rows


def _expect(product: Scalar, drifts: bool) -> Scalar:
    """The mean over the fresh sample."""
    noises = products(product, NOISE)
    table = {1: 1, CURVATURE: MU, CURVATURE**2: S, inner(NOISE, NOISE): N / BATCH}
    for item, pair in noises.items():
        for other in set(pair) - {NOISE}:
            table[item] = 0
            table[CURVATURE * item] = inner(DRIFT, other) / BATCH if drifts else 0
    groups = grouped(product, [CURVATURE, *noises])
    return sympy.Add(*(table[part] * value for part, value in groups.items()))
