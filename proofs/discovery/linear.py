"""The leading behaviour of δ[t+1] = a(t)·δ[t] + b(t): a forced part, and a free one."""

from __future__ import annotations

import sympy

from proofs.discovery.region import TIME, Unsupported
from proofs.discovery.series import (
    CONSTANT,
    ONE,
    RECIPROCAL,
    ZERO,
    Expander,
    Imprecise,
    Monomial,
    Scale,
)
from proofs.symbolic import Scalar


def free_part(expander: Expander, a: Scalar) -> Scale | None:
    """The scale of the product of the factors a. None if they tend to zero."""
    region, factors = expander.region, expander.of(a)
    if not factors.size or expander.compare(factors.size, CONSTANT) < 0:
        return None
    rate, scale = factors.leading
    if expander.compare(scale, CONSTANT) > 0:
        raise Unsupported("the sequence grows faster than any geometric one")
    # The product is exp(Σ log a), and only terms of log a down to 1/t add up to more than O(1).
    logarithm = expander.of(sympy.log(a / rate))
    power, stretch, trend = ZERO, ZERO, 0
    for coefficient, part in logarithm.terms:
        order = expander.compare(part, RECIPROCAL)
        if order < 0:
            break
        if part.log != 0:
            raise Unsupported("the factor of the step has a logarithm in it")
        if order == 0:
            power = region.tidy(coefficient)
            break
        trend = trend or region.sign(coefficient, generic=True)
        stretch += region.tidy(coefficient / (part.power + 1)) * TIME ** (part.power + 1)
    else:
        if not trend and logarithm.error and expander.compare(logarithm.error, RECIPROCAL) >= 0:
            raise Imprecise
    return Scale(power, ZERO, region.tidy(rate), stretch, trend)


def forced_part(expander: Expander, a: Scalar, force: Monomial) -> Monomial:
    """The response to b = β·R^t·t^q·log(t)^k."""
    coefficient, scale = force
    damping = expander.of(scale.rate - a)
    order = expander.compare(damping.size, RECIPROCAL) if damping.size else -1
    if order > 0:
        strength, size = damping.leading
        return coefficient / strength, scale * size**-ONE
    # Damping h/t is as strong as the difference δ[t+1] − δ[t] itself, and may cancel it.
    resistance = scale.rate * (scale.power + 1) + (damping.leading[0] if order == 0 else 0)
    if expander.region.sign(resistance):
        return coefficient / resistance, scale * Scale(ONE)
    return coefficient / (scale.rate * (scale.log + 1)), scale * Scale(ONE, ONE)
