"""A study's algorithm, with numbers for its parameters and for the derived names."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from numerics.orbit.iteration import iteration_of
from numerics.simulation.experiment import Moments, Optimizer
from numerics.simulation.process import Y
from proofs.claims.conjectures import recurrence_of, resolve
from proofs.derivation.oracle import is_random
from proofs.derivation.places import blaming
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    Expr,
    Gram,
    If,
    Op,
    Rel,
    Sym,
    Term,
    call,
    expand,
    lift,
    rewrite,
    substitute,
    symbols,
    terms,
)
from proofs.study.methods import method_of, settings_of
from proofs.study.model import Algorithm, Study
from proofs.symbolic import from_sympy
from rateproof.api.simulate.testbed import UNIFORM, Stage


def optimizer_of(stage: Stage, algorithm: Algorithm) -> Optimizer:
    study = replace(stage.study, algorithm=algorithm)
    settings = {key: _setting(stage, key, formula) for key, formula in settings_of(study).items()}
    with blaming(study, "algorithm.step"):
        rule = algorithm.step
        step = Term("eta") if isinstance(rule, str) else _numeric(stage, rule)
        if _has_moments(stage, study):
            try:
                moments, explicit = _moments(stage, study, step)
                return Optimizer(algorithm.method, explicit, settings, moments)
            except InputError:
                # The derivation asks more of a setting than a run does: that it is provably valid.
                if terms(step):
                    raise
        _check_without_moments(study, step, settings["batch"], derived=stage.derived is not None)
    return Optimizer(algorithm.method, step, settings)


def _has_moments(stage: Stage, study: Study) -> bool:
    rule = (study.algorithm or Algorithm()).step
    if stage.derived is None or not method_of(study).exact:
        return False
    return isinstance(rule, str) or not is_random(resolve(study, rule, oracle=True), stage.derived)


def _moments(stage: Stage, study: Study, step: Expr) -> tuple[Moments, Expr]:
    """The exact recurrence, and the step in terms of its state."""
    iteration = iteration_of(recurrence_of(study, concrete=True), index=study.index)
    state, numeric = iteration.state, stage.space.numeric
    first = dict(zip(state, map(numeric, iteration.first), strict=True))
    update = dict(zip(state, map(numeric, iteration.update), strict=True))
    return Moments(first, update), numeric(iteration.explicit(step))


def _check_without_moments(study: Study, step: Expr, batch: Expr, *, derived: bool) -> None:
    algorithm = study.algorithm or Algorithm()
    if isinstance(algorithm.step, str):
        subject = algorithm.method if derived else "this problem"
        raise InputError(
            f"{subject} has no exact moments, and so no optimal step. Give a formula, as in "
            "--step '0.1/sqrt(t + 1)', or let `rateproof compare` tune one"
        )
    if {*terms(step)} - {Y}:
        raise InputError("without exact moments, the only sequence that a step may use is `Y[t]`")
    if batch != ONE and study.problem and study.problem.random.keys() & {*symbols(step)}:
        raise InputError("a batch has many samples: let the step use their means, f and grad_f")


def _setting(stage: Stage, key: str, formula: Expr) -> Expr:
    if (key, formula) == ("average", UNIFORM):
        return ONE
    with blaming(stage.study, f"algorithm.{key}"):
        value = _numeric(stage, formula)
        if terms(value) or {*symbols(value)} - stage.space.vectors.keys():
            raise InputError(f"`{key}` is a formula in `{stage.study.index}` and the parameters")
    return stage.space.numeric(from_sympy(stage.scope.scalar(value))) if symbols(value) else value


def _numeric(stage: Stage, formula: Expr) -> Expr:
    """The formula over what changes during a run. Its vectors stay whole, for accuracy."""
    worked_out = _worked_out(stage, expand(formula))
    stage.scope.scalar(worked_out)  # Refuses a vector where a scalar belongs, and the reverse.
    solution = stage.solution
    noise, start = lift(Fraction(solution.noise)), lift(Fraction(solution.initial_error))
    derived: dict[Expr, Expr] = {Sym("N"): noise, Sym("Y0"): start, Term("Y", 0, True): start}
    derived[Sym("W")] = noise / (2 * Fraction(solution.convexity) * start)

    def open_product(node: Expr) -> Expr:
        if not isinstance(node, Gram):
            return node
        a, b = map(Sym, node.vectors)
        return call("norm", a) if node.is_norm else call("dot", a, b)

    return rewrite(substitute(stage.space.numeric(worked_out), derived), open_product)


def _worked_out(stage: Stage, formula: Expr) -> Expr:
    """Replace F and each outermost `mean`, `sup` or `inf` by what the derivation finds for it."""
    match formula:
        case Sym("F") | Op("mean" | "sup" | "inf", _):
            if stage.derived is None:
                raise InputError(f"`{text(formula)}` needs a problem that `rateproof derive` takes")
            if stage.scope.is_vector(formula):
                return stage.derived.scope.seeing(formula).vector(formula).formula()
            return resolve(stage.study, formula, oracle=True)
        case Op(name, args):
            return Op(name, tuple(_worked_out(stage, arg) for arg in args))
        case If(Rel(op, left, right), then, otherwise):
            a, b, *branches = (_worked_out(stage, e) for e in (left, right, then, otherwise))
            return If(Rel(op, a, b), *branches)
    return formula
