"""Statements about sums that are worth trying on the way to a claim.

They come in groups, of which only the first true statement is wanted.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, permutations, product

from proofs.budget import OutOfWork
from proofs.formula.equations import solve
from proofs.formula.ratio import Ratio
from proofs.formula.tree import (
    ONE,
    ZERO,
    BoundVariable,
    Expr,
    If,
    Op,
    Rel,
    T,
    Term,
    TermAt,
    at,
    call,
    depends_on_index,
    lift,
    shift,
    substitute,
    symbols,
    term_at,
    walk,
)
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.running_sums import EMPTY, Lowered, Running, plus_offset, summand
from proofs.study.steps import later_terms, moving_terms

EARLIER = BoundVariable("earlier")
MOST_EXTREMES = 2


def signs(lowered: Lowered) -> Iterator[Hint]:
    for sequence in lowered.sequences:
        yield Hint((Rel("<=", ZERO, Term(sequence.name)),))


def monotonicity(conjecture: Conjecture) -> Iterator[Hint]:
    """x[t] against every earlier term, for each sequence that is taken at a computed index."""
    when = Rel("<=", lift(conjecture.recurrence.start), EARLIER), Rel("<=", EARLIER, T)
    accounts = Accounts(conjecture)
    for name in dict.fromkeys(term.name for term in _computed_terms(conjecture)):
        now, before = Term(name), term_at(name, EARLIER)
        yield from (Hint((relation,), when) for relation in _either_way(now, before))
        # A window of a sum is its count times a bound on its terms.
        for bound in _term_bounds(accounts, accounts.sums[now]) if now in accounts.sums else ():
            if not depends_on_index(bound) and bound != ZERO:
                for relation in _either_way(now - before, (T - EARLIER) * bound):
                    yield Hint((relation,), when)


def groups(lowered: Lowered, conjecture: Conjecture) -> Iterator[list[Hint]]:
    accounts = Accounts(conjecture)
    for kind in KINDS:
        with suppress(OutOfWork):
            yield from kind(lowered, accounts)


def _computed_terms(conjecture: Conjecture) -> list[TermAt]:
    relations = (*conjecture.statement, *conjecture.when, *conjecture.recurrence.relations)
    return list(dict.fromkeys(n for n in walk(*map(normal, relations)) if isinstance(n, TermAt)))


def _either_way(a: Expr, b: Expr) -> tuple[Rel, Rel]:
    return Rel("<=", a, b), Rel("<=", b, a)


def _term_bounds(accounts: Accounts, gain: Ratio) -> Iterator[Expr]:
    """The summand with its sequences at their bounds."""
    for values in islice(accounts.extremes(gain), MOST_EXTREMES):
        extreme = gain
        with suppress(OutOfWork):
            for unknown, value in values.items():
                extreme = extreme.at(unknown, value)
            yield accounts.ring.quotient(extreme)


def _late_starts(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """A sum from m waits at 0. Then it lies between integrals, and its count times its terms."""
    ring = accounts.ring
    for running in lowered.sequences:
        step, x = normal(running.step).right, Term(running.name)
        if not isinstance(step, If):
            continue
        first = plus_offset(running.meaning.low, -running.lag - 1)
        if running.meaning.name not in EMPTY:
            yield [Hint((Rel("==", x, running.first.right),), (Rel("<=", T, first),))]
            continue
        yield [Hint((Rel("==", x, EMPTY[running.meaning.name]),), (Rel("<=", T, first),))]
        yield [Hint((Rel(op, ZERO, x),)) for op in ("<", "<=")]
        if running.meaning.name != "sum" or running.ratio != ONE:
            continue
        later, begun = Term(running.name, 1), (Rel("<=", first, T),)
        added = ring.of(step.then - x)
        for gain in _term_bounds(accounts, added):
            # Beside other sums, one of free terms is meant to be compared with those.
            if gain == ZERO or (len(lowered.sequences) > 1 and not ring.is_explicit(added)):
                continue
            counted = (T + 1 - first) * gain
            totals = list(map(ring.quotient, ring.totals(ring.of(gain), first)))
            for side in range(2):
                yield [Hint((_either_way(later, counted)[side],), begun)]
                yield [Hint((_either_way(later, total)[side],), begun) for total in totals[::-1]]


def _fixed_terms(_: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """A monotone sequence stays on one side of its term at m."""
    for term in _computed_terms(accounts.conjecture):
        if not depends_on_index(term):
            relations = _either_way(Term(term.name), term)
            yield [Hint((relation,), (Rel("<=", term.index, T),)) for relation in relations]


def _damped_sums(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """A convolution with factors below 1 is at most the plain sum of the same terms.

    Where the claim begins at t = m, that is wanted only up to there.
    """
    ring, guards = accounts.ring, map(normal, accounts.conjecture.when)
    until = tuple(Rel("<=", T, g.left) for g in guards if g.right == T and symbols(g.left))
    for damped, plain in permutations(lowered.sequences, 2):
        offset = damped.lag - plain.lag
        if damped.ratio != ONE and plain.ratio == ONE and offset >= 0:
            newest = ring.shifted(ring.of(_newest(plain)), offset)
            if (ring.of(_newest(damped)) - newest).is_zero:
                yield from ([Hint((Rel("<=", ZERO, Term(x.name)),))] for x in (damped, plain))
                relations = _either_way(Term(damped.name), Term(plain.name, offset))
                yield [Hint((relation,), until) for relation in relations]


def _means(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """The mean of some terms lies between their minimum and their maximum."""
    for extremum, total in permutations(lowered.sequences, 2):
        own, other = extremum.meaning, total.meaning
        if own.name in EMPTY or other.name != "sum" or own.low != other.low:
            continue
        offset, count = extremum.lag - total.lag, own.high - own.low + 1
        if summand(own, EARLIER) == summand(other, EARLIER):
            scaled = shift(count * Term(extremum.name), max(-offset, 0))
            relations = _either_way(scaled, Term(total.name, max(offset, 0)))
            yield [Hint((relation,)) for relation in relations]


def _supersolutions(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """A bound on a convolution that is made of other sums may obey the convolution's step."""
    conjecture = accounts.conjecture
    for running, claim in product(lowered.sequences, map(normal, conjecture.statement)):
        x, bound = Term(running.name), claim.right
        if running.ratio != ONE and claim.left == x and moving_terms(bound):
            stepped = substitute(running.step.right, {x: bound})
            yield [Hint((Rel("<=", stepped, shift(bound, 1)),), conjecture.when)]


