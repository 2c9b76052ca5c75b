"""What a step spends, added up: Σ weight·quantity ≤ what is held at first + Σ cost.

The weights and the potential are those that the prover would guess.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from proofs.budget import OutOfWork
from proofs.discovery.asymptotics.motion import limits
from proofs.discovery.asymptotics.region import Region
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.formula.constants import joined, neat, over, signed_factors, times
from proofs.formula.ratio import Ratio, is_arithmetic
from proofs.formula.tree import (
    ONE,
    ZERO,
    Aggregate,
    BoundVariable,
    Expr,
    Named,
    Op,
    Over,
    Rel,
    Sym,
    T,
    Term,
    at,
    depends_on_index,
    lift,
    rewrite,
    shift,
    substitute,
    terms,
    walk,
)
from proofs.prover.induction.guesses.balances import Accounts, Balance
from proofs.prover.induction.guesses.calculus import Calculus
from proofs.prover.induction.guesses.telescopes import by_parts, combinations, integrating_factors
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint, everywhere
from proofs.study.steps import advanced, moving_terms
from proofs.symbolic import factored

MOST_ESTIMATES = 2


@dataclass(frozen=True)
class Telescope:
    """Over the steps up to t, the sum of scale·weight·quantity is at most `held` plus the costs."""

    accounts: Accounts
    region: Region
    quantity: Expr
    weight: Expr
    scale: Expr
    """The factors of the weight that do not depend on t."""
    held: Ratio
    left: Ratio
    """What the potential has after step t, above its least value."""
    cost: Ratio
    conditions: tuple[Rel, ...]
    """The signs that it needs, whether or not they follow from the assumptions."""
    contracts: bool
    """Whether the potential itself decays, so that a bound on it says something too."""

    def total(self, count: Expr) -> Over:
        """Over the first `count` steps, as all that follow."""
        return self._over("sum", self.weight * self.quantity, count)

    def mean(self, count: Expr) -> Expr:
        return neat(self.total(count) / self.size(count))

    def least(self, count: Expr) -> Over:
        return self._over("min_over", self.quantity, count)

    def size(self, count: Expr) -> Expr:
        """The sum of the weights."""
        closed = None if _rate(self.weight) else self._exact(self._ring.of(self.weight))
        return self._at(closed, count) if closed else self._over("sum", self.weight, count)

    def bounds(self, count: Expr) -> Iterator[Expr]:
        """On the weighted mean, the most explicit first."""
        ring, nothing = self._ring, self._ring.of(0)
        weight, scale = ring.of(self.weight), ring.of(self.scale)
        pieces = ring.pieces(self.cost, ring.moving(self.cost))
        steady = sum((piece for piece in pieces if ring.is_steady(piece / weight)), nothing)
        floor, cost = self._at(steady / (scale * weight), count), self.cost - steady
        if (rate := _rate(self.weight)) and cost.is_zero:
            # The weights add up to more than the last one, and each is at least the least.
            first = self._at(self.held / scale, count) * _named(self.region, rate) ** count
            yield neat((first if self.contracts else first / count) + floor)
        elif size := self._exact(weight):
            for total in self._estimates(cost):
                parts = (self._at(part / (scale * size), count) for part in (self.held, total))
                yield neat(joined("+", [*parts, floor]))
        below = ring.of(joined("*", [f for f, power in signed_factors(self.scale) if power > 0]))
        factor, varying = _split(ring.quotient(below * cost / scale))
        spent = self._written(factor) * self._over("sum", varying, count)
        top = self._at(below * self.held / scale, count) + spent
        yield neat(top / (self._at(below, count) * self.size(count)) + floor)

    def invariants(self) -> tuple[Hint, ...]:
        """The sum with the potential, at every t, which an induction proves."""
        count, cost = neat(T - self.accounts.start), self._exact(self.cost)
        factor, varying = _split(self._ring.quotient(self.cost))
        costs = self._at(cost, count) if cost else factor * self._over("sum", varying, count)
        spent = self._written(self.scale) * self.total(count) + self._at(self.left, count)
        level, others = self.cost / self._ring.of(self.weight), []
        if (rate := _rate(self.weight)) and self.contracts and self._ring.is_steady(level):
            costs = self._at(level, count) * self.size(count)
            last = neat(Rel("<=", 1 / _named(self.region, rate) ** count, self.size(count)))
            others.append(Hint((last,), (Rel(">=", T, lift(self.accounts.start + 1)),)))
        most = self._at(self.held, count) + _named(self.region, costs)
        return Hint((neat(Rel("<=", spent, most)),)), *others

    @property
    def _ring(self) -> Calculus:
        return self.accounts.ring

    def _over(self, name: Aggregate, body: Expr, count: Expr) -> Over:
        """A sum of g[k+1] from 0 is one of g[k] from 1."""
        claim, ahead = self.accounts.conjecture, min(x.offset for x in moving_terms(self.quantity))
        taken = (*claim.parameters, *claim.recurrence.sequences, *self.region.names, claim.index)
        k = BoundVariable(next(letter for letter in (*"kjilmns", "index") if letter not in taken))
        first, term = self.accounts.start + ahead, _named(self.region, neat(at(body, k - ahead)))
        return Over(name, term, k, lift(first), neat(count + (first - 1)))

    def _exact(self, value: Ratio) -> Ratio | None:
        """The sum up to t, if it has a closed form."""
        ring = self._ring
        if not ring.is_explicit(value) or ring.antidifference(value)[1]:
            return None
        return next(ring.totals(value, self.accounts.start))

    def _estimates(self, value: Ratio) -> list[Ratio]:
        """Of the sum up to t. Terms that tend to a constant are taken at that."""
        ring, t = self._ring, self._ring.variable(T)
        if not ring.is_explicit(value):
            return []
        if exact := self._exact(value):
            return [exact]
        top, bottom = (Ratio(part, ring.one).coefficients(t) for part in (value.top, value.bottom))
        levels = ring.moving(value) == [t] and len(top) == len(bottom)
        totals = ring.totals(top[-1] / bottom[-1], self.accounts.start) if levels else ()
        return [*totals, *islice(ring.totals(value, self.accounts.start), MOST_ESTIMATES)]

    def _at(self, value: Ratio, count: Expr) -> Expr:
        """In the last of `count` steps."""
        last = count + (self.accounts.start - 1)
        return self._written(self._ring.quotient(self._ring.at_index(value, last)))

    def _written(self, formula: Expr) -> Expr:
        return _written(self.region, formula)


def _written(region: Region, formula: Expr) -> Expr:
    """With each bracket positive."""
    with suppress(*OBSTACLES):
        return region.upright(factored(region.scalar(_named(region, formula))))
    return neat(_named(region, formula))


def _named(region: Region, formula: Expr) -> Expr:
    """With the abbreviations back that `telescopes_of` took for parameters."""
    return substitute(formula, {Sym(name): meaning for name, meaning in region.meanings.items()})


def _rate(weight: Expr) -> Expr | None:
    """The q of a weight 1/q^t."""
    match weight:
        case Op("/", (top, Op("^", (base, _)))) if top == ONE and not depends_on_index(base):
            return base
    return None


def telescopes_of(conjecture: Conjecture, region: Region) -> list[Telescope]:
    """For each quantity and weights under which the steps spend it, the plainest bound."""

    def opaque(node: Expr) -> Expr:
        """A tuned step such as min(1/L, 1/√T) is best left as its name."""
        if not isinstance(node, Named) or depends_on_index(node) or node.name not in region.names:
            return node
        if all(is_arithmetic(part) for part in walk(node) if isinstance(part, Op)):
            return node
        return Sym(node.name)

    nodes = (node for node in walk(*conjecture.recurrence.relations) if isinstance(node, Named))
    region = replace(region, meanings={n.name: n for n in nodes if opaque(n) != n})
    accounts = Accounts(everywhere(conjecture, lambda node: rewrite(node, opaque)))
    found: dict[tuple[Expr, Expr], list[Telescope]] = {}
    for step in accounts.steps:
        with suppress(OutOfWork, *OBSTACLES):
            for balance, contracts in _balances(accounts, step, region):
                for each in _spent(accounts, balance, contracts, region):
                    found.setdefault((each.quantity, each.weight), []).append(each)
    return [min(same, key=lambda each: len(each.held.top)) for same in found.values()]


def _balances(accounts: Accounts, step: Rel, region: Region) -> Iterator[tuple[Balance, bool]]:
    ring, others = accounts.ring, [other for other in accounts.steps if other != step]
    if (balance := accounts.balance(step)) is None:
        return
    contracts = not _is_level(ring, balance) and _telescopes(ring, balance, region)
    for factor in integrating_factors(accounts, balance):
        target = balance * factor
        for combined in (target, *combinations(accounts, target, others)):
            if _telescopes(ring, combined, region):
                yield combined, contracts
    # Under falling steps equal weights do better, if the potential has an upper bound.
    for found in _spent(accounts, balance, contracts, region):
        if found.weight != ONE and ring.is_explicit(weight := ring.of(found.weight)):
            for moved in islice(by_parts(accounts, balance * weight**-1), 1, None):
                yield moved, contracts


def _is_level(ring: Calculus, balance: Balance) -> bool:
    return ring.shifted(balance.before, 1) == balance.after


def _telescopes(ring: Calculus, balance: Balance, region: Region) -> bool:
    surplus = balance.after - ring.shifted(balance.before, 1)
    return surplus.is_zero or region.nonnegative(_named(region, ring.quotient(surplus)))


def _spent(
    accounts: Accounts, balance: Balance, contracts: bool, region: Region
) -> Iterator[Telescope]:
    """A sequence that only lowers the potential is spent. One that costs too is a step size."""
    ring, run = accounts.ring, accounts.conjecture.recurrence
    pieces = ring.pieces(balance.gain, ring.unknowns(balance.gain))
    written = (_named(region, ring.quotient(piece)) for piece in pieces)
    costs = [_moving_names(piece) for piece in written if region.nonnegative(piece)]
    # In −(2γ − Lγ²)·g + σ²γ², it is γ that costs, not g.
    sizes = {name for names in costs if len(set(names)) == 1 for name in names}
    losses: dict[Expr, Ratio] = {}
    for piece in pieces:
        quantity = _part(ring.quotient(piece), lambda f: set(_moving_names(f)) - sizes)
        if quantity != ONE:
            losses[quantity] = losses.get(quantity, ring.of(0)) - piece / ring.of(quantity)
    cost = balance.gain + sum((w * ring.of(q) for q, w in losses.items()), ring.of(0))
    for quantity, weight in losses.items():
        if (sizes & advanced(*run.step)) - set(_moving_names(ring.quotient(weight))):
            continue  # The cost has a sequence that another step must pay for.
        scale, varying = _split(ring.quotient(weight))
        if rate := _rate(varying):
            varying = 1 / rate ** neat(T + (1 - accounts.start))
            scale = ring.quotient(weight / ring.of(varying))
        others = [_written(region, ring.quotient(w)) for q, w in losses.items() if q != quantity]
        conditions = (
            *_positive(_written(region, scale), region),
            *([Rel(">", _written(region, rate), ZERO)] if rate else []),
            *(Rel(">=", w, ZERO) for w in others if not depends_on_index(w)),
        )
        held, left = _held(accounts, balance)
        yield Telescope(
            accounts, region, quantity, varying, scale, held, left, cost, conditions, contracts
        )


def _held(accounts: Accounts, balance: Balance) -> tuple[Ratio, Ratio]:
    """The most that the potential can be at first, and its last value, both above its least."""
    ring, run = accounts.ring, accounts.conjecture.recurrence
    first, last = ring.quotient(accounts.initially(balance.before)), ring.quotient(balance.after)
    known = [at(relation, run.start) for relation in (*run.initial, *run.always)]
    highest: dict[Expr, Expr] = {x: [*limits(known, x, "<="), x][0] for x in terms(first)}
    lowest: dict[Expr, Expr] = {
        x: shift([*limits((*run.always, *run.known), Term(x.name), ">="), ZERO][0], x.offset)
        for x in moving_terms(last)
    }
    least = ring.of(substitute(last, lowest))
    return ring.of(substitute(first, highest)) - least, balance.after - least


def _positive(product: Expr, region: Region) -> Iterator[Rel]:
    """That each factor of a known sign is not zero, and that the others together are positive."""
    factors = [factor for factor, _ in signed_factors(product)]
    yield from (Rel(">", factor, ZERO) for factor in factors if region.nonnegative(factor))
    yield Rel(">", _part(product, lambda factor: not region.nonnegative(factor)), ZERO)


def _moving_names(formula: Expr) -> list[str]:
    return [term.name for term in moving_terms(formula)]


def _part(product: Expr, wanted: Callable[[Expr], object]) -> Expr:
    """The product of some of its factors."""
    part: Expr = ONE
    for factor, power in signed_factors(product):
        if wanted(factor):
            part = times(part, factor) if power > 0 else over(part, factor)
    return part


def _split(product: Expr) -> tuple[Expr, Expr]:
    """The factors that do not depend on t, and those that do."""
    return _part(product, lambda f: not depends_on_index(f)), _part(product, depends_on_index)
