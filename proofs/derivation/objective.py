"""From the component and the laws: F, w*, Y0, N and W, in every dimension at once.

A quadratic whose Hessian is a multiple of the identity is f(w; ξ) = h‖w‖²/2 + ⟨b, w⟩ + c. With
e = w − w* and g = ∇f(w*; ξ), its gradient is h·e + g, and E g = 0.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import sympy

from proofs.derivation.cache import per_study
from proofs.derivation.gaussian import NeedsCovariance
from proofs.derivation.places import DERIVED, blaming
from proofs.derivation.scalars import Lowering, require_defined
from proofs.derivation.scope import Scope
from proofs.derivation.variables import ProblemVariables, known_of_dimension, setting_of
from proofs.derivation.vectors import UNIT, Vector, dot, gradient, gram_conditions, products, put
from proofs.errors import InputError
from proofs.formula.tree import ZERO, Expr, Named, Rel, Sym, symbols
from proofs.laws.conditions import Condition, Facts, non_negative, positive
from proofs.study.model import Problem, Study
from proofs.symbolic import Scalar, factored, from_sympy, grouped, simplest, symbol

W = Vector.named("w")


@dataclass(frozen=True)
class Objective:
    study: Study
    problem: Problem
    setting: ProblemVariables
    component: Scalar
    curvature: Scalar
    """h."""
    linear: Vector
    """b."""

    def mean(self, value: Scalar) -> Scalar:
        with blaming(self.study, "problem.component"):
            return factored(self.setting.sample.mean(value))

    def mean_vector(self, vector: Vector) -> Vector:
        with blaming(self.study, "problem.component"):
            return self.setting.sample.mean_vector(vector)

    @property
    def point(self) -> Vector:
        """w."""
        return Vector.on_line(symbol("w")) if self.problem.is_scalar else W

    def component_at(self, point: Vector) -> Scalar:
        if self.problem.is_scalar:
            return self.component.xreplace({symbol("w"): point.along(UNIT)})
        return put(self.component, {"w": point})

    def gradient_at(self, point: Vector) -> Vector:
        return point.times(self.curvature) + self.linear

    @cached_property
    def convexity(self) -> Scalar:
        """μ = E h."""
        return self.mean(self.curvature)

    @cached_property
    def curvature_square(self) -> Scalar:
        """S = E h²."""
        return self.mean(self.curvature**2)

    @cached_property
    def minimizer(self) -> Vector:
        return self.mean_vector(self.linear).times(-1 / self.convexity).map(factored)

    @cached_property
    def minimum(self) -> Scalar:
        return self.mean(self.component_at(self.minimizer))

    @cached_property
    def noise_vector(self) -> Vector:
        """g."""
        return self.gradient_at(self.minimizer).map(factored)

    @cached_property
    def noise(self) -> Scalar:
        """N = E‖g‖²."""
        return self.mean(dot(self.noise_vector, self.noise_vector))

    @cached_property
    def drift(self) -> Vector:
        """E h·g. Unless it is 0, the first moment of e enters the recurrence for E‖e‖²."""
        return self.mean_vector(self.noise_vector.times(self.curvature))

    @cached_property
    def start(self) -> Vector | None:
        if self.problem.start is None:
            return None
        scope, sample = self.setting.scope.meaning(w_star=self.minimizer), self.setting.sample
        with blaming(self.study, "problem.start"):
            require_defined(self.problem.start, scope, sample, sample.facts)
            return scope.vector(self.problem.start)

    @cached_property
    def initial_error(self) -> Scalar:
        scope, sample = self.setting.scope, self.setting.sample
        if self.start is not None:
            with blaming(self.study, "problem.start"):
                error = self.start - self.minimizer
                return factored(sample.mean(dot(error, error)))
        given = self.problem.initial_error or ZERO
        with blaming(self.study, "problem.Y0"):
            Lowering(scope, facts=sample.facts).formula(given)
            require_defined(given, scope, sample, sample.facts)
            return scope.scalar(given)

    @cached_property
    def scope(self) -> Scope:
        """The scope of claims, in which the derived names mean something."""
        offset = self.point - self.minimizer
        return self.setting.scope.meaning(
            N=self.noise,
            W=self.noise / (2 * self.convexity * self.initial_error),
            Y0=self.initial_error,
            F=self.convexity * dot(offset, offset) / 2 + self.minimum,
            f=self.component,
            w_star=self.minimizer,
            grad_f=self.gradient_at(self.point),
            grad_F=offset.times(self.convexity),
        )

    def lowering(self, facts: Facts, *nodes: Expr | Rel) -> Lowering:
        """What reads these formulas of a claim."""
        derived: dict[str, Callable[[], Expr]] = {
            name: partial(self.named, name) for name in ("N", "W", "Y0", "F")
        }
        own = (self.problem.component, self.problem.initial_error, *self.problem.random.values())
        if "mu_F" not in symbols(*filter(None, own)):
            derived["mu_F"] = partial(self.named, "mu_F")
        return Lowering(self.scope.seeing(*nodes), derived, facts)

    def named(self, name: str) -> Expr:
        """N, W, Y0, F or mu_F."""
        if name == "mu_F":
            return Named(name, from_sympy(simplest(self.convexity)))
        if name == "W" and not self._starts_away:
            if self.initial_error == 0:
                raise InputError("W = N/(2μY0) is undefined, since Y0 is 0: start elsewhere")
            # Y0 must stay in the denominator, so that a claim about W fails where Y0 = 0.
            return Named("W", self.named("N") / (2 * from_sympy(self.convexity) * self.named("Y0")))
        value = self.scope.meanings[name]
        return Sym(name) if value == symbol(name) else Named(name, from_sympy(simplest(value)))

    @cached_property
    def _starts_away(self) -> bool:
        error = Vector() if self.start is None else self.start - self.minimizer
        return self._is_positive(self.initial_error, error, self.setting.sample.facts)

    @cached_property
    def is_noisy(self) -> bool:
        """Whether N > 0 was proved."""
        return self._is_positive(self.noise, self.noise_vector, self.facts_about())

    def _is_positive(self, square: Scalar, vector: Vector, facts: Facts) -> bool:
        """Whether `square`, which is E‖vector‖², is proved positive.

        Taking away the mean square at the normal laws' means leaves a simpler lower bound.
        """
        means = {name: law.mean for name, law in self.setting.sample.gaussians.items()}
        spread = factored(square - self.mean(dot(vector.put(means), vector.put(means))))
        claims = (Rel(">", from_sympy(bound), ZERO) for bound in (spread, square) if bound != 0)
        return any(facts.given(*gram_conditions(claim)).imply(claim) for claim in claims)

    @cached_property
    def assume(self) -> tuple[Rel, ...]:
        """The study's assumptions, with derived names read."""
        facts, assume = self.setting.sample.facts, self.study.assume
        if DERIVED.keys() & symbols(*assume):
            lowering = self.lowering(facts, *assume)
        else:  # N is not worked out, since it may be infinite.
            lowering = Lowering(self.setting.scope.seeing(*assume), facts=facts)
        with blaming(self.study, "assume"):
            return tuple(map(lowering.relation, assume))

    def facts_about(self, *nodes: Expr | Rel) -> Facts:
        """The assumptions, and what holds of all vectors whose products occur here."""
        known = (*known_of_dimension(self.study), *gram_conditions(*self.assume, *nodes))
        return Facts((*self.assume, *known), self.study.integers)

    @cached_property
    def conditions(self) -> dict[str, Condition]:
        """What the problem needs beyond its laws, by the key that is to blame."""
        needs = {"component": positive("F is strongly convex", from_sympy(self.convexity))}
        if self.start is None:
            needs["Y0"] = non_negative("Y0 is not negative", from_sympy(self.initial_error))
        return needs


