"""Functions with a Lipschitz gradient."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations, product

from proofs.formula.tree import Rel
from proofs.one_step.classes import quadratic
from proofs.one_step.classes.convex import is_convex
from proofs.one_step.scene import FactOffer, Level, Scene, offer


def offers(scene: Scene) -> Iterator[FactOffer]:
    for f in scene.visited("function", "component"):
        bounds, points = f.constants("smooth"), f.points.values()
        if quadratic.constants(scene, f):
            # The other inequalities would approach its equations only with unbounded weights.
            for bound, (a, b) in product(bounds, permutations(points, 2)):
                yield offer("smooth_above", f.name, bound, a, b)
            continue
        for bound, (a, b) in product(bounds, permutations(points, 2)):
            if scene.level == Level.TEXTBOOK:
                yield offer("smooth_above", f.name, bound, a, b)
            if is_convex(f):
                yield offer("smooth_convex", f.name, bound, a, b, cost=1)
            elif scene.level == Level.TEXTBOOK:
                yield offer("smooth_below", f.name, bound, a, b, cost=1)
            else:
                yield offer("smooth_interpolation", f.name, bound, a, b, cost=1)
            for mu in f.constants("strongly_convex") if scene.level == Level.INTERPOLATION else ():
                yield offer("interpolation", f.name, mu, bound, a, b, condition=Rel("<", mu, bound))
        if scene.level == Level.TEXTBOOK:
            for bound, (a, b) in product(bounds, combinations(points, 2)):
                yield offer("smooth_gradient", f.name, bound, a, b, cost=2 if is_convex(f) else 0)
