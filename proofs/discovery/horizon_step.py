"""The constant step that makes a bound least, as in A/γ + c·γ, within the limits on the step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from proofs.discovery.asymptotics.region import Region, Unsupported
from proofs.discovery.asymptotics.tendency import falls
from proofs.formula.constants import joined, neat
from proofs.formula.equations import guess_solution
from proofs.formula.tree import ZERO, Expr, Rel, Sym, symbols
from proofs.symbolic import Scalar, factored


@dataclass(frozen=True)
class TunedStep:
    bound: Expr
    """The bound as a sum of powers of the step. It may be a little weaker than the one given."""
    limits: tuple[Rel, ...]
    """What that needs of the step, beyond the assumptions."""
    nonzero: tuple[Rel, ...]
    """Signs without which `value` would be zero or undefined."""
    value: Expr
    rate: Expr
    """At least `bound` at `value`."""
    factor: int
    """No step within the limits makes `bound` smaller by more than this."""


def tuned_step(bound: Expr, step: Sym, assume: Sequence[Rel], region: Region) -> TunedStep:
    """Each of the n terms that grow with the step is balanced against the one that falls.

    Below the least of those steps all n pairs fall, and above it one pair and all other terms
    rise. So that step is best to within the factor n.
    """
    size, stated = region.scalar(step), _upper_limits(step, assume, region)
    relaxed, caps = _without_brackets(region.scalar(bound), size, stated, region)
    powers = _by_powers(relaxed, size)
    falling = [power for power in powers if power < 0]
    if len(falling) != 1 or not all(region.signs(c) <= {0, 1} for c in powers.values()):
        raise Unsupported(
            f"the bound is not one term that falls with {step.name} and others that rise"
        )
    (down,) = falling
    main, rising = powers[down], {power: c for power, c in powers.items() if power > 0}
    balanced = {p: factored(-down * main / (p * c)) for p, c in rising.items()}
    steps = [neat(region.formula(x) ** region.written(1 / (p - down))) for p, x in balanced.items()]
    if not steps and not caps:
        raise Unsupported(f"the bound falls as {step.name} grows, and nothing limits {step.name}")
    rate = [_least_of_pair(main, down, c, p, region) for p, c in rising.items()]
    rate += [region.formula(main * cap**down) for cap in caps]
    rate += [region.formula(powers[0])] if 0 in powers else []
    return TunedStep(
        joined("+", [region.formula(c * size**power) for power, c in powers.items()]),
        tuple(Rel("<=", step, region.formula(cap)) for cap in caps if cap not in stated),
        tuple(
            Rel(">", region.written(part.as_base_exp()[0]), ZERO)
            for c in (main, *rising.values())
            for part in sympy.Mul.make_args(factored(c))
            if not part.is_number and region.signs(part.as_base_exp()[0]) <= {0, 1}
        ),
        region.extreme([*steps, *map(region.formula, caps)], "min"),
        joined("+", rate),
        max(len(rising), 1),
    )


def _upper_limits(step: Sym, assume: Sequence[Rel], region: Region) -> dict[Scalar, bool]:
    """Each with whether the step may reach it."""
    limits = {}
    for relation in map(Rel.ascending, assume):
        if step.name in symbols(relation) and falls(relation.right - relation.left, step, region):
            if (limit := guess_solution(relation, step)) is None:
                raise Unsupported(f"a limit on {step.name} could not be solved for it")
            limits[region.scalar(limit)] = relation.op == "<="
    return limits


def _without_brackets(
    bound: Scalar, size: Scalar, limits: dict[Scalar, bool], region: Region
) -> tuple[Scalar, list[Scalar]]:
    """A denominator such as 2 − Lγ at its least, and the limits on γ under which that is so."""
    caps = [limit if reached else limit / 2 for limit, reached in limits.items()]
    for factor in sympy.Mul.make_args(sympy.denom(factored(bound))):
        bracket, power = factor.as_base_exp()
        if bracket.is_Add and bracket.has(size) and not bracket.diff(size).has(size):
            first = bracket.subs(size, 0)
            shares = (factored(bracket.subs(size, cap) / first) for cap in caps)
            share = max((s for s in shares if s.is_Rational and s > 0), default=None)
            if share is None:
                share = sympy.S.Half
                caps.append(factored(-first / bracket.diff(size) / 2))
            bound = factored(bound * (bracket / (min(share, 1) * first)) ** power)
    least = region.extremes(map(region.written, caps), "min")
    return bound, [cap for cap in dict.fromkeys(caps) if region.written(cap) in least]


def _by_powers(bound: Scalar, size: Scalar) -> dict[Scalar, Scalar]:
    powers: dict[Scalar, Scalar] = {}
    for summand in sympy.Add.make_args(sympy.expand(bound)):
        coefficient, power = factored(summand).as_coeff_exponent(size)
        if coefficient.has(size) or not power.is_Rational:
            raise Unsupported(f"the bound is not a sum of powers of {size}")
        powers[power] = powers.get(power, 0) + coefficient
    return {power: factored(powers[power]) for power in sorted(powers)}


def _least_of_pair(a: Scalar, down: Scalar, c: Scalar, up: Scalar, region: Region) -> Expr:
    """The least value of a·γ^down + c·γ^up, as a number times one root."""
    share = up / (up - down)
    root = share.q
    inner = factored((a / share) ** share.p * (c / (1 - share)) ** (root - share.p))
    number, rest = inner.as_coeff_Mul()
    outside, inside = (number ** sympy.Rational(1, root)).as_coeff_Mul()
    radicand = region.formula(inside**root * rest)
    return neat(region.written(outside) * radicand ** region.written(sympy.Rational(1, root)))
