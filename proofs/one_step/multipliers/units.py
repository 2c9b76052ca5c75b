"""Dimensional analysis: the rescalings of the parameters under which a family keeps its shape.

If η is measured in 1/L, a multiplier is one monomial times a function of ηL. That leaves few
monomials to try, and few coefficients to interpolate.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations_with_replacement
from math import comb

import numpy as np
from flint import fmpz_mat

from proofs.one_step.multipliers.family import AffineFamily
from proofs.one_step.multipliers.identity import UNIT
from proofs.one_step.multipliers.interior_point import Indices

MOST_MONOMIALS, MOST_DEGREE = 500, 8


class Units:
    """A unit is a vector with one exponent for each independent rescaling."""

    def __init__(self, family: AffineFamily) -> None:
        count = len(family.identities.parameters.names)
        own = [*family.cone.signs, *(row[a] for b in family.cone.blocks for a, row in enumerate(b))]
        axes = np.eye(count + len(own), dtype=np.intp)
        # Exponents are doubled, as an entry of a matrix has the mean unit of two on the diagonal.
        forms = {q: 2 * axes[count + place] for place, q in enumerate(own)} | {UNIT: 0 * axes[0]}
        for block in family.cone.blocks:
            for a, row in enumerate(block):
                forms |= {row[b]: (forms[row[a]] + forms[block[b][b]]) // 2 for b in range(a)}
        rows, used, first = [0 * axes[0]], np.zeros(count, dtype=bool), dict[int, Indices]()
        for q in [UNIT, *family.cone.quantities]:
            for z, coefficient in family.values[q].items():
                top, bottom = (
                    np.array(p.monoms(), dtype=np.intp) @ axes[:count]
                    for p in (coefficient.top, coefficient.bottom)
                )
                unit = forms[q] - top[0] + bottom[0]
                rows += [*(top[1:] - top[0]), *(bottom[1:] - bottom[0])]
                rows.append(unit - first.setdefault(z, unit))
                used |= (top.sum(0) + bottom.sum(0))[:count] > 0
        kernel, nullity = fmpz_mat(np.unique(rows, axis=0).tolist()).nullspace()
        exponents = np.array(kernel.tolist(), dtype=object)[:, :nullity]
        exponents = (exponents // np.gcd.reduce(exponents.astype(int).astype(object))).astype(
            np.intp
        )
        self.of = {q: form @ exponents for q, form in (forms | first).items()}
        """The unit of each free quantity, and of each quantity of the cone."""

        variables = np.flatnonzero(used).tolist()
        top_degree = max(
            d for d in range(MOST_DEGREE + 1) if comb(len(variables) + d, d) <= MOST_MONOMIALS
        )
        self._monomials: dict[tuple[int, ...], list[Indices]] = defaultdict(list)
        for degree in range(top_degree + 1):
            for factors in combinations_with_replacement(variables, degree):
                monomial = np.bincount(np.array(factors, dtype=np.intp), minlength=count)
                self._monomials[tuple(monomial @ exponents[:count])].append(monomial)

    def shapes(self, unit: Indices) -> list[tuple[list[Indices], list[Indices]]]:
        """Monomials for the top and for the bottom of a function of this unit, the fewest first."""
        found = []
        for below, bottom in self._monomials.items():
            top = self._monomials.get(tuple(unit + below), [])
            degrees = [int(m.sum()) for m in top], [int(m.sum()) for m in bottom]
            for a in sorted(set(degrees[0])):
                for b in sorted(set(degrees[1])):
                    tops = top[: sum(d <= a for d in degrees[0])]
                    bottoms = bottom[: sum(d <= b for d in degrees[1])]
                    # With a common monomial factor, it repeats a shape that has none.
                    if not np.min([*tops, *bottoms], axis=0).any():
                        found.append((len(tops) + len(bottoms), a + b, tops, bottoms))
        return [(tops, bottoms) for *_, tops, bottoms in sorted(found, key=lambda f: f[:2])]
