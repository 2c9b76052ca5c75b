"""Compare products of powers by their logarithms, and join logarithms into one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from proofs.formula.ratio import INDEX, Poly, Ratio
from proofs.formula.tree import ONE, ZERO, Expr, Op, Rel, call
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions import extrema, root
from proofs.prover.algebra.functions.logarithm import is_power, put_in_place
from proofs.prover.facts.known import Known, Sign, lemma
from proofs.prover.moves.cases import split
from proofs.prover.moves.goal import Goal, Move


def real_powers(context: Context, poly: Poly) -> list[int]:
    meanings = {x: context.ring.meanings[x] for x in context.ring.variables(poly)}
    return [
        x
        for x, atom in meanings.items()
        if isinstance(atom, Op) and is_power(atom) and not root.order(context, atom)
    ]


def sides_of(context: Context, poly: Poly, powers: Iterable[int]) -> tuple[Poly, Poly] | None:
    """(A, B) if poly = A − B, where each is a polynomial times a product of the powers."""
    ring, sides = context.ring, [poly]
    for x in powers:
        sides = [
            c * ring.generators[x] ** k
            for side in sides
            for k, c in enumerate(ring.coefficients(side, x))
            if not c.is_zero()
        ]
    if len(sides) != 2:
        return None
    larger = sides[0] if context.allows(sides[0]) else sides[1]
    return larger, larger - poly


def take_logarithms(goal: Goal, x: int) -> Iterator[Move]:
    context, ring = goal.context, goal.ring
    powers = real_powers(context, goal.poly)
    if powers[:1] != [x] or not (sides := sides_of(context, goal.poly, powers)):
        return
    # Terms of a sequence, minima and maxima are better replaced by their bounds first.
    others = [y for y in goal.variables if y not in powers]
    cost = int(
        any(ring.ranks[y][0] > INDEX or extrema.is_extremum(ring.meanings[y]) for y in others)
    )
    if any(_is_factorial(ring.meanings[y]) for y in others):
        return  # Nothing is known of its logarithm.
    if context.allows(sides[1], strict=True):
        yield Move(cost, partial(_compare, goal, *sides))
    elif context.allows(sides[1]):
        # A logarithm needs a positive argument, so take the case in which it vanishes apart.
        for factor in _vanishing_factors(context, sides[1]):
            yield Move(cost, partial(split, goal, -factor))
            return


def _is_factorial(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.name == "factorial"


def _vanishing_factors(context: Context, poly: Poly) -> Iterator[Poly]:
    for factor, _ in context.ring.factor(poly)[1]:
        signed = factor if context.allows(factor) else -factor
        if context.allows(signed, strict=True):
            continue
        match context.ring.meanings[context.ring.variables(signed)[0]]:
            case Op("^", (base, exponent)) if len(signed) == 1:
                top = context.ratio(base).top or context.ratio(exponent).top
                yield top if context.allows(top) else -top
            case _:
                yield signed


def extended(goal: Goal, key: object, extend: Callable[[Context], object]) -> Context | None:
    """The goal's context with further function values and their bounds."""
    context = goal.context
    if key not in context.extensions:
        context.budget.spend(10)
        context.extensions[key] = None
        with context.briefly(context.budget.work / 2):
            branch = context.branch()
            extend(branch)
            branch.saturate()
            context.extensions[key] = branch
    return context.extensions.get(key)


def in_extension(
    goal: Goal, key: object, extend: Callable[[Context], object], allowance: int
) -> Known | None:
    """Prove the goal with more facts. The key keeps them from being added again on the way."""

    def extend_once(branch: Context) -> None:
        branch.cases += (key,)
        extend(branch)

    branch = None if key in goal.context.cases else extended(goal, key, extend_once)
    return branch.prove(goal.poly, allowance, goal.strict) if branch else None


def _compare(goal: Goal, larger: Poly, smaller: Poly, allowance: int) -> Known | None:
    if not goal.context.prove(smaller, allowance, strict=True):
        return None
    quotient = goal.ring.formula(larger) / goal.ring.formula(smaller)
    sides = call("log", ONE), call("log", quotient)

    def extend(branch: Context) -> None:
        branch.ratio(sides[1] - sides[0])
        if goal.ring.ranks[goal.variables[0]][0] > INDEX:
            _logarithms_of_hypotheses(branch)

    sign: Sign = "<" if goal.strict else "<="
    branch = extended(goal, quotient, extend)
    if not (branch and (logarithms := branch.show(Rel(sign, *sides), allowance))):
        return None
    premises = [branch.domains[side][-1] for side in sides]
    name = "log_cancel_lt" if goal.strict else "log_cancel_le"
    above_one = branch.known(lemma(name, Rel(sign, ONE, quotient), *premises, logarithms))
    common = branch.prove(goal.poly / above_one.poly, allowance, strict=True)
    return goal.follows(common * above_one) if common else None


def _logarithms_of_hypotheses(context: Context) -> None:
    """Do the same for bounds between terms and powers, such as x[t]^p ≤ c."""
    ring = context.ring
    for known in list(context.knowns):
        about_terms = ring.ranks[ring.variables(known.poly)[0]][0] > INDEX
        if not (about_terms and (powers := real_powers(context, known.poly))):
            continue
        if (sides := sides_of(context, known.poly, powers)) and context.allows(
            sides[1], strict=True
        ):
            quotient = ring.formula(sides[0]) / ring.formula(sides[1])
            with context.briefly(200):
                claim = Rel("<=", call("log", ONE), call("log", quotient))
                context.use("log_monotone", claim, Rel("<", ZERO, ONE), Rel("<=", ONE, quotient))


def combine(goal: Goal, x: int) -> Iterator[Move]:
    """c·log(a) + k·c·log(b) is c·log(a·b^k), which has bounds of its own."""
    return (move for count, move in _combinations(goal, x) if count == 2)


def combine_many(goal: Goal, x: int) -> Iterator[Move]:
    """Logarithms are compared in pairs, so three or more are worth joining early."""
    return (move for count, move in _combinations(goal, x) if count > 2)


def _combinations(goal: Goal, x: int) -> Iterator[tuple[int, Move]]:
    ring = goal.ring
    arguments = {
        y: meaning.args[0]
        for y in goal.variables
        if isinstance(meaning := ring.meanings[y], Op) and meaning.name == "log"
    }
    if x not in arguments:
        return
    joined, count = arguments.pop(x), 1
    for y, argument in arguments.items():
        k = Ratio.of(goal.poly.derivative(y), goal.poly.derivative(x)).constant
        if k is not None and k.denominator == 1 and abs(k) <= 8:
            joined, count = joined * argument**k, count + 1
    yield count, Move(1, partial(_with_logarithm, goal, call("log", joined), ring.meanings[x]))


def _with_logarithm(goal: Goal, joined: Expr, replaced: Expr, allowance: int) -> Known | None:
    extend = partial(put_in_place, joined=joined, replaced=replaced)
    return in_extension(goal, (joined, replaced), extend, allowance)
