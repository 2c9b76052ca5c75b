"""Equations that remove variables from polynomials, and ways to obtain an equation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from proofs.certificate.proof import Squared
from proofs.formula.ratio import Poly, Ring
from proofs.formula.tree import ZERO, Expr, Rel
from proofs.prover.facts.known import Contradiction, Known, absurdity, algebra, lemma


@dataclass(frozen=True)
class Substitution:
    """An equation that removes a variable, or lowers its degree, wherever it occurs."""

    variable: int
    equation: Known
    lead: Known
    """The leading coefficient of the equation in the variable, which is positive."""

    @cached_property
    def degree(self) -> int:
        return int(self.equation.poly.degrees()[self.variable])

    def applies_to(self, poly: Poly) -> bool:
        return bool(poly.degrees()[self.variable] >= self.degree)


def reduced(ring: Ring, solved: Sequence[Substitution], poly: Poly) -> tuple[Poly, Known, Known]:
    """(r, m, z) with m·poly = r + z, where m > 0, z = 0 and r has no solved variable."""
    multiplier, zero = Known.number(ring, 1), Known.number(ring, 0)
    changed = True
    while changed:
        changed = False
        for each in solved:
            if each.applies_to(poly):
                needed, quotient, poly = ring.divide(poly, each.equation.poly, each.variable)
                powers = (each.lead**k for k in count())
                scale = next(power for power in powers if (power.poly % needed).is_zero())
                spare = scale.poly / needed
                poly, multiplier, changed = poly * spare, multiplier * scale, True
                zero = zero * scale + each.equation.scaled(ring, quotient * spare)
    return poly, multiplier, zero


def unknowns(
    ring: Ring,
    solved: Sequence[Substitution],
    equation: Poly,
    solve_for: Expr | None,
    is_whole: Callable[[int], bool],
) -> list[int]:
    """The variables to solve an equation for, the most useful first."""
    degrees, used = equation.degrees(), ring.variables(equation)
    main = next((x for x in used if ring.meanings[x] == solve_for), used[0])
    all_whole = all(map(is_whole, used))
    linear = [
        x
        for x in used
        if degrees[x] == 1 and x != main and ring.ranks[x][0] == ring.ranks[used[0]][0]
        # Solving for an integer or a root would hide what is special about it.
        if all_whole or not is_whole(x) or (degrees[main] > 1 and len(used) == 2)
        if all(each.variable != x for each in solved)
    ]
    if degrees[main] == 1:
        return [main, *linear]
    # For r = sqrt(x/k), putting x = k·r² everywhere removes the root.
    powered = ring.generators[main]
    simple = [x for x in linear if (ring.coefficients(equation, x)[0] % powered).is_zero()]
    return [*(linear if len(used) == 2 else simple), main]


def vanishes(ring: Ring, above: Known, below: Known) -> Known:
    """From p ≥ 0 and −p ≥ 0, the equation p = 0."""
    value = ring.later(above.poly)
    halves = (
        algebra(Rel("<=", ZERO, value), above.term),
        algebra(Rel("<=", value, ZERO), below.term),
    )
    return Known(above.poly, "==", lemma("antisymmetry", Rel("==", ZERO, value), *halves))


def vanishing_base(ring: Ring, known: Known) -> Known | None:
    """From −p² ≥ 0, or a power of p being zero, the equation p = 0."""
    content, factors = ring.factor(known.poly)
    base, n = factors[0]
    if len(factors) > 1 or n == 1 or (known.sign != "==" and (n % 2 or content > 0)):
        return None
    if known.strict:
        raise Contradiction(absurdity(known.term, Squared(ring.later(base ** (n // 2)))))
    halves = []
    for side in (-base, base):
        gap, value = -(side**n), ring.later(side)
        term = known.scaled(ring, gap / known.poly).term if known.sign == "==" else known.term
        premises = (
            algebra(Rel("<=", ZERO, ZERO), ZERO.value),
            algebra(Rel("<=", value**n, ZERO**n), term),
        )
        halves.append(Known(-side, "<=", lemma("root_le", Rel("<=", value, ZERO), *premises)))
    return vanishes(ring, *halves)
