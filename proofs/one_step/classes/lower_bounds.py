"""Functions that are bounded below, or that have the Polyak-Łojasiewicz property."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations, product

from proofs.one_step.scene import FactOffer, Level, Scene, offer


def offers(scene: Scene) -> Iterator[FactOffer]:
    for f in scene.visited("function", "component"):
        for floor, a in product(f.constants("bounded_below"), f.points.values()):
            if scene.is_inside(f, a):
                yield offer("bounded_below", f.name, floor, a)
            for bound in f.constants("smooth") if scene.level >= Level.FURTHER else ():
                yield offer("smooth_bounded_below", f.name, bound, floor, a, cost=1)
        for mu, (a, b) in product(f.constants("pl"), permutations(f.points.values(), 2)):
            yield offer("pl", f.name, mu, a, b)
