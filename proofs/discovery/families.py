"""The small changes that an author would make to a false claim. Each leaves one number open."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations, permutations

from proofs.discovery.asymptotics.region import Region, has_sums
from proofs.formula.constants import neat, signed_factors
from proofs.formula.tree import (
    Expr,
    Named,
    Num,
    Op,
    Rel,
    Sym,
    T,
    depends_on_index,
    lift,
    rewrite,
    substitute,
    walk,
)
from proofs.study.conjecture import Conjecture
from proofs.study.model import Claim
from proofs.study.steps import moving_terms

OPEN = Sym("(open)")
CONSTANT, LATER, SHIFTED, CONDITION = KINDS = (
    "a weaker constant",
    "a later first index",
    "a shifted index",
    "one more condition",
)
FACTORS = tuple(map(Fraction, ("5/4", "2", "4", "16", "100")))
DISTANCES = tuple(map(Fraction, (1, 2, 3, 4, 8, 16)))
LIMITS = tuple(map(Fraction, ("100", "10", "4", "2", "1", "1/2", "1/4", "1/10", "1/100")))


@dataclass(frozen=True)
class Family:
    kind: str
    claim: Claim
    """It has `OPEN` where the number goes."""
    values: tuple[Fraction, ...]
    """From a value at which the claim is false, to ever weaker ones."""
    whole: bool = False


def families(claim: Claim, start: int, parameters: list[str]) -> Iterator[Family]:
    yield from _scaled(claim)
    if depends_on_index(*claim.statement):
        yield from _later(claim, start)
    yield from sorted(_numerals(claim), key=lambda family: _changes_a_rate(family.claim))
    yield from _shifted(claim, start)
    yield from _conditions(claim, parameters)


def bounds_in(claim: Claim) -> Iterator[tuple[int, str]]:
    """The sides of the statement that are bounds: the relation's number, and `left` or `right`."""
    for number, relation in enumerate(claim.statement):
        sides = (relation.left, relation.right)
        moving = [bool(moving_terms(side)) or has_sums(side) for side in sides]
        yield number, "left" if moving == [False, True] else "right"


def with_bounds(
    claim: Claim, places: list[tuple[int, str]], change: Callable[[Expr], Expr]
) -> Claim:
    statement = list(claim.statement)
    for number, side in places:
        bound = change(getattr(statement[number], side))
        statement[number] = replace(statement[number], **{side: bound})  # type: ignore[arg-type]
    return replace(claim, statement=tuple(statement))


def _scaled(claim: Claim) -> Iterator[Family]:
    """The bound's own numerical factor is what gets opened, so that 19/10 becomes 2."""
    for number, side in bounds_in(claim):
        parts = signed_factors(getattr(claim.statement[number], side))
        numbers = [e.value**k for e, k in parts if isinstance(e, Num) and e.value]
        own: Fraction = abs(reduce(operator.mul, numbers, Fraction(1)))
        scaled = with_bounds(claim, [(number, side)], partial(Expr.__mul__, OPEN / own))
        for sign in (1, -1):
            yield Family(CONSTANT, scaled, (own, *(own * f**sign for f in FACTORS)))


def _later(claim: Claim, start: int) -> Iterator[Family]:
    floors = {
        guard: rising.left
        for guard in claim.when
        if (rising := guard.ascending()).right == T and rising.op != "=="
    }
    numbers = {guard: floor.value for guard, floor in floors.items() if isinstance(floor, Num)}
    first = max([Fraction(start), *numbers.values()])
    others = tuple(guard for guard in claim.when if guard not in numbers)
    later = replace(claim, when=(*others, Rel(">=", T, OPEN)))
    yield Family(
        LATER,
        later,
        (first, *(first + d for d in (*DISTANCES, Fraction(100), Fraction(1000)))),
        whole=True,
    )
    for guard in (guard for guard in floors if guard not in numbers):
        rest = tuple(other for other in claim.when if other != guard)
        added = replace(claim, when=(*rest, Rel(">=", T, floors[guard] + OPEN)))
        yield Family(LATER, added, (Fraction(0), *DISTANCES), whole=True)
        scaled = replace(claim, when=(*rest, Rel(">=", T, OPEN * floors[guard])))
        yield Family(LATER, scaled, (Fraction(1), *FACTORS))


def _shifted(claim: Claim, start: int) -> Iterator[Family]:
    def lagging(bound: Expr) -> Expr:
        return substitute(_opened(bound), {T: T - OPEN})

    places = [(n, s) for n, s in bounds_in(claim) if T in walk(getattr(claim.statement[n], s))]
    if places:
        moved = with_bounds(claim, places, lagging)
        yield Family(SHIFTED, moved, (Fraction(0), *DISTANCES), whole=True)
        guarded = replace(moved, when=(*claim.when, Rel(">=", T, lift(start) + OPEN)))
        yield Family(SHIFTED, guarded, (Fraction(0), *DISTANCES), whole=True)


