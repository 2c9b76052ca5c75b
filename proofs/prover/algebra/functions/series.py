"""Rational bounds on exp and log of a rational: the checker sums the series of exp."""

from __future__ import annotations

from fractions import Fraction

from proofs.certificate.proof import ByExpSeries, Fact, ProductOf, Scaled, SumOf
from proofs.checker.series import MOST_BITS
from proofs.formula.tree import ONE, ZERO, Expr, Rel, call, lift
from proofs.prover.algebra.functions.decimals import MP, between, real
from proofs.prover.facts.known import Sign, algebra, lemma
from proofs.prover.facts.store import UnmetCondition

LARGEST_EXPONENT = 400
"""Up to here, the terms that the checker sums give more than 100 digits."""


def _compared(a: Expr | Fraction, op: Sign, b: Expr | Fraction, gap: Fraction) -> Fact:
    """A relation between two formulas whose difference is the number `gap`."""
    return algebra(Rel(op, lift(a), lift(b)), gap)


def positive_number(number: Fraction) -> Fact:
    return _compared(ZERO, "<", number, number)


def bound_exponential(x: Fraction, bound: Fraction) -> Fact:
    """`bound <= exp(x)` or `exp(x) <= bound`. The bound must be positive, and not exp(x)."""
    if abs(x) > LARGEST_EXPONENT or max(abs(x.numerator), x.denominator).bit_length() > MOST_BITS:
        raise UnmetCondition(Rel("<=", lift(abs(x)), lift(LARGEST_EXPONENT)))
    value, below = call("exp", x), real(bound) < MP.exp(real(x))
    sides = (lift(bound), value) if below else (value, lift(bound))
    if x >= 0:
        return algebra(Rel("<=", *sides), Fact(Rel("<", *sides), ByExpSeries()))
    # exp(x)·exp(−x) = 1, so a bound on one is a bound on the other.
    inverse = between(1 / real(bound), MP.exp(-real(x)))
    one, product = call("exp", ZERO), value * call("exp", -x)
    opposite = _compared(ZERO, "==", lift(x) + lift(-x), Fraction(0))
    is_one = lemma("exp_zero", Rel("==", one, ONE), _compared(ZERO, "==", ZERO, Fraction(0)))
    parts = (
        ProductOf((lemma("exp_positive", Rel("<", ZERO, value)), bound_exponential(-x, inverse))),
        Scaled(ONE if below else -ONE, lemma("exp_sum", Rel("==", one, product), opposite)),
        Scaled(-ONE if below else ONE, is_one),
        abs(inverse * bound - 1),
    )
    return algebra(Rel("<=", *sides), SumOf(parts), inverse)


def logarithms(order: Fact, positive: Fact) -> Fact:
    """log(a) ≤ log(b), from a ≤ b and 0 < a."""
    sides = (call("log", side) for side in (order.claim.left, order.claim.right))
    return lemma("log_monotone", Rel("<=", *sides), positive, order)


def bound_logarithm(x: Fraction, bound: Fraction) -> Fact:
    """`bound <= log(x)` or `log(x) <= bound`, from the same for exp(bound) and x."""
    power, order = call("exp", bound), bound_exponential(bound, x)
    inverse = lemma("log_exp", Rel("==", call("log", power), lift(bound)))
    if order.claim.left == power:
        monotone = logarithms(order, lemma("exp_positive", Rel("<", ZERO, power)))
        term = SumOf((monotone, Scaled(-ONE, inverse)))
        return algebra(Rel("<=", lift(bound), call("log", x)), term)
    term = SumOf((logarithms(order, positive_number(x)), inverse))
    return algebra(Rel("<=", call("log", x), lift(bound)), term)
