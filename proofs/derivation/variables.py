"""Read a `[problem]`'s names and laws, and check that the laws are laws."""

from __future__ import annotations

from dataclasses import dataclass, replace

from proofs.derivation.gaussian import Gaussian
from proofs.derivation.places import DERIVED, blaming, refuse_derived
from proofs.derivation.sample import Sample
from proofs.derivation.scalars import Lowering, require_defined
from proofs.derivation.scope import Scope, infer_vectors, names_outside_products, product_arguments
from proofs.derivation.vectors import gram_conditions
from proofs.errors import InputError
from proofs.formula.tree import (
    ONE,
    Expr,
    Op,
    Rel,
    Sym,
    depends_on_index,
    expand,
    symbols,
    terms,
    walk,
)
from proofs.laws import law_of
from proofs.laws.conditions import Condition, Facts, non_negative
from proofs.laws.density import VARIABLE
from proofs.study.model import Problem, Study

DIMENSION = "dimension"
ORACLE_VECTORS = ("w", "w_star", "grad_f", "grad_F")


@dataclass(frozen=True)
class ProblemVariables:
    scope: Scope
    sample: Sample
    conditions: tuple[Condition, ...]
    """What the laws need. All of it has been proved."""


def setting_of(study: Study, problem: Problem) -> ProblemVariables:
    _check_names(study, problem)
    laws = {name: expand(law) for name, law in problem.random.items()}
    gaussians = {
        n: law for n, law in laws.items() if isinstance(law, Op) and law.name == "gaussian"
    }
    scope = _scope(study, problem, gaussians)
    with blaming(study, "assume"):
        assumed = [Lowering(scope).relation(r) for r in study.assume if _is_plain(r)]
    assumed += known_of_dimension(study)
    facts = Facts((*assumed, *gram_conditions(*assumed)), study.integers)
    scalars, vectors = {}, {}
    conditions: list[Condition] = []
    for name, formula in laws.items():
        with blaming(study, f"problem.random.{name}"):
            _check_independent(formula, problem)
            if name in gaussians:
                vectors[name], needs = _gaussian(name, gaussians[name], scope, facts)
            else:
                scalars[name] = law_of(formula, Lowering(scope).formula)
                needs = scalars[name].conditions(facts)
            for condition in needs:
                facts.given(*gram_conditions(*condition.relations)).require(condition)
            conditions += needs
    sample = Sample(scalars, vectors, facts)
    return ProblemVariables(replace(scope, sample=sample), sample, tuple(conditions))


def known_of_dimension(study: Study) -> tuple[Rel, ...]:
    """A problem may use the dimension, as in the trace `dimension*sigma^2`."""
    used = symbols(*_formulas(study.problem).values()) if study.problem else ()
    return (Rel(">=", Sym(DIMENSION), ONE),) if DIMENSION in used else ()


def _formulas(problem: Problem) -> dict[str, Expr]:
    keyed = {
        "component": problem.component,
        "start": problem.start,
        "Y0": problem.initial_error,
        **{f"random.{name}": law for name, law in problem.random.items()},
    }
    return {key: formula for key, formula in keyed.items() if formula is not None}


def _check_names(study: Study, problem: Problem) -> None:
    own = {"define": study.defines, "problem.random": problem.random, "assume": study.integers}
    for key, names in own.items():
        with blaming(study, key):
            refuse_derived(names)
    for key, formula in _formulas(problem).items():
        with blaming(study, f"problem.{key}"):
            allowed = {"component": ["w"], "Y0": ["Y0"], "start": ["w_star"]}.get(key, [])
            refuse_derived(symbols(formula), allowed=allowed)
            if depends_on_index(formula) or terms(formula):
                raise InputError(
                    f"a problem is the same at every step, so `{study.index}` and sequences "
                    "cannot occur in it: use a parameter with another name"
                )


def _check_independent(law: Expr, problem: Problem) -> None:
    has_density = any(isinstance(node, Op) and node.name == "density" for node in walk(law))
    for name in symbols(law):
        if name in problem.random and not (has_density and name == VARIABLE):
            raise InputError(
                f"random variables are independent, so a law cannot mention `{name}`: "
                "combine the variables in `component` instead"
            )


def _scope(study: Study, problem: Problem, gaussians: dict[str, Op]) -> Scope:
    if problem.is_scalar:
        return Scope(frozenset(), frozenset(), on_line=True)
    if malformed := [name for name, law in gaussians.items() if len(law.args) != 2]:
        message = "write `gaussian(m, T)`, with the mean vector and the trace of the covariance"
        raise InputError(message, study.origin, f"problem.random.{malformed[0]}")
    numbers: list[Expr | Rel] = [
        *study.assume,
        *(law.args[1] for law in gaussians.values()),
        *(law for name, law in problem.random.items() if name not in gaussians),
        *filter(None, [problem.initial_error]),
        problem.component,
    ]
    known = {*ORACLE_VECTORS, *gaussians}
    means = [law.args[0] for law in gaussians.values()]
    scalars = {*names_outside_products(*numbers), *problem.random, *DERIVED} - known
    formulas = [*means, *filter(None, [problem.start])]
    formulas += product_arguments(*numbers, *formulas)
    return Scope(infer_vectors(formulas, known, scalars), frozenset(scalars))


def _is_plain(relation: Rel) -> bool:
    """Whether an assumption can be read before anything has been derived."""
    functions = {node.name for node in walk(relation) if isinstance(node, Op)}
    return not (
        {"mean", "sup", "inf"} & functions or DERIVED.keys() - {"Y0"} & {*symbols(relation)}
    )


def _gaussian(
    name: str, law: Op, scope: Scope, facts: Facts
) -> tuple[Gaussian, tuple[Condition, ...]]:
    mean, trace = law.args
    require_defined(mean, scope, Sample({}, {}, facts), facts)
    reason = "the trace of a covariance is not negative"
    condition = non_negative(reason, Lowering(scope).formula(trace))
    return Gaussian(name, scope.vector(mean), scope.scalar(trace)), (condition,)
