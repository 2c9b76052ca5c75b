"""Add the steps up with weights under which they telescope.

The summand of a running sum is eliminated through the steps that mention it. That fixes the
weights, and what the weighted steps hold is the potential.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from proofs.budget import OutOfWork
from proofs.formula.constants import folded
from proofs.formula.equations import solve
from proofs.formula.ratio import Ratio, degree
from proofs.formula.tree import Expr, Op, Rel, T, Term, depends_on_index, shift, symbols, walk
from proofs.prover.induction.guesses.balances import Accounts, Balance
from proofs.prover.induction.guesses.calculus import Calculus
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import moving_terms

MOST_COMBINATIONS, MOST_EXTREMES, HIGHEST_WEIGHT = 12, 4, 6


def telescopes(conjecture: Conjecture) -> Iterator[Hint]:
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    for kind in (_of_sums, _of_extrema, _of_lyapunov_functions, _of_steps):
        for smaller, larger in kind(accounts):
            yield Hint((Rel("<=", smaller, larger),), when)
            yield Hint((Rel("<=", larger, smaller),), when)
    for relation, guard in _of_expanding_steps(accounts):
        yield Hint((relation,), (*when, guard))


def _of_sums(accounts: Accounts) -> Iterator[tuple[Expr, Expr]]:
    for x in accounts.sums:
        for lag in (0, 1, -1):
            with suppress(OutOfWork):
                found = combinations(accounts, accounts.running(x, lag))
                pairs = [(each, accounts.absorbed(each, sparing=x)) for each in found]
                for combined, paid in sorted(pairs, key=lambda pair: _misfit(accounts, pair[1])):
                    yield from _added_up(accounts, paid)
                    yield from _within_the_claim(accounts, Term(x.name, 1 - lag), combined.after)


def _misfit(accounts: Accounts, balance: Balance) -> tuple[bool, int]:
    """Of coupled steps, first the combinations that are weighted by the claim's own parameters,
    and of those the ones that leave the fewest sequences over."""
    ring = accounts.ring
    own = set(symbols(*accounts.conjecture.statement))
    foreign = not own.issuperset(symbols(ring.quotient(balance.after)))
    return foreign, len(ring.unknowns(balance.gain))


def _of_extrema(accounts: Accounts) -> Iterator[tuple[Expr, Expr]]:
    """A minimum is at most any weighted mean: times the total weight, it grows like the sum."""
    ring, nothing = accounts.ring, accounts.ring.of(0)
    for x, newest in accounts.extrema.items():
        for power, lag in product(_powers(accounts, newest), (1, 0) * (x in accounts.claimed)):
            with suppress(OutOfWork):
                member = ring.shifted(ring.of(power(ring.quotient(newest))), -lag)
                extremum = ring.of(power(Term(x.name, 1 - lag)))
                for weight in _weights(accounts, member):
                    target = Balance(nothing, nothing, weight * member)
                    for combined in combinations(accounts, target):
                        for total in accounts.summed(weight):
                            held = replace(combined, after=combined.after + total * extremum)
                            yield from _added_up(accounts, accounts.absorbed(held))


def _powers(accounts: Accounts, member: Ratio) -> Iterator[Callable[[Expr], Expr]]:
    """The first, and each to which a step raises the member, as in f[t+1] ≤ f[t] − g[t]²."""
    yield lambda base: base
    own, exponents = accounts.ring.quotient(member), []
    for node in walk(*accounts.steps):
        match node:
            case Op("^", (Term(name), Expr() as exponent)) if not depends_on_index(exponent):
                exponents += [exponent] if isinstance(own, Term) and own.name == name else []
    for exponent in dict.fromkeys(exponents):
        yield partial(_raised, exponent)


def _raised(exponent: Expr, base: Expr) -> Expr:
    return base**exponent


def _of_expanding_steps(accounts: Accounts) -> Iterator[tuple[Rel, Rel]]:
    """While a minimum is above the noise, each step adds its excess, and q ≥ 1 only helps."""
    ring, nothing = accounts.ring, accounts.ring.of(0)
    for x, newest in accounts.extrema.items():
        for lag in (1, 0) if x in accounts.claimed else ():
            with suppress(OutOfWork):
                target = Balance(nothing, nothing, ring.shifted(newest, -lag))
                extremum, steps = Term(x.name, 1 - lag), T - accounts.start
                for combined in combinations(accounts, target):
                    for p, a, _ in _holdings(ring, combined):
                        if a != p and ring.is_steady(a / p) and ring.is_steady(combined.gain):
                            noise, first = combined.gain, accounts.initially(combined.before)
                            excess = (steps + 1) * (extremum - ring.quotient(noise))
                            bound = ring.quotient(a / p) ** steps * ring.quotient(first)
                            yield (
                                folded(Rel("<=", excess + _sum(ring, combined.after), bound)),
                                Rel("<=", ring.quotient(noise), extremum),
                            )


def _of_steps(accounts: Accounts) -> Iterator[tuple[Expr, Expr]]:
    """Without a sum to follow, a step is scaled so that one of its terms telescopes."""
    ring = accounts.ring
    for step in accounts.steps:
        with suppress(OutOfWork):
            if balance := accounts.balance(step):
                others = [other for other in accounts.steps if other != step]
                factors = integrating_factors(accounts, balance)
                telescoping = ring.shifted(balance.before, 1) == balance.after
                for factor in [ring.of(1)] if telescoping else factors:
                    target = balance * factor
                    for combined in (target, *combinations(accounts, target, others)):
                        paid = accounts.absorbed(combined)
                        if len(ring.unknowns(paid.after)) > 1:
                            yield from _added_up(accounts, paid)


def _of_lyapunov_functions(accounts: Accounts) -> Iterator[tuple[Expr, Expr]]:
    """A step that bounds several later terms at once gives them the rate claimed for one."""
    ring = accounts.ring
    for step in accounts.steps:
        with suppress(OutOfWork):
            balance = accounts.balance(step)
            if balance and ring.shifted(balance.before, 1) != balance.after:
                held = moving_terms(ring.quotient(balance.after))
                for term in held if len(held) > 1 else ():
                    yield from _within_the_claim(accounts, term, balance.after)


def _weights(accounts: Accounts, member: Ratio) -> list[Ratio]:
    """The steps' own weights for this member, the claim's, and equal ones."""
    ring, found = accounts.ring, []
    for balance in filter(None, map(accounts.balance, accounts.steps)):
        for x in ring.unknowns(member):
            if loss := _quotient_in(x, -(balance.gain + balance.before - balance.after), member):
                found += [loss * factor for factor in integrating_factors(accounts, balance)]
    if found:
        own = [gain for x, gain in accounts.sums.items() if x in accounts.claimed]
        found += [*(ring.shifted(gain, -lag) for gain in own for lag in (0, 1)), ring.of(1)]
    distinct: list[Ratio] = []
    for weight in found:
        if accounts.is_defined(weight) and not any(ring.is_steady(weight / w) for w in distinct):
            distinct.append(weight)
    return distinct


def integrating_factors(accounts: Accounts, balance: Balance) -> Iterator[Ratio]:
    """For p·x[t+1] ≤ a·x[t] + …, the λ with λ(t+1)·a(t+1) = λ(t)·p(t); then 1/p."""
    ring = accounts.ring
    for p, a, _ in _holdings(ring, balance):
        if not a.is_zero and (rate := p / a).constant != 1:
            if ring.is_steady(rate):
                yield ring.of(ring.quotient(a / p) ** -(T + 1 - accounts.start)) / p
            elif ring.is_explicit(rate) and (total := _product(ring, rate)):
                yield total / p
            for y in map(Term, accounts.conjecture.recurrence.sequences):
                if _growth(accounts, ring.of(y)) == a / p and not balance.before.mentions(
                    ring.variable(y)
                ):
                    yield ring.of(1 / shift(y, 1)) / p
        yield p**-1


def _product(ring: Calculus, rate: Ratio) -> Ratio | None:
    """A multiple of the product of rate(k) for k ≤ t, if its factors cancel along the way."""
    top, bottom = Ratio(rate.top, ring.one), Ratio(rate.bottom, ring.one)
    for larger, smaller, sign in ((top, bottom, 1), (bottom, top, -1)):
        total = ring.of(1)
        for steps in range(1, HIGHEST_WEIGHT + 1):
            total *= ring.shifted(smaller, steps)
            if ring.shifted(smaller, steps) == larger:
                return total**sign
    return None


def _holdings(ring: Calculus, balance: Balance) -> Iterator[tuple[Ratio, Ratio, int]]:
    """(p, a, x) for each variable x that is held as p·x after the step and as a·x before."""
    for later in ring.unknowns(balance.after):
        match balance.after.coefficients(later):
            case [_, p] if min(term.offset for term in moving_terms(ring.meanings[later])) > 0:
                (x,) = ring.moving(ring.shifted(ring.of(ring.meanings[later]), -1))
                yield p, [*balance.before.coefficients(x), ring.of(0), ring.of(0)][1], x


def _growth(accounts: Accounts, weight: Ratio) -> Ratio:
    """weight(t+1)/weight(t), with each sequence at the bound that its step gives."""
    ring, later = accounts.ring, accounts.ring.shifted(weight, 1)
    for term in moving_terms(ring.quotient(later)):
        for step in accounts.steps:
            if term in (step.left, step.right) and (value := solve(step, term)):
                later = ring.replaced(later, {term: value})
    return later / weight


def _quotient_in(x: int, dividend: Ratio, divisor: Ratio) -> Ratio | None:
    """The multiple of the divisor that has the dividend's leading term in x."""
    top, bottom = dividend.coefficients(x), divisor.coefficients(x)
    return top[-1] / bottom[-1] if len(top) == len(bottom) > 1 else None


