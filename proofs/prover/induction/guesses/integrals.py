"""A step that is small against its sequence is a differential equation, which can be integrated."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from proofs.budget import OutOfWork
from proofs.formula.constants import folded
from proofs.formula.tree import (
    ONE,
    ZERO,
    Op,
    Rel,
    T,
    Term,
    call,
    lift,
    shift,
    substitute,
    walk,
    whole_number,
)
from proofs.prover.induction.guesses.balances import Accounts
from proofs.prover.induction.guesses.calculus import power_of
from proofs.prover.induction.guesses.parts import parts
from proofs.prover.induction.guesses.proportions import proportions
from proofs.prover.induction.guesses.sequences import advanced, standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import moving_terms


def self_bounds(conjecture: Conjecture) -> Iterator[Hint]:
    """A sum of ΔA·g(A) is about the integral of g: log A for ΔA/A, and 2√A for ΔA/√A."""
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    for x, clock in product(accounts.sums, advanced(conjecture)):
        if x != clock:
            with suppress(OutOfWork):
                yield from (Hint((r,), when) for r in _self_bounds(accounts, x, clock))


def _self_bounds(accounts: Accounts, x: Term, clock: Term) -> Iterator[Rel]:
    ring = accounts.ring
    gains = [accounts.sums[x]]
    # A clipped term is at most either branch.
    for node in walk(ring.quotient(gains[0])):
        if isinstance(node, Op) and node.name == "min" and node in ring.numbers:
            gains += [gains[0].at(ring.variable(node), ring.of(arg)) for arg in node.args]
    for gain in gains:
        found = [term for term in moving_terms(ring.quotient(gain)) if term.name == clock.name]
        if not found:
            continue
        level = max(found, key=lambda term: term.offset)
        for lag in (0, -1, 1):
            after, before = (Term(clock.name, offset - lag) for offset in (1, 0))
            rise = accounts.running(clock, lag).gain if clock in accounts.sums else None
            density = gain / (rise or ring.of(after - before))
            law = ring.power_law(density, level)
            if not law or not ring.is_steady(ring.of(law.scale + law.power)):
                continue
            if len(line := ring.of(law.base).coefficients(ring.variable(level))) != 2:
                continue
            if not ring.is_steady(line[0]) or after.offset < 1:
                continue
            integral = ring.of(law.integral(substitute(law.base, {level: before}))) / line[1]
            for multiple, back in product((1, 2), (1, 0)):
                with suppress(OutOfWork):
                    value = integral * ring.of(multiple)
                    first = accounts.initially(ring.shifted(ring.of(x) - value, -back))
                    bound = ring.quotient(value + first)
                    if accounts.is_defined(first) and call("log", ZERO) not in walk(bound):
                        yield Rel("<=", x, bound)
                        yield Rel("<=", bound, x)


def inverse_rates(conjecture: Conjecture) -> Iterator[Hint]:
    """x ≤ c/(a + b·t)^p says that x^(−1/p) grows like a line, so x falls by about x^(1+1/p).

    It is for a product whose factor is another sequence, which is first compared with x.
    """
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    ring, branches = accounts.ring, [*parts(conjecture)]
    for claim in (*conjecture.statement, *(r for hint in branches for r in hint.statement)):
        x, bound = normal(claim).left, normal(claim).right
        if not isinstance(x, Term) or x not in accounts.products or moving_terms(bound):
            continue
        with suppress(OutOfWork):
            law = ring.power_law(ring.of(bound), T)
            p = law and whole_number(ring.tidy(-law.power))
            if not law or not p or p < 2 or ring.is_explicit(accounts.products[x]):
                continue
            if len(line := ring.of(law.base).coefficients(ring.variable(T))) != 2:
                continue
            later, root = shift(x, 1), lift(Fraction(1, p))
            speed = ring.quotient((ring.of(p) * line[1]) ** p / ring.of(law.scale))
            fall = Rel("<=", speed * later * x**p, (x - later) ** p)
            growth = Rel("<=", law.base / power_of(law.scale, root), power_of(x, -root))
            yield from proportions(conjecture)
            yield from (Hint((relation,), when) for relation in (fall, growth))
            yield from branches


def reciprocals(conjecture: Conjecture) -> Iterator[Hint]:
    """If x falls by c·x^(1+p) in a step, then x^−p gains p·c."""
    when, accounts = standing_conditions(conjecture), Accounts(conjecture)
    for step, x in product(accounts.steps, advanced(conjecture)):
        with suppress(OutOfWork):
            for relation in _reciprocals(accounts, step, x):
                yield Hint((relation,), when)
                yield Hint((relation,), (*when, Rel(">", x, ZERO)))


def _reciprocals(accounts: Accounts, step: Rel, x: Term) -> Iterator[Rel]:
    ring, later = accounts.ring, shift(x, 1)
    fall = ring.of(step.left - step.right + x - later)
    implicit = later in walk(ring.quotient(fall))
    law = ring.power_law(fall, later if implicit else x)
    if not law or law.base not in (x, later) or x in walk(law.scale) or law.power == ONE:
        return
    p = ring.tidy(law.power - 1)
    inverse = ring.of(1 / power_of(x, p))
    for total in accounts.summed(ring.of(p * law.scale)):
        elapsed = ring.shifted(total, -1)
        if not accounts.is_defined(elapsed):
            continue
        first = accounts.initially(inverse)
        if not implicit:
            yield Rel("<=", ring.quotient(first) + ring.quotient(elapsed), ring.quotient(inverse))
        elif ring.is_steady(rate := ring.of(p * law.scale)):
            # An implicit step is slower while x is large, but then it shrinks x by a fixed factor.
            shrunk = call("log", ring.quotient(accounts.initially(ring.of(x))) / x)
            yield Rel(
                "<=",
                ring.quotient(elapsed / rate),
                folded(p * shrunk) + ring.quotient(inverse / rate),
            )