def _moving_averages(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """Under B[t+1] == β·B[t] + a, the term a/(ε + B[t+1]) is at most a gain in log(ε + B)."""
    relations = map(normal, accounts.conjecture.recurrence.step)
    quotients = [node for node in walk(*relations) if isinstance(node, Op) and node.name == "/"]
    for running, quotient in product(lowered.sequences, quotients):
        x, rate, bottom = Term(running.name), running.ratio, quotient.args[1]
        if rate != ONE and not depends_on_index(rate) and moving_terms(bottom) == [x]:
            before, after = (substitute(bottom, {x: value}) for value in (rate * x, shift(x, 1)))
            gain = call("log", after) - call("log", before)
            yield [Hint((Rel("<=", ZERO, x),))]
            yield [Hint((Rel("<=", shift(quotient, 1), gain),))]
            lost = call("log", rate) + call("log", bottom)
            yield [Hint((Rel("<=", lost, call("log", before)),))]


def _growing_bounds(_: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """If u[t] ≤ U[t] and U grows, then Σ c·u ≤ U·Σ c. That serves where the sum bounds u."""
    ring, conjecture = accounts.ring, accounts.conjecture
    bounding = moving_terms(*conjecture.recurrence.always)
    for claim in map(normal, conjecture.statement):
        u, bound = claim.left, claim.right
        if not isinstance(u, Term) or u not in bounding:
            continue
        for weighted, weights in permutations(accounts.sums, 2):
            newest = accounts.sums[weights] * ring.of(shift(u, 1))
            if weighted in bounding and (accounts.sums[weighted] - newest).is_zero:
                yield [Hint((Rel("<=", ZERO, weights),))]
                yield [Hint((Rel("<=", bound, shift(bound, 1)),))]
                yield [Hint((claim, Rel("<=", weighted, weights * bound)))]


def _newest(running: Running) -> Expr:
    return substitute(running.step.right, {Term(running.name): ZERO})


def _squares(lowered: Lowered, accounts: Accounts) -> Iterator[list[Hint]]:
    """Where a step w[t+1] == w[t] − ηv[t] gives the free term v[t], the claim's gap may grow by
    Φ(w[t+1]) − Φ(w[t]), as a regret does with Φ(w) = (w − u)²/(2η)."""
    ring, conjecture = accounts.ring, accounts.conjecture
    given = conjecture.recurrence.step[: -len(lowered.sequences) or None]
    steps = [step for step in map(normal, given) if step.op == "==" and len(later_terms(step)) == 1]
    for claim, step in product(map(normal, conjecture.statement), steps):
        (later,), gap = later_terms(step), ring.of(claim.right - claim.left)
        now, held = Term(later.name), ring.of(0)
        gain = held
        for x in moving_terms(claim):
            match gap.coefficients(ring.variable(x)):
                case [_, weight] if (
                    x.name != now.name
                    and Term(x.name) in accounts.sums
                    and ring.is_explicit(weight)
                ):
                    held += weight * ring.of(Term(x.name))
                    gain += weight * accounts.sums[Term(x.name)]
        for free in (x for x in moving_terms(step) if x.name != later.name):
            if not gain.mentions(ring.variable(free)) or not (value := solve(step, free)):
                continue
            growth = ring.replaced(gain, {free: value})
            potential = ring.replaced(growth, {later: now, now: at(now, accounts.start)})
            if (growth - ring.shifted(potential, 1) + potential).is_zero:
                start = accounts.initially(held)
                yield [Hint((Rel("<=", ring.quotient(potential), ring.quotient(held - start)),))]


KINDS = (
    _late_starts,
    _damped_sums,
    _means,
    _moving_averages,
    _growing_bounds,
    _squares,
    _fixed_terms,
    _supersolutions,
)
"""A lemma about a term at m brings many instances with it, so those come late."""
