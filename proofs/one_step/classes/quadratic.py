"""A function whose constants of strong convexity and smoothness agree has an affine gradient."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.tree import Rel
from proofs.one_step.scene import Level, Offer, Scene, offer


def offers(scene: Scene) -> Iterator[Offer]:
    for f in scene.visited("function", "component") if scene.level >= Level.FURTHER else ():
        for mu, bound in product(f.constants("strongly_convex"), f.constants("smooth")):
            if f.points and scene.samples.allow(Rel("<=", bound, mu)):
                basis, (*others, b) = scene.basis(), f.points.values()
                for a, u in product(others, map(basis.vector, basis.atoms)):
                    yield offer("quadratic", f.name, mu, bound, a, b, u)
