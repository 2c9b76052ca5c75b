"""A function whose constants of strong convexity and smoothness agree has an affine gradient."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.tree import Expr, Rel, call
from proofs.one_step.scene import FactOffer, Scene, Visited, offer


def constants(scene: Scene, f: Visited) -> list[tuple[Expr, Expr]]:
    """The pairs mu, L with L <= mu throughout the case at hand."""
    pairs = product(f.constants("strongly_convex"), f.constants("smooth"))
    return [(mu, bound) for mu, bound in pairs if scene.samples.allow(Rel("<=", bound, mu))]


def offers(scene: Scene) -> Iterator[FactOffer]:
    for f in scene.visited("function", "component"):
        for mu, bound in constants(scene, f) if f.points else ():
            basis, (*others, b) = scene.basis(), f.points.values()
            scene.zeros += [
                call("grad", f.name, a) - call("grad", f.name, b) - bound * (a - b) for a in others
            ]
            for a, u in product(others, map(basis.vector, basis.atoms)):
                yield offer("quadratic", f.name, mu, bound, a, b, u)
