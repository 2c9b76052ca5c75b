"""What a simulation must know of a study's problem, as plain formulas in its parameters."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from proofs.claims.conjectures import resolve
from proofs.derivation.dynamics import dynamics_of
from proofs.derivation.gaussian import NeedsCovariance
from proofs.derivation.objective import Objective, objective_of
from proofs.derivation.oracle import is_random
from proofs.derivation.places import DERIVED
from proofs.derivation.ranges import extreme
from proofs.derivation.scalars import Lowering
from proofs.derivation.scope import Scope
from proofs.derivation.variables import ORACLE_VECTORS, setting_of
from proofs.derivation.vectors import UNIT, Vector, dot, gradient, products, without_products
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ZERO,
    Expr,
    If,
    Op,
    Rel,
    Sym,
    call,
    children,
    expand,
    gram,
    gram_entries,
    substitute,
    symbols,
)
from proofs.laws.density import INFINITY, VARIABLE
from proofs.study.methods import method_of, settings_of
from proofs.study.model import Algorithm, Problem, Study, places
from proofs.symbolic import Scalar, from_sympy, grouped

Combination: TypeAlias = Mapping[str, Expr]
"""A vector, by the coefficient of each constant vector."""
Monomials: TypeAlias = list[tuple[Expr, list[tuple[str, str]]]]
"""A sum of terms, each a coefficient times the inner products of these pairs of vectors."""

UNIFORM = Sym("uniform")
MOST_FACTORS = 6


@dataclass(frozen=True)
class ClosedForm:
    """A problem that has a dimension-free derivation. Its Hessian is μ times the identity."""

    convexity: Expr
    noise: Expr
    initial_error: Expr
    minimizer: Combination
    drift: Combination


@dataclass(frozen=True)
class OpenForm:
    """Any other quadratic. The means over scalars are taken, and those over vectors are left."""

    component: Monomials
    squared_gradient: Monomials
    initial_error: Expr | Monomials


class Blueprint:
    def __init__(self, study: Study) -> None:
        self.study, self.problem, self._derived = study, problem_of(study), _derived(study)
        derived = self._derived
        self._setting = derived.setting if derived else setting_of(study, self.problem)
        self._scope = self._setting.scope.seeing(*_rules(study))
        self.assume = derived.assume if derived else self._setting.sample.facts.assume
        self.constant_vectors = tuple(
            sorted(self._scope.vectors - {*ORACLE_VECTORS, *self.problem.random})
        )

    @cached_property
    def needed(self) -> list[str]:
        """The names that must have a value."""
        problem = self.problem
        own = [*problem.random.values(), problem.component, problem.start, problem.initial_error]
        names = self._parameters([*filter(None, own), *_rules(self.study)], self._scope)
        if form := self.closed_form:
            # Other norms and inner products do not matter to SGD, and may stay 0.
            names += symbols(form.convexity, form.noise, form.initial_error)
        else:
            names += [gram(name, name).name for name in self.constant_vectors]
        return names + [entry.name for entry in gram_entries(*self.assume)]

    @cached_property
    def optional(self) -> list[str]:
        """The names that may have one."""
        nodes = [node for _, found in places(self.study) for node in found]
        return [*self._parameters(nodes, self._scope.seeing(*nodes)), *symbols(self.first_moment)]

    @cached_property
    def first_moment(self) -> Expr:
        """The parameter M0 = E⟨w₀ − w*, drift⟩ of a start that is given only by Y0, or else 0."""
        derived = self._derived
        if derived is None or derived.start is not None or not derived.drift.parts:
            return ZERO
        return dynamics_of(replace(self.study, algorithm=Algorithm())).first_moment

    @cached_property
    def gaussians(self) -> dict[str, tuple[Combination, Expr]]:
        """The mean of each Gaussian vector, and the trace of its covariance."""
        laws = self._setting.sample.gaussians
        return {name: (_combination(law.mean), from_sympy(law.trace)) for name, law in laws.items()}

    @property
    def component(self) -> Expr:
        return self._in_space(self.problem.component)

    @property
    def start(self) -> Expr | None:
        start = self.problem.start
        return self._in_space(start) * Sym(UNIT) if start and self.problem.is_scalar else start

    @property
    def scalar_laws(self) -> dict[str, Expr]:
        setting, laws = self._setting, self.problem.random
        return {
            name: Lowering(setting.scope, allows_random=True).formula(laws[name])
            for name in setting.sample.scalars
        }

    @cached_property
    def closed_form(self) -> ClosedForm | None:
        if (derived := self._derived) is None:
            return None
        mu, noise, start = map(
            from_sympy, (derived.convexity, derived.noise, derived.initial_error)
        )
        return ClosedForm(mu, noise, start, *map(_combination, (derived.minimizer, derived.drift)))

    def open_form(self) -> OpenForm:
        problem, scope = self.problem, self._setting.scope
        component = scope.scalar(problem.component)
        terms = self._monomials(component)
        if any(sum(pair.count("w") for pair in pairs) > 2 for _, pairs in terms):
            raise InputError("the component is not quadratic in `w`: a term has more than two")
        start: Expr | Monomials
        if problem.initial_error is None:
            error = scope.vector(problem.start or ZERO) - Vector.named("w_star")
            start = self._monomials(dot(error, error))
        else:
            start = from_sympy(scope.scalar(problem.initial_error))
        slope = gradient(component, "w")
        return OpenForm(terms, self._monomials(dot(slope, slope)), start)

    def curvatures(self) -> tuple[Expr, Expr]:
        """μ and L: the greatest curvature h of the components, if there is one.

        Y' ≤ (1 − 2μη + 2η²E h²)Y + 2Nη², so the upper bounds need only L ≥ E h²/μ. Convex
        L-smooth components have that, and for others L is raised to it.
        """
        if (derived := self._derived) is None:
            raise InputError("the components' smoothness is not derived for this problem")
        mu = from_sympy(derived.convexity)
        enough = from_sympy(derived.curvature_square) / mu
        try:
            most = extreme(
                derived.curvature, self._setting.sample, derived.facts_about(), upper=True
            )
        except InputError:
            return mu, enough
        return mu, call("max", most, enough)

    def has_moments(self, algorithm: Algorithm) -> bool:
        """Whether Y[t] follows an exact recurrence under this algorithm."""
        study, rule = replace(self.study, algorithm=algorithm), algorithm.step
        if self._derived is None or not method_of(study).exact:
            return False
        if isinstance(rule, str):
            return True
        return not is_random(resolve(study, rule, oracle=True), self._derived)

    def rule(self, formula: Expr) -> Expr:
        """A step or a setting, with what only the derivation knows worked out."""
        worked_out = self._worked_out(expand(formula))
        self._scope.scalar(worked_out)  # Refuses a vector where a scalar belongs, and the reverse.
        return self._in_space(worked_out)

    def _in_space(self, formula: Expr) -> Expr:
        """A run has vectors. Where w is a number, it is the coordinate of one along `UNIT`."""
        if not self.problem.is_scalar:
            return formula
        along: dict[Expr, Expr] = {x: call("dot", x, Sym(UNIT)) for x in map(Sym, ORACLE_VECTORS)}
        return substitute(without_products(expand(formula)), along)

    def without_vectors(self, formula: Expr) -> Expr:
        """In the norms and inner products of the named vectors."""
        return from_sympy(self._scope.scalar(formula))

    def _worked_out(self, formula: Expr) -> Expr:
        """Replace F and each outermost `mean`, `sup` or `inf`."""
        match formula:
            case Sym("F") | Op("mean" | "sup" | "inf", _):
                if self._derived is None:
                    message = f"`{text(formula)}` needs a problem that `rateproof derive` takes"
                    raise InputError(message)
                if self._scope.is_vector(formula):
                    return self._derived.scope.seeing(formula).vector(formula).formula()
                return resolve(self.study, formula, oracle=True)
            case Op(name, args):
                return Op(name, tuple(map(self._worked_out, args)))
            case If(Rel(op, left, right), then, otherwise):
                a, b, *branches = map(self._worked_out, (left, right, then, otherwise))
                return If(Rel(op, a, b), *branches)
        return formula

    def _monomials(self, value: Scalar) -> Monomials:
        sample = self._setting.sample
        over_scalars = replace(sample, gaussians={}).mean(value)
        items = products(over_scalars, "w", "w_star", *sample.gaussians)
        terms = grouped(over_scalars, items).items()
        return [(from_sympy(coefficient), _factors(part, items)) for part, coefficient in terms]

    def _parameters(self, nodes: Iterable[Expr | Rel], scope: Scope) -> list[str]:
        """The scalar names that take their values from the user."""
        own_start = symbols(*filter(None, [self.problem.initial_error]))
        taken = {*DERIVED.keys() - {*own_start}, *scope.vectors, *self.problem.random}

        def names(node: Expr | Rel, bound: set[str]) -> list[str]:
            if isinstance(node, Sym):
                return [] if node.name in bound else [node.name]
            if isinstance(node, Op) and node.name == "density":
                bound = bound | {VARIABLE, INFINITY}
            return [name for child in children(node) for name in names(child, bound)]

        return [name for node in nodes for name in names(node, taken)]


def problem_of(study: Study) -> Problem:
    if study.problem is None:
        raise InputError(
            "there is nothing to sample: a simulation needs a [problem], and this study has none. "
            "`rateproof eval` iterates a [recurrence]",
            study.origin,
        )
    return study.problem


def _derived(study: Study) -> Objective | None:
    try:
        derived = objective_of(study)
        _ = derived.noise, derived.initial_error, derived.curvature_square, derived.drift
    except NeedsCovariance:
        return None
    return derived


def _combination(vector: Vector) -> Combination:
    return {name: from_sympy(coefficient) for name, coefficient in vector.parts.items()}


def _rules(study: Study) -> list[Expr]:
    step = (study.algorithm or Algorithm()).step
    formulas = [e for key, e in settings_of(study).items() if (key, e) != ("average", UNIFORM)]
    return [*formulas, step] if isinstance(step, Expr) else formulas


def _factors(part: Scalar, items: Mapping[Scalar, tuple[str, str]]) -> list[tuple[str, str]]:
    """A product of inner products, as a list of pairs of vectors."""
    pairs: list[tuple[str, str]] = []
    for item, power in ({} if part == 1 else part.as_powers_dict()).items():
        count = power / 2 if item in items and len({*items[item]}) == 1 else power
        if item not in items or not count.is_Integer or not 0 < count <= MOST_FACTORS - len(pairs):
            raise InputError(
                f"this needs the mean of `{text(from_sympy(part))}`: keep to products of at most "
                f"{MOST_FACTORS} factors `dot(u, v)` or `norm(v)^2`"
            )
        pairs += [items[item]] * int(count)
    return pairs