def combinations(
    accounts: Accounts, target: Balance, steps: list[Rel] | None = None
) -> Iterator[Balance]:
    """The target plus multiples of steps, each of which takes one unknown out of its gain."""
    ring = accounts.ring
    rows = list(filter(None, map(accounts.balance, accounts.steps if steps is None else steps)))
    gains = [target.gain, *(row.gain for row in rows)]
    wanted = {x for gain in gains for x in ring.unknowns(gain)}
    opened = [_opened(accounts, row, wanted, target.gain) for row in rows]
    return islice(_eliminations(ring, target, opened), MOST_COMBINATIONS)


def _opened(accounts: Accounts, row: Balance, wanted: set[int], summand: Ratio) -> Balance:
    """Where x itself is wanted, what the step takes off it counts as a loss: it pays for x."""
    ring = accounts.ring
    for p, a, x in _holdings(ring, row):
        now = ring.of(ring.meanings[x])
        later = ring.shifted(now, 1)
        if x in wanted:
            weight = _quotient_in(x, summand, now)
            growth = _growth(accounts, weight) if weight else ring.of(1)
            kept = p / growth if ring.is_steady(growth) else p
            row = Balance(row.after, row.before + (kept - a) * now, row.gain + (a - kept) * now)
        elif p != a and summand.mentions(ring.moving(later)[0]):
            row = Balance(row.after + (a - p) * later, row.before, row.gain + (a - p) * later)
    return row


