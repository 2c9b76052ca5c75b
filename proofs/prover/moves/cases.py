"""Prove a goal separately where a polynomial is non-negative and where it is negative."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

from proofs.certificate.proof import Fact
from proofs.formula.ratio import Poly
from proofs.formula.tree import ZERO, Op, Rel
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import extrema, factorial, power
from proofs.prover.facts import integers
from proofs.prover.facts.known import Contradiction, Known, Sign, algebra, by_cases, two_cases
from proofs.prover.facts.samples import leaves_of
from proofs.prover.moves.goal import Goal, Move

SPLIT_WORK = 30


def split(goal: Goal, poly: Poly, allowance: int) -> Known | None:
    if goal.context.reduce(poly)[0].is_constant():
        return None
    return _split(goal, Rel("<=", ZERO, goal.ring.later(poly)), str(poly), allowance)


def _split(
    goal: Goal,
    on: Rel,
    key: object,
    allowance: int,
    consequence: Callable[[Context], object] = lambda _: None,
) -> Known | None:
    context = goal.context
    if key in context.cases or context.budget.work < SPLIT_WORK:
        return None
    if key not in context.splits:
        context.budget.spend(SPLIT_WORK / 2)
        cases = two_cases(on)
        context.splits[key] = (
            cases,
            [_assuming(context, case, key, consequence) for case in cases],
        )
    cases, branches = context.splits[key]
    reached = [branch for branch in branches if branch is not None]
    if len(reached) < len(branches):
        return None
    sign: Sign = "<" if goal.strict else "<="
    claim, results = Rel(sign, ZERO, goal.ring.later(goal.poly)), []
    for branch in reached:
        try:
            if isinstance(branch, Fact):
                results.append(branch)
            elif proof := branch.prove(goal.poly, allowance, goal.strict):
                results.append(algebra(claim, proof.term))
            else:
                return None
        except Contradiction as impossible:
            results.append(impossible.fact)
    return Known(goal.poly, sign, by_cases(claim, cases, results))


def _assuming(
    context: Context, case: Fact, key: object, consequence: Callable[[Context], object]
) -> Context | Fact | None:
    """The context of one case, or the absurdity that rules it out. None if it only seems empty."""
    branch = context.branch(case.claim)
    branch.cases += (key,)
    try:
        known = branch.known(case)
        with context.briefly():
            if opposite := context.prove(-known.poly, 1, True) or context.prove(-known.poly, 1):
                branch.add(opposite)
        branch.add(known)
        if len(context.cloud) and not len(branch.cloud):
            with branch.briefly():
                consequence(branch)
                _clash(branch)
            return None
        consequence(branch)
        _revisit_functions(branch)
        branch.saturate()
        if any(context.is_whole(x) for x in context.ring.variables(known.poly)):
            integers.tighten(branch)
    except Contradiction as impossible:
        return impossible.fact
    return branch


def _revisit_functions(context: Context) -> None:
    solved = [context.ring.meanings[equation.variable] for equation in context.solved]
    for atom in list(context.atoms):
        with context.briefly():
            if atom.name == "^":
                power.revisit(context, atom)
            elif atom.name == "factorial" and context.ratio(atom.args[0]).constant is not None:
                factorial.rewrite(context, atom)
            elif extrema.is_extremum(atom) and atom in solved:
                # An equation such as abs(x) = 1 keeps the value out of every goal.
                extrema.rewrite(context, atom)


def _clash(context: Context) -> None:
    """Raises `Contradiction` if one of the latest facts can be disproved from the others."""
    for known in context.knowns[:-5:-1]:
        if opposite := context.prove(-known.poly, 0, not known.strict):
            context.add(opposite)


def on_extremum(goal: Goal, x: int) -> Iterator[Move]:
    atom = goal.ring.meanings[x]
    if extrema.is_extremum(atom):
        settle = partial(extrema.rewrite, atom=atom)
        yield Move(0, partial(_split, goal, extrema.deciding(atom), atom, consequence=settle))


def on_alternative(goal: Goal, x: int) -> Iterator[Move]:
    """To show y ≤ max(a, b), suppose that y > b."""
    if extrema.is_extremum(goal.ring.meanings[x]):
        yield from on_rival_bounds(goal, x)


def on_rival_bounds(goal: Goal, x: int) -> Iterator[Move]:
    """Of several bounds on one side of x, each may suffice only where another does not."""
    ring, (lower, upper) = goal.ring, goal.linear_bounds(x)
    slope = goal.poly.derivative(x)
    bounds = lower if goal.context.allows(slope) else upper if goal.context.allows(-slope) else []
    if len(bounds) > 1:
        remainders = [ring.divide(goal.poly, bound.poly, x)[2] for bound in bounds]
        for poly in sorted(remainders, key=lambda r: [ring.ranks[y] for y in ring.variables(r)]):
            yield from _on_a_factor(goal, poly)


def on_slope(goal: Goal, x: int) -> Iterator[Move]:
    """Where the slope at a bound changes sign, the worst value of x changes."""
    slope = goal.poly.derivative(x)
    lower, upper = goal.linear_bounds(x)
    slopes = {str(s): s for h in lower + upper for s in [goal.ring.divide(slope, h.poly, x)[2]]}
    for poly in slopes.values():
        yield from _on_a_factor(goal, poly)


def on_sides(goal: Goal, x: int) -> Iterator[Move]:
    """Roots, logarithms and products are easier once their parts have signs."""
    if x == goal.variables[0] and goal.ring.is_product(goal.poly):
        yield from _on_a_factor(goal, goal.poly)
    coefficients = [c for c in goal.ring.coefficients(goal.poly, x) if not c.is_zero()]
    if isinstance(goal.ring.meanings[x], Op) and len(coefficients) == 2:
        for coefficient in coefficients:
            yield from _on_a_factor(goal, coefficient)


def _on_a_factor(goal: Goal, poly: Poly) -> Iterator[Move]:
    if goal.context.cloud.changes_sign(goal.ring, poly):
        for factor, times in goal.ring.factor(poly)[1]:
            if times % 2 and goal.context.cloud.changes_sign(goal.ring, factor):
                yield Move(1, partial(split, goal, factor))


def where_a_factor_vanishes(goal: Goal, poly: Poly) -> Iterator[Move]:
    """Make a non-negative polynomial positive, by taking apart the case in which it is zero."""
    allows = goal.context.allows
    for factor, _ in goal.ring.factor(poly)[1]:
        signed = factor if allows(factor) else -factor
        if not allows(signed, strict=True):
            yield Move(0, partial(split, goal, -signed))
            return


def on_integer(goal: Goal, x: int) -> Iterator[Move]:
    """Take the least value of an integer apart from the others."""
    if goal.context.is_whole(x):
        for low in goal.linear_bounds(x)[0][:2]:
            if all(goal.context.is_whole(y) for y in goal.ring.variables(low.poly)):
                yield Move(1, partial(split, goal, -low.poly))


def on_tight_integer(goal: Goal, x: int) -> Iterator[Move]:
    """(1 − 1/n)^n ≥ 1/4 is an equation at n = 2, where bounds on a function are too coarse."""
    context, ring = goal.context, goal.ring
    atom = ring.meanings[x]
    if not (isinstance(atom, Op) and atom.name == "^" and len(goal.poly) > 1):
        return
    leaves = leaves_of(*(ring.meanings[y] for y in goal.variables))
    whole = len(leaves) == 1 and leaves[0] in context.cloud.integers
    if whole and not context.allows(goal.poly, strict=True):
        least = context.cloud.values(leaves[0]).min(initial=math.inf)
        if context.cloud.where_tightest(ring, goal.poly, leaves[0]) == least:
            yield Move(1, partial(split, goal, int(least) - ring.poly(leaves[0])))
