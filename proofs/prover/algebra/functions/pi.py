"""π: a variable between decimals."""

from __future__ import annotations

from fractions import Fraction

from proofs.certificate.proof import ByPiSeries, Fact
from proofs.formula.tree import PI, Op, Rel, lift
from proofs.prover.algebra.context import Context
from proofs.prover.algebra.functions.decimals import USUAL_PLACES, beside, value_of


def rewrite(context: Context, atom: Op) -> bool:
    return False


def define(context: Context, atom: Op) -> None:
    for places in (10, *USUAL_PLACES):
        low, high = beside(value_of(PI), places)
        context.learn(bound_by(low, below=True))
        context.learn(bound_by(high, below=False))


def bound(context: Context, atom: Op) -> None:
    """The bounds are there from the start."""


def bound_by(end: Fraction, *, below: bool) -> Fact:
    return Fact(Rel("<", lift(end), PI) if below else Rel("<", PI, lift(end)), ByPiSeries())
