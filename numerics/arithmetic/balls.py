"""Arb ball arithmetic for programs. NaN stands for "undefined, or not known to be defined"."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from threading import RLock

from flint import arb, ctx, fmpq

from proofs.formula.operators import OPERATORS, Arithmetic
from proofs.formula.program import Frame, Program
from proofs.formula.tree import Expr, Sym

NAN, FALSE, TRUE = arb.nan(), arb(0), arb(1)
LONGEST_EXACT_BINOMIAL = 200

# python-flint has one precision for the whole process, and executors may run tasks on threads.
_PRECISION_LOCK = RLock()

_ARGUMENTS: tuple[Expr, ...] = Sym("first"), Sym("second")
_CONDITIONS = Program()
_DOMAINS = {
    name: [[*map(_CONDITIONS.add, case)] for case in row.domain(*_ARGUMENTS[: row.arity])]
    for name, row in OPERATORS.items()
    if row.domain
}


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at this precision, and put the caller's back afterwards."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def rising(first: int = 128, last: int = 8192) -> Iterator[int]:
    """The precisions to try in turn, in bits."""
    while first < last:
        yield first
        first *= 4
    yield last


def ball(value: Fraction | int) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def truth(value: arb) -> bool | None:
    """Read the register of a relation."""
    return None if value.is_nan() else not value.is_zero()


def outside_domain(op: str, args: list[arb]) -> bool:
    """Whether the operation is undefined at every point of its arguments."""
    if op not in _DOMAINS:
        return False
    frame = Frame(_CONDITIONS, BALLS, dict(zip(_ARGUMENTS, args, strict=False)).__getitem__)
    return all(any(frame.value(test).is_zero() for test in case) for case in _DOMAINS[op])


def _divide(x: arb, y: arb) -> arb:
    return x / y if y > FALSE or y < FALSE else NAN


def _power(base: arb, exponent: arb) -> arb:
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if base > 0 or (base < 0 and exponent.is_integer()):
        return base**exponent
    if exponent.is_zero():
        return TRUE
    if exponent > 0 and (base >= 0 or exponent.is_integer()):
        return FALSE if base.is_zero() else arb(0, (base.abs_upper() ** exponent).abs_upper())
    return NAN


def _is_count(n: arb) -> bool:
    return bool(n.is_integer() and FALSE <= n < 2**63)


def _factorial(n: arb) -> arb:
    return arb.fac_ui(int(n.fmpq().p)) if _is_count(n) else NAN


def _binomial(top: arb, bottom: arb) -> arb:
    if not (_is_count(top) and _is_count(bottom)):
        return NAN
    n, k = int(top.fmpq().p), int(bottom.fmpq().p)
    if k > n:
        return FALSE
    if min(k, n - k) <= LONGEST_EXACT_BINOMIAL:
        return arb(math.comb(n, k))
    return arb.fac_ui(n) / (arb.fac_ui(k) * arb.fac_ui(n - k))


def _choose(condition: arb, then: arb, otherwise: arb) -> arb:
    return NAN if condition.is_nan() else otherwise if condition.is_zero() else then


# Arb's comparisons are true only when they are certain, so each test asks both ways.
BALLS = Arithmetic[arb](
    number=ball,
    add=operator.add,
    subtract=operator.sub,
    negate=operator.neg,
    multiply=operator.mul,
    divide=_divide,
    power=_power,
    sqrt=arb.sqrt,
    log=lambda x: x.log() if x > FALSE else NAN,
    exp=arb.exp,
    absolute=operator.abs,
    minimum=arb.min,
    maximum=arb.max,
    floor=arb.floor,
    factorial=_factorial,
    binomial=_binomial,
    times_pi=lambda x: arb.pi() * x,
    vanish=lambda x: NAN if x.is_nan() else FALSE,
    positive=lambda x: TRUE if x > FALSE else FALSE if x <= FALSE else NAN,
    nonnegative=lambda x: TRUE if x >= FALSE else FALSE if x < FALSE else NAN,
    zero=lambda x: TRUE if x.is_zero() else FALSE if x > FALSE or x < FALSE else NAN,
    choose=_choose,
)
OPERATIONS = BALLS.operations
