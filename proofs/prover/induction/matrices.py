"""Linear algebra over rational functions. FLINT has matrices of numbers only."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce

from proofs.formula.ratio import Ratio

Matrix = Sequence[Sequence[Ratio]]


def total(parts: Sequence[Ratio]) -> Ratio:
    return reduce(operator.add, parts)


def null_vectors(matrix: Matrix) -> list[list[Ratio]]:
    """A basis of the v with matrix·v = 0. Each ends in a 1 and then zeros, the shortest first."""
    rows, pivots, basis = [list(row) for row in matrix], list[int](), []
    one = Ratio(rows[0][0].bottom ** 0, rows[0][0].bottom ** 0)
    for column in range(len(rows[0])):
        rank = len(pivots)
        found = next((k for k in range(rank, len(rows)) if not rows[k][column].is_zero), None)
        if found is None:
            entries = {pivot: -row[column] for pivot, row in zip(pivots, rows, strict=False)}
            basis.append([{**entries, column: one}.get(k, one - one) for k in range(len(rows[0]))])
            continue
        lead = rows.pop(found)
        lead = [entry / lead[column] for entry in lead]
        rows = [[a - row[column] * b for a, b in zip(row, lead, strict=True)] for row in rows]
        rows.insert(rank, lead)
        pivots.append(column)
    return basis


def characteristic(matrix: Matrix) -> list[Ratio]:
    """The coefficients of det(λ − matrix), the highest first, by Faddeev and LeVerrier."""
    one = Ratio(matrix[0][0].bottom ** 0, matrix[0][0].bottom ** 0)
    size, found, power = range(len(matrix)), [one], [list(row) for row in matrix]
    for k in size:
        found.append(-total([power[i][i] for i in size]) / total([one] * (k + 1)))
        for i in size:
            power[i][i] += found[-1]
        power = [[total([row[n] * power[n][j] for n in size]) for j in size] for row in matrix]
    return found
