"""The last step of a rate whose step size is the least of several candidates."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from proofs.budget import OutOfWork
from proofs.formula.constants import folded, joined, summands
from proofs.formula.equations import solve
from proofs.formula.measures import measure
from proofs.formula.tree import ZERO, Expr, Op, Rel, T, depends_on_index, lift, substitute, walk
from proofs.prover.facts.samples import leaves_of
from proofs.prover.induction.guesses.calculus import Calculus
from proofs.prover.induction.guesses.sequences import standing_conditions
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import Hint
from proofs.study.steps import moving_terms


def tunings(conjecture: Conjecture, invariant: Hint) -> Iterator[Hint]:
    """The rate that the invariant gives at the horizon, bounded one power of the step at a time."""
    when, ring = standing_conditions(conjecture), Calculus()
    claim, known = normal(conjecture.statement[0]), normal(invariant.statement[0])
    steps = [node for node in walk(known) if _is_minimum(node) and not depends_on_index(node)]
    if not steps or depends_on_index(claim.right) or (rate := _rate(conjecture, known)) is None:
        return
    with suppress(OutOfWork):
        step, value = steps[0], ring.of(rate)
        assert isinstance(step, Expr)
        if not ring.is_steady(value):
            return
        wanted = [part for sign, part in summands(claim.right) if sign == "+"]
        for piece in ring.pieces(value, [x := ring.variable(step)]):
            options = [ring.quotient(piece.at(x, ring.of(c))) for c in _candidates(step)]
            matches = [_as_multiple(option, wanted) for option in options]
            if piece.bottom.degrees()[x] > 0:
                # 1/min(a, b) ≤ 1/a + 1/b
                bound = joined("+", [m or o for m, o in zip(matches, options, strict=True)])
                yield Hint((Rel("<=", ring.quotient(piece), bound),), when)
            elif piece.mentions(x) and (match := next(filter(None, matches), None)):
                yield Hint((Rel("<=", ring.quotient(piece), match),), when)
        yield Hint((Rel(claim.op, ring.quotient(value), claim.right),), when)


def _rate(conjecture: Conjecture, known: Rel) -> Expr | None:
    """The claim's left side, where the invariant is tight and its other terms are zero."""
    left = normal(conjecture.statement[0]).left
    own = moving_terms(left)
    if not own or (allowed := solve(known, own[0])) is None:
        return None
    rate = substitute(left, {own[0]: allowed})
    rate = substitute(rate, dict.fromkeys(moving_terms(rate), ZERO))
    horizons = [g.right for g in conjecture.when if g.op == "==" and g.left == T]
    return substitute(rate, {T: horizons[0]}) if horizons else rate


def _is_minimum(node: Expr | Rel) -> bool:
    return isinstance(node, Op) and node.name == "min"


def _candidates(step: Expr) -> list[Expr]:
    if isinstance(step, Op) and _is_minimum(step):
        return [candidate for arg in step.args for candidate in _candidates(arg)]
    return [step]


def _as_multiple(value: Expr, formulas: list[Expr]) -> Expr | None:
    """The value as a rational multiple of one of the formulas, judging by a few points."""
    random = np.random.default_rng(0)
    point = {leaf: random.uniform(1, 2, 4) for leaf in leaves_of(value, *formulas)}
    for formula in formulas:
        ratios = np.atleast_1d(measure(value / formula, point)[0])
        if np.isfinite(ratios).all():
            multiple = Fraction(ratios[0]).limit_denominator(1000)
            if np.allclose(ratios, float(multiple), rtol=1e-9, atol=0):
                return folded(lift(multiple) * formula)
    return None
