"""Which assumptions a problem meets on all of ℝᵈ, and so which classes it is in.

With e = w − w*, a component's gradient is h·e + g, so F − F(w*) = μ‖e‖²/2 with μ = E h.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NoReturn

import sympy

from proofs.classes import definitions
from proofs.classes.definitions import FUNCTION_CLASSES, READING, Assumption, FunctionClass
from proofs.classes.support import RandomScalar
from proofs.derivation.objective import Objective, objective_of
from proofs.derivation.vectors import dot
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import ZERO, Expr, Rel
from proofs.laws.integrals import NotFinite
from proofs.laws.law import X
from proofs.study.model import Study
from proofs.symbolic import Scalar, from_sympy, simplest, symbol
from proofs.views import Part

Standing = Literal["met", "fails", "undecided"]
"""`met` and `fails` are for all parameters that the study allows."""


@dataclass(frozen=True, repr=False)
class Finding(Part):
    status: Standing
    reason: str = ""
    """In it, h is the curvature of a component."""
    constants: Mapping[str, Expr] = field(default_factory=dict)

    def __bool__(self) -> NoReturn:
        raise TypeError('a finding has three values: compare `.status` with "met" or "fails"')


@dataclass(frozen=True, repr=False)
class Membership(Part):
    curvature: Expr
    """h."""
    findings: Mapping[Assumption, Finding]

    def status(self, functions: FunctionClass) -> Standing:
        found = {self.findings[assumption].status for assumption in functions.assumptions}
        return "fails" if "fails" in found else "undecided" if "undecided" in found else "met"

    def classes(self, status: Standing = "met") -> tuple[FunctionClass, ...]:
        return tuple(c for c in FUNCTION_CLASSES if self.status(c) == status)

    def summary(self) -> str:
        openings: dict[Standing, str] = {"met": "In", "fails": "Not in", "undecided": "Undecided:"}
        return " ".join(
            f"{opening} {', '.join(found.name for found in self.classes(status))}."
            for status, opening in openings.items()
            if self.classes(status)
        )

    def to_json(self) -> dict[str, object]:
        return {
            "curvature": text(self.curvature),
            "assumptions": {
                assumption.label: {
                    "name": assumption.name,
                    "statement": assumption.statement,
                    "status": found.status,
                    "constants": {name: text(value) for name, value in found.constants.items()},
                    "reason": found.reason,
                }
                for assumption, found in self.findings.items()
            },
            "classes": {
                functions.name: {
                    "assumptions": [assumption.label for assumption in functions.assumptions],
                    "member": {"met": True, "fails": False}.get(self.status(functions)),
                }
                for functions in FUNCTION_CLASSES
            },
            "reading": READING,
        }


def membership_of(study: Study) -> Membership:
    """Raises `InputError` unless the study has a quadratic `[problem]` with a proved μ > 0."""
    objective = objective_of(study)
    findings = {assumption: examine(objective) for assumption, examine in _EXAMINERS.items()}
    return Membership(from_sympy(objective.curvature), findings)


def _random(objective: Objective, value: Scalar) -> RandomScalar:
    return RandomScalar(value, objective.setting.sample, objective.facts_about())


def _convex_components(objective: Objective) -> Finding:
    h = _random(objective, objective.curvature)
    if h.surely(Rel(">=", h.formula, ZERO)):
        return Finding("met", "h ≥ 0 almost surely")
    if h.may_be_negative():
        return Finding("fails", "h < 0 with positive probability")
    return Finding("undecided", "the sign of h was not settled; it may depend on the parameters")


def _lipschitz(_: Objective) -> Finding:
    return Finding("fails", "F rises by μr²/2 at distance r from w*, more than K·r once r > 2K/μ")


def _strongly_convex(objective: Objective) -> Finding:
    return Finding("met", constants={"mu": _formula(objective.convexity)})


def _smooth(objective: Objective) -> Finding:
    return Finding("met", constants={"L": _formula(objective.convexity)})


def _smooth_components(objective: Objective) -> Finding:
    h = _random(objective, objective.curvature)
    if h.is_unbounded():
        return Finding("fails", "h is unbounded")
    if bound := h.bound():
        return Finding("met", constants={"L": bound})
    return Finding("undecided", "h was shown neither bounded nor unbounded")


def _expected_smooth(objective: Objective) -> Finding:
    """E‖h·e‖² = E h²·‖e‖², so the least L is E h²/μ."""
    return _finite_mean(objective, objective.curvature**2, "h²", "L", objective.convexity)


def _finite_variance(objective: Objective) -> Finding:
    g = objective.noise_vector
    return _finite_mean(objective, dot(g, g), "‖∇f(w*; ξ)‖²", "N", 1)


def _bounded_gradient(_: Objective) -> Finding:
    return Finding("fails", "E‖∇f‖² ≥ ‖∇F‖² = μ²r², more than σ² once r > σ/μ")


def _finite_mean(
    objective: Objective, square: Scalar, label: str, constant: str, divisor: Scalar
) -> Finding:
    try:
        return Finding("met", constants={constant: _formula(objective.mean(square) / divisor)})
    except InputError as error:
        if any(_diverges(objective, square, name) for name in objective.setting.sample.scalars):
            return Finding("fails", f"{label} has an infinite mean")
        return Finding("undecided", f"the mean of {label} was not found: {error.message}")


def _diverges(objective: Objective, square: Scalar, name: str) -> bool:
    """A square has no mean if its leading term in one variable is there and has none."""
    x, random = symbol(name), _random(objective, square)
    law = random.sample.scalars[name]
    if not square.is_polynomial(x):
        return False
    polynomial = sympy.Poly(square, x)
    try:
        weights = (
            from_sympy(objective.mean(polynomial.LC())),
            *(p.weight for p in law.support(random.facts)),
        )
    except InputError:
        return False
    try:
        law.mean_of(X ** polynomial.degree(), random.facts)
    except InputError as error:
        present = (Rel(">", weight, ZERO) for weight in weights)
        return isinstance(error, NotFinite) and random.proves(*present)
    return False


def _formula(value: Scalar) -> Expr:
    return from_sympy(simplest(value))


_EXAMINERS: Mapping[Assumption, Callable[[Objective], Finding]] = {
    definitions.CONVEX_COMPONENTS: _convex_components,
    definitions.LIPSCHITZ: _lipschitz,
    definitions.STRONGLY_CONVEX: _strongly_convex,
    definitions.SMOOTH: _smooth,
    definitions.SMOOTH_COMPONENTS: _smooth_components,
    definitions.EXPECTED_SMOOTH: _expected_smooth,
    definitions.FINITE_VARIANCE: _finite_variance,
    definitions.BOUNDED_GRADIENT: _bounded_gradient,
}
