"""Candidates for the best constant: simple numbers, and formulas in the parameters."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, chain, product

import sympy

from proofs.discovery.region import Region
from proofs.discovery.solving import isolate, tendencies
from proofs.discovery.tightness import OBSTACLES, Tightness
from proofs.formula.tree import ZERO, Expr, Rel, Sym, depends_on_index, substitute, symbols, walk
from proofs.prover.sampling import leaves_of
from proofs.study.conjecture import Conjecture
from proofs.symbolic import from_sympy

LARGEST_COEFFICIENT = 12


def simplest_between(a: Fraction, b: Fraction) -> Fraction:
    """The fraction of smallest denominator in the closed interval, by continued fractions."""
    low, high = sorted((a, b))
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest_between(1 / (high - whole), 1 / (low - whole))


def surd_between(a: Fraction, b: Fraction) -> Expr | None:
    """An irrational root of a quadratic with small coefficients, in a narrow interval."""
    span = range(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT + 1)
    for p, q in sorted(
        product(span[LARGEST_COEFFICIENT + 1 :], span), key=lambda c: c[0] + abs(c[1])
    ):
        r = -round(p * a * a + q * a)
        discriminant = q * q - 4 * p * r
        crossed = (p * a * a + q * a + r) * (p * b * b + q * b + r) < 0
        if crossed and math.isqrt(discriminant) ** 2 != discriminant:
            side = 1 if 2 * p * a + q > 0 else -1
            return from_sympy(sympy.factor((side * sympy.sqrt(discriminant) - q) / (2 * p)))
    return None


def directions(conjecture: Conjecture, unknown: Sym, region: Region) -> set[int]:
    """1 if a larger value weakens the claim somewhere, and −1 if it strengthens it somewhere."""
    found: set[int] = set()
    hypotheses = [r for r in (*conjecture.when, *conjecture.assume) if leaves_of(r) != [unknown]]
    for sign, relations in ((1, conjecture.statement), (-1, hypotheses)):
        for relation in map(Rel.ascending, relations):
            moves = tendencies(relation.right - relation.left, unknown, region)
            found |= {1, -1} if moves and relation.op == "==" else {sign * m for m in moves}
    return found


def constant_formulas(
    conjecture: Conjecture, unknown: Sym, direction: int, region: Region
) -> list[Expr]:
    """The values at which the claim is tight somewhere, combined in ever weaker ways."""
    tight = Tightness(conjecture, region)

    def solved(gaps: Iterable[Expr]) -> list[Expr]:
        return [value for gap in gaps for value in _tight_values(gap, conjecture, unknown, region)]

    limit, step = solved(tight.in_the_limit()), solved(tight.in_the_step())
    firsts = [solved(gaps) for gaps in tight.at_first_terms()]
    needed = solved(c.left - c.right for c in tight.conditions() if unknown not in walk(c))
    groups = [*accumulate([limit, *firsts]), [*limit, *chain(*firsts[:2]), *step], needed]
    name = "max" if direction > 0 else "min"
    return list(dict.fromkeys(region.extreme(group, name) for group in groups if group))


def _tight_values(gap: Expr, claim: Conjecture, unknown: Sym, region: Region) -> Iterator[Expr]:
    """Where the gap closes. An unknown in a condition is reached through a shared parameter."""
    closed = Rel("==", gap, ZERO)
    equations = [closed]
    if unknown not in walk(gap):
        equations = [
            substitute(hypothesis, {Sym(name): value})
            for hypothesis in (*claim.when, *claim.assume)
            for name in symbols(hypothesis)
            if unknown in walk(hypothesis) and (value := isolate(closed, Sym(name)))
        ][:1]
    for equation in equations:
        with suppress(*OBSTACLES):
            if (value := isolate(equation, unknown)) and not depends_on_index(value):
                scalar = region.scalar(value)
                if region.signs(scalar):
                    yield region.formula(scalar)
