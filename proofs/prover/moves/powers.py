"""Moves for real powers: raise a goal or a bound to one, or guess a bound on one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofs.formula.ratio import Poly, Ratio
from proofs.formula.tree import ZERO, Expr, Op, Rel
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import power, root
from proofs.prover.facts.known import Known, Sign, lemma
from proofs.prover.facts.samples import leaves_of
from proofs.prover.moves.cases import where_a_factor_vanishes
from proofs.prover.moves.elimination import Division, divide, eliminate
from proofs.prover.moves.goal import Goal, Move
from proofs.prover.moves.logarithms import extended, in_extension, real_powers, sides_of


def clear_exponent(goal: Goal, x: int) -> Iterator[Move]:
    """Remove a^(1/p) by raising the goal, and the hypotheses like it, to the power p."""
    context = goal.context
    powers = list(_inverse_powers(context, goal.poly))
    if powers[:1] == [x] and (exponent := _denominator(context, goal.poly)):
        sides = sides_of(context, goal.poly, powers)
        if sides and context.allows(sides[1]):
            yield Move(0, partial(_raise, goal, exponent, *sides))


def _inverse_powers(context: Context, poly: Poly) -> dict[int, Poly]:
    """The powers whose exponents have a denominator that is not a number, each with that."""
    atoms = {x: context.ring.meanings[x] for x in real_powers(context, poly)}
    bottoms = {
        x: context.ratio(atom.args[1]).bottom
        for x, atom in atoms.items()
        if isinstance(atom, Op) and atom.name == "^"
    }
    return {x: bottom for x, bottom in bottoms.items() if not bottom.is_constant()}


def _denominator(context: Context, poly: Poly) -> Expr | None:
    """The positive denominator that the exponents share."""
    bottoms = list(_inverse_powers(context, poly).values())
    if bottoms and all(bottom == bottoms[0] for bottom in bottoms):
        for bottom in (bottoms[0], -bottoms[0]):
            if context.allows(bottom, strict=True):
                return context.ring.formula(bottom)
    return None


def _bounds_another(context: Context, poly: Poly) -> bool:
    """Whether it says more than a tangent does, which speaks only of what is inside the powers."""
    meanings = context.ring.meanings
    inside = leaves_of(*(meanings[x] for x in _inverse_powers(context, poly)))
    return len(leaves_of(*(meanings[x] for x in context.ring.variables(poly)))) > len(inside)


def _raise(goal: Goal, e: Expr, larger: Poly, smaller: Poly, allowance: int) -> Known | None:
    context, ring = goal.context, goal.ring
    if not all(context.prove(side, allowance + 1) for side in (smaller, larger)):
        return None
    a, b = ring.formula(smaller), ring.formula(larger)

    def extend(branch: Context) -> None:
        for known in list(branch.knowns):
            if _denominator(branch, known.poly) == e and _bounds_another(branch, known.poly):
                with branch.briefly(200):
                    if sides := sides_of(branch, known.poly, _inverse_powers(branch, known.poly)):
                        _raise_bound(branch, e, *sides)
        for side in (a, b):
            power.distribute(branch, side, e)

    sign: Sign = "<" if goal.strict else "<="
    branch = extended(goal, (a, b, e), extend)
    if not (branch and (powers := branch.show(Rel(sign, a**e, b**e), allowance))):
        return None
    premises = branch.glance(Rel("<=", ZERO, b)), branch.glance(Rel("<", ZERO, e))
    if not (premises[0] and premises[1]):
        return None
    name = "pow_cancel_lt" if goal.strict else "pow_cancel_le"
    return Known(goal.poly, sign, lemma(name, Rel(sign, a, b), premises[0], premises[1], powers))


def _raise_bound(context: Context, e: Expr, larger: Poly, smaller: Poly) -> None:
    a, b = context.ring.formula(smaller), context.ring.formula(larger)
    premises = Rel("<=", ZERO, a), Rel("<=", a, b), Rel("<=", ZERO, e)
    if all(map(context.glance, premises)):
        for side in (a, b):
            power.distribute(context, side, e)
        context.use("pow_monotone", Rel("<=", a**e, b**e), *premises)


def on_vanishing_base(goal: Goal, x: int) -> Iterator[Move]:
    """A real power has tangents only where its base is positive."""
    context, atom = goal.context, goal.ring.meanings[x]
    match atom:
        case Op("^", (base, e)) if not (context.is_integer(e) or root.order(context, atom)):
            top = context.ratio(base).top
            if len(goal.poly) > 1 and not (top.is_constant() or context.allows(top**2, True)):
                yield from where_a_factor_vanishes(goal, top)


def by_bounds_on_the_base(goal: Goal, x: int) -> Iterator[Move]:
    """From y ≤ b·c, bound y^e by b^e·c^e."""
    context, ring = goal.context, goal.ring
    match ring.meanings[x]:
        case Op("^", (base, e)) if base in ring.numbers and not context.is_integer(e):
            y = ring.numbers[base]
        case _:
            return
    lower, upper = goal.linear_bounds(y)
    for known in upper if context.allows(-goal.poly.derivative(x)) else lower:
        rest, slope = ring.coefficients(known.poly, y)
        if x in real_powers(context, goal.poly) and Ratio.of(rest, slope).constant is None:
            own = slope * ring.generators[y]
            sides = (rest, -own) if known in upper else (own, -rest)
            extend = partial(_raise_bound, e=e, larger=sides[0], smaller=sides[1])
            yield Move(1, partial(in_extension, goal, (e, str(known.poly)), extend))


def by_a_likely_bound(goal: Goal, x: int) -> Iterator[Move]:
    """Put in place of a power a bound that has only two terms, so that logarithms can show it."""
    context = goal.context
    if x not in real_powers(context, goal.poly):
        return
    falling = context.allows(-goal.poly.derivative(x))
    for value in _likely_bounds(goal, x):
        bound = value.top - value.bottom * goal.ring.generators[x]
        bound = bound if falling == context.allows(value.bottom) else -bound
        if bound.degrees()[x] != 1 or not context.allows(bound):
            continue
        division = divide(goal, goal.poly, bound, x)
        if not division or division.remainder.is_zero() or not context.allows(division.quotient):
            continue
        if context.allows(division.remainder, goal.strict):
            yield Move(0, partial(_with_bound, goal, bound, division))
            return


def _likely_bounds(goal: Goal, x: int) -> Iterator[Ratio]:
    """Another power, perhaps but for one factor, and what a logarithm such as log(1/ε) is of."""
    context, ring = goal.context, goal.ring
    powers = real_powers(context, goal.poly)
    if not sides_of(context, goal.poly, powers):
        for y in powers:
            other = Ratio(ring.generators[y], ring.one)
            match ring.meanings[x], ring.meanings[y]:
                case _ if x == y:
                    pass
                case Op("^", (a, _)), Op("^", (b, _)) if a == b and not context.ratio(a).is_zero:
                    yield from (other * context.ratio(a) ** k for k in (0, -1, 1))
                case Op("^", (a, e)), Op("^", (b, f)) if e == f and not context.ratio(b).is_zero:
                    yield from (other, other * context.ratio(a) / context.ratio(b))
                case _:
                    yield other
    for atom in context.atoms:
        if atom.name == "log" and ring.variable(atom) not in goal.variables:
            value = context.ratio(atom.args[0])
            if value.constant is None and not real_powers(context, value.top * value.bottom):
                yield from (value**-1, value)


def _with_bound(goal: Goal, bound: Poly, division: Division, allowance: int) -> Known | None:
    known = goal.context.prove(bound, allowance)
    return eliminate(goal, known, division, allowance) if known else None
