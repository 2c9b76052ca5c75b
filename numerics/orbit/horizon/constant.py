"""Linear systems with constant coefficients, by powers of their matrix."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, arb_mat

from numerics.orbit.horizon.pieces import Piece
from numerics.orbit.horizon.variables import INDEX, Unsuitable
from proofs.formula.ratio import Ratio


def affine_parts(piece: Piece) -> list[list[Ratio]]:
    """For each component, its coefficients on the state and then its constant term."""
    if piece.update is None or piece.divisors:
        raise Unsuitable
    ring, rows = piece.ring, []
    for ratio in piece.update:
        row = [Ratio.of(ratio.top.derivative(i), ratio.bottom) for i in ring.state]
        if any(part.mentions(i) for part in row for i in ring.state):
            raise Unsuitable
        rest = ratio.top.subs(dict.fromkeys(ring.state, 0))
        rows.append([*row, Ratio.of(rest, ratio.bottom)])
    return rows


class MatrixPowers:
    name = "matrix powers"

    def __init__(self, piece: Piece, bits: int) -> None:
        ring, rows = piece.ring, affine_parts(piece)
        if any(part.mentions(INDEX) for row in rows for part in row):
            raise Unsuitable
        entries = [[ring.ball(part.top) / ring.ball(part.bottom) for part in row] for row in rows]
        # One more component, which stays 1, carries the constant terms.
        self._squares = [arb_mat([*entries, [arb(0)] * ring.size + [arb(1)]])]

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