def _eliminations(ring: Calculus, target: Balance, rows: list[Balance]) -> Iterator[Balance]:
    for number, row in enumerate(rows):
        for x in ring.unknowns(target.gain):
            if weight := _quotient_in(x, -target.gain, row.gain):
                combined = target + row * weight
                if degree(combined.gain.top, x) > 0:
                    continue
                # The other rows lose x too, which solves for weights that depend on each other.
                others = [
                    other + row * share
                    if (share := _quotient_in(x, -other.gain, row.gain))
                    else other
                    for other in rows[:number] + rows[number + 1 :]
                ]
                yield combined
                yield from _eliminations(ring, combined, others)


def _added_up(accounts: Accounts, balance: Balance) -> Iterator[tuple[Expr, Expr]]:
    """What is held after step t, and its first value plus all gains."""
    ring = accounts.ring
    for moved in by_parts(accounts, balance):
        first = accounts.initially(moved.before)
        if not accounts.is_defined(moved.after, first):
            continue
        for values in islice(accounts.extremes(moved.gain), MOST_EXTREMES):
            with suppress(OutOfWork):
                gain = moved.gain
                for x, value in values.items():
                    gain = gain.at(x, value)
                for total in ring.totals(gain, accounts.start):
                    yield from _statements(accounts, moved.after, first + total)


def by_parts(accounts: Accounts, balance: Balance) -> Iterator[Balance]:
    """Under growing weights a term telescopes once it is measured from its upper bound."""
    ring = accounts.ring
    for p, a, x in _holdings(ring, balance):
        for bound in map(ring.of, accounts.limits(ring.meanings[x])):
            if ring.is_steady(bound) and not (bound.is_zero or ring.is_steady(p)):
                now = ring.of(ring.meanings[x])
                after, gain = balance.after - p * bound, balance.gain + (a - p) * bound
                yield Balance(after, balance.before - a * now, gain)
    yield balance


def _statements(accounts: Accounts, held: Ratio, bound: Ratio) -> Iterator[tuple[Expr, Expr]]:
    """The inequality one index earlier, where that can be said, and as it is."""
    ring = accounts.ring
    if min(term.offset for term in moving_terms(ring.quotient(held))) > 0:
        with suppress(OutOfWork):
            yield _sum(ring, ring.shifted(held, -1)), _sum(ring, ring.shifted(bound, -1))
    yield _sum(ring, held), _sum(ring, bound)


def _sum(ring: Calculus, value: Ratio) -> Expr:
    first, *others = [*map(ring.quotient, ring.pieces(value, ring.unknowns(value)))] or [
        ring.quotient(value)
    ]
    return sum(others, first)


def _within_the_claim(accounts: Accounts, term: Term, held: Ratio) -> Iterator[tuple[Expr, Expr]]:
    """All that is held stays below what the claim allows this one term of it."""
    ring = accounts.ring
    weight = _quotient_in(ring.variable(term), held, ring.of(term))
    for relation in map(normal, accounts.conjecture.statement):
        own = [x for x in moving_terms(relation) if x.name == term.name]
        if weight and len(own) == 1 and (allowed := solve(relation, own[0])):
            bound = weight * ring.shifted(ring.of(allowed), term.offset - own[0].offset)
            if accounts.is_defined(held, bound):
                yield from _statements(accounts, held, bound)
