"""`sup` and `inf` of a random scalar: the least bounds that hold almost surely."""

from __future__ import annotations

from proofs.derivation.sample import Sample
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ONE, ZERO, Expr, If, Rel, call, fold
from proofs.laws import Law
from proofs.laws.conditions import Facts
from proofs.symbolic import Scalar, from_sympy, grouped, simplest, tidy


class Unbounded(InputError):
    """A random variable has no finite bound on the side asked for."""


def extreme(value: Scalar, sample: Sample, facts: Facts, *, upper: bool) -> Expr:
    """Independent variables reach their ends together, so an affine function goes term by term."""
    summands = []
    for part, coefficient in grouped(value, sample.variables(value)).items():
        slope = from_sympy(simplest(coefficient))
        if part == 1 or slope == ZERO:
            summands += [slope] if slope != ZERO else []
            continue
        if not (part.is_Symbol and part.name in sample.scalars):
            raise InputError(
                f"`sup` and `inf` take a sum of multiples of random scalars, and "
                f"`{text(from_sympy(part))}` is not one: bound each variable on its own"
            )
        sides = [upper, not upper]
        if facts.imply(Rel(">=", slope, ZERO)):
            sides = [upper]
        elif facts.imply(Rel("<=", slope, ZERO)):
            sides = [not upper]
        ends = [_end(part.name, sample.scalars[part.name], facts, upper=side) for side in sides]
        summands.append(_outermost([e if slope == ONE else slope * e for e in ends], upper=upper))
    return fold(Expr.__add__, summands) if summands else ZERO


def _end(name: str, law: Law, facts: Facts, *, upper: bool) -> Expr:
    sure, possible = [], []
    for piece in law.support(facts):
        end, present = piece.high if upper else piece.low, Rel(">", piece.weight, ZERO)
        certain = facts.imply(present)
        if not certain and facts.imply(Rel("<=", piece.weight, ZERO)):
            continue
        if end is None:
            side = "above" if upper else "below"
            raise Unbounded(f"`{name}` is not bounded {side}: use its moments, or a bounded law")
        if certain:
            sure.append(tidy(end))
        else:
            possible.append((present, tidy(end)))
    # A part of weight 0 does not count: there, a value that cannot be the outermost stands in.
    stand_in = sure[0] if sure else _outermost([end for _, end in possible], upper=not upper)
    return _outermost([*sure, *(If(test, end, stand_in) for test, end in possible)], upper=upper)


def _outermost(values: list[Expr], *, upper: bool) -> Expr:
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else call("max" if upper else "min", *distinct)
