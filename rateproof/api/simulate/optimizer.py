"""A study's algorithm as the user's options change it, with numbers for its names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

from numerics.orbit.iteration import iteration_of
from numerics.simulation.experiment import Moments, Optimizer
from numerics.simulation.process import Y
from proofs.blueprint import UNIFORM, problem_of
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
from proofs.language import Vocabulary
from proofs.study.methods import METHODS, method_of, settings_of
from proofs.study.model import DERIVED_NAMES, DERIVED_SEQUENCES, Algorithm, Study, places
from proofs.study.reader import Reader
from rateproof.api.simulate.bench import Bench
from rateproof.arguments.parameters import NumberLike, named_items

Formulas: TypeAlias = Mapping[str, NumberLike] | Iterable[str] | None
"""`{"momentum": "t/(t + 3)"}`, or the items of `--setting`: `["momentum=t/(t + 3)"]`."""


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


def with_algorithm(
    study: Study, method: str | None, step: NumberLike | None, settings: Formulas
) -> Study:
    """The study with another method, step or settings. A new method keeps what it has a use for."""
    problem_of(study)
    own = study.algorithm or Algorithm()
    used = Vocabulary.of(*(node for _, nodes in places(study) for node in nodes))
    vocabulary = Vocabulary({*used.names, *DERIVED_NAMES}, DERIVED_SEQUENCES)
    reader = Reader(study.index, vocabulary, DERIVED_SEQUENCES, study.defines)
    items = named_items(settings, argument("settings"), "NAME=FORMULA, such as momentum=0.9")
    given = {
        name: reader.formula(str(item), f"{argument('settings')} {name}")
        for name, item in items.items()
    }
    method = method or own.method
    try:
        chosen = method_of(replace(study, algorithm=Algorithm(method=method, settings=given)))
    except InputError as error:
        if method == own.method and method not in METHODS:
            raise
        raise InputError(
            error.message, key=argument("settings") if method in METHODS else argument("method")
        ) from None
    former = METHODS[own.method].settings if own.method in METHODS else {}
    kept = {n: e for n, e in own.settings.items() if n not in former or n in chosen.settings}
    rule = own.step if step is None else reader.step_rule(str(step), argument("step"))
    return replace(study, algorithm=Algorithm(rule, method, kept | given))
