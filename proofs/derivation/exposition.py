"""The steps of a derivation, for people to read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy

from proofs.derivation import moments
from proofs.derivation.dynamics import Dynamics
from proofs.derivation.objective import Objective
from proofs.derivation.optimal import Vertex
from proofs.derivation.vectors import Vector, multiple
from proofs.errors import InputError
from proofs.formula.text import text
from proofs.formula.tree import (
    ONE,
    ZERO,
    Expr,
    If,
    Named,
    Op,
    Sym,
    Term,
    call,
    expand,
    fold,
    substitute,
    walk,
)
from proofs.laws import Law
from proofs.laws.conditions import Facts, fresh
from proofs.laws.law import X
from proofs.laws.mixture import Mixture
from proofs.symbolic import Scalar, from_sympy, simplest, tidy

Chain = tuple[Expr, ...]

_LONG = 300
_STATE = {
    moments.ERROR: "w - w*",
    moments.MOVE: "the last move of w",
    moments.AVERAGE: "the average minus w*",
}


@dataclass(frozen=True)
class Step:
    title: str
    chains: tuple[tuple[Expr, ...], ...]
    """In each chain, every formula equals the next."""
    note: str = ""


def chain(*formulas: Expr) -> Chain:
    """The formulas, without those that read the same as an earlier one."""
    return tuple({text(formula): formula for formula in formulas}.values())


def objective_formula(objective: Objective) -> Expr:
    """F, with the square completed."""
    offset = (objective.point - objective.minimizer).formula()
    if objective.problem.is_scalar and objective.minimizer.parts:  # It stays in sight.
        offset = Sym("w") + objective.minimizer.times(-1).formula()
    square = _square(offset)
    bowl = multiple(simplest(objective.convexity / 2), square)
    floor = sympy.Add.make_args(simplest(objective.minimum))
    return reduce(Expr.__add__, (from_sympy(term) for term in floor if term != 0), bowl)


def problem_steps(objective: Objective, formulas: dict[str, Expr]) -> Iterator[Step]:
    if laws := tuple(_law_chains(objective)):
        yield Step("Moments of the laws", laws, "The random variables are independent.")
    gradient = objective.gradient_at(objective.point).formula()
    yield Step("The sampled gradient", (chain(Sym("grad_f"), gradient),))
    mean_gradient = objective.point.times(objective.convexity) + objective.mean_vector(
        objective.linear
    )
    yield Step(
        "The objective and its minimiser",
        (
            chain(Sym("F"), _mean(objective.problem.component), formulas["F"]),
            chain(Sym("grad_F"), _mean(gradient), mean_gradient.formula()),
            chain(Sym("w_star"), formulas["w_star"]),
        ),
        f"F is strongly convex with constant {text(formulas['mu_F'])}, which is positive.",
    )
    start = [] if objective.start is None else [objective.start - objective.minimizer]
    errors = [Term("w", 0, fixed=True) - Sym("w_star"), *map(Vector.formula, start)]
    initial = (_mean(_square(error)) for error in errors)
    yield Step("The initial error", (chain(Sym("Y0"), *initial, formulas["Y0"]),))
    noises = (Sym("g_star"), objective.noise_vector.formula())
    chains = [noises, chain(Sym("N"), _mean(_square(noises[0])), formulas["N"])]
    if "W" in formulas:
        chains.append(chain(Sym("W"), Sym("N") / (2 * formulas["mu_F"] * Sym("Y0")), formulas["W"]))
    yield Step("The noise at the minimiser", tuple(chains), "g_star is the gradient of f at w*.")


def method_steps(dynamics: Dynamics) -> Iterator[Step]:
    objective = dynamics.objective
    carried = dict.fromkeys(name for pair in dynamics.rows for name in pair if name in _STATE)
    batched = dynamics.schedules.batch != ONE
    curvature = Sym(fresh("h", dynamics.taken)) if batched else from_sympy(objective.curvature)
    names = {**dynamics.constants, moments.CURVATURE.name: curvature}
    vectors: dict[str, Expr] = {name: Term(name) for name in _STATE}
    vectors[moments.NOISE] = Sym("g_star")
    vectors[moments.DRIFT] = objective.drift.formula()
    legend = "; ".join(f"{name} is {_STATE[name]}" for name in carried)
    if batched:
        legend += f"; the curvature {text(curvature)} and g_star are means over the batch"
    updates = []
    for name in carried:
        update = dynamics.state[name].map(lambda value: value.xreplace(dynamics.numbers)).formula()
        meanings: dict[Expr, Expr] = {Sym(key): value for key, value in (names | vectors).items()}
        updates.append((Term(name, 1), substitute(update, meanings)))
    yield Step("One step", tuple(updates), f"Here {legend}.")
    yield Step(
        "The exact recurrence",
        (*_constant_chains(dynamics, curvature), *_moment_chains(dynamics, vectors)),
        "The sample is independent of the past, and g_star has mean 0.",
    )


def optimal_step(found: Vertex, following: Expr, size: Expr, note: str) -> Step:
    square = found.least + found.leading * (size - Sym("eta_optimal")) ** 2
    best = chain(Sym("eta_optimal"), found.step, written_out(found.step))
    return Step("The optimal step", ((following, square), best), note)


def written_out(formula: Expr) -> Expr:
    """The formula in the study's own parameters: simplified, if that makes it shorter."""
    plain = expand(formula)
    if len(text(plain)) > _LONG or any(isinstance(node, If) for node in walk(plain)):
        return plain
    return min(plain, tidy(plain), key=lambda form: len(text(form)))


