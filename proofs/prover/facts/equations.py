"""Solve equations, and use them to remove variables from everything else."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from proofs.formula.ratio import Poly
from proofs.formula.tree import ZERO, Expr, Rel
from proofs.prover.facts import integers
from proofs.prover.facts.known import Known, algebra, lemma

if TYPE_CHECKING:
    from proofs.prover.context import Context


@dataclass(frozen=True)
class Solved:
    """An equation that removes a variable, or lowers its degree, wherever it occurs."""

    variable: int
    equation: Known
    lead: Known
    """The leading coefficient of the equation in the variable, which is positive."""


def reduce(context: Context, poly: Poly) -> tuple[Poly, Known, Known]:
    """(r, m, z) with m·poly = r + z, where m > 0, z = 0 and r has no solved variable."""
    multiplier, zero = Known.number(context.ring, 1), Known.number(context.ring, 0)
    changed = True
    while changed:
        changed = False
        for solved in context.solved:
            x, equation = solved.variable, solved.equation
            if poly.degrees()[x] >= equation.poly.degrees()[x]:
                needed, quotient, poly = context.ring.divide(poly, equation.poly, x)
                powers = (solved.lead**k for k in count())
                scale = next(power for power in powers if (power.poly % needed).is_zero())
                spare = scale.poly / needed
                poly, multiplier, changed = poly * spare, multiplier * scale, True
                zero = zero * scale + equation.scaled(context.ring, quotient * spare)
    return poly, multiplier, zero


def vanishes(context: Context, above: Known, below: Known) -> Known:
    """From p ≥ 0 and −p ≥ 0, the equation p = 0."""
    value = context.ring.later(above.poly)
    halves = (
        algebra(Rel("<=", ZERO, value), above.term),
        algebra(Rel("<=", value, ZERO), below.term),
    )
    return Known(above.poly, "==", lemma("antisymmetry", Rel("==", ZERO, value), *halves))


def add(context: Context, known: Known, solve_for: Expr | None) -> None:
    ring = context.ring
    for x in _unknowns(context, known.poly, solve_for):
        coefficient = ring.coefficients(known.poly, x)[-1]
        if lead := context.sign(coefficient, 1):
            equation = known if lead.poly == coefficient else known.scaled(ring, -ring.one)
            _solve(context, Solved(x, equation, lead))
            return
    context.knowns += [known, known.scaled(ring, -ring.one)]


def _unknowns(context: Context, equation: Poly, solve_for: Expr | None) -> list[int]:
    """The variables to solve an equation for, the most useful first."""
    ring, degrees = context.ring, equation.degrees()
    used = ring.variables(equation)
    main = next((x for x in used if ring.meanings[x] == solve_for), used[0])
    all_whole = all(integers.is_whole(context, x) for x in used)
    linear = [
        x
        for x in used
        if degrees[x] == 1 and x != main and ring.ranks[x][0] == ring.ranks[used[0]][0]
        # Solving for an integer or a root would hide what is special about it.
        if all_whole or not integers.is_whole(context, x) or (degrees[main] > 1 and len(used) == 2)
        if all(solved.variable != x for solved in context.solved)
    ]
    if degrees[main] == 1:
        return [main, *linear]
    # For r = sqrt(x/k), putting x = k·r² everywhere removes the root.
    powered = ring.generators[main]
    simple = [x for x in linear if (ring.coefficients(equation, x)[0] % powered).is_zero()]
    return [*(linear if len(used) == 2 else simple), main]


def _solve(context: Context, solved: Solved) -> None:
    x, degree = solved.variable, solved.equation.poly.degrees()[solved.variable]
    stale = [k for k in context.knowns if k.poly.degrees()[x] >= degree]
    context.knowns = [k for k in context.knowns if k not in stale]
    # Equations of higher degree are taken up again, so that reducing cannot go in circles.
    curved = [s for s in context.solved if s.equation.poly.degrees()[s.variable] > 1]
    undone = [s for s in curved if s.equation.poly.degrees()[x] >= degree]
    context.solved = [s for s in context.solved if s not in undone] + [solved]
    for known in stale:
        context.add(known)
    for old in undone:
        context.add(old.equation, context.ring.meanings[old.variable])