def objective_of(study: Study) -> Objective:
    """The study's problem, worked out and checked."""
    return _objective_of(replace(study, claims=(), algorithm=None))


@per_study
def _objective_of(study: Study) -> Objective:
    problem = study.problem
    if problem is None:
        message = "this needs a [problem], and the study states a [recurrence] instead"
        raise InputError(message, study.origin, "problem")
    setting = setting_of(study, problem)
    with blaming(study, "problem.component"):
        component = setting.scope.scalar(problem.component)
        objective = Objective(study, problem, setting, component, *_gradient(component, problem))
        require_defined(problem.component, setting.scope, setting.sample, setting.sample.facts)
        if objective.convexity == 0:
            raise InputError(
                "F is not strongly convex, since the mean curvature is 0: "
                "add a term such as `lambda*norm(w)^2/2`"
            )
    for key, condition in objective.conditions.items():
        with blaming(study, f"problem.{key}"):
            objective.facts_about(*condition.relations).require(condition)
    return objective


def _gradient(component: Scalar, problem: Problem) -> tuple[Scalar, Vector]:
    """h and b in ∇f = h·w + b."""
    if "w" not in symbols(problem.component):
        raise InputError("the component does not mention `w`: write it as a quadratic in `w`")
    if problem.is_scalar:
        return _derivative(component)
    groups = grouped(component, products(component, "w"))
    parts = {part: outer for part, outer in groups.items() if factored(outer) != 0}
    for part in parts:
        items = products(part, "w")
        if part == 1 or part == dot(W, W) or (part in items and part**2 != dot(W, W)):
            continue
        linear = all(a != b for a, b in items.values())
        if linear and part.is_polynomial(*items) and sympy.total_degree(part, *items) == 2:
            raise NeedsCovariance(
                "a product of two `dot(..., w)` makes the Hessian a matrix, and then no formula "
                "holds in every dimension: let the square of `w` enter through `norm(...)^2` "
                "only, or use `rateproof simulate`"
            )
        raise InputError(
            "the component is not quadratic in `w`: "
            "build it from `norm(v)^2`, `dot(u, v)` and scalars that do not depend on `w`"
        )
    slope = gradient(sympy.Add(*(part * outer for part, outer in parts.items())), "w")
    return factored(slope.along("w")), (slope - W.times(slope.along("w"))).map(factored)


def _derivative(component: Scalar) -> tuple[Scalar, Vector]:
    """h and b, where w is a number."""
    w = symbol("w")
    parts = {part: factored(outer) for part, outer in grouped(component, [w]).items()}
    if any(part not in (1, w, w**2) and outer != 0 for part, outer in parts.items()):
        raise InputError(
            "the component is not quadratic in `w`: write it as a polynomial of degree 2 in `w`, "
            "such as `(a*w - b)^2/2`"
        )
    zero = sympy.S.Zero
    return factored(2 * parts.get(w**2, zero)), Vector.on_line(parts.get(w, zero))
