"""The exact recurrence of a study's method on its problem, for any deterministic steps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from proofs.derivation import moments
from proofs.derivation.cache import per_study
from proofs.derivation.moments import AVERAGE, DRIFT, ERROR, MOVE, Pair
from proofs.derivation.objective import Objective, objective_of
from proofs.derivation.optimal import Vertex, vertex
from proofs.derivation.places import names_in_use
from proofs.derivation.schedules import Schedules, schedules_of
from proofs.derivation.vectors import Vector, dot
from proofs.errors import InputError
from proofs.formula.tree import ONE, ZERO, Expr, Named, Num, Op, Rel, Sym, Term, expand, fold
from proofs.laws.conditions import fresh
from proofs.study.conjecture import Recurrence
from proofs.study.methods import METHODS, method_of
from proofs.study.model import Study
from proofs.symbolic import Scalar, factored, from_sympy, simplest, symbol, to_sympy

_SEQUENCE_NAMES: Mapping[Pair, str] = {
    (AVERAGE, AVERAGE): "Y_average",
    (ERROR, ERROR): "Y_last",
    (MOVE, MOVE): "V",
    (ERROR, MOVE): "C",
    (AVERAGE, ERROR): "A",
    (AVERAGE, MOVE): "A_v",
    (DRIFT, ERROR): "M",
    (DRIFT, MOVE): "M_v",
}


@dataclass(frozen=True)
class Dynamics:
    study: Study
    objective: Objective
    schedules: Schedules
    state: Mapping[str, Vector]
    """Each vector of the state after one step."""

    @property
    def output(self) -> str:
        return ERROR if self.schedules.share is None else AVERAGE

    @cached_property
    def square(self) -> Expr:
        """E h² for one sample."""
        return self._abbreviated("S", self.objective.curvature_square)

    @cached_property
    def constants(self) -> Mapping[str, Expr]:
        """What each constant of `moments` is in this study."""
        objective, batch = self.objective, self.schedules.batch
        mu = self._abbreviated("mu_F", objective.convexity)
        square = self.square
        if batch != ONE and not self._steady:
            square = Named(fresh("S_batch", self.taken), mu**2 + (square - mu**2) / batch)
        return {
            "mu": mu,
            "S": square,
            "N": objective.named("N") if objective.noise != 0 else ZERO,
            "B": batch,
            "beta": self.schedules.momentum,
            "theta": Named(fresh("theta", self.taken), self.schedules.share or ZERO),
        }

    @cached_property
    def numbers(self) -> Mapping[Scalar, Scalar]:
        """The constants that are numbers, and S = μ² if the curvature is not random."""
        known = {symbol(n): to_sympy(v) for n, v in self.constants.items() if isinstance(v, Num)}
        return known | {moments.S: moments.MU.xreplace(known) ** 2} if self._steady else known

    @cached_property
    def _steady(self) -> bool:
        objective = self.objective
        return bool(factored(objective.curvature_square - objective.convexity**2) == 0)

    @cached_property
    def first_moment(self) -> Expr:
        """E⟨e₀, c⟩. If it is 0 it stays so. With only Y0 given, it is one more parameter."""
        objective = self.objective
        if not objective.drift.parts:
            return ZERO
        if objective.start is None:
            # A claim or an assumption that names M0 means this one, unless the model has its own.
            model = replace(self.study, assume=(), claims=(), defines={})
            own = "M0" in {*names_in_use(model), *self.study.defines}
            return Sym(fresh("M0", self.taken) if own else "M0")
        error = objective.mean_vector(objective.start) - objective.minimizer
        return from_sympy(factored(dot(error, objective.drift)))

    @cached_property
    def rows(self) -> Mapping[Pair, Mapping[Pair | None, Scalar]]:
        drifts = self.first_moment != ZERO
        rows = moments.closure(self.state, self.output, self.numbers, drifts=drifts)
        order = [*_SEQUENCE_NAMES, None]
        return {
            pair: {moment: rows[pair][moment] for moment in order if moment in rows[pair]}
            for pair in _SEQUENCE_NAMES
            if pair in rows
        }

    def name(self, pair: Pair) -> str:
        if pair == (self.output, self.output):
            return "Y"
        return fresh(_SEQUENCE_NAMES[pair], self.taken)

    @cached_property
    def recurrence(self) -> Recurrence:
        """The step size `eta[t]` is free in it."""
        totals = self.schedules.totals
        initial = (Rel("==", Term(self.name(p), 0, fixed=True), self._first(p)) for p in self.rows)
        step = (Rel("==", Term(self.name(p), 1), self._next(p)) for p in self.rows)
        return Recurrence(
            initial=(*initial, *totals.initial),
            step=(*step, *totals.step),
            known=(*filter(None, map(self._guarantee, self.rows)), *totals.known),
        )

    @cached_property
    def assume(self) -> tuple[Rel, ...]:
        """Cauchy–Schwarz, for a first moment that the study leaves open."""
        if self.objective.start is not None or (DRIFT, ERROR) not in self.rows:
            return ()
        bound = self.objective.named("Y0") * self._drift_size
        return (Rel("<=", self.first_moment**2, bound),)

    @cached_property
    def optimal(self) -> Vertex:
        row = self.rows[self.output, self.output]
        following = sum(value * to_sympy(self._term(moment)) for moment, value in row.items())
        found = vertex(following, moments.ETA, self.constants)
        if found is None:
            raise InputError("the next error does not depend on the step: give `step` a formula")
        return found

    @cached_property
    def strictly_convex(self) -> bool:
        """Whether the coefficient of η², θ²E‖h·u + g‖² with u independent of the sample, is > 0.

        If it vanished with θ > 0, taking means would give μu = 0, so u = 0 and g = 0 and N = 0.
        """
        needs = [Rel(">", self.schedules.weight, ZERO)] if self.schedules.weight else []
        return self.objective.is_noisy and self.objective.facts_about(*needs).imply(*needs)

    @cached_property
    def taken(self) -> set[str]:
        return names_in_use(self.study)

    def _abbreviated(self, name: str, value: Scalar) -> Expr:
        """A moment, under the study's own name for it if it has one."""
        formula = from_sympy(simplest(value))
        if isinstance(formula, Num | Sym):
            return formula
        for own, body in self.study.defines.items():
            if self._is_moment(expand(body), value):
                return Named(own, formula)
        return Named(fresh(name, self.taken), formula)

    def _is_moment(self, body: Expr, value: Scalar) -> bool:
        scope = self.objective.scope.seeing(body)
        if not (isinstance(body, Op) and body.name == "mean") or scope.is_vector(body):
            return False
        try:
            return bool(factored(scope.scalar(body) - value) == 0)
        except InputError:  # The claims that use this abbreviation will report it.
            return False

    def _term(self, moment: Pair | None) -> Expr:
        return ONE if moment is None else Term(self.name(moment))

    def _next(self, pair: Pair) -> Expr:
        summands = [self._summand(value, moment) for moment, value in self.rows[pair].items()]
        return fold(Expr.__add__, summands) if summands else ZERO

    def _summand(self, value: Scalar, moment: Pair | None) -> Expr:
        return from_sympy(value * to_sympy(self._term(moment)), self.constants)

    def _first(self, pair: Pair) -> Expr:
        """At the start, v = 0 and a = e."""
        if MOVE in pair:
            return ZERO
        return self.first_moment if DRIFT in pair else self.objective.named("Y0")

    @cached_property
    def _drift_size(self) -> Expr:
        return from_sympy(factored(dot(self.objective.drift, self.objective.drift)))

    def _size(self, vector: str) -> Expr | None:
        """E‖vector‖², if it is at hand."""
        if vector == DRIFT:
            return self._drift_size
        return self._term((vector, vector)) if (vector, vector) in self.rows else None

    def _guarantee(self, pair: Pair) -> Rel | None:
        if pair[0] == pair[1]:
            return Rel(">=", self._term(pair), ZERO)
        left, right = map(self._size, pair)
        return Rel("<=", self._term(pair) ** 2, left * right) if left and right else None


@per_study
def dynamics_of(study: Study) -> Dynamics:
    method = method_of(study)
    if method.update is None:
        linear = ", ".join(name for name, other in METHODS.items() if other.exact)
        raise InputError(
            f"{method.name} is not linear in the gradient, so it has no exact moments: "
            f"use `rateproof simulate` or `rateproof compare`, or one of {linear}",
            study.origin,
            "algorithm.method",
        )
    objective = objective_of(study)
    return Dynamics(
        study, objective, schedules_of(study, objective), moments.next_state(method.update)
    )
