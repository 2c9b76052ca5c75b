"""Relations whose sides a choice makes equal. No ball can show that, but an identity does."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import prod

from proofs.budget import OutOfWork
from proofs.certificate.counterexample import Choice, Zero
from proofs.formula.ratio import Ratio, Ring, is_arithmetic, ratio_of
from proofs.formula.tree import (
    Expr,
    If,
    Named,
    Num,
    Op,
    Rel,
    expand,
    substitute,
    walk,
    whole_number,
)

MAX_FACTORS = 5000
MAX_JOINED = 3
"""How many choices may tie a relation together."""


def tied(relation: Rel, choices: Sequence[Choice]) -> bool:
    """Whether the relation holds by equality, wherever its sides and the choices are defined."""
    if relation.op in ("<", ">"):
        return False
    return any(_equates(c, relation) for c in choices) or _equate(tuple(choices), relation)


def restates(relation: Rel, choice: Choice) -> bool:
    """Whether its sides are the leaf and the value. It then holds once the choice is made."""
    sides = (choice.leaf, choice.value), (choice.value, choice.leaf)
    return relation.op not in ("<", ">") and (relation.left, relation.right) in sides


@lru_cache(maxsize=1024)
def _equates(choice: Choice, relation: Rel) -> bool:
    leaf, value = choice.leaf, choice.value
    if restates(relation, choice):
        return True
    if leaf not in walk(relation):
        return False
    gap = expand(relation.left - relation.right)
    if isinstance(value, Zero):
        zeros = [gap - expand(value.formula), gap + expand(value.formula)]
    else:
        zeros = [substitute(gap, {leaf: expand(value)})]
    # The coefficients are first left unexpanded, which is nearly always enough.
    ways = set(_coefficients(gap, leaf)), set[Expr]()
    return any(_vanishes(zero, closed) for closed in ways for zero in zeros)


@lru_cache(maxsize=1024)
def _equate(choices: tuple[Choice, ...], relation: Rel) -> bool:
    """Whether the last few choices that it mentions do so together."""
    gap, used = expand(relation.left - relation.right), 0
    for choice in reversed(choices):
        if used < MAX_JOINED and isinstance(choice.value, Expr) and choice.leaf in walk(gap):
            value = expand(choice.value)
            if prod(sum(1 for _ in walk(x)) for x in (gap, value)) > 100 * MAX_FACTORS:
                break
            gap, used = substitute(gap, {choice.leaf: value}), used + 1
            if used > 1 and _vanishes(gap, ()):
                return True
    return False


def _vanishes(formula: Expr, closed: Collection[Expr]) -> bool:
    """Whether it is the zero rational function, perhaps given the square of one root in it."""
    ring = Ring()
    variables: dict[Expr, Ratio] = {}

    def atom(expr: Expr) -> Ratio:
        if isinstance(expr, Num):
            return Ratio(ring.constant(expr.value), ring.one)
        if expr not in variables and len(variables) == len(ring.generators):
            raise OutOfWork
        if expr not in variables:
            variables[expr] = Ratio(ring.generators[len(variables)], ring.one)
        return variables[expr]

    def ratio(expr: Expr) -> Ratio:
        if _factors(expr := _sealed(expr, closed)) > MAX_FACTORS:
            raise OutOfWork
        return ratio_of(expr, atom)

    with suppress(OutOfWork):
        if (whole := ratio(formula)).is_zero:
            return True
        for root, variable in list(variables.items()):
            zero = (square := _square(root)) and variable**2 - ratio(square)
            if zero and (whole.top % zero.top).is_zero():
                return True
    return False


def _operands(expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Op) and is_arithmetic(expr) else ()


def _coefficients(expr: Expr, leaf: Expr) -> Iterator[Expr]:
    """The largest calculations that do not mention the leaf, without their signs."""
    if leaf in walk(expr) or (isinstance(expr, Op) and expr.name == "neg"):
        for operand in _operands(expr):
            yield from _coefficients(operand, leaf)
    elif _operands(expr):
        yield expr


def _sealed(expr: Expr, closed: Collection[Expr]) -> Expr:
    """Arithmetic does not look inside an abbreviation."""
    if expr in closed:
        return Named("", expr)
    if isinstance(expr, Op) and is_arithmetic(expr):
        return Op(expr.name, tuple(_sealed(operand, closed) for operand in expr.args))
    return expr


def _factors(expr: Expr) -> int:
    """Its length with the powers written out, which bounds the numbers in its expansion."""
    if isinstance(expr, Op) and expr.name == "^" and is_arithmetic(expr):
        return max(abs(whole_number(expr.args[1]) or 0), 1) * _factors(expr.args[0])
    return sum(map(_factors, _operands(expr))) or 1


def _square(root: Expr) -> Expr | None:
    match root:
        case Op("sqrt", (inner,)):
            return inner
        case If(_, plus, Op("neg", (minus,))) if plus == minus:
            return _square(plus)
    return None
