"""Weights at which a Lyapunov inequality can hold: what one step gains, another loses.

With each next term at its bound, the room in the inequality is a combination of the present terms.
Each coefficient must keep its sign, so the weights that work lie between those where one vanishes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice

import sympy

from proofs.discovery.asymptotics.motion import motions
from proofs.discovery.asymptotics.region import TIME, Region
from proofs.discovery.asymptotics.systems import LARGEST
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.discovery.dial import simplest_between
from proofs.formula.constants import neat
from proofs.formula.tree import ONE, Expr, Op, Sym, T, shift, substitute, walk
from proofs.study.conjecture import Conjecture
from proofs.study.steps import later_terms, moving_terms
from proofs.symbolic import Scalar, factored

Values = dict[str, Expr]
MOST_SYSTEMS = 40


def balancing_weights(
    conjecture: Conjecture, names: Sequence[str], region: Region
) -> Iterator[Values]:
    """Values for all the names, the shortest formulas first."""
    unknowns = [region.scalar(Sym(name)) for name in names]
    with suppress(*OBSTACLES):
        for room in _rooms(conjecture, region):
            corners = sorted(_corners(room, unknowns, region), key=_length)
            # Between two corners no coefficient vanishes, as a strict inequality needs.
            middles = [_between(a, b) for a, b in combinations(corners, 2)]
            simple = [point for point in middles if all(x.is_Rational for x in point)]
            for point in dict.fromkeys([*simple, *corners, *middles]):
                with suppress(*OBSTACLES):
                    yield {n: neat(region.formula(x)) for n, x in zip(names, point, strict=True)}


def _between(first: Scalar, second: Scalar) -> Scalar:
    def middle(a: Scalar, b: Scalar) -> Scalar:
        if not (a.is_Rational and b.is_Rational):
            return factored((a + b) / 2)
        return sympy.Rational(
            simplest_between(*map(_fraction, ((9 * a + b) / 10, (a + 9 * b) / 10)))
        )

    return sympy.Tuple(*map(middle, first, second))


def _fraction(number: Scalar) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _rooms(conjecture: Conjecture, region: Region) -> Iterator[Expr]:
    """What must not be negative: in the claim itself, or in a step of its induction."""
    updates: dict[Expr, Expr] = {
        motion.following: motion.update
        for motion in reversed(motions(conjecture.recurrence, region))
        if not motion.implicit
    }
    for relation in conjecture.statement:
        gap = relation.ascending().right - relation.ascending().left
        rooms = [gap]
        if not later_terms(gap):
            sides = (relation.left, relation.right)
            rates = [
                shift(side, 1) / side
                for side in sides
                if T in walk(side) and not moving_terms(side)
            ]
            rooms = [shift(gap, 1) - rate * gap for rate in (*_bases(gap), *rates, ONE)]
        for room in rooms:
            for _ in updates:  # One update may mention the next term of another sequence.
                room = substitute(room, updates)
            yield room


def _bases(formula: Expr) -> list[Expr]:
    """The q of each q^t."""
    powers = (e.args for e in walk(formula) if isinstance(e, Op) and e.name == "^")
    return list(dict.fromkeys(base for base, exponent in powers if T in walk(exponent)))


def _corners(room: Expr, unknowns: list[Scalar], region: Region) -> set[Scalar]:
    """The points at which as many coefficients vanish as there are unknowns."""
    state = [region.scalar(term) for term in moving_terms(room)]
    if not state:
        return set()
    top = sympy.expand(sympy.numer(sympy.together(region.scalar(room))))
    coefficients: dict[Scalar, Scalar] = {}
    for summand in sympy.Add.make_args(top):
        coefficient, monomial = summand.as_independent(*state, TIME, as_Add=False)
        coefficients[monomial] = coefficients.get(monomial, 0) + coefficient
    critical = list(coefficients.values())
    if top.is_polynomial(*state) and sympy.total_degree(top, *state) == 2:
        # A quadratic form changes its sign where it becomes singular.
        present = [x for x in state if top.has(x)][:LARGEST]
        critical += sympy.Mul.make_args(factored(sympy.hessian(top, present).det("berkowitz")))
    equations = list(dict.fromkeys(c for c in critical if c.has(*unknowns) and not c.has(TIME)))
    # The signs that sampling gave the unknowns must not hide a solution.
    free = [sympy.Dummy() for _ in unknowns]
    equations = [c.xreplace(dict(zip(unknowns, free, strict=True))) for c in equations]
    equations = [
        c for c in equations if c.is_polynomial(*free) and sympy.total_degree(c, *free) <= 2
    ]
    found = set()
    for system in islice(combinations(equations, len(free)), MOST_SYSTEMS):
        region.tick()
        with suppress(NotImplementedError):
            for solution in sympy.solve(system, free, dict=True, simplify=False, check=False):
                point = sympy.Tuple(*(factored(solution.get(x, x)) for x in free))
                if not point.has(*free, sympy.I, sympy.nan, sympy.zoo):
                    found.add(point)
    return found


def _length(point: Scalar) -> tuple[int, str]:
    return len(str(point)), str(point)
