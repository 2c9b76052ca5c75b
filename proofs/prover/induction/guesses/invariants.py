"""Guesses at the auxiliary statements that a mathematician would try. None is trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

from proofs.budget import OutOfWork
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    Op,
    Rel,
    Sym,
    T,
    Term,
    at,
    depends_on_index,
    lift,
    substitute,
    terms,
    walk,
)
from proofs.prover.induction.guesses.linear import advanced, first_bounds, potentials, solutions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint


def standing_conditions(conjecture: Conjecture) -> tuple[Rel, ...]:
    """The claim's conditions on the parameters, which its auxiliary statements share."""
    return tuple(guard for guard in conjecture.when if not depends_on_index(guard))


def _levels(conjecture: Conjecture, first_values: list[Expr]) -> Iterator[Expr]:
    """Constants that a sequence may stay on one side of."""
    for relation in map(normal, conjecture.assume):
        for side, other in permutations((relation.left, relation.right)):
            if side in first_values and other != ZERO:
                yield other
    for node in walk(*map(normal, conjecture.statement)):
        if isinstance(node, Op) and node.name == "sqrt" and not depends_on_index(node):
            yield node
    yield from (e for e in walk(*map(normal, conjecture.recurrence.step)) if isinstance(e, Sym))
    yield ONE


def simple_bounds(conjecture: Conjecture) -> Iterator[list[Hint]]:
    """Signs and constant bounds, in groups of which only the first true one is wanted."""
    when = standing_conditions(conjecture)
    recurrence = conjecture.recurrence
    granted = set(map(normal, (*recurrence.always, *recurrence.known)))
    groups = []
    for x in advanced(conjecture):
        lower, upper = first_bounds(conjecture, x)
        levels = list(dict.fromkeys(_levels(conjecture, [*lower, *upper])))
        groups.append(
            [Rel("<", ZERO, x), Rel("<=", ZERO, x), Rel("<", x, ZERO), Rel("<=", x, ZERO)]
        )
        groups.append([Rel("<=", x, bound) for bound in [*upper[::-1], *levels]])
        groups.append([Rel("<=", bound, x) for bound in [*lower[::-1], *levels] if bound != ZERO])
    for group in groups:
        cut = next((k for k, relation in enumerate(group) if relation in granted), len(group))
        yield [Hint((relation,), when) for relation in group[:cut]]


def strengthenings(conjecture: Conjecture) -> Iterator[Hint]:
    claim, when = Hint(conjecture.statement, conjecture.when), standing_conditions(conjecture)
    for x in advanced(conjecture):
        with suppress(OutOfWork):
            yield from (replace(h, when=when + h.when) for h in solutions(conjecture, x))
    with suppress(OutOfWork):
        yield from (Hint((potential,), when) for potential in potentials(conjecture))
    yield from _parts(claim)
    yield from _variations(conjecture, claim)
    for x, y in permutations(advanced(conjecture), 2):
        x0, y0 = (first_bounds(conjecture, z)[1][0] for z in (x, y))
        yield Hint((Rel("<=", y0 * x, x0 * y),), when)


def _parts(claim: Hint) -> Iterator[Hint]:
    """x ≤ min(a, b) is two claims, and x ≤ max(a, b) may hold for one side alone."""
    for relation in map(normal, claim.statement):
        if len(claim.statement) > 1:
            yield Hint((relation,), claim.when)
        for left, right in product(_branches(relation.left), _branches(relation.right)):
            if (left, right) != (relation.left, relation.right):
                yield Hint((Rel(relation.op, left, right),), claim.when)


def _branches(side: Expr) -> tuple[Expr, ...]:
    return side.args if isinstance(side, Op) and side.name in ("min", "max") else (side,)


def _variations(conjecture: Conjecture, claim: Hint) -> Iterator[Hint]:
    """The claim from an earlier index, with its bound moved along t, or for another sequence."""
    start, when = conjecture.recurrence.start, standing_conditions(conjecture)
    ranges = [when, *((*when, Rel(">=", T, lift(start + k))) for k in (1, 2, 4, 8, 16, 32))]
    yield from (Hint(claim.statement, guards) for guards in ranges if guards != claim.when)
    for distance in (-1, 1, Fraction(-1, 2), Fraction(1, 2), Fraction(-1, 4), Fraction(1, 4), 2):
        moved = tuple(substitute(normal(r), {T: T + distance}) for r in claim.statement)
        yield from (Hint(moved, guards) for guards in ranges[distance < 0 :][:2])
    for relation, share in product(map(normal, claim.statement), (2, 1, 4)):
        # Room that shrinks like 1/t pays for steps that add up, as in Σ 1/t² ≤ 2 − 1/t.
        room = 1 / (share * (T + (1 - start) if start < 1 else T))
        if relation.op != "==" and not terms(relation.right):
            yield Hint((replace(relation, right=relation.right * (1 - room)),), when)
        elif relation.op != "==" and not terms(relation.left):
            yield Hint((replace(relation, left=relation.left * (1 + room)),), when)
    for relation in map(normal, claim.statement):
        if isinstance(relation.left, Term) and relation.op != "==" and not terms(relation.right):
            bound = relation.right
            for y in advanced(conjecture):
                first = first_bounds(conjecture, y)[1][0]
                for scale in (
                    first / at(bound, start),
                    ONE,
                    lift(Fraction(1, 2)),
                    lift(Fraction(1, 4)),
                ):
                    scaled = Rel("<=", y, scale * bound)
                    yield Hint((scaled,), when)
                    if y != relation.left:
                        yield Hint((relation, scaled), when)
