"""Compute modulo the equations that a proof uses, by solving each for one variable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from proofs.certificate.proof import Fact
from proofs.formula.ratio import Poly, Ratio, coefficients, variables
from proofs.formula.tree import Expr
from proofs.latex.proof.atoms import Atoms
from proofs.latex.proof.dependencies import gap


@dataclass(frozen=True)
class _Solved:
    """variable^degree = value."""

    variable: int
    degree: int
    value: Ratio


class Equations:
    """An equation that cannot be solved safely is ignored: that only hides some equalities."""

    def __init__(self, ring: Atoms, equations: Sequence[Fact], others: Sequence[Fact]) -> None:
        self._ring = ring
        self._solved: list[_Solved] = []
        values = [(fact, ring.value(gap(fact.claim))) for fact in others] if equations else []
        self._nonzero = {
            str(poly) for f, v in values if f.claim.op == "<" for poly, _ in ring.factors(v)[1]
        }
        # The variable that the prover solved for is the one that later facts no longer mention.
        self._mentions = Counter(x for _, value in values for x in variables(value.top))
        for equation in equations:
            self._solve(equation)
        self._values: dict[Expr, Ratio] = {}

    def value(self, formula: Expr) -> Ratio:
        if formula not in self._values:
            self._values[formula] = self.reduced(self._ring.value(formula))
        return self._values[formula]

    def reduced(self, value: Ratio) -> Ratio:
        for solved in (*self._solved, *(s for s in reversed(self._solved) if s.degree > 1)):
            if (
                max(p.degrees()[solved.variable] for p in (value.top, value.bottom))
                >= solved.degree
            ):
                top, bottom = (self._replaced(poly, solved) for poly in (value.top, value.bottom))
                # A denominator can vanish only in a case that is about to be ruled out.
                value = value if bottom.is_zero else top / bottom
        return value

    def _replaced(self, poly: Poly, solved: _Solved) -> Ratio:
        ring, x = self._ring, solved.variable
        total = ring.zero
        for power, coefficient in enumerate(coefficients(poly, x)):
            times, left = divmod(power, solved.degree)
            total += ring.whole(coefficient) * solved.value**times * ring.variable(x) ** left
        return total

    def _solve(self, equation: Fact) -> None:
        ring, value = self._ring, self.reduced(self._ring.value(gap(equation.claim)))
        self._nonzero |= {str(poly) for poly, power in ring.factors(value)[1] if power < 0}
        options = []
        for x in variables(value.top):
            rest, *middle, lead = coefficients(value.top, x)
            safe = all(str(poly) in self._nonzero for poly, _ in ring.factors(ring.whole(lead))[1])
            if safe and all(c.is_zero() for c in middle):
                options.append(_Solved(x, len(middle) + 1, ring.quotient(-rest, lead)))
        if options:
            self._solved.append(
                min(options, key=lambda s: (self._mentions[s.variable], -s.variable))
            )
