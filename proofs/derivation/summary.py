"""Everything that follows from a study's definitions, as it is shown and exported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofs.derivation import exposition as narration
from proofs.derivation.cache import per_study
from proofs.derivation.claims import resolve
from proofs.derivation.dynamics import Dynamics, dynamics_of
from proofs.derivation.exposition import Step
from proofs.derivation.objective import objective_of
from proofs.derivation.optimal import free_sequence, stated_optimum
from proofs.derivation.oracle import is_random
from proofs.derivation.places import blaming
from proofs.derivation.recurrence import stepped
from proofs.derivation.vectors import without_products
from proofs.formula.text import text
from proofs.formula.tree import Expr, Rel, Term
from proofs.laws.conditions import Condition
from proofs.study.conjecture import Recurrence
from proofs.study.methods import method_of
from proofs.study.model import Algorithm, Study, everywhere
from proofs.symbolic import from_sympy, simplest
from proofs.views import Part

_ONE_STEP = "It is optimal for one step: over several, another schedule can end lower."


@dataclass(frozen=True, repr=False)
class Derivation(Part):
    formulas: Mapping[str, Expr | tuple[Rel, ...]]
    """F, w_star, mu_F (the strong convexity), Y0, N, W, initial, recurrence, eta_optimal and eta
    (the study's own step rule), as far as they exist."""
    steps: tuple[Step, ...] = ()
    conditions: tuple[Condition, ...] = ()
    """What the laws and the method need. All of it was proved from `assume`."""
    notes: tuple[str, ...] = ()


@per_study
def derive(study: Study) -> Derivation:
    """The formulas that a study's definitions lead to, with the steps that lead there."""
    if study.problem is None:
        return _stated(study, study.recurrence or Recurrence())
    method, derivation = method_of(study), _problem(study)
    if method.exact:
        derivation = _with_method(derivation, dynamics_of(study))
    else:
        note = f"{method.name} has no exact recurrence: `rateproof simulate` runs it."
        derivation = replace(derivation, notes=(*derivation.notes, note))
    return everywhere(derivation, without_products) if study.problem.is_scalar else derivation


def _stated(study: Study, recurrence: Recurrence) -> Derivation:
    parts = {"initial": recurrence.initial, "recurrence": recurrence.step}
    formulas = {
        key: value for key, value in (parts | {"always": recurrence.always}).items() if value
    }
    notes = ("The study has no [problem], so there is no F, N or W to derive.",)
    found, name = stated_optimum(study, recurrence), free_sequence(recurrence)
    if found is None or name is None:
        return Derivation(formulas, notes=notes)
    note = f"{_ONE_STEP} It is a minimum, since {text(found.leading, study.index)} is positive."
    if recurrence.always:
        note += " It takes no account of the limits that `always` may set on the step."
    step = narration.optimal_step(found, recurrence.step[0].ascending().right, Term(name), note)
    return Derivation({**formulas, "eta_optimal": found.step}, (step,), notes=notes)


def _problem(study: Study) -> Derivation:
    objective = objective_of(study)
    scalars = {"mu_F": objective.convexity, "Y0": objective.initial_error, "N": objective.noise}
    if objective.initial_error != 0:
        scalars["W"] = objective.scope.meanings["W"]
    formulas = {
        "F": narration.objective_formula(objective),
        "w_star": objective.minimizer.formula(),
        **{name: from_sympy(simplest(value)) for name, value in scalars.items()},
    }
    return Derivation(
        formulas,
        tuple(narration.problem_steps(objective, formulas)),
        (*objective.setting.conditions, *objective.conditions.values()),
        () if "W" in formulas else ("W = N/(2μY0) is undefined, since Y0 is 0.",),
    )


def _with_method(problem: Derivation, dynamics: Dynamics) -> Derivation:
    study, recurrence = dynamics.study, dynamics.recurrence
    formulas = {**problem.formulas, "initial": recurrence.initial, "recurrence": recurrence.step}
    formulas["eta_optimal"] = dynamics.optimal.step
    notes = list(problem.notes)
    rule = (study.algorithm or Algorithm()).step
    if isinstance(rule, Expr):
        with blaming(study, "algorithm.step"):
            formulas["eta"] = rule = resolve(study, rule, oracle=True)
            if is_random(rule, dynamics.objective):
                notes.append(
                    "The study's step is random. The recurrence holds for deterministic steps "
                    "only: `rateproof simulate` runs this one."
                )
            else:
                stepped(dynamics, rule)
    if dynamics.assume:
        notes.append(
            f"Y0 does not fix the first moment of the start, so {text(dynamics.first_moment)} is "
            "one more parameter. It is 0 if the start is symmetric about w*."
        )
    optimum = narration.optimal_step(
        dynamics.optimal, Term("Y", 1), Term("eta"), _why_minimum(dynamics)
    )
    if study.always:
        notes.append("The optimal step takes no account of the limits that `always` sets.")
    steps = (*problem.steps, *narration.method_steps(dynamics), optimum)
    conditions = problem.conditions + dynamics.schedules.conditions
    return Derivation(formulas, steps, conditions, tuple(notes))


def _why_minimum(dynamics: Dynamics) -> str:
    reason = f"{_ONE_STEP} The coefficient of the square is a mean squared gradient"
    if dynamics.strictly_convex:
        return f"{reason}, and positive since N is. So this step is the one minimum."
    return (
        f"{reason}, so never negative, and this step is a minimum. "
        "Where the coefficient is 0 every step does as well, and an undefined one is taken to be 0."
    )