def _law_chains(objective: Objective) -> Iterator[Chain]:
    sample = objective.setting.sample
    for name, law in sample.scalars.items():
        for order, power in enumerate((Sym(name), Sym(name) ** 2), start=1):
            with suppress(InputError):  # A moment that nothing needs may well be infinite.
                value = from_sympy(simplest(law.mean_of(X**order, sample.facts)))
                yield chain(_mean(power), _by_parts(law, X**order, sample.facts), value)
    for name, gaussian in sample.gaussians.items():
        yield (_mean(Sym(name)), gaussian.mean.formula())
        spread = _square((Vector.named(name) - gaussian.mean).formula())
        yield (_mean(spread), from_sympy(gaussian.trace))


def _by_parts(law: Law, function: Scalar, facts: Facts) -> Expr:
    if isinstance(law, Mixture):
        parts = (weight * _by_parts(part, function, facts) for weight, part in law.present())
        return fold(Expr.__add__, parts)
    return from_sympy(simplest(law.mean_of(function, facts)))


def _constant_chains(dynamics: Dynamics, curvature: Expr) -> Iterator[Chain]:
    single = from_sympy(dynamics.objective.curvature)
    used = [node for node in walk(*dynamics.recurrence.step) if isinstance(node, Named)]
    meanings = {
        dynamics.constants["mu"]: single,
        dynamics.square: single**2,
        dynamics.constants["S"]: curvature**2,
    }
    for named in dict.fromkeys(used):
        if named in meanings:
            yield chain(Sym(named.name), _mean(meanings[named]), named.body)
        elif named == dynamics.constants["theta"]:
            yield (Sym(named.name), named.body)


def _moment_chains(dynamics: Dynamics, vectors: dict[str, Expr]) -> Iterator[Chain]:
    for pair, step in zip(dynamics.rows, dynamics.recurrence.step, strict=False):
        left, right = (Term(name, 1) if name in _STATE else vectors[name] for name in pair)
        product = _square(left) if left == right else call("dot", left, right)
        yield (step.left, _mean(product), step.right)


def _square(vector: Expr) -> Expr:
    return call("norm", vector) ** 2 if vector != ZERO else ZERO


def _mean(formula: Expr) -> Expr:
    return Op("mean", (formula,))