def _opened(bound: Expr) -> Expr:
    """Abbreviations that depend on t no longer mean the same once t is moved."""
    return rewrite(bound, lambda e: e.body if isinstance(e, Named) and depends_on_index(e) else e)


def _numerals(claim: Claim) -> Iterator[Family]:
    """Each number that the claim shows, moved up and moved down."""
    for statement, value, beside_t in _opened_relations(claim.statement):
        template = replace(claim, statement=statement)
        sides = (side for relation in statement for side in (relation.left, relation.right))
        scales = any(OPEN in dict(signed_factors(side)) for side in sides)  # that has been tried
        for sign in () if scales else (-1, 1):
            if beside_t:
                moved = (value + sign * distance for distance in (Fraction(1, 2), *DISTANCES))
                yield Family(SHIFTED, template, (value, *moved))
            elif value:
                yield Family(CONSTANT, template, (value, *(value * f**sign for f in FACTORS)))
    moving = tuple(guard for guard in claim.when if depends_on_index(guard))
    for when, value, _ in _opened_relations(tuple(g for g in claim.when if g not in moving)):
        for sign in (-1, 1) if value else ():
            values = (value, *(value * factor**sign for factor in FACTORS))
            yield Family(CONDITION, replace(claim, when=(*moving, *when)), values)


def _changes_a_rate(template: Claim) -> bool:
    powers = (e for e in walk(*template.statement) if isinstance(e, Op) and e.name == "^")
    return any(T in walk(power.args[1]) and OPEN in walk(power) for power in powers)


def _opened_relations(
    relations: tuple[Rel, ...],
) -> Iterator[tuple[tuple[Rel, ...], Fraction, bool]]:
    for number, relation in enumerate(relations):
        for opened, value, beside_t in _openings(Op(relation.op, (relation.left, relation.right))):
            changed = Rel(relation.op, *opened.args)
            yield (*relations[:number], changed, *relations[number + 1 :]), value, beside_t


def _openings(expr: Op) -> Iterator[tuple[Op, Fraction, bool]]:
    """The formula with one number open, that number, and whether it is added to the index."""
    for place, arg in enumerate(expr.args[:1] if expr.name == "^" else expr.args):
        before, after, number = expr.args[:place], expr.args[place + 1 :], neat(arg)
        if isinstance(number, Num):
            beside_t = expr.name == "+" and T in walk(expr)
            yield Op(expr.name, (*before, OPEN, *after)), number.value, beside_t
        elif isinstance(arg, Op):
            for opened, value, beside_t in _openings(arg):
                yield Op(expr.name, (*before, opened, *after)), value, beside_t


def _conditions(claim: Claim, parameters: list[str]) -> Iterator[Family]:
    """A limit on one parameter, on a ratio of two, or on a product of two."""
    names = list(map(Sym, parameters))
    products = [*names, *(a * b for a, b in combinations(names, 2))]
    tests = [Rel("<=", p, OPEN) for p in names]
    tests += [Rel("<=", a, OPEN * b) for a, b in permutations(names, 2)]
    tests += [Rel("<=", p, OPEN) for p in products[len(names) :]]
    for test in tests:
        yield Family(CONDITION, replace(claim, when=(*claim.when, test)), LIMITS)
    for quantity in products:
        large = replace(claim, when=(*claim.when, Rel(">=", quantity, OPEN)))
        yield Family(CONDITION, large, LIMITS[::-1])


def keeps_its_form(claim: Conjecture, repaired: Conjecture, region: Region) -> bool:
    """Whether t still counts everywhere, and what decayed geometrically still does."""

    def form(statement: tuple[Rel, ...]) -> tuple[int, list[set[int]]]:
        nodes = list(walk(*map(neat, statement)))
        powers = (e.args for e in nodes if isinstance(e, Op) and e.name == "^")
        rates = (base for base, exponent in powers if T in walk(exponent))
        return nodes.count(T), [region.signs(region.scalar(rate - 1)) for rate in rates]

    (count, signs), (new_count, new_signs) = form(claim.statement), form(repaired.statement)
    same_rates = len(signs) == len(new_signs) and all(map(set.issuperset, signs, new_signs))
    return new_count >= count and same_rates


def interior(conjecture: Conjecture) -> Conjecture:
    """The conjecture with strict conditions. A repair that pins a parameter has no such case."""

    def strict(relations: tuple[Rel, ...]) -> tuple[Rel, ...]:
        return tuple(
            replace(r, op="<") if r.op == "<=" and not depends_on_index(r) else r
            for r in map(Rel.ascending, relations)
        )

    return replace(conjecture, assume=strict(conjecture.assume), when=strict(conjecture.when))
