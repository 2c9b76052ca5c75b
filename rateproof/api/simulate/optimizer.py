"""A study's algorithm, with numbers for its parameters and for the derived names."""

from __future__ import annotations

from dataclasses import replace

from numerics.orbit.iteration import iteration_of
from numerics.simulation.experiment import Moments, Optimizer
from numerics.simulation.process import Y
from proofs.blueprint import UNIFORM
from proofs.claims.conjectures import recurrence_of
from proofs.derivation.places import blaming
from proofs.errors import InputError, argument
from proofs.formula.tree import (
    ONE,
    Expr,
    Term,
    symbols,
    terms,
)
from proofs.study.methods import settings_of
from proofs.study.model import Algorithm, Study
from rateproof.api.simulate.bench import Bench


def optimizer_of(bench: Bench, algorithm: Algorithm) -> Optimizer:
    study = replace(bench.study, algorithm=algorithm)
    settings = {key: _setting(bench, key, formula) for key, formula in settings_of(study).items()}
    with blaming(study, "algorithm.step"):
        rule = algorithm.step
        step = Term("eta") if isinstance(rule, str) else _numeric(bench, rule)
        if bench.blueprint.has_moments(algorithm):
            try:
                moments, explicit = _moments(bench, study, step)
                return Optimizer(algorithm.method, explicit, settings, moments)
            except InputError:
                # The derivation asks more of a setting than a run does: that it is provably valid.
                if terms(step):
                    raise
        derived = bench.blueprint.closed_form is not None
        _check_without_moments(study, step, settings["batch"], derived=derived)
    return Optimizer(algorithm.method, step, settings)


def _moments(bench: Bench, study: Study, step: Expr) -> tuple[Moments, Expr]:
    """The exact recurrence, and the step in terms of its state."""
    iteration = iteration_of(recurrence_of(study, concrete=True), index=study.index)
    state, numeric = iteration.state, bench.space.numeric
    first = dict(zip(state, map(numeric, iteration.first), strict=True))
    update = dict(zip(state, map(numeric, iteration.update), strict=True))
    return Moments(first, update), numeric(iteration.explicit(step))


def _check_without_moments(study: Study, step: Expr, batch: Expr, *, derived: bool) -> None:
    algorithm = study.algorithm or Algorithm()
    if isinstance(algorithm.step, str):
        subject = algorithm.method if derived else "this problem"
        raise InputError(
            f"{subject} has no exact moments, and so no optimal step. Give a formula, as in "
            f"{argument('step', '0.1/sqrt(t + 1)')}, or let `rateproof compare` tune one"
        )
    if {*terms(step)} - {Y}:
        raise InputError("without exact moments, the only sequence that a step may use is `Y[t]`")
    if batch != ONE and study.problem and study.problem.random.keys() & {*symbols(step)}:
        raise InputError("a batch has many samples: let the step use their means, f and grad_f")


def _setting(bench: Bench, key: str, formula: Expr) -> Expr:
    if (key, formula) == ("average", UNIFORM):
        return ONE
    with blaming(bench.study, f"algorithm.{key}"):
        value = _numeric(bench, formula)
        if terms(value) or {*symbols(value)} - bench.space.vectors.keys():
            raise InputError(f"`{key}` is a formula in `{bench.study.index}` and the parameters")
    return bench.space.numeric(bench.blueprint.without_vectors(value)) if symbols(value) else value


def _numeric(bench: Bench, formula: Expr) -> Expr:
    """The formula over what changes during a run."""
    return bench.solution.for_a_run(bench.space.numeric(bench.blueprint.rule(formula)))
