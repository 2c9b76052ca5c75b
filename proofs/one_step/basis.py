"""The vectors, and the numbers, whose squares a proof may use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from flint import fmpq_mat

from proofs.checker.polynomials import Monomial, Quotient, multiply, variable
from proofs.checker.vectors.atoms import UNIT
from proofs.formula.ratio import Ratio, fraction
from proofs.formula.tree import ONE, Expr, Num, call
from proofs.one_step.frame import Columns, LinearFrame, inner

NOISES = ("unbiased", "gradient_noise")
Row = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class GramBlock:
    """The inner products of some vectors, or the products of some numbers, or their means."""

    members: Sequence[Expr]
    entries: Sequence[Sequence[Columns]]
    are_vectors: bool
    is_averaged: bool


def rows_of(frame: LinearFrame, value: Quotient, is_averaged: bool) -> set[Row]:
    """Integer vectors that span the directions on which the value depends, for any parameters."""
    rows: dict[Hashable, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for monomial, c in value.numerator.items():
        factors = frame.opened(monomial)
        pairs = [(x, pair) for x in factors if (pair := frame.sides(x))]
        for x, (a, b) in pairs:
            rest = tuple(y for y in factors if y != x)
            for first, second in ((a, b), (b, a)):
                # Most products with a noise have vanished, so its row says nothing.
                if is_averaged and frame.atoms[first].op in NOISES:
                    rows[first][first] = 1
                else:
                    rows[first, rest][second] += c
    return {frozenset(row.items()) for row in rows.values()}


class GramBasis:
    """The atoms, less those that only fix an origin: x[t] − x_star stands for x[t] and x_star."""

    def __init__(self, frame: LinearFrame, rows: Iterable[Row], anchors: Iterable[int]) -> None:
        self.frame = frame
        tables, anchors = [dict(row) for row in rows], set(anchors)

        def lateness(x: int) -> tuple[bool, bool, bool, int]:
            atom = frame.atoms[x]
            return x in anchors, atom.op == "opaque", not atom.sources, -x

        atoms = sorted({x for row in tables for x in row}, key=lateness)
        matrix = [[row.get(x, 0) for x in atoms] for row in tables]
        echelon, rank = fmpq_mat(matrix or [[0]]).rref()
        self._rows: dict[int, list[tuple[int, Num]]] = {}
        for r in range(rank):
            row = [(x, Num(fraction(c))) for n, x in enumerate(atoms) if (c := echelon[r, n])]
            self._rows[row[0][0]] = row
        self.atoms = sorted(self._rows)
        self._dropped = set(atoms) - self._rows.keys()
        self._kept: dict[Monomial, bool] = {}

    def vector(self, x: int) -> Expr:
        ratio = self.frame.coefficients.ratio
        terms = [(ratio(c), self.frame.atom(y)) for y, c in self._rows.get(x, [(x, ONE)])]
        return self.frame.sum(terms) or ONE

    def restricted(self, columns: Columns) -> Columns:
        """Without the columns that the others determine."""
        for column in columns.keys() - self._kept.keys():
            pairs = map(self.frame.sides, self.frame.opened(column))
            self._kept[column] = not any(self._dropped.intersection(pair or ()) for pair in pairs)
        return {column: c for column, c in columns.items() if self._kept[column]}

    def column(self, column: Monomial) -> Expr:
        """What a column of a restricted form stands for."""
        product: Expr = ONE
        for x in column:
            atom = self.frame.atoms[x]
            if pair := self.frame.sides(x):
                factor = inner(*map(self.vector, pair))
            elif atom.op == "mean":
                factor = call("mean", self.column(next(iter(atom.args[0].numerator))))
            else:
                factor = self.frame.atom(x)
            product = factor if product == ONE else product * factor
        return product

    def _without(self, zeros: Iterable[Expr]) -> list[int]:
        """Each vector that is zero determines one atom, which no square then needs."""
        zero, pivots = self.frame.coefficients.zero, dict[int, dict[int, Ratio]]()
        for vector in zeros:
            columns = self.frame.columns(self.frame.value(vector))
            row = {x: columns.get((x,), zero) for x in self.atoms}
            for x, other in pivots.items():
                times = row[x] / other[x]
                row = {y: c - times * other[y] for y, c in row.items()}
            if present := [x for x, c in row.items() if not c.is_zero]:
                pivots[min(present, key=lambda x: (row[x].degree, -x))] = row
        return [x for x in self.atoms if x not in pivots]

    def grams(self, is_averaged: bool, zeros: Iterable[Expr]) -> list[GramBlock]:
        """One for each group of vectors that is orthogonal to the others."""
        atoms = self._without(zeros)
        entry = {
            (a, b): self.restricted(self.frame.inner_product(a, b, is_averaged))
            for a in atoms
            for b in atoms
        }
        groups: list[list[int]] = []
        for a in atoms:
            joined = [group for group in groups if any(entry[a, b] for b in group)]
            groups = [group for group in groups if group not in joined]
            groups.append(sorted([a, *(b for group in joined for b in group)]))
        return [
            GramBlock(
                [*map(self.vector, g)], [[entry[a, b] for b in g] for a in g], True, is_averaged
            )
            for g in groups
        ]


def number_grams(
    frame: LinearFrame, products: Iterable[Monomial], is_averaged: bool
) -> list[GramBlock]:
    """For the norms and values that are squared, and for 1."""
    squared = [p[0] for p in products if len(p) == 2 and p[0] == p[1] and not frame.sides(p[0])]
    if not squared:
        return []
    values = [*map(variable, squared), UNIT]
    average = frame.mean if is_averaged else lambda value: value
    entries = [[frame.columns(average(multiply([a, b]))) for b in values] for a in values]
    return [GramBlock([*map(frame.atom, squared), ONE], entries, False, is_averaged)]
