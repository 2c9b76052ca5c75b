"""From knobs to an instance: for a batch in floats, and for one candidate exactly."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpq

from numerics.arithmetic.exact import fraction, rational
from numerics.arithmetic.intervals import Interval
from numerics.instances.replay.enclosure import Enclosed, NoSuchValue
from numerics.instances.replay.interpreter import Scalar, Spot
from numerics.instances.replay.run import ExactRun, TermIsRandom
from numerics.instances.search.family import InstanceFamily
from numerics.instances.search.floats import ROUNDING, FloatRun
from numerics.instances.search.knobs import (
    HALF_FIRST,
    LENGTH,
    ONE_FIRST,
    SHARE,
    SIGNED,
    SIZE,
    KnobRange,
    Knobs,
    KnobTable,
)
from numerics.instances.search.members import Casting, Rounding
from numerics.instances.search.outline import Boundary, FreeNumber, TheoremOutline
from numerics.instances.search.rules import rules_of
from numerics.refutation.replay.ranges import Unsure
from proofs.budget import Budget
from proofs.certificate.instance import (
    Cast,
    Member,
    Noise,
    Piecewise,
    RandomFunction,
    Separable,
    VectorInstance,
)
from proofs.checker import Rejected
from proofs.formula.constants import neat
from proofs.formula.equations import difference
from proofs.formula.rationals import rational_value
from proofs.formula.tree import (
    Expr,
    If,
    Num,
    Op,
    Sym,
    depends_on_index,
    expand,
    lift,
    rewrite,
    substitute,
)

FAR = Fraction(10**30)
"""Stands for no bound."""
NUDGE = Fraction(1, 1024)
NO_VALUE = (NoSuchValue, Unsure, Rejected, TermIsRandom)


def float_run(outline: TheoremOutline, family: InstanceFamily, table: KnobTable) -> FloatRun:
    """The runs of all candidates, with the hypotheses that hold once already tested."""
    run = FloatRun(rules_of(outline, family).agenda, _empty(family), table.size, family.draws)
    draft = InstanceDraft(outline, family, run, table, lambda x, _: x)
    for condition in draft.conditions:
        run.valid &= condition >= -ROUNDING
    for relation in outline.once:
        run.suppose(relation, outline.start)
    return run


def exact_instance(
    outline: TheoremOutline, family: InstanceFamily, knobs: Mapping[str, Fraction], slack: Fraction
) -> VectorInstance:
    """An irrational bound gives way to the simplest rational within about this share of it."""

    def rounded(x: Scalar, side: int) -> fmpq:
        if not isinstance(x, Enclosed):
            return fmpq(x)
        end = x.range.end(side)
        return Interval(*sorted([end, end + side * abs(end) * rational(slack)])).middle()

    def knob(name: str, scale: KnobRange) -> fmpq:
        return rational(knobs.get(name, scale.simple[0]))

    rules = rules_of(outline, family)
    run = ExactRun(rules.agenda, VectorInstance(_empty(family), {}, {}), Budget())
    draft = InstanceDraft(outline, family, run, knob, rounded)
    numbers: dict[Expr, Expr] = {
        Sym(name): Num(fraction(knob(name, scale))) for name, scale in rules.knobs.items()
    }

    def simplest(formula: Expr, value: Scalar = None) -> Expr:
        formula = neat(rewrite(substitute(expand(formula), numbers), _branch_taken))
        if value is None and not depends_on_index(formula):
            value = run.sure(formula, outline.start)
        return Num(fraction(value)) if isinstance(value, fmpq) else formula

    cast = run.cast.mapped(lambda x: fraction(fmpq(x)))
    members = {name: _tidied(member) for name, member in cast.members.items()}
    noises = {name: tuple(_tidied_laws(laws)) for name, laws in cast.noises.items()}
    values = {leaf: simplest(*pair) for leaf, pair in draft.values.items()}
    formulas = {term: simplest(formula) for term, formula in rules.formulas.items()}
    return VectorInstance(replace(cast, members=members, noises=noises), values, formulas)


def _branch_taken(node: Expr) -> Expr:
    """The formula for a root asks for the sign of a coefficient, which is often a number."""
    if isinstance(node, If) and node.condition.op == ">=":
        gap = rational_value(node.condition.left - node.condition.right)
        return node if gap is None else node.then if gap >= 0 else node.otherwise
    return node


def _empty(family: InstanceFamily) -> Cast[Any]:
    return Cast(family.dimension, {}, {}, {}, {})


class InstanceDraft:
    """Gives a run, which begins with nothing, all that an instance chooses."""

    def __init__(
        self,
        outline: TheoremOutline,
        family: InstanceFamily,
        run: FloatRun | ExactRun,
        knob: Knobs,
        rounded: Rounding,
    ) -> None:
        self.outline, self.family, self.run = outline, family, run
        self.knob, self.rounded, self.spot = knob, rounded, Spot(outline.start)
        self.values: dict[Expr, tuple[Expr, Scalar]] = {}
        """Each with a formula, which is kept only where the value is irrational."""
        rules = rules_of(outline, family)
        run.parameters |= {name: knob(name, scale) for name, scale in rules.knobs.items()}
        for term, formula in rules.formulas.items():
            if term.name not in rules.agenda.steps:
                run.rules[term.name] = term.offset, formula
        for name, whole in outline.index_values(family.horizons).items():
            self._give(Sym(name), lift(whole), run.arithmetic.number(Fraction(whole)))
        for unknown in outline.early:
            self._choose(unknown)
        casting = Casting(run, family, knob, rounded)
        cast: Any = run.cast
        cast.members.update(casting.members())
        cast.points.update(casting.points())
        casting.test_optima()
        cast.picks.update(casting.picks())
        cast.noises.update(casting.noises())
        self.conditions = casting.conditions
        for unknown in outline.late:
            self._choose(unknown)
        for leaf, formula in rules.firsts.items():
            if leaf not in self.values:
                self._give(leaf, formula, run.value(formula, self.spot))

    def _give(self, leaf: Expr, formula: Expr, value: Scalar) -> None:
        self.values[leaf] = formula, value
        self.run.give(leaf, value)

    def _value(self, formula: Expr, otherwise: Scalar) -> Scalar:
        try:
            value = self.run.value(formula, self.spot)
        except NO_VALUE:
            return otherwise
        if isinstance(self.run, FloatRun):
            return (
                otherwise if np.ndim(value) > 1 else np.where(np.isfinite(value), value, otherwise)
            )
        return value

    def _choose(self, unknown: FreeNumber) -> None:
        leaf, a, zero = unknown.leaf, self.run.arithmetic, self.run.zero
        key = leaf.name if isinstance(leaf, Sym) else f"{leaf.name}[{leaf.offset}]"
        if equations := [x.value for x in unknown.boundaries if x.side == "=="]:
            self._give(leaf, equations[-1], self._value(equations[-1], zero))
            return
        far = a.number(FAR)
        low = reduce(a.maximum, (self._bound(leaf, x, -1) for x in unknown.boundaries), -far)
        high = reduce(a.minimum, (self._bound(leaf, x, 1) for x in unknown.boundaries), far)
        sides = {x.side for x in unknown.boundaries}
        strict = {x.side for x in unknown.boundaries if x.relation.op in ("<", ">")}
        has_low, has_high = a.positive(low + far), a.positive(far - high)
        is_open = all(x.relation.op in ("<", ">") for x in unknown.boundaries)
        gap = self.knob(f"{key}.gap", LENGTH if is_open else SIZE) if sides else zero
        value = low + gap
        if sides != {">="}:
            usual = SIGNED if leaf in self.outline.levels else ONE_FIRST
            free = self.knob(key, usual) if not sides or None in sides else zero
            value = a.choose(has_low, value, free)
        if sides - {">="}:
            share = self.knob(f"{key}.share", HALF_FIRST if strict - {">="} else SHARE)
            lower = a.choose(has_low, low, a.choose(a.positive(high), zero, high - gap))
            value = a.choose(has_high, lower * (1 - share) + high * share, value)
        if leaf.name in self.outline.conjecture.integers:
            value = -a.floor(-value)
        self._give(leaf, leaf, value)

    def _bound(self, leaf: Expr, boundary: Boundary, side: int) -> Scalar:
        """The bound that a relation sets on this side, or else one that is far away."""
        a = self.run.arithmetic
        far = a.number(FAR * side)
        if boundary.side not in (None, "<=" if side > 0 else ">="):
            return far
        value = self.rounded(self._value(boundary.value, far), -side)
        if boundary.side:
            return value
        nudge = (Op("abs", (boundary.value,)) + NUDGE) * (NUDGE * side)
        beyond = substitute(difference(boundary.relation), {leaf: boundary.value + nudge})
        excess = self._value(beyond, self.run.zero)
        return a.choose(a.positive(self.rounded(excess, 1)), value, far)


def _tidied(member: Member[Fraction]) -> Member[Fraction]:
    """Without knots between equal pieces or outside the domain, and without equal outcomes."""
    if isinstance(member, Separable):
        return _tidied_function(member)
    if isinstance(member, RandomFunction):
        outcomes = _gathered([(p, _tidied_function(f)) for p, f in member.outcomes])
        return RandomFunction(outcomes)
    return member


def _tidied_function(member: Separable[Fraction]) -> Separable[Fraction]:
    is_turned = any(axis[k] != 1 for k, axis in enumerate(member.axes))
    return Separable(tuple(map(_tidied_curve, member.curves)), member.axes * is_turned)


def _tidied_curve(curve: Piecewise[Fraction]) -> Piecewise[Fraction]:
    pieces, knots = [curve.pieces[0]], list[Fraction]()
    for knot, piece in zip(curve.knots, curve.pieces[1:], strict=True):
        if curve.low is not None and knot <= curve.low:
            pieces = [piece]
        elif piece != pieces[-1] and (curve.high is None or knot < curve.high):
            pieces.append(piece)
            knots.append(knot)
    return replace(curve, pieces=tuple(pieces), knots=tuple(knots))


def _tidied_laws(laws: tuple[Noise[Fraction], ...]) -> Iterator[Noise[Fraction]]:
    tidy = [
        Noise(_gathered(x.outcomes), x.signed and any(any(c) for _, c in x.outcomes), x.until)
        for x in laws
    ]
    for noise, following in zip(tidy, [*tidy[1:], None], strict=True):
        if following is None or replace(noise, until=following.until) != following:
            yield noise


def _gathered(outcomes: Any) -> Any:
    chances: dict[Any, Fraction] = {}
    for p, outcome in outcomes:
        chances[outcome] = chances.get(outcome, 0) + p
    return tuple((p, outcome) for outcome, p in chances.items())
