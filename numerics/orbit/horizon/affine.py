"""The methods for steps that are affine in the state, with coefficients rational in t."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, arb_mat

from numerics.orbit.horizon.method import Unsuitable
from numerics.orbit.horizon.scalar import Scalar
from numerics.orbit.horizon.stretch import SmoothStretch
from numerics.orbit.horizon.variables import INDEX
from proofs.formula.ratio import Ratio


def affine_parts(stretch: SmoothStretch) -> list[list[Ratio]]:
    """For each component, its coefficients on the state and then its constant term."""
    if stretch.update is None or stretch.divisors:
        raise Unsuitable
    variables, rows = stretch.variables, []
    for ratio in stretch.update:
        row = [Ratio.of(ratio.top.derivative(i), ratio.bottom) for i in variables.state]
        if any(part.mentions(i) for part in row for i in variables.state):
            raise Unsuitable
        rest = ratio.top.subs(dict.fromkeys(variables.state, 0))
        rows.append([*row, Ratio.of(rest, ratio.bottom)])
    return rows


class MatrixPowers:
    """Constant coefficients, for any number of sequences."""

    name = "matrix powers"

    def __init__(self, stretch: SmoothStretch, bits: int) -> None:
        variables, rows = stretch.variables, affine_parts(stretch)
        if any(part.mentions(INDEX) for row in rows for part in row):
            raise Unsuitable
        entries = [
            [variables.ball(part.top) / variables.ball(part.bottom) for part in row] for row in rows
        ]
        # One more component, which stays 1, carries the constant terms.
        self._squares = [arb_mat([*entries, [arb(0)] * variables.size + [arb(1)]])]

    def wait(self, t: int, state: Sequence[arb]) -> int:
        return 0

    def leap(self, t: int, state: Sequence[arb], target: int) -> list[arb]:
        steps, vector = target - t, arb_mat([[x] for x in (*state, arb(1))])
        while len(self._squares) < steps.bit_length():
            self._squares.append(self._squares[-1] * self._squares[-1])
        for place, square in enumerate(self._squares):
            if steps >> place & 1:
                vector = square * vector
        return list(vector.entries()[:-1])


class Memoryless:
    """Steps that ignore the state: each term is a formula in the index before it."""

    name = "closed form"

    def __init__(self, stretch: SmoothStretch, bits: int) -> None:
        rows, balls = affine_parts(stretch), stretch.variables.balls
        if not all(part.is_zero for row in rows for part in row[:-1]):
            raise Unsuitable
        self._parts = [(balls(row[-1].top, INDEX), balls(row[-1].bottom, INDEX)) for row in rows]

    def wait(self, t: int, state: Sequence[arb]) -> int:
        return 0

    def leap(self, t: int, state: Sequence[arb], target: int) -> list[arb]:
        return [top(arb(target - 1)) / bottom(arb(target - 1)) for top, bottom in self._parts]


class RationalCoefficients:
    """Each component obeys y' = a·y + b + Σ c·m, where every m that feeds it obeys m' = d·m.

    A mean that feeds a second moment is such an m. Its share of y is m·u, where u starts at 0 and
    u' = (a/d)·u + c/d, so everything reduces to scalar steps.
    """

    name = "series in 1/t"

    def __init__(self, stretch: SmoothStretch, bits: int) -> None:
        rows, variables = affine_parts(stretch), stretch.variables
        sources = [{j for j, part in enumerate(row) if not part.is_zero} for row in rows]
        feeds = [
            (i, j) for i in range(variables.size) for j in sorted(sources[i] - {i, variables.size})
        ]
        if any(sources[j] != {j} for _, j in feeds):
            raise Unsuitable
        self._own = [Scalar((row[i], row[-1]), variables, bits) for i, row in enumerate(rows)]
        self._shares = {
            (i, j): Scalar((rows[i][i] / rows[j][j], rows[i][j] / rows[j][j]), variables, bits)
            for i, j in feeds
        }

    def wait(self, t: int, state: Sequence[arb]) -> int:
        return max(scalar.wait(t) for scalar in (*self._own, *self._shares.values()))

    def leap(self, t: int, state: Sequence[arb], target: int) -> list[arb]:
        result = [scalar.leap(t, y, target) for scalar, y in zip(self._own, state, strict=True)]
        for (i, j), share in self._shares.items():
            result[i] += result[j] * share.leap(t, arb(0), target)
        return result
