"""Steps that see the iterate or the sample, as the poster's oracle allows.

Such a step is random, and no recurrence closes. But if it is a polynomial, so is each of the first
iterates, and their moments are exact once the covariances are known in full.
"""

from __future__ import annotations

from dataclasses import replace
from math import prod

import sympy

from proofs.derivation.gaussian import NeedsCovariance
from proofs.derivation.objective import Objective
from proofs.derivation.sample import Sample
from proofs.derivation.scalars import Lowering
from proofs.derivation.variables import DIMENSION
from proofs.derivation.vectors import UNIT, Vector, dot, inner, products, put
from proofs.errors import InputError
from proofs.formula.tree import Expr, Num, Rel, Sym, Term, at, gram_entries, symbols, terms
from proofs.symbolic import Scalar, factored, gram_symbols, grouped, symbol, to_sympy

MAX_DEGREE = 18
"""The highest degree, in w₀, of a squared error whose mean is worked out."""

_SEEN = ("w", "grad_f", "grad_F", "f")
_ERROR = "w - w*"


def for_step_rule(lowering: Lowering) -> Lowering:
    """What reads a step rule: it leaves f, w and the gradients as they are."""
    meanings = {name: m for name, m in lowering.scope.meanings.items() if name not in _SEEN}
    scope = replace(lowering.scope, meanings=meanings, averaged=lowering.scope)
    return replace(lowering, scope=scope, allows_random=True)


def is_random(step: Expr, objective: Objective) -> bool:
    """Whether a lowered step rule depends on the run."""
    names = {*symbols(step), *(name for entry in gram_entries(step) for name in entry.vectors)}
    return bool(names & {*_SEEN, *objective.problem.random})


def dimension_in(hypotheses: tuple[Rel, ...]) -> int | None:
    for relation in hypotheses:
        sides = {relation.left, relation.right}
        if relation.op == "==" and Sym(DIMENSION) in sides:
            match [*sides - {Sym(DIMENSION)}]:
                case [Num(value)] if value.denominator == 1 and value >= 1:
                    return int(value)
                case [other] if not symbols(other):
                    raise InputError(f"`{DIMENSION}` has to equal a whole number, at least 1")
    return None


def first_errors(
    objective: Objective, step: Expr, last: int, dimension: int | None
) -> list[Scalar]:
    """Y₀, ..., Y_last for plain SGD under a lowered step rule."""
    if objective.start is None:
        raise InputError("a random step needs the law of w₀: give `start` in place of `Y0`")
    if objective.problem.is_scalar:
        return _first_errors_on_line(objective, objective.start, step, last)
    sample = replace(objective.setting.sample, dimension=dimension)
    start = (objective.start - objective.minimizer).put(sample.centring()).map(factored)
    errors: list[Scalar] = [objective.initial_error]
    moves: list[Vector] = []
    for t in range(last):
        moves.append(_next_error(objective, sample, _step_at(step, t, errors)))
        _limit_degree(_degree(moves), len(moves))
        # Backwards: the mean of the last squared error, given each earlier error in turn.
        value = inner(_ERROR, _ERROR)
        for error in (*reversed(moves), start):
            value = _mean(put(value, {_ERROR: error}), sample)
        errors.append(factored(value))
    return errors


def _first_errors_on_line(
    objective: Objective, start: Vector, step: Expr, last: int
) -> list[Scalar]:
    """Where w is a number, each iterate is a polynomial in the one before it."""
    w, sample = symbol("w"), objective.setting.sample
    # The minimiser is put in last, since its denominator makes the powers slow.
    best, slope = symbol("w_star"), objective.gradient_at(objective.point).along(UNIT)
    seen = {"grad_f": slope, "grad_F": objective.convexity * (w - best), "f": objective.component}
    errors: list[Scalar] = [objective.initial_error]
    moves: list[Scalar] = []
    for t in range(last):
        size = _step_at(step, t, errors).xreplace({symbol(n): x for n, x in seen.items()})
        if not size.is_polynomial(w, *sample.variables(size)):
            raise _no_polynomial("`w`, `f` and the gradients")
        moves.append(w - size * slope)
        _limit_degree(2 * prod(max(1, sympy.degree(move, w)) for move in moves), len(moves))
        value = (w - best) ** 2
        for earlier in (*reversed(moves), start.along(UNIT)):
            groups = grouped(sample.mean(value.xreplace({w: earlier})), [w, best])
            value = sympy.Add(*(part * factored(outer) for part, outer in groups.items()))
        errors.append(factored(value.xreplace({best: objective.minimizer.along(UNIT)})))
    return errors


def _no_polynomial(variables: str) -> InputError:
    return InputError(
        f"only a step that is a polynomial in {variables} has exact moments: "
        "use `rateproof simulate` for this one"
    )


def _step_at(step: Expr, t: int, errors: list[Scalar]) -> Scalar:
    known = {Term("Y", k, fixed=True): value for k, value in enumerate(errors)}
    if not set(terms(at(step, t))) <= known.keys():
        raise InputError("of the sequences, a random step may use only `Y[t]`")
    return to_sympy(at(step, t)).xreplace({to_sympy(term): y for term, y in known.items()})


def _next_error(objective: Objective, sample: Sample, step: Scalar) -> Vector:
    """e − η∇f, with the random vectors centred."""
    error = Vector.named(_ERROR)
    point = objective.minimizer + error
    slope = objective.gradient_at(point).put(sample.centring()).map(factored)
    seen = {"w": point, "grad_f": slope, "grad_F": error.times(objective.convexity)}
    size = put(step.xreplace({symbol("f"): objective.component}), {**seen, **sample.centring()})
    size = _collected(size, sample)
    variables = [*sample.variables(size), *products(size, _ERROR)]
    mirrored = size.xreplace(
        {v: -v for v, entry in gram_symbols(size).items() if entry.is_norm and v in variables}
    )
    if not size.is_polynomial(*variables) or mirrored != size:
        raise _no_polynomial("`norm(...)^2`, `dot` and `f`")
    return error - slope.times(size)


def _degree(moves: list[Vector]) -> int:
    degree = 2
    for move in moves:
        square = dot(move, move)
        items = products(square, _ERROR)
        degree *= max(1, sympy.ceiling(sympy.total_degree(square, *items) / 2)) if items else 1
    return degree


def _limit_degree(degree: int, steps: int) -> None:
    if degree > MAX_DEGREE:
        raise InputError(
            f"under this step the squared error after {steps} steps has degree {degree}, "
            f"past the limit of {MAX_DEGREE}: use an earlier term, or `rateproof simulate`"
        )


def _mean(value: Scalar, sample: Sample) -> Scalar:
    try:
        return _collected(sample.mean_of_centred(value), sample)
    except NeedsCovariance:
        raise InputError(
            f"the moments under this step depend on the whole covariance: add `{DIMENSION} == 1` "
            'to `when`, or another number there and covariance = "isotropic" under [problem]'
        ) from None


def _collected(value: Scalar, sample: Sample) -> Scalar:
    groups = grouped(value, [*sample.variables(value), *products(value, _ERROR)])
    return sympy.Add(*(part * factored(outer) for part, outer in groups.items()))
