"""A one-step inequality read as V[t+1] + spent <= factor*V[t] + noise, for a potential V."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from proofs.formula.ratio import Ratio, is_arithmetic
from proofs.formula.tree import Expr, Op, Rel, Term, call, fold, shift, walk
from proofs.rates.forms import QuantityForms, QuantitySum
from proofs.rates.target import BoundedError

MOST_FACTORS = 3


@dataclass(frozen=True)
class Descent:
    potential: QuantitySum
    formula: Expr
    """The potential, as it is written in the links."""
    factor: Ratio
    rest: QuantitySum
    """noise − spent."""
    scale: Ratio
    """The inequality is this multiple of the one that was read."""


@dataclass(frozen=True)
class Share:
    """weight × a power of the excess at t + delay."""

    weight: Ratio
    delay: int = 0
    power: int = 1


def carried(forms: QuantityForms, gap: QuantitySum) -> dict[Expr, tuple[Ratio, Ratio]]:
    """The quantities that stand at t and at t + 1, with their weights on the right and the left."""
    pairs = ((q, forms.spelt(shift(q, 1))) for q in gap.moving.parts)
    return {q: (gap.parts[q], -gap.parts[later]) for q, later in pairs if later in gap.parts}


def descents(target: BoundedError, step: Rel) -> Iterator[Descent]:
    forms, seen = target.forms, []
    gap = forms.gap(step)
    forms.learn(step)
    for potential, scale in _potentials(target, step, gap):
        own = (p for p in (target.excess, *_parts(step.right)) if forms.of(p) == potential)
        formula = next(own, None) or forms.formula(potential)
        after = gap * scale + forms.shifted(potential, 1)
        for factor in _factors(target, after.ratios(potential)):
            found = Descent(potential, formula, factor, after - potential * factor, scale)
            if found not in seen:
                seen.append(found)
                yield found


def _parts(formula: Expr) -> Iterator[Expr]:
    """Itself, and the terms and factors in it."""
    yield formula
    if isinstance(formula, Op) and is_arithmetic(formula):
        for argument in formula.args:
            yield from _parts(argument)


def _potentials(
    target: BoundedError, step: Rel, gap: QuantitySum
) -> Iterator[tuple[QuantitySum, Ratio]]:
    forms, ring = target.forms, target.forms.ring
    pairs = carried(forms, gap)
    later = QuantitySum({q: after for q, (_, after) in pairs.items()})
    sooner = QuantitySum({q: before for q, (before, _) in pairs.items()})
    spent = forms.of(target.excess).parts
    weights = (part for c in later.parts.values() for part in walk(ring.quotient(c)))
    if target.is_summed and any(forms.spelt(shift(q, 1)) in spent for q in pairs):
        yield sooner, forms.one  # What is spent, such as the last move, is in the potential too.
    first = next(iter(later.parts.values()), forms.one)
    if later == sooner and not ring.is_steady(first):
        yield later * first**-1, first**-1  # Such as (V[t] − V[t+1])/eta[t].
    elif pairs and not any(isinstance(w, Term) and not (w.fixed or w.offset) for w in weights):
        potential = QuantitySum({q: ring.shifted(c, -1) for q, c in later.parts.items()})
        error = forms.of(target.excess)
        multiples = [c for c in error.ratios(potential) if potential * c == error]
        if multiples and ring.is_steady(multiples[0]) and not target.is_summed:
            yield error, multiples[0]
        else:
            yield potential, forms.one
    elif pairs:
        yield sooner, forms.one
    # The two sides may spell a quantity in ways that only the lines make equal.
    written = forms.of(step.right).moving
    if (
        written
        and not written.parts.keys() <= pairs.keys()
        and not (target.gains or (target.is_summed and pairs))
    ):
        yield written, forms.one


def _factors(target: BoundedError, ratios: list[Ratio]) -> list[Ratio]:
    """Where the parts shrink at different rates, the whole does at the slowest."""
    ring, one = target.forms.ring, target.forms.one
    if len(ratios) <= 1:
        return ratios
    slowest = ring.of(fold(lambda a, b: call("max", a, b), map(ring.quotient, ratios)))
    found = [*target.factors, *([one] if one in ratios else []), *ratios, slowest]
    return [c for n, c in enumerate(found) if c not in found[:n]][: MOST_FACTORS + 1]
