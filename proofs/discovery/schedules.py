"""The best step size: for one step in closed form, and within a family as t grows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from proofs.claims.conjectures import assumptions_of, recurrence_of
from proofs.derivation import derive
from proofs.derivation.optimal import free_sequence, stated_optimum
from proofs.discovery.approach import zeros
from proofs.discovery.expansion import Expansion, arbitrary_constants
from proofs.discovery.motion import SIDES, limits
from proofs.discovery.regimes import Regime
from proofs.discovery.region import plain
from proofs.discovery.solving import isolate
from proofs.discovery.tightness import OBSTACLES
from proofs.formula.tree import Expr, Rel, Sym, Term, call, expand, substitute
from proofs.prover import holds
from proofs.prover.hypotheses import normal
from proofs.study.conjecture import Conjecture
from proofs.study.model import StepRule, Study


@dataclass(frozen=True)
class BestStep:
    sequence: str
    formula: Expr
    rule: StepRule
    """What a claim's `step` must say to mean it."""
    optimality: Rel
    """No step size gives a smaller next term. It is a claim for any steps."""


def best_step(study: Study) -> BestStep | None:
    """The step size that minimises the next term, within the limits that `always` sets."""
    if study.recurrence is None:
        optimum = derive(study).formulas.get("eta_optimal")
        if not isinstance(optimum, Expr):
            return None
        name, run = "eta", recurrence_of(study, "any")
        update = next(r for r in run.step if r.left == Term("Y", 1)).right
    else:
        free, vertex = free_sequence(study.recurrence), stated_optimum(study, study.recurrence)
        if free is None or vertex is None:
            return None
        name, run, optimum = free, study.recurrence, vertex.step
        update = run.step[0].ascending().right
    formula, assume = optimum, assumptions_of(study, *run.relations)
    for side, clip in zip(SIDES, ("min", "max"), strict=True):
        for limit in limits(run.always, Term(name), side):
            within = Conjecture(name, (Rel(side, formula, limit),), (), assume, study.integers, run)
            formula = formula if holds(within) else call(clip, formula, limit)
    return _described(name, formula, "optimal" if formula == optimum else formula, update)


def _described(name: str, formula: Expr, rule: StepRule, update: Expr) -> BestStep:
    least = substitute(expand(update), {Term(name): formula})
    return BestStep(name, formula, rule, Rel("<=", least, update))


@dataclass(frozen=True)
class BestMember:
    value: Expr
    regime: Regime[Expansion]
    optimality: Rel
    """No other value in the regime gives a smaller leading term."""


def best_members(
    conjecture: Conjecture, regimes: list[Regime[Expansion]], unknown: Sym
) -> Iterator[BestMember]:
    """Values at which the leading term is least, in the regimes where it decays fastest."""
    for regime in sorted((r for r in regimes if not r.region.pinned), key=_slowness):
        region = regime.region
        if regime.result is None:
            continue
        (coefficient, scale), c = regime.result.terms[0], region.scalar(unknown)
        measures = (scale.rate**2, scale.power, coefficient)
        cost = next((measure for measure in measures if measure.has(c)), None)
        if cost is None or arbitrary_constants(region.written(cost)):
            continue
        edges = (isolate(r, unknown) for r in conjecture.assume if r.op not in ("<", ">"))
        for value in (*zeros(cost.diff(c), c), *map(region.scalar, filter(None, edges))):
            with suppress(*OBSTACLES):
                best, least = region.formula(value), region.formula(cost.subs(c, value))
                there = [
                    substitute(r, {unknown: best}) for r in (*conjecture.assume, *region.conditions)
                ]
                allowed = all(region.cloud.share(normal(relation)) > 0.95 for relation in there)
                if allowed and region.nonnegative(region.written(cost) - least):
                    yield BestMember(best, regime, Rel(">=", region.formula(cost), least))
        return


def _slowness(regime: Regime[Expansion]) -> tuple[float, float]:
    """The typical rate and power of the leading term."""
    if regime.result is None:
        return math.inf, math.inf
    scale, region = regime.result.terms[0][1], regime.region
    rate, power = (
        float(np.nanmedian(region.cloud.values(plain(region.written(part)))))
        for part in (scale.rate**2, scale.power)
    )
    return rate, power
