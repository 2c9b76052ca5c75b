"""`unbiased` and `near` draws, and coins. The checker averages out whatever it can by itself."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.checker.polynomials import Quotient
from proofs.formula.tree import ONE, Expr
from proofs.one_step.scene import FactOffer, Level, Scene, offer


def offers(scene: Scene) -> Iterator[FactOffer]:
    for number, (term, line) in scene.draws.items():
        if line.name == "bernoulli":
            yield offer("coin", term)
            continue
        if scene.level >= Level.FURTHER:
            yield offer("variance_sign", term, cost=2)
        if scene.is_averaged:
            yield offer("variance", term, ONE)
            for factor in _random_factors(scene, number):
                yield offer("variance", term, factor**2)
                yield offer("norm_square", factor * (term - line.args[0]))


def _random_factors(scene: Scene, draw: int) -> Iterator[Expr]:
    """The random numbers by which the draw is multiplied, such as an earlier coin."""
    frame = scene.frame
    for _, value in list(frame.named.values()):
        terms = {
            tuple(x for x in monomial if x != draw): c
            for monomial, c in value.numerator.items()
            if draw in monomial
        }
        if frame.is_random(factor := Quotient(terms, value.denominator)):
            yield frame.written(factor)
