"""Convex functions, through their gradients, subgradients and proximal steps."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from proofs.formula.tree import call
from proofs.one_step.scene import FactOffer, Level, Scene, Visited, offer

CONVEX = ("convex", "strongly_convex", "closed_convex")


def is_convex(f: Visited) -> bool:
    return any(map(f.has, CONVEX))


def add_points(scene: Scene) -> None:
    for f in scene.visited("function", "component"):
        if f.has("smooth"):
            f.tangents = {call("grad", f.name, point): key for key, point in f.points.items()}
        elif is_convex(f) and not f.has("closed_convex") and scene.level >= Level.FURTHER:
            bare = {key: p for key, p in f.points.items() if key not in f.tangents.values()}
            f.tangents |= {call("slope", f.name, point): key for key, point in bare.items()}


def offers(scene: Scene) -> Iterator[FactOffer]:
    for f in scene.visited("function", "component"):
        for tangent, b in scene.targets(f) if is_convex(f) else ():
            if not (f.has("strongly_convex") and scene.level > Level.TEXTBOOK):
                yield offer("convex", f.name, tangent, b)
            for mu in f.constants("strongly_convex"):
                yield offer("strongly_convex", f.name, mu, tangent, b)
        for bound, tangent in product(f.constants("lipschitz"), f.tangents):
            yield offer("bounded_slope", f.name, bound, tangent)
