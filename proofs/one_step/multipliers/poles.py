"""How likely a denominator is to vanish somewhere in the domain, judged by the points."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from proofs.formula.ratio import Poly, Ratio
from proofs.one_step.multipliers.interior_point import Floats
from proofs.one_step.multipliers.parameters import Parameters

UNLIKELY, POSSIBLE, LIKELY, CERTAIN = 1, 2, 10, 1000
CANCELLATION = 0.1


class Poles:
    def __init__(
        self, parameters: Parameters, given: Iterable[Poly], points: Sequence[int]
    ) -> None:
        """The problem's own denominators are `given`, and are no risk."""
        self.parameters, self.points = parameters, points
        self._risks = {str(factor): 0 for poly in given for factor in parameters.factors(poly)}

    def risk(self, ratio: Ratio) -> int:
        return max(map(self._risk, self.parameters.factors(ratio.bottom)), default=0)

    def _risk(self, factor: Poly) -> int:
        if (key := str(factor)) not in self._risks:
            self._risks[key] = self._judged(factor)
        return self._risks[key]

    def _judged(self, factor: Poly) -> int:
        values = self._values(factor)
        if values.min() <= 0 <= values.max():
            return CERTAIN
        if len(factor) == 1:
            return POSSIBLE
        unsigned = factor.context().from_dict({m: abs(c) for m, c in factor.terms()})
        cancels = np.abs(values) < CANCELLATION * np.abs(self._values(unsigned))
        return LIKELY if cancels.any() else UNLIKELY

    def _values(self, poly: Poly) -> Floats:
        return np.array(self.parameters.values(Ratio(poly, self.parameters.one.top), self.points))
