"""The best step size: for one step in closed form, and within a family as t grows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from proofs.claims.conjectures import assumptions_of, recurrence_of
from proofs.derivation import derive
from proofs.derivation.optimal import free_sequence, stated_optimum
from proofs.discovery.answer import Asymptotics, OptimalStep, Schedule
from proofs.discovery.asymptotics.approach import zeros
from proofs.discovery.asymptotics.arbitrary import arbitrary_constants
from proofs.discovery.asymptotics.expansion import GrowthExpansion, expansion_regimes
from proofs.discovery.asymptotics.motion import (
    SIDES,
    about_sequences,
    limits,
    main_sequence,
    motions,
)
from proofs.discovery.asymptotics.regimes import Regime
from proofs.discovery.asymptotics.region import Unsupported, plain
from proofs.discovery.asymptotics.tightness import OBSTACLES
from proofs.discovery.bounds import BoundSearch, described
from proofs.discovery.claim_text import as_pasted
from proofs.discovery.template import Template
from proofs.discovery.workbench import Workbench
from proofs.errors import InputError, argument
from proofs.formula.equations import guess_solution
from proofs.formula.tree import (
    ZERO,
    Expr,
    Named,
    Rel,
    Sym,
    Term,
    call,
    expand,
    substitute,
    symbols,
    walk,
)
from proofs.language.names import suggestion
from proofs.prover import holds
from proofs.prover.induction.hypotheses import normal
from proofs.study.conjecture import Conjecture, Recurrence
from proofs.study.model import Claim, StepRule, Study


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
    regime: Regime[GrowthExpansion]
    optimality: Rel
    """No other value in the regime gives a smaller leading term."""


def best_members(
    conjecture: Conjecture, regimes: list[Regime[GrowthExpansion]], unknown: Sym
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
        edges = (guess_solution(r, unknown) for r in conjecture.assume if r.op not in ("<", ">"))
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


def _slowness(regime: Regime[GrowthExpansion]) -> tuple[float, float]:
    """The typical rate and power of the leading term."""
    if regime.result is None:
        return math.inf, math.inf
    scale, region = regime.result.terms[0][1], regime.region
    rate, power = (
        float(np.nanmedian(region.cloud.values(plain(region.written(part)))))
        for part in (scale.rate**2, scale.power)
    )
    return rate, power


def optimal_step(bench: Workbench, best: BestStep) -> OptimalStep:
    conjecture = replace(
        about_sequences(bench.study, Claim("", (), step="any")), statement=(best.optimality,)
    )
    proved = False
    with bench.task(share=0.15):
        proved = bench.certificate(conjecture, rounds=2) is not None
    return OptimalStep(best.sequence, best.formula, proved)


def family_of(study: Study, name: str, step: StepRule | None) -> Claim:
    """The unknown of a step is positive, unless `assume` mentions it."""
    positive = () if name in symbols(*study.assume) else (Rel(">", Sym(name), ZERO),)
    return Claim("family", (), positive, step=step)


def best_schedule(bench: Workbench, name: str, step: StepRule | None, sequence: str | None) -> None:
    """Keep the value that makes the leading term least, and the bounds that hold with it."""
    study, unknown = bench.study, Sym(name)
    family = family_of(study, name, step)
    conjecture = about_sequences(study, family)
    _require_in_step(bench, conjecture, name)
    run, region = conjecture.recurrence, bench.region(conjecture)
    hiding = {e.name for e in walk(*run.relations) if isinstance(e, Named) and unknown in walk(e)}
    region = replace(region, names=region.names - hiding)
    regimes: list[Regime[GrowthExpansion]] = []
    bench.keep(schedule=Schedule(name, ()))
    with bench.task(share=0.4):
        try:
            found = motions(run, region)
            main = main_sequence(study, found, sequence)
        except Unsupported as obstacle:
            bench.keep(schedule=Schedule(name, (Asymptotics((), (), str(obstacle)),)))
            return
        regimes = expansion_regimes(found, main, run, region, 1)
    schedule = Schedule(name, tuple(map(described, regimes)))
    bench.keep(schedule=schedule)
    with bench.task(f"values of {name} that make the leading term least"):
        for member in best_members(conjecture, regimes, unknown):
            when = (*conjecture.when, *member.regime.region.conditions)
            least = replace(
                conjecture, statement=(member.optimality,), when=when, recurrence=Recurrence()
            )
            if bench.certificate(least, rounds=2):
                value = as_pasted(member.value, bench.reader)
                schedule = replace(schedule, value=value, optimality=member.optimality, when=when)
                bench.keep(schedule=schedule)
                break
    if schedule.value is None:
        return
    if name in symbols(*bench.study.assume) or step is None:
        # The study itself mentions the unknown, so a claim can only pin it with a condition.
        base = replace(family, when=(Rel("==", unknown, schedule.value),))
        search = BoundSearch(bench, base, {unknown: schedule.value})
    else:
        chosen = Template(bench, study, family).given({name: schedule.value}).claim
        search = BoundSearch(bench, replace(chosen, when=()))
    search.search(sequence, bench.keep_bounds, confirm=False)


def _require_in_step(bench: Workbench, conjecture: Conjecture, name: str) -> None:
    names, index = symbols(*conjecture.recurrence.step), bench.study.index
    if name not in names:
        raise InputError(
            f"{name} does not occur in the step{suggestion(name, names)}. For the best constant in "
            f"a claim, add {argument('claim', 'NAME')}; for a family of step sizes, add one such "
            f"as {argument('step', f'{name}/({index} + 1)')}",
            bench.study.origin,
            argument("unknowns"),
        )
