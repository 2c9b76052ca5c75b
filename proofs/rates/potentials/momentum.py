"""The point to which a method with momentum is heading, which only its oracles move."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from proofs.formula.constants import joined, times
from proofs.formula.ratio import Ring
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    T,
    Term,
    depends_on_index,
    rewrite,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.rates.potentials.coefficients import Combination, combined, linear_parts, simplified
from proofs.rates.potentials.method import MethodState, squared
from proofs.rates.potentials.step import unknown


@dataclass(frozen=True)
class Momentum:
    """With d the state's one direction, the centre is point + reach*d."""

    method: MethodState
    point: Expr
    other: Expr
    reach: Expr
    gradient: Expr | None
    """The gradient that the step takes, at point + lead*d."""
    lead: Expr
    pull: Expr
    """The centre moves by this multiple of minus the gradient."""

    @property
    def centre(self) -> Expr:
        return self._along(self.reach)

    def _along(self, length: Expr) -> Expr:
        if self.other not in self.method.points:
            return self.point + times(length, self.other) if length != ZERO else self.point
        if length in (ZERO, ONE):
            return self.other if length == ONE else self.point
        return self.point + length * (self.other - self.point)

    def potentials(self) -> Iterator[tuple[Expr, Combination]]:
        """Each centre, with the gaps that go with half of its squared distance."""
        method = self.method
        if self.gradient is None or self.lead == ZERO:
            return
        total = self.pull * self.reach / self.lead
        yield self.centre, combined((total - self.pull, method.gap(self.point)))
        # Half a step on: the gap that the gradient step is sure to reach.
        assert isinstance(self.gradient, Op)
        query = self._along(self.lead)
        slope = Op(self.gradient.name, (self.gradient.args[0], query))
        reached = {**method.gap(query), squared(slope): -method.step_size / 2}
        yield self.centre - self.pull * slope, combined((total, reached))


def momentum_of(method: MethodState, point: Expr | None, factor: Expr) -> Momentum | None:
    """Without its oracles, the centre stays or, by 1 - factor, moves to the gradient's point."""
    if point is None or len(method.carried) != 2:
        return None
    other = next(term for term in method.carried if term != point)
    next_point, next_other = (method.parts(shift(term, 1)) for term in (point, other))
    next_direction = combined((1, next_other), (-(other in method.points), next_point))
    drift, kept = next_point.get(other, ZERO), next_direction.get(other, ZERO)
    gradients = (v for v in (*next_point, *next_other) if isinstance(v, Op) and v.name == "grad")
    gradient = next(gradients, None)
    lead = method.parts(gradient.args[1]).get(other, ZERO) if gradient else ZERO
    factor = _in_own_roots(method, factor)
    reach = _solved(factor, kept, drift - (1 - factor) * lead) if drift != ZERO else None
    if reach is None:
        return None
    moved = combined((-1, next_point), (-shift(reach, 1), next_direction))
    pull = moved.get(gradient, ZERO) if gradient else ZERO
    return Momentum(method, point, other, reach, gradient, lead, pull)


def _in_own_roots(method: MethodState, formula: Expr) -> Expr:
    """With sqrt(mu/L) as the lines write it, which may be sqrt(mu)/sqrt(L) or 1/sqrt(L/mu)."""
    own = [(c, c.args[0]) for c in method.constants if isinstance(c, Op) and c.name == "sqrt"]
    spelt = [(a / b, x / y) for (a, x), (b, y) in permutations([*own, (ONE, ONE)], 2)]

    def respelt(part: Expr) -> Expr:
        if not (isinstance(part, Op) and part.name == "sqrt"):
            return part
        return next((root for root, x in spelt if simplified(x - part.args[0]) == ZERO), part)

    return rewrite(formula, respelt)


def _solved(factor: Expr, kept: Expr, drift: Expr) -> Expr | None:
    """A simple c with factor*c[t] = kept*c[t+1] + drift."""
    sequences = dict.fromkeys(Term(term.name) for term in terms(kept, drift) if not term.fixed)
    moving = [*(power for term in sequences for power in (term, 1 / term)), T]
    bases: list[list[Expr]] = [[ONE], *([ONE, power] for power in moving)]
    for basis in bases:
        names = [unknown(number) for number in range(len(basis))]
        value = joined("+", [name * power for name, power in zip(names, basis, strict=True)])
        ring = Ring()
        top = ring.formula(ring.ratio(factor * value - kept * shift(value, 1) - drift).top)
        equations = list((linear_parts(top, depends_on_index) or {}).values())
        for name in names:
            lines = (linear_parts(e, name.__eq__) or {} for e in equations if name in walk(e))
            line: dict[Expr, Expr] = next(lines, {name: ONE})
            known: dict[Expr, Expr] = {name: -line.get(ONE, ZERO) / line[name]}
            value, *equations = (simplified(substitute(e, known)) for e in (value, *equations))
        if all(equation == ZERO for equation in equations):
            return value
    return None
