"""Convex functions, through their gradients, subgradients and proximal steps."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from proofs.formula.tree import ZERO, Rel, call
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
        if f.has("closed_convex"):
            yield from _chords(scene, f)
        for bound, tangent in product(f.constants("lipschitz"), f.tangents):
            yield offer("bounded_slope", f.name, bound, tangent)


def _chords(scene: Scene, f: Visited) -> Iterator[FactOffer]:
    """At a point between two others, where a function that may be infinite has no tangent."""
    frame, field = scene.frame, scene.frame.coefficients
    points = [point for point in f.points.values() if scene.is_inside(f, point)]
    for (a, b), between in product(combinations(points, 2), points):
        whole, part = (frame.columns(frame.value(end - a)) for end in (b, between))
        if between not in (a, b) and whole.keys() == part.keys():
            share, *others = (part[column] / c for column, c in whole.items())
            is_between = scene.samples.allow(Rel("<=", ZERO, field.formula(share - share**2)))
            if is_between and all(other == share for other in others):
                yield offer("chord", f.name, frame.formula(share), a, b)
