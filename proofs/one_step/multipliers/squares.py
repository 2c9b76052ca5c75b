"""A symmetric matrix of rational functions as a sum of squares, by exact LDLᵀ.

Any order of pivots is right where it is defined, but a pivot that vanishes on the boundary of the
domain may leave a pole there. So vectors are made polynomial, and orders are ranked by the new
denominators in their weights, then by length.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from flint import fmpq

from proofs.budget import Budget
from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.parameters import size
from proofs.one_step.multipliers.poles import Poles

Sparse = Mapping[int, Mapping[int, Ratio]]
"""A symmetric matrix with no zero entries and no zero rows."""


@dataclass(frozen=True)
class Peeled:
    """weight · (vector · basis)², which takes away all of the pivot's row."""

    pivot: int
    weight: Ratio
    vector: Mapping[int, Ratio]
    risk: int
    length: int


def sparse(matrix: Sequence[Sequence[Ratio]]) -> Sparse:
    rows = ({b: entry for b, entry in enumerate(row) if not entry.is_zero} for row in matrix)
    return {a: row for a, row in enumerate(rows) if row}


def complement(matrix: Sparse, pivot: int) -> Sparse:
    """The Schur complement of one diagonal entry."""
    rest = {a: {b: e for b, e in row.items() if b != pivot} for a, row in matrix.items()}
    column = rest.pop(pivot)
    for a, entry in column.items():
        times = -entry / matrix[pivot][pivot]
        for b in (b for b in column if b >= a):
            change = times * column[b]
            rest[a][b] = rest[b][a] = rest[a][b] + change if b in rest[a] else change
    rows = {a: {b: e for b, e in row.items() if not e.is_zero} for a, row in rest.items()}
    return {a: row for a, row in rows.items() if row}


def common_denominator(ratios: Sequence[Ratio]) -> Poly:
    return reduce(lambda a, b: a * (b / a.gcd(b)), (ratio.bottom for ratio in ratios))


def sums_of_squares(matrix: Sparse, poles: Poles, budget: Budget) -> Iterator[list[Peeled]]:
    """The greedy order first, then one for each other first pivot, and so on.

    There are none if elimination meets a zero on the diagonal in a row that is not zero.
    """
    budget.check_time()
    if not matrix:
        yield []
    if not matrix or any(a not in row for a, row in matrix.items()):
        return

    def orders(first: Peeled) -> Iterator[list[Peeled]]:
        for rest in sums_of_squares(complement(matrix, first.pivot), poles, budget):
            yield [first, *rest]

    squares = [_peeled(matrix, a, poles) for a in matrix]
    squares.sort(key=lambda square: (square.risk, square.length))
    # Parallel rows give the same square.
    vectors = [square.vector for square in squares]
    turns = [orders(s) for place, s in enumerate(squares) if s.vector not in vectors[:place]]
    if (greedy := next(turns[0], None)) is None:
        return
    yield greedy
    turns.append(turns.pop(0))
    while turns:
        if (found := next(turn := turns.pop(0), None)) is not None:
            yield found
            turns.append(turn)


def _peeled(matrix: Sparse, pivot: int, poles: Poles) -> Peeled:
    row, one = matrix[pivot], poles.parameters.one.top
    common = common_denominator(list(row.values()))
    tops = {a: row[a].top * (common / row[a].bottom) for a in sorted(row)}
    divisor = reduce(lambda a, b: a.gcd(b), tops.values())
    divisor *= reduce(fmpq.gcd, (c for top in tops.values() for c in (top / divisor).coeffs()))
    if (tops[min(tops)] / divisor).leading_coefficient() < 0:
        divisor = -divisor
    vector = {a: Ratio(top / divisor, one) for a, top in tops.items()}
    weight = row[pivot] / vector[pivot] ** 2
    length = size(weight) + sum(map(size, vector.values()))
    return Peeled(pivot, weight, vector, poles.risk(weight), length)
